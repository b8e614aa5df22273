//! A pager gives the bits of a full load.

use std::fs;

use fastrand::Rng;
use osgish_core::Statistics;
use osgish_intersect::terrain::Lookout;
use osgish_intersect::{HitLimit, LineSegment, Query};
use osgish_manip::{
    Buttons, CollisionWorld, DriveManipulator, DriveProfile, EventKind, Input, Manipulator,
};

use super::{Land, MEMORIES, REACH, ROOFS, random_point, random_positions};

/// Whole lands, and those with a middle file and a fine one missing.
fn lands() -> impl Iterator<Item = (Land, Rng)> {
    (0..4).map(|seed| {
        let land = Land::new(seed);
        for name in ["t1", "t23"].iter().filter(|_| seed % 2 == 1) {
            fs::remove_file(land.file(name)).unwrap();
        }
        (land, Rng::with_seed(seed))
    })
}

#[test]
fn terrain_answers_are_those_of_a_full_load() {
    for ((land, mut rng), mask) in lands().zip([!0, !0, !ROOFS, ROOFS]) {
        let whole = land.whole();
        let whole = Query::new(&whole).with_mask(mask).terrain();
        for memory in MEMORIES {
            let pager = land.pager(memory).with_mask(mask);
            let (paged, positions) = (pager.terrain(), random_positions(500, &mut rng));
            let segment = |_| LineSegment::new(random_point(&mut rng), random_point(&mut rng));
            let segments = Vec::from_iter((0..500).map(segment));

            let heights = whole.heights(&positions);
            assert!(heights.iter().any(|it| it.surface().is_some()));
            assert_eq!(paged.heights(&positions), heights);
            assert_eq!(paged.sights(&segments), whole.sights(&segments));
            for limit in [HitLimit::Nearest, HitLimit::All] {
                assert_eq!(paged.hits(&segments, limit), whole.hits(&segments, limit));
            }
            for [from, to] in segments[..10].iter().map(|it| [it.start.xy(), it.end.xy()]) {
                assert_eq!(paged.slice(from, to), whole.slice(from, to));
            }
            let stand = heights.iter().find_map(|it| it.surface()).unwrap().point();
            let lookout = Lookout::new(stand.xy()).with_cell_size(2.0);
            assert_eq!(paged.viewshed(&lookout), whole.viewshed(&lookout));
        }
    }
}

#[test]
fn hits_are_those_of_a_plain_query() {
    for (land, mut rng) in lands() {
        let (whole, pager) = (land.whole(), land.pager(0));
        let segment = |_| LineSegment::new(random_point(&mut rng), random_point(&mut rng));
        let segments = Vec::from_iter((0..500).map(segment));
        for (answer, segment) in
            (pager.terrain().hits(&segments, HitLimit::All).iter()).zip(segments)
        {
            let found = answer
                .surfaces()
                .map(|it| (it.ratio(), it.point(), it.normal(), it.primitive()));
            let hits = Query::new(&whole).all_hits(segment);
            let expected = hits.iter().map(|it| {
                (
                    it.ratio(),
                    it.world_point(),
                    it.world_normal(),
                    it.primitive(),
                )
            });
            assert_eq!(Vec::from_iter(found), Vec::from_iter(expected));
        }
    }
}

#[test]
fn a_drive_takes_the_path_that_it_takes_after_a_full_load() {
    let path = |profile, world: &dyn CollisionWorld, seed| {
        let (mut drive, mut input) = (DriveManipulator::new(profile), Input::default());
        let mut rng = Rng::with_seed(seed);
        drive.home(world);
        let frame = |frame: u32| {
            if frame.is_multiple_of(20) {
                input.set_pointer(rng.f64() - 0.5, 0.0);
                input.set_buttons([Buttons::LEFT, Buttons::empty()][rng.usize(..2)]);
            }
            drive.handle(
                &input.event(f64::from(frame) / 30.0, EventKind::Frame),
                world,
            );
            drive.pose()
        };
        // A fall out of the world ends below the bounds, which a pager knows only as declared.
        let poses = (0..200).map(frame);
        Vec::from_iter(poses.take_while(|pose| pose.translation.z > -10.0))
    };
    let mut far_drives = 0;
    for (land, mut rng) in lands() {
        let (whole, seed) = (land.whole(), rng.u64(..));
        for profile in [DriveProfile::Osg2, DriveProfile::Osg3, DriveProfile::Solid] {
            let expected = path(profile, &whole, seed);
            let reaches = expected.iter().map(|it| it.translation.vector.xy().norm());
            far_drives += usize::from(reaches.fold(0.0, f64::max) > REACH / 2.0);
            assert_eq!(path(profile, &land.pager(300_000), seed), expected);
        }
    }
    assert!(far_drives >= 6, "{far_drives}");
}

#[test]
fn the_totals_and_the_tree_are_those_of_a_full_load() {
    for (land, _) in lands() {
        let (whole, pager, mut statistics) = (land.whole(), land.pager(0), Statistics::default());
        whole.accept(&mut statistics);
        let census = pager.census(|_| {});
        assert_eq!(census.nodes, whole.node_count());
        assert_eq!(census.triangles, statistics.triangles());
        assert_eq!(census.triangle_bounds, statistics.triangle_bounds());
        assert_eq!(pager.bounding_sphere(), whole.bounding_sphere());
        assert_eq!(
            pager.tree().to_string(),
            whole.root_node().tree().to_string()
        );
    }
}

#[test]
fn a_file_that_is_masked_off_is_not_read() {
    let land = Land::new(0);
    let pager = land.pager(0).with_mask(0);
    assert_eq!(super::ground_at(&pager, [0.0; 2]), (None, None));
    assert_eq!(pager.reads().files, 0);
}

#[test]
fn a_stray_vertex_in_a_linked_file_moves_neither_the_home_nor_the_ground() {
    use osgish_intersect::terrain::Position;
    use osgish_manip::CollisionWorld;

    let folder = tempfile::tempdir().unwrap();
    let cell = |x: u32| format!("v {x} 1 0\nv {} 1 0\nv {x} 1 -1\nf -3 -2 -1\n", x + 1);
    let ground: String = (0..20).map(cell).collect();
    let spike = "v 0 1 -2\nv 1 1 -2\nv 0 -3.4e38 -3\nf -3 -2 -1";
    std::fs::write(folder.path().join("ground.obj"), ground + spike).unwrap();
    let root = folder.path().join("root.osg");
    std::fs::write(&root, "ProxyNode { FileNameList 1 { ground.obj } }").unwrap();

    let pager = osgish_io::Pager::open(&root, 1 << 30).unwrap();
    let loaded = osgish_io::read(&root).unwrap().scene;
    let sphere = pager.bounding_sphere().unwrap();
    assert!(sphere.radius < 20.0, "{sphere:?}");
    assert_eq!(Some(sphere), loaded.bounding_sphere());
    assert_eq!(
        pager.census(|_| {}).bounding_sphere,
        loaded.root_node().bounding_sphere()
    );
    let answers = pager.terrain().heights(&[Position::from([5.25, 0.25])]);
    assert_eq!(answers[0].surface().unwrap().point().z, 1.0);
}
