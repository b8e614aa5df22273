use nalgebra::Vector3;
use smallvec::SmallVec;

use crate::Collision;

/// One motion is turned aside at most so often. The rest of it is lost.
pub(super) const MAX_TURNS: usize = 8;

/// What rounding can leave of a zero, for each unit of a product.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// A motion that goes on along whatever it meets.
pub(super) struct Slide {
    wish: Vector3<f64>,
    /// What the walls leave of the whole wish.
    pub(super) allowed: Vector3<f64>,
    /// How much of that is yet to go.
    pub(super) share: f64,
    walls: ClipPlanes,
    turns: usize,
    tolerance: f64,
}

impl Slide {
    pub(super) fn new(wish: Vector3<f64>, tolerance: f64) -> Self {
        Self {
            wish,
            allowed: wish,
            share: 1.0,
            walls: ClipPlanes::default(),
            turns: 0,
            tolerance,
        }
    }

    pub(super) fn rest(&self) -> Option<Vector3<f64>> {
        let rest = self.allowed * self.share;
        (self.turns < MAX_TURNS && rest != Vector3::zeros()).then_some(rest)
    }

    pub(super) fn is_wedged(&self) -> bool {
        self.walls.0.len() > 1
    }

    pub(super) fn turn(&mut self, hit: &Collision) {
        if self.allowed.norm() * self.share * hit.ratio > self.tolerance {
            self.walls.forget();
        }
        self.walls.add(*hit.surface.normal);
        self.allowed = self.walls.allow(self.wish);
        self.share *= 1.0 - hit.ratio;
        self.turns += 1;
    }
}

/// The normals of the surfaces that a body is pressed against.
#[derive(Default)]
pub(super) struct ClipPlanes(SmallVec<[Vector3<f64>; MAX_TURNS]>);

impl ClipPlanes {
    pub(super) fn add(&mut self, normal: Vector3<f64>) {
        self.0.push(normal);
    }

    /// They no longer hold once the body has moved on: it may have rounded their ends.
    pub(super) fn forget(&mut self) {
        self.0.clear();
    }

    pub(super) fn map(&self, change: impl Fn(&Vector3<f64>) -> Option<Vector3<f64>>) -> Self {
        Self(self.0.iter().filter_map(change).collect())
    }

    /// The nearest to `wish` that goes into none of them: itself, or along one, or along the crease
    /// of two, or nothing.
    pub(super) fn allow(&self, wish: Vector3<f64>) -> Vector3<f64> {
        let slack = ROUNDING * wish.norm();
        let is_free = |way: &Vector3<f64>| self.0.iter().all(|wall| wall.dot(way) >= -slack);
        if is_free(&wish) {
            return wish;
        }
        let along_walls = self.0.iter().map(|wall| wish - wall * wall.dot(&wish));
        let pairs = (self.0.iter().enumerate())
            .flat_map(|(index, wall)| self.0[..index].iter().map(move |other| (wall, other)));
        // The difference keeps the digits of two walls that are nearly the same.
        let creases = pairs.filter_map(|(wall, other)| {
            let difference = wall - other * wall.dot(other).signum();
            wall.cross(&difference).try_normalize(0.0)
        });
        let along_creases = creases.map(|crease| crease * crease.dot(&wish));
        (along_walls.chain(along_creases).filter(is_free))
            .max_by(|a, b| a.norm_squared().total_cmp(&b.norm_squared()))
            .unwrap_or_default()
    }
}
