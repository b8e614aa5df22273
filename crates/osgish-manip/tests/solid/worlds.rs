//! Tests of walking in unusual worlds: under transforms, on globes, with masks, and in custom
//! worlds.

use std::cell::Cell;

use osgish_core::{BoundingSphere, CoordinateSystem, Ellipsoid, Geodetic, Shape};
use osgish_intersect::{Capsule, LineSegment, Query};

use crate::*;

/// Walks up the stairs of a house, along a wall and into a corner, and checks the path.
///
/// `matrix` places the house in the world. The house's transform is multiplied by `distortion`, and
/// the vertices by the inverse of `distortion`. The two cancel out, so the walk must not change.
fn assert_walks_the_house(root: impl Into<Node>, matrix: Matrix4<f64>, distortion: Matrix4<f64>) {
    let mut scene = Scene::with_root(root);
    let transform = Transform::new(matrix * distortion);
    let house = scene.add(scene.root(), transform).unwrap();
    let inverse_distortion = distortion.try_inverse().unwrap();
    let side = wall([2.0, 0.0], [2.0, 30.0], 0.0..9.0);
    for part in [floor(), stairs(17, 3.0 / 17.0, 0.28), side, wall_at(12.0)] {
        scene
            .add(house, transformed(&part, &inverse_distortion))
            .unwrap();
    }

    let start = matrix.transform_point(&Point3::new(0.0, 0.0, 1.5));
    let direction = matrix.transform_vector(&Vector3::new(0.6, 0.8, 0.0));
    let mut walker = Walker::default();
    walker.place(start, direction, &scene).unwrap();

    let mut eye_after = |frames: u32| {
        for _ in 0..frames {
            walker.move_by(direction * (2.0 / 60.0), FRAME_SECONDS, &scene);
        }
        eye(&walker)
    };
    let local = |eye| matrix.try_inverse().unwrap().transform_point(&eye);
    assert_within(local(eye_after(420)), [1.7, 11.2, 4.5], 1e-3);
    let rest = eye_after(60);
    assert_within(local(rest), [1.7, 11.7, 4.5], 1e-4);
    assert_near(eye_after(600), rest.into());
}

#[test]
fn a_walk_is_the_same_under_transforms_and_far_from_the_origin() {
    let far = Matrix4::new_translation(&Vector3::new(500_000.1, 5_400_000.2, 300.3));
    let rotated = rotation_about_z(0.7);
    let mirrored = Matrix4::new_nonuniform_scaling(&Vector3::new(-50.0, 0.01, 3.0));
    let sheared = mirrored * Matrix4::from_scaled_axis(Vector3::new(0.3, 0.5, 0.7));
    for matrix in [rotated, far, far * rotated] {
        for distortion in [Matrix4::identity(), mirrored, sheared] {
            assert_walks_the_house(osgish_core::Group::new(), matrix, distortion);
        }
    }
}

#[test]
fn a_walk_is_the_same_anywhere_on_the_earth() {
    for (latitude, longitude) in [
        (0.0, 0.0),
        (0.8, 2.0),
        (-1.2, -0.5),
        (90_f64.to_radians(), 0.0),
    ] {
        let site = Ellipsoid::WGS84.frame_at(Geodetic {
            latitude,
            longitude,
            height: 100.0,
        });
        let earth = CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84);
        assert_walks_the_house(earth, site, Matrix4::identity());
    }
}

#[test]
fn a_fast_wall_pushes_the_walker_anywhere_on_the_earth() {
    for (latitude, longitude) in [(0.0, 0.0), (0.8, 2.0), (-1.2, -0.5)] {
        let site = Ellipsoid::WGS84.frame_at(Geodetic {
            latitude,
            longitude,
            height: 100.0,
        });
        let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84));
        let yard = scene.add(scene.root(), Transform::new(site)).unwrap();
        scene.add(yard, floor()).unwrap();
        let mover = scene.add(yard, Transform::default()).unwrap();
        scene.add(mover, wall_at(-1.0)).unwrap();

        let mut walker = Walker::default();
        let start = site.transform_point(&Point3::new(0.0, 0.0, 1.5));
        let north = site.transform_vector(&Vector3::y());
        walker.place(start, north, &scene).unwrap();
        move_to(&mut scene, mover, [0.0, 12.0, 0.0]);
        let end = stand(&mut walker, FRAME_SECONDS, &scene);
        let local_end = site.try_inverse().unwrap().transform_point(&end);
        assert_within(local_end, [0.0, 11.3, 1.5], 1e-3);
    }
}

#[test]
fn a_mover_with_an_astronomical_number_of_instances_costs_bounded_work() {
    let mut scene = on_floor([]);
    let mut level = scene.add(scene.root(), osgish_core::Group::new()).unwrap();
    for _ in 0..40 {
        let next = scene.insert(osgish_core::Group::new());
        for _ in 0..2 {
            let branch = scene.add(level, osgish_core::Group::new()).unwrap();
            scene.link(branch, next).unwrap();
        }
        level = next;
    }
    let mover = scene.add(level, Transform::default()).unwrap();
    scene.add(mover, wall_at(50.0)).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    move_to(&mut scene, mover, [0.0, 1.0, 0.0]);
    assert_near(stand(&mut walker, FRAME_SECONDS, &scene), [0.0, 0.0, 1.5]);
}

/// Returns a scene whose up direction points away from the origin, as on a planet of radius 50.
fn planet(ground: Geometry) -> Scene {
    let ball = Ellipsoid::new(50.0, 50.0).unwrap();
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(ball));
    scene.add(scene.root(), ground).unwrap();
    scene
}

#[test]
fn the_walker_stays_upright_all_the_way_round_a_small_planet() {
    let scene = planet(Shape::sphere(50.0).with_detail(2.0).build().unwrap());
    let mut walker = Walker::default();
    walker.home(&scene);
    let home = eye(&walker);
    let mut farthest = 0.0_f64;

    // The planet's circumference is 314, and each time step covers 1.
    for _ in 0..314 {
        walker.move_by(walker.pose() * -Vector3::z(), 0.2, &scene);
        let eye = eye(&walker).coords;
        let up = walker.pose() * Vector3::y();
        assert!(
            (eye.norm() - 51.45).abs() < 0.1 && up.angle(&eye) < 1e-6,
            "{eye}"
        );
        farthest = farthest.max((eye - home.coords).norm());
    }
    assert!(farthest > 102.0);
    assert_within(eye(&walker), home.into(), 1.0);
}

#[test]
fn a_fall_inside_a_hollow_planet_ends_with_a_respawn() {
    let scene = planet(Shape::sphere(50.0).build().unwrap());
    let mut walker = walker_at([45.0, 0.0, 0.0], &scene);
    assert!(stand(&mut walker, 4.0, &scene).coords.norm() > 51.0);
}

#[test]
fn the_walker_passes_through_nodes_that_the_querys_mask_excludes() {
    let scene = scene_of([Node::new(floor()), Node::new(wall_at(2.0)).with_mask(2)]);
    for (mask, y) in [(1, 4.0), (2, 1.7)] {
        let world = Query::new(&scene).with_mask(mask);
        let mut walker = walker_at([0.0, 0.0, 1.5], &world);
        assert_near(walk(&mut walker, [0.0, 1.0], 4.0, &world), [0.0, y, 1.5]);
    }
}

/// A custom world: an endless level floor that can move up and down.
#[derive(Default)]
struct Lift {
    /// The floor's height.
    z: f64,
    /// Whether `as_solid` returns this world. If not, a `DriveManipulator` can only cast rays in
    /// it.
    is_solid: bool,
    /// A deliberate inaccuracy, added to the ratio that each sweep returns (the fraction of the
    /// motion before the contact).
    ratio_error: f64,
    /// The number of sweeps so far.
    sweeps: Cell<usize>,
}

impl Lift {
    const PLATFORM_ID: u64 = 7;

    fn floor_at(&self, point: Point3<f64>) -> SurfacePoint {
        SurfacePoint::new(Point3::new(point.x, point.y, self.z), Vector3::z_axis())
    }

    fn matrix(&self) -> Matrix4<f64> {
        Matrix4::new_translation(&(Vector3::z() * self.z))
    }
}

impl CollisionWorld for Lift {
    fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
        let ratio = (self.z - segment.start.z) / (segment.end.z - segment.start.z);
        (0.0..=1.0)
            .contains(&ratio)
            .then(|| self.floor_at(segment.point_at(ratio)))
    }

    fn bounding_sphere(&self) -> Option<BoundingSphere> {
        let center = Point3::new(0.0, 0.0, self.z);
        Some(BoundingSphere {
            center,
            radius: 100.0,
        })
    }

    fn as_solid(&self) -> Option<&dyn SolidWorld> {
        self.is_solid.then_some(self)
    }
}

impl SolidWorld for Lift {
    fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Collision> {
        self.sweeps.set(self.sweeps.get() + 1);
        let ratio = ((capsule.axis.start.z - capsule.radius - self.z) / -motion.z).max(0.0);
        let mut collision = Collision::new(
            ratio + self.ratio_error,
            self.floor_at(capsule.axis.start + motion * ratio),
        );
        collision.platform = Some(Platform::new(Self::PLATFORM_ID, self.matrix()));
        (motion.z < 0.0 && ratio <= 1.0).then_some(collision)
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        (capsule.axis.start.z - capsule.radius < self.z).then(|| self.floor_at(capsule.axis.start))
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        (platform.id() == Some(Self::PLATFORM_ID)).then(|| self.matrix())
    }
}

#[test]
fn the_walker_walks_and_rides_in_a_custom_world() {
    let mut lift = Lift::default();
    let mut walker = Walker::default();
    walker.home(&lift);
    for frame in (0..60).map(f64::from) {
        lift.z = -2.0 * frame;
        assert_near(
            walk(&mut walker, [0.0, 6.0], FRAME_SECONDS, &lift),
            [0.0, (frame + 1.0) / 10.0, lift.z + 1.5],
        );
    }
}

#[test]
fn a_solid_drive_reports_an_error_in_a_world_without_sweeps() {
    let mut drive = DriveManipulator::new(DriveProfile::Solid);
    let mut input = Input::default();
    let rays_only = Lift::default();
    let pose = drive.pose();

    let placement = Placement::new(Point3::origin(), [0.0, 1.0, 0.0], Vector3::z()).unwrap();
    let error = drive.place(&placement, &rays_only).unwrap_err();
    assert!(error.to_string().contains("only casts rays"));

    input.set_buttons(Buttons::LEFT);
    for time in [0.0, 1.0] {
        drive.handle(&input.event(time, EventKind::Frame), &rays_only);
    }
    assert_eq!(drive.pose(), pose);
    assert_eq!(drive.last_step().contact(), Contact::NoSweeps);
}

#[test]
fn a_huge_frame_time_or_speed_costs_bounded_work() {
    for (max_speed, seconds) in [(50.0, 1.6e9), (3e38, 10.0), (3e38, 1e308)] {
        let lift = Lift {
            is_solid: true,
            ..Lift::default()
        };
        let mut drive = DriveManipulator::new(DriveProfile::Solid);
        let mut input = Input::default();
        drive.set_body(Body::default().with_max_speed(max_speed).unwrap());
        drive.set_speed_mode(SpeedMode::Pointer);
        drive.home(&lift);
        input.set_pointer(0.0, 1e300);
        for time in [-seconds, seconds] {
            drive.handle(&input.event(time, EventKind::Frame), &lift);
        }
        assert!(lift.sweeps.get() < 10_000);
        // One time step covers at most 2,048 body radii.
        assert_within(drive.eye(), [0.0, 2048.0 * 0.3, 1.5], 1e-3);
    }
}

#[test]
fn switching_to_the_solid_profile_fails_in_a_world_without_sweeps_and_changes_nothing() {
    let mut drive = DriveManipulator::default();
    let rays_only = Lift::default();
    drive.home(&rays_only);
    let pose = drive.pose();
    let result = drive.set_profile(DriveProfile::Solid, &rays_only);
    assert!(matches!(result, Err(SettingError::NoSweeps { .. })));
    assert_eq!(drive.pose(), pose);
    assert_eq!(drive.profile(), DriveProfile::Osg3);
}

#[test]
fn a_sweep_that_returns_a_nan_ratio_does_not_move_the_capsule() {
    let mut lift = Lift::default();
    let mut walker = walker_at([0.0, 0.0, 3.0], &lift);
    lift.ratio_error = f64::NAN;
    assert!(walk(&mut walker, [0.0, 1.0], 2.0, &lift).z >= 1.5);
}
