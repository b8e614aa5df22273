use osgish_core::*;
use osgish_intersect::{LineSegment, Query};
use osgish_manip::DriveProfile::{Osg2, Osg3};
use osgish_manip::*;

use crate::{Rig, assert_near, floor, scene_of, slope, wall};

fn outcome(rig: &Rig<'_>) -> (bool, Contact) {
    (
        rig.drive.last_step().is_blocked(),
        rig.drive.last_step().contact(),
    )
}

#[test]
fn a_wall_stops_the_camera_a_buffer_short() {
    let scene = scene_of([floor(0.0), wall(10.0)]);
    for (profile, buffer) in [(Osg3, 3.75), (Osg2, 1.95)] {
        for start in [0.0, 9.0] {
            let mut rig = Rig::at(profile, &scene, [0.0, start, 1.5]);
            rig.travel(20.0);
            assert_near(rig.eye(), [0.0, 10.0 - buffer, 1.5]);
            assert_eq!(
                (rig.drive.speed(), outcome(&rig)),
                (0.0, (true, Contact::Ground))
            );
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
fn the_body_stands_along_the_normal_of_the_ground_whichever_way_that_is_wound() {
    for mirror in [1.0, -1.0] {
        let ground = slope()
            .map_vertices(|v| Point3::new(mirror * v.x, v.y, v.z))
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
fn scaled_ground_does_not_change_the_height() {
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
    assert_eq!((rig.eye().z, outcome(&rig)), (60.0, (false, Contact::Idle)));

    rig.travel(3.0);
    assert_near(rig.eye(), [0.0, 3.0, 1.5]);
    assert_eq!(outcome(&rig), (false, Contact::Fall));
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
        assert_eq!((probe.kind, probe.found.is_some()), (kind, is_hit));
        assert_near(probe.segment.start.coords, start);
        assert_near(probe.segment.end.coords, end);
    }
}

#[test]
fn with_nothing_below_it_flies_on_and_if_blocked_does_not_move() {
    let scene = scene_of([wall(10.0)]);
    let mut rig = Rig::at(Osg3, &scene, [0.0, 0.0, 1.5]);
    rig.travel(3.0);
    assert_eq!(outcome(&rig), (false, Contact::Air));
    rig.travel(5.0);
    assert_eq!(outcome(&rig), (true, Contact::Air));
    assert_near(rig.eye(), [0.0, 3.0, 1.5]);
}

#[test]
fn every_probe_goes_by_the_querys_mask() {
    let scene = scene_of(
        [(floor(0.0), 1), (floor(0.5), 2), (wall(5.0), 2)]
            .map(|(shape, mask)| Node::new(shape).with_mask(mask)),
    );
    let solid = Query::new(&scene).with_mask(1);
    assert_eq!(Rig::at_home(Osg3, &solid).eye().z, 1.5);
    let mut rig = Rig::at(Osg3, &solid, [0.0, 0.0, 1.5]);
    rig.travel(9.0);
    assert_near(rig.eye(), [0.0, 9.0, 1.5]);
}

#[test]
fn the_fall_goes_along_the_worlds_up() {
    /// The plane x = 0, whose up is x.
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
    // The ground's normal is along the camera's right, where OSG would lose its heading.
    let mut rig = Rig::at(Osg3, &Sideways, [-20.0, 0.0, 0.0]);
    rig.travel(1.0);
    assert_eq!(outcome(&rig), (false, Contact::Air));
    let mut rig = Rig::at(Osg3, &Sideways, [20.0, 0.0, 0.0]);
    rig.travel(1.0);
    assert_eq!(outcome(&rig), (false, Contact::Fall));
    assert!((rig.eye().x.abs() - 1.5).abs() < 1e-9);
    assert_near(rig.forward(), [0.0, 1.0, 0.0]);
}

#[test]
fn a_step_with_all_three_probes_allocates_nothing() {
    let scene = scene_of([floor(0.0), wall(30.0)]);
    let mut rig = Rig::at(DriveProfile::Osg3, &scene, [0.0, 0.0, 20.0]);
    osgish_intersect::Query::new(&scene).prepare();
    let heap = allocation_counter::measure(|| rig.travel(1.0));
    assert_eq!(rig.drive.last_step().probes().len(), 3);
    assert_eq!(heap.count_total, 0);
}
