//! Finding a place to stand: at first, and after a fall out of the world.

use nalgebra::{Point3, Vector3};
use osgish_core::BoundingSphere;
use osgish_intersect::{Capsule, LineSegment};

use super::{Walker, level};
use crate::aim::{PARALLEL, turned_toward};
use crate::{SolidWorld, SurfacePoint};

/// Home is looked for in so many columns, on a sunflower's spiral from the middle of the world.
const COLUMNS: u32 = 1024;
const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
/// In each, so many surfaces are tried below the middle, and as many above.
const MOST_STOREYS: usize = 16;
/// A fall ends this far below the world's box.
const ABYSS_HEIGHTS: f64 = 10.0;

impl Walker {
    /// Goes to where it fits and can stand, as near to the middle of the world as it finds, and
    /// faces as nearly along +y as it can. As in OSG, ground below the middle comes first.
    ///
    /// A place that seems to be inside a solid comes last. With no place at all, the eye goes
    /// to the middle.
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

        self.put(feet.unwrap_or(middle), world);
        self.face(self.up.cross(&Vector3::x()));
        if let Some(floor) = self.find_floor(world) {
            self.set_eye_offset((floor.point - self.feet).dot(&self.up));
        }
        self.safe_place = None;
        self.stop();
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
        depth > ABYSS_HEIGHTS * self.body.height() || world.up_at(farther_down).dot(&self.up) < 0.0
    }

    pub(super) fn go_back_to_safety(&mut self, world: &dyn SolidWorld) {
        if let Some(place) = &self.safe_place {
            self.put(place.feet_now(world), world);
            if self.find_floor(world).is_some() {
                return;
            }
        }
        self.home(world);
    }

    fn best_place(
        &mut self,
        columns: impl Iterator<Item = Point3<f64>>,
        reach: f64,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let mut enclosed = None::<Point3<f64>>;
        for column in columns {
            let Some(feet) = self.place_in_column(column, reach, world) else {
                continue;
            };
            // A solid's faces look outward, so from inside one its top is seen from behind.
            let eye = feet + self.up * self.body.height();
            let roof = world.cast(LineSegment::new(eye, eye + self.up * reach));
            let is_open = roof.is_none_or(|roof| roof.normal.dot(&self.up) < 0.0);
            // But a room may be a plain box too, and then its roof is no better.
            let is_below_eye =
                |inside: Point3<f64>| (feet - inside).dot(&self.up) < self.body.height();
            if is_open && enclosed.is_none_or(is_below_eye) {
                return Some(feet);
            }
            enclosed = enclosed.or(Some(feet));
        }
        enclosed
    }

    fn place_in_column(
        &mut self,
        start: Point3<f64>,
        reach: f64,
        world: &dyn SolidWorld,
    ) -> Option<Point3<f64>> {
        let (up, radius) = (*world.up_at(start), self.body.radius());
        let storeys = [-up, up].into_iter().flat_map(|way| {
            let cast =
                move |from: Point3<f64>| world.cast(LineSegment::new(from, from + way * reach));
            let next = move |last: &SurfacePoint| cast(last.point + way * (radius / 100.0));
            std::iter::successors(cast(start - way * radius), next).take(MOST_STOREYS)
        });
        storeys.into_iter().find_map(|floor| {
            self.put(floor.point, world);
            let normal = turned_toward(*floor.normal, self.up);
            self.as_ground(floor.point, normal)?;
            // From half a step up, so that rough ground is no obstacle.
            let above = radius * (normal.dot(&self.up).recip() - 1.0);
            [above, above + self.body.step() / 2.0]
                .into_iter()
                .find_map(|lift| {
                    let feet = floor.point + self.up * lift;
                    self.overlap_at(feet, world).is_none().then_some(())?;
                    let way = self.up * (above - lift);
                    let hit = world.sweep(self.capsule_at(feet), way);
                    let is_firm = hit
                        .as_ref()
                        .is_none_or(|hit| self.is_gentle(*hit.surface.normal));
                    is_firm.then(|| feet + way * hit.map_or(1.0, |hit| hit.ratio))
                })
        })
    }
}

/// Points that cover the sphere's level disc evenly, from its centre outward.
fn spiral(sphere: BoundingSphere, up: Vector3<f64>) -> impl Iterator<Item = Point3<f64>> + Clone {
    let east = level(Vector3::x(), up)
        .try_normalize(PARALLEL)
        .unwrap_or(Vector3::y());
    (0..COLUMNS).map(f64::from).map(move |index| {
        let (sin, cos) = (index * GOLDEN_ANGLE).sin_cos();
        let distance = sphere.radius * (index / f64::from(COLUMNS)).sqrt();
        sphere.center + (east * cos + up.cross(&east) * sin) * distance
    })
}
