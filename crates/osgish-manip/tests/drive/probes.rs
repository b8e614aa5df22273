//! The three *probes* (ray casts) of the drive's `Osg2` and `Osg3` profiles. The forward probe
//! finds obstacles, the ground probe finds ground close below, and the fall probe looks farther
//! down.

use osgish_core::*;
use osgish_intersect::{LineSegment, Query};
use osgish_manip::DriveProfile::{Osg2, Osg3};
use osgish_manip::*;

use crate::{Rig, assert_near, floor, scene_of, slope, wall};

/// Returns the label of the last step's outcome, such as `ground` or `blocked+air`.
fn outcome(rig: &Rig<'_>) -> String {
    rig.drive.last_step().label()
}

/// The *buffer* is the gap that a profile keeps between the eye and an obstacle.
#[test]
fn the_camera_stops_one_buffer_short_of_a_wall() {
    let scene = scene_of([floor(0.0), wall(10.0)]);
    for (profile, buffer) in [(Osg3, 3.75), (Osg2, 1.95)] {
        for start in [0.0, 9.0] {
            let mut rig = Rig::at(profile, &scene, [0.0, start, 1.5]);
            rig.travel(20.0);
            assert_near(rig.eye(), [0.0, 10.0 - buffer, 1.5]);
            assert_eq!(rig.drive.speed(), 0.0);
            assert_eq!(outcome(&rig), "blocked+ground");
        }
    }
}

#[test]
fn in_reverse_osg3_stops_short_of_a_wall_and_osg2_hops_away_from_it() {
    let scene = scene_of([floor(0.0), wall(-10.0)]);
    for (profile, y) in [(Osg3, -6.25), (Osg2, 8.05)] {
        let mut rig = Rig::at(profile, &scene, [0.0, 0.0, 1.5]);
        rig.travel(-20.0);
        assert_near(rig.eye(), [0.0, y, 1.5]);
    }
}

#[test]
fn the_body_stands_along_the_ground_normal_for_either_winding_order() {
    for mirror in [1.0, -1.0] {
        let ground = slope()
            .map_vertices(|vertex| Point3::new(mirror * vertex.x, vertex.y, vertex.z))
            .unwrap();
        let scene = scene_of([ground]);
        let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 7.0]);
        rig.travel(4.0);
        assert_near(rig.eye(), [0.0, 4.0 - 0.9, 3.0 + 1.2]);
        assert_near(rig.up(), [0.0, -0.6, 0.8]);
        assert_near(rig.forward(), [0.0, 0.8, 0.6]);
    }
}

#[test]
fn scaling_the_ground_does_not_change_the_eye_height() {
    let mut scene = Scene::with_root(Transform::new(Matrix4::new_scaling(50.0)));
    scene.add(scene.root(), floor(0.0)).unwrap();
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 3.0]);
    rig.travel(1.0);
    assert_near(rig.eye(), [0.0, 1.0, 1.5]);
}

#[test]
fn a_fall_takes_one_step_whose_three_probes_are_recorded() {
    let scene = scene_of([floor(0.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 60.0]);
    rig.frame(1.0);
    assert_eq!(rig.eye().z, 60.0);
    assert_eq!(outcome(&rig), "idle");

    rig.travel(3.0);
    assert_near(rig.eye(), [0.0, 3.0, 1.5]);
    assert_eq!(outcome(&rig), "fall");

    // Each entry is a probe's kind, start and end, and whether the probe hits.
    let expected = [
        (
            ProbeKind::Forward,
            [0.0, 0.0, 60.0],
            [0.0, 6.75, 60.0],
            false,
        ),
        (ProbeKind::Ground, [0.0, 3.0, 60.0], [0.0, 3.0, 52.5], false),
        (ProbeKind::Fall, [0.0, 3.0, 52.5], [0.0, 3.0, -47.5], true),
    ];
    assert_eq!(rig.drive.last_step().probes().len(), 3);
    for (probe, (kind, start, end, is_hit)) in rig.drive.last_step().probes().zip(expected) {
        assert_eq!(probe.kind, kind);
        assert_eq!(probe.found.is_some(), is_hit);
        assert_near(probe.segment.start.coords, start);
        assert_near(probe.segment.end.coords, end);
    }
}

#[test]
fn with_no_ground_the_camera_flies_straight_on_unless_it_is_blocked() {
    let scene = scene_of([wall(10.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 1.5]);
    rig.travel(3.0);
    assert_eq!(outcome(&rig), "air");
    rig.travel(5.0);
    assert_eq!(outcome(&rig), "blocked+air");
    assert_near(rig.eye(), [0.0, 3.0, 1.5]);
}

#[test]
fn every_probe_uses_the_mask_of_the_query() {
    let scene = scene_of(
        [(floor(0.0), 1), (floor(0.5), 2), (wall(5.0), 2)]
            .map(|(shape, mask)| Node::new(shape).with_mask(mask)),
    );
    let masked = Query::new(&scene).with_mask(1);
    assert_eq!(Rig::at_home(Osg3, &masked).eye().z, 1.5);
    let mut rig = Rig::at(Osg3, &masked, [0.0, 0.0, 1.5]);
    rig.travel(9.0);
    assert_near(rig.eye(), [0.0, 9.0, 1.5]);
}

#[test]
fn the_fall_probe_follows_the_worlds_vertical() {
    /// A world whose ground is the plane x = 0, and whose up direction is +x.
    struct Sideways;
    impl CollisionWorld for Sideways {
        fn cast(&self, segment: LineSegment) -> Option<SurfacePoint> {
            let ratio = segment.start.x / (segment.start.x - segment.end.x);
            (0.0..=1.0)
                .contains(&ratio)
                .then(|| SurfacePoint::new(segment.point_at(ratio), Vector3::x_axis()))
        }
        fn bounding_sphere(&self) -> Option<BoundingSphere> {
            Some(BoundingSphere {
                center: Point3::origin(),
                radius: 100.0,
            })
        }
        fn up_at(&self, _: Point3<f64>) -> Unit<Vector3<f64>> {
            Vector3::x_axis()
        }
    }

    // The camera starts under the ground, so the fall probe points away from the ground and misses.
    let mut rig = Rig::at(Osg3, &Sideways, [-20.0, 0.0, 0.0]);
    rig.travel(1.0);
    assert_eq!(outcome(&rig), "air");

    // From above, the camera lands. The ground's normal is parallel to the camera's right-hand
    // axis. OSG loses the heading in that case, but osgish must keep it.
    let mut rig = Rig::at(Osg3, &Sideways, [20.0, 0.0, 0.0]);
    rig.travel(1.0);
    assert_eq!(outcome(&rig), "fall");
    assert!((rig.eye().x.abs() - 1.5).abs() < 1e-9);
    assert_near(rig.forward(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_step_with_all_three_probes_allocates_nothing() {
    let scene = scene_of([floor(0.0), wall(30.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 20.0]);
    Query::new(&scene).prepare();
    let allocations = allocation_counter::measure(|| rig.travel(1.0));
    assert_eq!(rig.drive.last_step().probes().len(), 3);
    assert_eq!(allocations.count_total, 0);
}
