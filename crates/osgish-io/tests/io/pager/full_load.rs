//! Tests that a pager, which loads files on demand, gives the same results as the fully loaded
//! scene. They must match bit for bit.

use std::fs;

use fastrand::Rng;
use osgish_core::{Isometry3, Statistics};
use osgish_intersect::terrain::{Lookout, Position};
use osgish_intersect::{HitLimit, LineSegment, Query};
use osgish_io::Pager;
use osgish_manip::{
    Buttons, CollisionWorld, DriveManipulator, DriveProfile, EventKind, Input, Manipulator,
};

use super::{
    BUDGETS, HALF_EXTENT, LARGE_BUDGET, ROOF_MASK, TiledTerrain, ground_at, random_point,
    random_positions,
};

/// Returns four terrains, each with a seeded generator for its queries. In the second and the
/// fourth, two tile files are deleted: one at the middle level of detail, and one at the finest.
fn terrains() -> impl Iterator<Item = (TiledTerrain, Rng)> {
    (0..4).map(|seed| {
        let terrain = TiledTerrain::new(seed);
        if seed % 2 == 1 {
            fs::remove_file(terrain.tile_path("t1")).unwrap();
            fs::remove_file(terrain.tile_path("t23")).unwrap();
        }
        (terrain, Rng::with_seed(seed))
    })
}

fn random_segments(count: usize, rng: &mut Rng) -> Vec<LineSegment> {
    (0..count)
        .map(|_| LineSegment::new(random_point(rng), random_point(rng)))
        .collect()
}

/// Drives for 200 frames with random steering, and returns the pose after each frame.
fn drive_randomly(
    profile: DriveProfile,
    world: &dyn CollisionWorld,
    seed: u64,
) -> Vec<Isometry3<f64>> {
    let mut rng = Rng::with_seed(seed);
    let mut input = Input::default();
    let mut drive = DriveManipulator::new(profile);
    drive.home(world);

    let step = |frame: u32| {
        if frame.is_multiple_of(20) {
            input.set_pointer(rng.f64() - 0.5, 0.0);
            input.set_buttons([Buttons::LEFT, Buttons::empty()][rng.usize(..2)]);
        }
        let event = input.event(f64::from(frame) / 30.0, EventKind::Frame);
        drive.handle(&event, world);
        drive.pose()
    };
    // Stop early if the camera falls off the terrain, because the results may then differ. A fall
    // ends at a depth that depends on the world's bounds. A pager uses the bounds that the files
    // declare, whereas a full load uses the exact bounds.
    (0..200)
        .map(step)
        .take_while(|pose| pose.translation.z > -10.0)
        .collect()
}

#[test]
fn terrain_queries_match_a_full_load() {
    for ((terrain, mut rng), mask) in terrains().zip([!0, !0, !ROOF_MASK, ROOF_MASK]) {
        let scene = terrain.load_fully();
        let full = Query::new(&scene).with_mask(mask).terrain();

        for budget in BUDGETS {
            let pager = terrain.open_pager(budget).with_mask(mask);
            let paged = pager.terrain();
            let positions = random_positions(500, &mut rng);
            let segments = random_segments(500, &mut rng);

            let heights = full.heights(&positions);
            assert!(heights.iter().any(|result| result.surface().is_some()));
            assert_eq!(paged.heights(&positions), heights);

            assert_eq!(paged.sights(&segments), full.sights(&segments));
            for limit in [HitLimit::Nearest, HitLimit::All] {
                assert_eq!(paged.hits(&segments, limit), full.hits(&segments, limit));
            }

            for segment in &segments[..10] {
                let start = segment.start.xy();
                let end = segment.end.xy();
                assert_eq!(paged.slice(start, end), full.slice(start, end));
            }

            let ground = heights.iter().find_map(|result| result.surface()).unwrap();
            let lookout = Lookout::new(ground.point().xy()).with_cell_size(2.0);
            assert_eq!(paged.viewshed(&lookout), full.viewshed(&lookout));
        }
    }
}

#[test]
fn paged_hits_match_all_hits_on_a_full_load() {
    for (terrain, mut rng) in terrains() {
        let scene = terrain.load_fully();
        let pager = terrain.open_pager(0);
        let segments = random_segments(500, &mut rng);

        let results = pager.terrain().hits(&segments, HitLimit::All);

        for (result, segment) in results.iter().zip(segments) {
            let actual: Vec<_> = result
                .surfaces()
                .map(|hit| (hit.ratio(), hit.point(), hit.normal(), hit.primitive()))
                .collect();
            let expected: Vec<_> = Query::new(&scene)
                .all_hits(segment)
                .iter()
                .map(|hit| {
                    (
                        hit.ratio(),
                        hit.world_point(),
                        hit.world_normal(),
                        hit.primitive(),
                    )
                })
                .collect();
            assert_eq!(actual, expected);
        }
    }
}

#[test]
fn a_drive_follows_the_same_path_as_on_a_full_load() {
    let mut long_drive_count = 0;
    for (terrain, mut rng) in terrains() {
        let scene = terrain.load_fully();
        let seed = rng.u64(..);

        for profile in [DriveProfile::Osg2, DriveProfile::Osg3, DriveProfile::Solid] {
            let expected = drive_randomly(profile, &scene, seed);
            let actual = drive_randomly(profile, &terrain.open_pager(300_000), seed);
            assert_eq!(actual, expected);

            let is_long = expected
                .iter()
                .any(|pose| pose.translation.vector.xy().norm() > HALF_EXTENT / 2.0);
            long_drive_count += usize::from(is_long);
        }
    }
    // Enough of the drives must go far enough from the centre to enter other tiles.
    assert!(long_drive_count >= 6, "{long_drive_count}");
}

#[test]
fn the_statistics_and_the_printed_tree_match_a_full_load() {
    for (terrain, _) in terrains() {
        let scene = terrain.load_fully();
        let mut statistics = Statistics::default();
        scene.accept(&mut statistics);
        let pager = terrain.open_pager(0);

        let census = pager.census(|_| {});

        assert_eq!(census.nodes, scene.node_count());
        assert_eq!(census.triangles, statistics.triangles());
        assert_eq!(census.triangle_bounds, statistics.triangle_bounds());
        assert_eq!(pager.bounding_sphere(), scene.bounding_sphere());
        assert_eq!(
            pager.tree().to_string(),
            scene.root_node().tree().to_string()
        );
    }
}

#[test]
fn a_file_that_is_masked_off_is_not_read() {
    let terrain = TiledTerrain::new(0);
    let pager = terrain.open_pager(0).with_mask(0);

    assert_eq!(ground_at(&pager, [0.0; 2]), (None, None));
    assert_eq!(pager.reads().files, 0);
}

#[test]
fn an_outlier_vertex_in_a_linked_file_affects_neither_the_home_sphere_nor_the_ground() {
    let folder = tempfile::tempdir().unwrap();
    let triangle = |x: u32| format!("v {x} 1 0\nv {} 1 0\nv {x} 1 -1\nf -3 -2 -1\n", x + 1);
    let ground: String = (0..20).map(triangle).collect();
    let outlier = "v 0 1 -2\nv 1 1 -2\nv 0 -3.4e38 -3\nf -3 -2 -1";
    fs::write(folder.path().join("ground.obj"), ground + outlier).unwrap();
    let root = folder.path().join("root.osg");
    fs::write(&root, "ProxyNode { FileNameList 1 { ground.obj } }").unwrap();

    let pager = Pager::open(&root, LARGE_BUDGET).unwrap();
    let scene = osgish_io::read(&root).unwrap().scene;

    // Manipulators compute their home (starting) position from this sphere.
    let home_sphere = pager.bounding_sphere().unwrap();
    assert!(home_sphere.radius < 20.0, "{home_sphere:?}");
    assert_eq!(Some(home_sphere), scene.bounding_sphere());

    let census = pager.census(|_| {});
    assert_eq!(census.bounding_sphere, scene.root_node().bounding_sphere());

    let heights = pager.terrain().heights(&[Position::from([5.25, 0.25])]);
    assert_eq!(heights[0].surface().unwrap().point().z, 1.0);
}
