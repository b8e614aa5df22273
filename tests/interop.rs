//! Tests of the optional features `glam`, `mint` and `serde`.

use std::fmt::Debug;

use glam::{DMat4, DQuat, DVec3};
use osgish::render::Lens;
use osgish::terrain::{Coordinates, Lookout, SightOptions};
use osgish::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Returns a scene with a cube of half size 1 under a matrix.
fn cube_under(matrix: Matrix4<f64>) -> Scene {
    let mut scene = Scene::with_root(Transform::new(matrix));
    let cube = Shape::cuboid([1.0; 3]).build().unwrap();
    scene.add(scene.root(), cube).unwrap();
    scene
}

#[test]
fn glam_types_go_in_and_come_out() {
    let matrix = DMat4::from_rotation_translation(DQuat::IDENTITY, DVec3::new(5.0, 0.0, 2.0));
    let scene = cube_under(matrix.into());
    let down = LineSegment::new(DVec3::new(5.0, 0.0, 7.0), DVec3::new(5.0, 0.0, -1.0));
    let hit = Query::new(&scene).nearest_hit(down).unwrap();
    assert_eq!(DVec3::from(hit.world_point()), DVec3::new(5.0, 0.0, 3.0));
    assert_eq!(DVec3::from(hit.world_normal()), DVec3::Z);
    let path = hit.path(&scene).unwrap();
    assert_eq!(DMat4::from(path.matrix(&scene).unwrap()), matrix);
}

#[test]
fn mint_types_go_in_and_come_out() {
    let columns = DMat4::from_translation(DVec3::new(5.0, 0.0, 2.0)).to_cols_array_2d();
    let scene = cube_under(mint::ColumnMatrix4::from(columns).into());
    let above = mint::Point3::from([5.0, 0.0, 7.0]);
    let hit = Query::new(&scene).ground_below(above).unwrap();
    let point: mint::Point3<f64> = hit.world_point().into();
    let normal: mint::Vector3<f64> = hit.world_normal().into_inner().into();
    assert_eq!(point, [5.0, 0.0, 3.0].into());
    assert_eq!(normal, [0.0, 0.0, 1.0].into());
}

fn assert_round_trip<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T) {
    let json = serde_json::to_string(&value).unwrap();
    assert_eq!(serde_json::from_str::<T>(&json).unwrap(), value, "{json}");
}

fn error_of<T: DeserializeOwned + Debug>(json: &str) -> String {
    serde_json::from_str::<T>(json).unwrap_err().to_string()
}

#[test]
fn values_and_settings_survive_serialisation_to_the_last_bit() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut point = || Point3::from([(); 3].map(|()| rng.f64() * 20.0 - 10.0));
    for _ in 0..200 {
        let bounds = BoundingBox::around([point(), point()]).unwrap();
        let placement = Placement::new(point(), point(), point().coords).unwrap();
        let camera = Camera::perspective(Viewport::new(4.0, 3.0), 0.7, 0.1..90.0)
            .with_view(placement.pose().inverse().to_homogeneous());
        let pose = PositionAttitude {
            attitude: UnitQuaternion::new(point().coords),
            ..Default::default()
        };

        assert_round_trip(camera.frustum().unwrap());
        assert_round_trip((bounds, bounds.sphere(), camera, pose));
        assert_round_trip(Command::Place(placement));
        assert_round_trip(Capsule::sphere(point(), 0.5));
    }
    assert_round_trip((Ellipsoid::WGS84, Lens::default(), Value::from("bridge")));
    assert_round_trip(Body::default().with_radius(0.2).unwrap());
    assert_round_trip(Lookout::new([1.0, 2.0]).with_radius(50.0));
    assert_round_trip((
        SightOptions::new().with_target_height(2.0),
        Coordinates::LonLat,
    ));
    assert_round_trip((HitLimit::Any, Faces::Front, Key::Char('w')));
}

#[test]
fn hand_written_settings_are_completed_and_normalised() {
    let body: Body = serde_json::from_str(r#"{"height": 150}"#).unwrap();
    assert_eq!(body, Body::default().with_height(150.0).unwrap());

    let settings: [Command; 2] =
        serde_json::from_str(r#"[{"profile": "solid"}, {"set": {"mask": 5}}]"#).unwrap();
    assert_eq!(settings[0], Command::Profile(DriveProfile::Solid));
    assert_eq!(settings[1], Command::Set(Setting::Mask(5.into())));

    let plane: Plane = serde_json::from_str(r#"{"normal": [0, 0, 2], "offset": -6}"#).unwrap();
    assert_eq!(plane.distance(Point3::new(0.0, 0.0, 4.0)), 1.0);
    let pose: PositionAttitude = serde_json::from_str(r#"{"attitude": [0, 0, 0, 2]}"#).unwrap();
    assert_eq!(pose, PositionAttitude::default());
}

#[test]
fn deserialisation_refuses_what_the_constructors_refuse() {
    let errors = [
        (error_of::<Body>(r#"{"radius": 9}"#), "radius"),
        (error_of::<Body>(r#"{"hieght": 2}"#), "hieght"),
        (
            error_of::<Plane>(r#"{"normal": [0, 0, 0], "offset": 1}"#),
            "normal",
        ),
        (
            error_of::<Ellipsoid>(r#"{"equator_radius": 1, "polar_radius": 0}"#),
            "radii",
        ),
        (
            error_of::<Lens>(r#"{"size": [9, 9], "fov_degrees": 200}"#),
            "field of view",
        ),
        (
            error_of::<PositionAttitude>(r#"{"attitude": [0, 0, 0, 0]}"#),
            "attitude",
        ),
        (
            error_of::<Placement>(r#"{"eye": [0, 0, 0], "center": [0, 0, 1], "up": [0, 0, 1]}"#),
            "direction",
        ),
    ];
    for (error, cause) in errors {
        assert!(error.contains(cause), "{error}");
    }
}
