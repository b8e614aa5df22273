//! Finding a place to stand: at first, and after a fall out of the world.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingSphere;
use osgish_intersect::{Capsule, LineSegment};

use super::{Walker, level};
use crate::pose::{PARALLEL_EPSILON, flip_toward};
use crate::{SolidWorld, SurfacePoint};

/// Home is looked for in so many columns, on a sunflower's spiral from the middle of the world.
const COLUMNS: u32 = 1024;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// In each, so many surfaces are tried below the middle, and as many above.
const MAX_STOREYS: usize = 16;
/// A fall ends this far below the world's box.
const ABYSS_HEIGHTS: f64 = 10.0;
/// Below that box, a fall goes on only toward ground that is within this distance.
const MAX_DROP_HEIGHTS: f64 = 1000.0;

impl Walker {
    /// Goes to where it fits and can stand, as near to the middle of the world as it finds, and
    /// faces as nearly along +y as it can. As in OSG, ground below the middle comes first.
    ///
    /// A place from which the floor or the roof is seen from behind comes last, since that is likely
    /// to be inside a solid or outside a level. With no place at all, the eye goes to the middle.
    pub fn home(&mut self, world: &dyn SolidWorld) {
        let empty = BoundingSphere {
            center: Point3::origin(),
            radius: 0.0,
        };
        let sphere = world.bounding_sphere().unwrap_or(empty);
        self.put(sphere.center, world);
        let (middle, height) = (
            sphere.center - self.up * self.body.height(),
            self.body.height(),
        );
        let (reach, columns) = (2.0 * sphere.radius + height, spiral(sphere, self.up));

        // Where there is little ground, the columns may all miss. Then they go to what is nearest.
        let nearest_to = |point: Point3<f64>| {
            let found = world.deepest_overlap(Capsule::sphere(point, reach))?;
            Some(found.point - *found.normal * height / 10.0)
        };
        let feet = (self.best_place(columns.clone(), reach, world))
            .or_else(|| self.best_place(columns.filter_map(nearest_to), reach, world));

        self.arrive(feet.unwrap_or(middle), world);
        self.face(self.up.cross(&Vector3::x()));
        self.safe_place = None;
        self.clear_last_step();
    }

    pub(super) fn is_out_of_the_world(&self, world: &dyn SolidWorld) -> bool {
        let Some(bounds) = (self.fall_speed > 0.0)
            .then(|| world.bounding_box())
            .flatten()
        else {
            return false;
        };
        let half = bounds.half_size();
        let depth = (bounds.center() - self.feet).dot(&self.up) - half.dot(&self.up.abs());
        // Nothing is below a whole globe's box. There a fall ends halfway to the centre.
        let farther_down = self.feet - self.up * (half.min() / 2.0);
        let is_in_the_abyss =
            depth > ABYSS_HEIGHTS * self.body.height() && !self.is_over_an_outlier(world);
        is_in_the_abyss || world.up_at(farther_down).dot(&self.up) < 0.0
    }

    /// Returns whether there is ground below it, which the world's box must then have left out.
    fn is_over_an_outlier(&self, world: &dyn SolidWorld) -> bool {
        let start = self.feet + self.up * self.body.radius();
        let end = start - self.up * (MAX_DROP_HEIGHTS * self.body.height());
        world.cast(LineSegment::new(start, end)).is_some()
    }

    pub(super) fn respawn(&mut self, world: &dyn SolidWorld) {
        let place = self.safe_place.as_ref().map(|place| place.feet_now(world));
        if place.and_then(|feet| self.arrive(feet, world)).is_none() {
            self.home(world);
        }
    }

    /// Jumps to a place, with the eye at its height over the floor there, which it returns.
    fn arrive(&mut self, feet: Point3<f64>, world: &dyn SolidWorld) -> Option<SurfacePoint> {
        self.put(feet, world);
        let floor = self.find_floor(Vector3::zeros(), world)?;
        self.set_eye_offset((floor.point - feet).dot(&self.up));
        Some(floor)
    }

    fn best_place(
        &mut self,
        columns: impl Iterator<Item = Point3<f64>>,
        reach: f64,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let (gap, height) = (self.tolerances.tolerance, self.body.height());
        let mut first = None;
        for floor in columns.flat_map(|column| storeys(column, reach, gap, world)) {
            let Some(feet) = self.place_on(&floor, world) else {
                continue;
            };
            let eye = feet + self.up * height;
            let roof = world.cast(LineSegment::new(eye, eye + self.up * reach));
            let is_seen_from_the_front = floor.normal.dot(&self.up) > 0.0
                && roof.is_none_or(|roof| roof.normal.dot(&self.up) < 0.0);
            // A room may be a plain box, and then its roof is no better.
            let is_higher = (feet - *first.get_or_insert(feet)).dot(&self.up) > height;
            if is_seen_from_the_front && !is_higher {
                return Some(feet);
            }
        }
        first
    }

    /// Where its feet would be on a floor, if it can stand there.
    fn place_on(&mut self, floor: &SurfacePoint, world: &dyn SolidWorld) -> Option<Point3<f64>> {
        self.put(floor.point, world);
        let normal = flip_toward(*floor.normal, self.up);
        self.as_ground(floor.point, normal)?;
        let feet = floor.point + self.up * self.height_over_tangent(normal.dot(&self.up));
        if self.overlap_at(feet, world).is_none() {
            return Some(feet);
        }
        // The ground may only be rough.
        let lift = self.up * self.body.step_height();
        let is_clear = self.overlap_at(feet + lift, world).is_none();
        let hit = is_clear.then(|| world.sweep(self.capsule_at(feet + lift), -lift))??;
        (self.is_walkable(*hit.surface.normal)).then(|| feet + lift * (1.0 - hit.ratio))
    }
}

/// The surfaces below a point, and then those above it. Any within `gap` of the last are skipped.
fn storeys(
    start: Point3<f64>,
    reach: f64,
    gap: f64,
    world: &dyn SolidWorld,
) -> impl Iterator<Item = SurfacePoint> {
    let up = *world.up_at(start);
    [-up, up].into_iter().flat_map(move |way| {
        let cast = move |from: Point3<f64>| world.cast(LineSegment::new(from, from + way * reach));
        let next = move |last: &SurfacePoint| cast(last.point + way * gap);
        std::iter::successors(cast(start - way * gap), next).take(MAX_STOREYS)
    })
}

/// Points that cover the sphere's level disc evenly, from its centre outward.
fn spiral(sphere: BoundingSphere, up: Vector3<f64>) -> impl Iterator<Item = Point3<f64>> + Clone {
    let east = level(Vector3::x(), up)
        .try_normalize(PARALLEL_EPSILON)
        .unwrap_or(Vector3::y());
    (0..COLUMNS).map(f64::from).map(move |index| {
        let (sin, cos) = (index * GOLDEN_ANGLE).sin_cos();
        let distance = sphere.radius * (index / f64::from(COLUMNS)).sqrt();
        sphere.center + (east * cos + up.cross(&east) * sin) * distance
    })
}
