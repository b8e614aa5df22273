//! Decides whether the walker is crushed, and holds a crushed walker until it has room again.
//!
//! A crushed capsule stays where it jammed, and the *crusher* (the surface that pressed on it)
//! moves on into it. Ordinary depenetration would soon take the capsule out through the back of the
//! crusher, and so leave the walker on top of a press or inside a piston.

use super::Walker;
use super::depenetration::{Depenetration, Escape};
use crate::record::ProbeKind;
use crate::world::{Crusher, Side, SolidWorld};

/// The farthest that a crushed walker slips out sideways, in body radii.
const MAX_SLIP_RADII: f64 = 6.0;

/// Whether the capsule has room where it is.
#[derive(Clone, Debug)]
pub(super) enum Room {
    /// The walker has been placed or resized, and has not been free since. An overlap is then no
    /// sign that anything has closed in on it.
    Unknown,
    Free,
    /// The walker is crushed, but not by a known mover. The crusher may have jumped to its place.
    Stuck,
    /// The walker is crushed by a mover, and cannot move.
    Held(Crusher),
}

impl Walker {
    pub(super) fn crush(&mut self, crusher: Option<Crusher>) {
        self.room = crusher.map_or(Room::Stuck, Room::Held);
        self.fall_speed = 0.0;
    }

    pub(super) fn is_held(&self) -> bool {
        matches!(self.room, Room::Held(_))
    }

    /// Moves the capsule out of what it overlaps, if it can. Returns whether the walker is crushed,
    /// or was until now.
    pub(super) fn find_room(&mut self, world: &dyn SolidWorld) -> bool {
        let room = std::mem::replace(&mut self.room, Room::Free);
        if let Room::Held(crusher) = &room {
            self.room = if self.leave_crusher(crusher, world) {
                Room::Free
            } else {
                room
            };
            return true;
        }

        let result = self.depenetrate(world);
        self.room = match (&room, result) {
            (Room::Unknown, Depenetration::Failed) => Room::Unknown,
            (_, Depenetration::Failed) => Room::Stuck,
            _ => Room::Free,
        };
        match room {
            Room::Unknown => false,
            Room::Free => result != Depenetration::Clear,
            _ => true,
        }
    }

    /// Returns whether the capsule is free of the crusher, after moving it if that helps.
    fn leave_crusher(&mut self, crusher: &Crusher, world: &dyn SolidWorld) -> bool {
        let start = self.feet;
        let to_center = self.capsule_at(start).axis.point_at(0.5) - start;
        let side_at = |feet| match world.scene_query() {
            Some(query) => crusher.side_of(feet + to_center, &query),
            None => Side::Front,
        };
        let Some(deepest) = self.penetration_at(start, world) else {
            return side_at(start) != Side::Inside;
        };

        // The capsule may cross a surface only if the crusher has already passed its axis.
        let radius = self.body.radius();
        let escape = Escape {
            max_distance: MAX_SLIP_RADII * radius,
            crossable_radius: match side_at(start) {
                Side::Front => 0.0,
                Side::Inside | Side::Behind => radius / 2.0,
            },
            may_go_up: false,
        };
        let free_feet = self
            .push_out(deepest.clone(), world)
            .filter(|&feet| side_at(feet) == Side::Front)
            .or_else(|| self.search_for_free_position(&deepest, escape, world))
            .filter(|&feet| side_at(feet) != Side::Inside);

        if let Some(feet) = free_feet {
            self.teleport(feet, world);
        }
        self.record_probe(ProbeKind::Escape, start, self.feet - start, Some(&deepest));
        free_feet.is_some()
    }
}
