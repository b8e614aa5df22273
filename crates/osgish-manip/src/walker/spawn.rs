//! Finds the home (starting) position of the walker, the character controller. Also respawns the
//! walker when it falls out of the world.
//!
//! The search for home tries vertical *columns*, starting at the centre of the world and spiralling
//! outward. In each column it tries every floor that a ray finds.

use std::iter::successors;

use nalgebra::{Point3, Vector3};
use osgish_core::{BoundingBox, BoundingSphere};
use osgish_intersect::{Capsule, LineSegment};

use super::{Walker, horizontal};
use crate::pose::{PARALLEL_EPSILON, flip_toward};
use crate::world::{SolidWorld, SurfacePoint};

/// The number of columns in the search for home.
const COLUMN_COUNT: u32 = 1024;
const GOLDEN_ANGLE_RADIANS: f64 = 2.399_963_229_728_653;
/// The maximum number of floors to try in a column in each direction, down and up from the world's
/// centre.
const MAX_FLOORS_EACH_WAY: usize = 16;
/// The depth below the world's AABB at which a falling walker respawns, in eye heights.
const RESPAWN_DEPTH_HEIGHTS: f64 = 10.0;
/// The distance to search for ground under a walker that has fallen below the world's AABB, in eye
/// heights. If there is ground, the walker keeps falling instead of respawning.
const MAX_OUTLIER_DROP_HEIGHTS: f64 = 1000.0;

impl Walker {
    /// Teleports the walker to a position near the centre of the world where it fits and can stand.
    ///
    /// The walker faces as close to +y as it can. As in OSG, ground below the centre is preferred
    /// to ground above it. If the walker would see the back face of the floor or the ceiling, the
    /// position is probably inside a solid object or outside a game level. Such a position is used
    /// only as a last resort.
    ///
    /// If there is nowhere to stand, the eye goes to the centre of the world.
    pub fn home(&mut self, world: &dyn SolidWorld) {
        let sphere = world.bounding_sphere().unwrap_or(BoundingSphere {
            center: Point3::origin(),
            radius: 0.0,
        });
        // Go to the centre first, to get the up direction there.
        self.teleport(sphere.center, world);
        let height = self.body.height();
        let fallback_feet = sphere.center - self.up * height;
        let ray_length = 2.0 * sphere.radius + height;
        let columns = sunflower_spiral(sphere, self.up);

        // If the ground is sparse, every column may miss it. A second pass then moves each column
        // to the nearest surface. The column goes slightly past the nearest point, so that its ray
        // does not just graze the surface's edge.
        let move_to_nearest_surface = |column: Point3<f64>| {
            let nearest = world.deepest_overlap(Capsule::sphere(column, ray_length))?;
            Some(nearest.point - *nearest.normal * height / 10.0)
        };
        let moved_columns = columns.clone().filter_map(move_to_nearest_surface);
        let feet = self
            .find_spawn_position(columns, ray_length, world)
            .or_else(|| self.find_spawn_position(moved_columns, ray_length, world));

        self.spawn_at(feet.unwrap_or(fallback_feet), world);
        self.set_heading(self.up.cross(&Vector3::x()));
        self.respawn_point = None;
        self.clear_last_step();
    }

    /// Returns whether the walker has fallen so far that it should respawn.
    pub(super) fn has_fallen_out_of_world(&mut self, world: &dyn SolidWorld) -> bool {
        let is_falling = self.fall_speed > 0.0;
        if !is_falling || !self.is_far_below(self.world_bounds, world) {
            return false;
        }
        // The world may have grown since its bounds were read.
        self.world_bounds = world.bounding_box();
        self.is_far_below(self.world_bounds, world)
    }

    /// Returns whether the walker is out of a world that has the given bounds.
    fn is_far_below(&self, bounds: Option<BoundingBox>, world: &dyn SolidWorld) -> bool {
        let Some(bounds) = bounds else {
            return false;
        };

        let half_size = bounds.half_size();
        let depth_below_center = (bounds.center() - self.feet).dot(&self.up);
        let depth_below_bounds = depth_below_center - half_size.dot(&self.up.abs());
        if depth_below_bounds > RESPAWN_DEPTH_HEIGHTS * self.body.height()
            && !self.is_above_outlier(world)
        {
            return true;
        }

        // If the world is a whole globe, the walker falls towards the globe's centre and never
        // leaves the AABB. So the walker also respawns when it is halfway to that centre. To detect
        // this, take the point half a globe radius below the feet. Once that point has passed the
        // globe's centre, its up direction is opposite to the walker's.
        let half_radius_lower = self.feet - self.up * (half_size.min() / 2.0);
        world.up_at(half_radius_lower).dot(&self.up) < 0.0
    }

    /// Returns whether there is ground under a walker that is below the world's AABB. Such ground
    /// can exist because the AABB leaves out *outliers*: geometry that is extremely far from the
    /// rest.
    fn is_above_outlier(&self, world: &dyn SolidWorld) -> bool {
        let start = self.feet + self.up * self.body.radius();
        let end = start - self.up * (MAX_OUTLIER_DROP_HEIGHTS * self.body.height());
        world.cast(LineSegment::new(start, end)).is_some()
    }

    /// Teleports the walker to its respawn point, where it last stood firmly on the ground. It goes
    /// home instead if it has no respawn point, or if the floor there has gone.
    pub(super) fn respawn(&mut self, world: &dyn SolidWorld) {
        if let Some(anchor) = &self.respawn_point {
            let feet = anchor.current_position(world);
            if self.spawn_at(feet, world).is_some() {
                return;
            }
        }
        self.home(world);
    }

    /// Teleports the walker, and puts its eye at the body's height above the floor. Returns that
    /// floor, if there is one.
    fn spawn_at(&mut self, feet: Point3<f64>, world: &dyn SolidWorld) -> Option<SurfacePoint> {
        self.teleport(feet, world);
        let floor = self.find_floor(Vector3::zeros(), world)?;
        self.set_eye_offset((floor.point - feet).dot(&self.up));
        Some(floor)
    }

    /// Returns the first standing position in `columns` whose floor and ceiling both show their
    /// front faces. Failing that, returns the first standing position of any kind.
    fn find_spawn_position(
        &mut self,
        columns: impl Iterator<Item = Point3<f64>>,
        ray_length: f64,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let min_gap = self.tolerances.distance;
        let height = self.body.height();
        let floors =
            columns.flat_map(|column| floors_in_column(column, ray_length, min_gap, world));

        let mut first_position = None;
        for floor in floors {
            let Some(feet) = self.standing_position(&floor, world) else {
                continue;
            };
            let first_feet = *first_position.get_or_insert(feet);

            let eye = feet + self.up * height;
            let ceiling = world.cast(LineSegment::new(eye, eye + self.up * ray_length));
            let sees_front_faces = floor.normal.dot(&self.up) > 0.0
                && ceiling.is_none_or(|ceiling| ceiling.normal.dot(&self.up) < 0.0);

            // A room may be modelled as a plain box whose faces point outward. Its floor then shows
            // a back face, while the top of its roof shows a front face. The floor is still the
            // better home, and the search finds it before the roof. So reject any position that is
            // more than an eye height above the first one found.
            let is_above_first = (feet - first_feet).dot(&self.up) > height;
            if sees_front_faces && !is_above_first {
                return Some(feet);
            }
        }
        first_position
    }

    /// Returns the position of the feet when the walker stands at `floor`, or `None` if the floor
    /// is too steep or the capsule does not fit. As a side effect, this moves the walker to
    /// `floor`.
    fn standing_position(
        &mut self,
        floor: &SurfacePoint,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        self.teleport(floor.point, world);
        let normal = flip_toward(*floor.normal, self.up);
        if !self.is_walkable(normal) {
            return None;
        }
        let feet = floor.point + self.up * self.gap_above_slope(normal.dot(&self.up));
        if self.penetration_at(feet, world).is_none() {
            return Some(feet);
        }

        // The overlap may be only a bump in rough ground. Lift the capsule by the step height, and
        // sweep it back down.
        let lift = self.up * self.body.step_height();
        if self.penetration_at(feet + lift, world).is_some() {
            return None;
        }
        let hit = world.sweep(self.capsule_at(feet + lift), -lift)?;
        self.is_walkable(*hit.surface.normal)
            .then(|| feet + lift * (1.0 - hit.ratio))
    }
}

/// Returns the surfaces below `start` and then those above it, nearest first. A surface within
/// `min_gap` of the previous one is skipped.
fn floors_in_column(
    start: Point3<f64>,
    ray_length: f64,
    min_gap: f64,
    world: &dyn SolidWorld,
) -> impl Iterator<Item = SurfacePoint> {
    let up = *world.up_at(start);
    [-up, up].into_iter().flat_map(move |direction| {
        let cast_from = move |origin: Point3<f64>| {
            world.cast(LineSegment::new(origin, origin + direction * ray_length))
        };
        let first = cast_from(start - direction * min_gap);
        let next = move |previous: &SurfacePoint| cast_from(previous.point + direction * min_gap);
        successors(first, next).take(MAX_FLOORS_EACH_WAY)
    })
}

/// Returns points that evenly cover the sphere's horizontal cross-section, from the centre outward.
/// The pattern is Vogel's sunflower spiral.
fn sunflower_spiral(
    sphere: BoundingSphere,
    up: Vector3<f64>,
) -> impl Iterator<Item = Point3<f64>> + Clone {
    let east = horizontal(Vector3::x(), up)
        .try_normalize(PARALLEL_EPSILON)
        .unwrap_or(Vector3::y());
    let north = up.cross(&east);
    (0..COLUMN_COUNT).map(f64::from).map(move |index| {
        let (sin, cos) = (index * GOLDEN_ANGLE_RADIANS).sin_cos();
        let distance = sphere.radius * (index / f64::from(COLUMN_COUNT)).sqrt();
        sphere.center + (east * cos + north * sin) * distance
    })
}
