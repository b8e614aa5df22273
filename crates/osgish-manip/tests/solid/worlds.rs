//! Transforms, globes, masks, and worlds that are no scene.

use std::cell::Cell;

use osgish_core::{BoundingSphere, CoordinateSystem, Ellipsoid, Geodetic, Shape};
use osgish_intersect::{Capsule, LineSegment, Query};

use crate::*;

/// Up the stairs, along a wall and into a corner, in a house that `matrix` takes to the world.
/// Its vertices have been moved by the inverse of `distortion`, and a transform undoes that.
fn assert_walks_the_house(root: impl Into<Node>, matrix: Matrix4<f64>, distortion: Matrix4<f64>) {
    let mut scene = Scene::with_root(root);
    let house = scene
        .add(scene.root(), Transform::new(matrix * distortion))
        .unwrap();
    let side = wall([2.0, 0.0], [2.0, 30.0], 0.0..9.0);
    for part in [floor(), stairs(17, 3.0 / 17.0, 0.28), side, wall_at(12.0)] {
        let undo = distortion.try_inverse().unwrap();
        scene.add(house, moved(&part, &undo)).unwrap();
    }
    let mut walker = Walker::default();
    let way = matrix.transform_vector(&Vector3::new(0.6, 0.8, 0.0));
    walker
        .place(
            matrix.transform_point(&Point3::new(0.0, 0.0, 1.5)),
            way,
            &scene,
        )
        .unwrap();
    let mut eye_after = |frames: u32| {
        (0..frames).for_each(|_| walker.move_by(way * (2.0 / 60.0), 1.0 / 60.0, &scene));
        eye(&walker)
    };
    let local = |eye| matrix.try_inverse().unwrap().transform_point(&eye);
    assert_within(local(eye_after(420)), [1.7, 11.2, 4.5], 1e-3);
    let rest = eye_after(60);
    assert_within(local(rest), [1.7, 11.7, 4.5], 1e-4);
    assert_near(eye_after(600), rest.into());
}

#[test]
fn it_walks_the_same_under_transforms_and_far_from_the_origin() {
    let far = Matrix4::new_translation(&Vector3::new(500_000.1, 5_400_000.2, 300.3));
    let turned = Matrix4::from_scaled_axis(Vector3::z() * 0.7);
    let mirrored = Matrix4::new_nonuniform_scaling(&Vector3::new(-50.0, 0.01, 3.0));
    let sheared = mirrored * Matrix4::from_scaled_axis(Vector3::new(0.3, 0.5, 0.7));
    for matrix in [turned, far, far * turned] {
        for distortion in [Matrix4::identity(), mirrored, sheared] {
            assert_walks_the_house(osgish_core::Group::new(), matrix, distortion);
        }
    }
}

#[test]
fn it_walks_the_same_anywhere_on_the_earth() {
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

fn planet(ground: Geometry) -> Scene {
    let ball = Ellipsoid::new(50.0, 50.0).unwrap();
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(ball));
    scene.add(scene.root(), ground).unwrap();
    scene
}

#[test]
fn it_walks_upright_round_a_small_planet() {
    let scene = planet(Shape::sphere(50.0).with_detail(2.0).build().unwrap());
    let mut walker = Walker::default();
    walker.home(&scene);
    let (home, mut farthest) = (eye(&walker), 0.0_f64);
    for _ in 0..314 {
        walker.move_by(walker.pose() * -Vector3::z(), 0.2, &scene);
        let (eye, up) = (eye(&walker).coords, walker.pose() * Vector3::y());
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
fn a_fall_into_a_hollow_planet_ends() {
    let scene = planet(Shape::sphere(50.0).build().unwrap());
    let mut walker = walker_at([45.0, 0.0, 0.0], &scene);
    assert!(walk(&mut walker, [0.0; 2], 4.0, &scene).coords.norm() > 51.0);
}

#[test]
fn a_query_hides_what_its_mask_leaves_out() {
    let scene = scene_of([Node::new(floor()), Node::new(wall_at(2.0)).with_mask(2)]);
    for (mask, y) in [(1, 4.0), (2, 1.7)] {
        let world = Query::new(&scene).with_mask(mask);
        assert_near(
            walk(
                &mut walker_at([0.0, 0.0, 1.5], &world),
                [0.0, 1.0],
                4.0,
                &world,
            ),
            [0.0, y, 1.5],
        );
    }
}

/// An endless level floor that can rise, and counts the sweeps.
#[derive(Default)]
struct Lift {
    z: f64,
    is_solid: bool,
    ratio_error: f64,
    sweeps: Cell<usize>,
}

impl Lift {
    fn under(&self, point: Point3<f64>) -> SurfacePoint {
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
            .then(|| self.under(segment.point_at(ratio)))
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
            self.under(capsule.axis.start + motion * ratio),
        );
        collision.platform = Some(Platform::new(7, self.matrix()));
        (motion.z < 0.0 && ratio <= 1.0).then_some(collision)
    }

    fn deepest_overlap(&self, capsule: Capsule) -> Option<SurfacePoint> {
        (capsule.axis.start.z - capsule.radius < self.z).then(|| self.under(capsule.axis.start))
    }

    fn platform_matrix(&self, platform: &Platform) -> Option<Matrix4<f64>> {
        (platform.id() == Some(7)).then(|| self.matrix())
    }
}

#[test]
fn a_world_of_ones_own_can_be_walked_in_and_ridden() {
    let (mut lift, mut walker) = (Lift::default(), Walker::default());
    walker.home(&lift);
    for frame in (0..60).map(f64::from) {
        lift.z = -2.0 * frame;
        assert_near(
            walk(&mut walker, [0.0, 6.0], 1.0 / 60.0, &lift),
            [0.0, (frame + 1.0) / 10.0, lift.z + 1.5],
        );
    }
}

#[test]
fn a_world_of_rays_alone_is_refused_plainly() {
    let (mut drive, mut input) = (DriveManipulator::new(DriveProfile::Solid), Input::default());
    let (rays, pose) = (Lift::default(), drive.pose());
    let refusal = drive.place(
        &Placement::new(Point3::origin(), Point3::new(0.0, 1.0, 0.0), Vector3::z()).unwrap(),
        &rays,
    );
    assert!(refusal.unwrap_err().to_string().contains("only casts rays"));
    input.set_buttons(Buttons::LEFT);
    for time in [0.0, 1.0] {
        drive.handle(&input.event(time, EventKind::Frame), &rays);
    }
    assert_eq!(
        (drive.pose(), drive.last_step().contact()),
        (pose, Contact::NoSweeps)
    );
}

#[test]
fn a_huge_frame_time_or_speed_costs_bounded_work() {
    for (top_speed, seconds) in [(50.0, 1.6e9), (3e38, 10.0), (3e38, 1e308)] {
        let lift = Lift {
            is_solid: true,
            ..Lift::default()
        };
        let (mut drive, mut input) = (DriveManipulator::new(DriveProfile::Solid), Input::default());
        drive.set_body(Body::default().with_max_speed(top_speed).unwrap());
        drive.set_speed_mode(SpeedMode::Pointer);
        drive.home(&lift);
        input.set_pointer(0.0, 1e300);
        for time in [-seconds, seconds] {
            drive.handle(&input.event(time, EventKind::Frame), &lift);
        }
        assert!(lift.sweeps.get() < 10_000);
        assert_within(
            drive.pose().translation.vector.into(),
            [0.0, 2048.0 * 0.3, 1.5],
            1e-3,
        );
    }
}

#[test]
fn the_solid_profile_is_refused_in_a_world_of_rays_and_the_camera_stays() {
    let (mut drive, rays) = (DriveManipulator::default(), Lift::default());
    drive.home(&rays);
    let pose = drive.pose();
    let refusal = drive.set_profile(DriveProfile::Solid, &rays);
    assert!(matches!(refusal, Err(SettingError::NoSweeps { .. })));
    assert_eq!((drive.pose(), drive.profile()), (pose, DriveProfile::Osg3));
}

#[test]
fn a_sweep_that_ends_at_no_number_moves_the_body_nowhere() {
    let mut lift = Lift::default();
    let mut walker = walker_at([0.0, 0.0, 3.0], &lift);
    lift.ratio_error = f64::NAN;
    assert!(walk(&mut walker, [0.0, 1.0], 2.0, &lift).z >= 1.5);
}
