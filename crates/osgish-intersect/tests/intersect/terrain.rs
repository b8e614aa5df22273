//! Tests that apply to all terrain queries, and the scenes that the terrain tests share.

mod elevation_profiles;
mod heights;
mod sight_lines;
mod solid_ground;
mod viewsheds;

use std::sync::Mutex;

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::terrain::*;
use osgish_intersect::*;

use crate::thread_pool;

/// The number of vertices along each side of a test grid.
const SIDE: usize = 24;

/// The heights of a level grid.
const FLAT: [f64; SIDE * SIDE] = [0.0; SIDE * SIDE];

/// A position whose coordinates are as large as those of UTM, and are not exact in `f32`.
const UTM_ORIGIN: Point2<f64> = Point2::new(500_000.1, 5_000_000.7);

/// Returns the heights of a grid of rough hills, row by row.
fn hill_heights(rng: &mut Rng) -> Vec<f64> {
    let height = |index: usize| {
        let x = (index % SIDE) as f64;
        let y = (index / SIDE) as f64;
        3.0 * (x / 3.0).sin() * (y / 4.0).cos() + rng.f64()
    };
    (0..SIDE * SIDE).map(height).collect()
}

/// Returns a grid mesh in which each cell is split along the diagonal that is parallel to x = y.
///
/// `position` maps a column, a row and a height to a vertex.
fn grid_mesh(heights: &[f64], position: impl Fn(f64, f64, f64) -> Point3<f64>) -> Geometry {
    let vertex = |i: usize| position((i % SIDE) as f64, (i / SIDE) as f64, heights[i]);
    let side = SIDE as u32;
    let cells = (0..side * (side - 1)).filter(|i| i % side < side - 1);
    let triangles = cells.flat_map(|i| [[i, i + 1, i + side + 1], [i, i + side + 1, i + side]]);
    Geometry::new((0..heights.len()).map(vertex), triangles).unwrap()
}

/// Returns a grid mesh with a `Raster` attached as user data, like a mesh that is read from an
/// elevation file. The vertices are one unit apart, and the first is at `origin`.
fn grid_scene(heights: &[f64], origin: Point2<f64>) -> Scene {
    let raster = Raster::new(origin, nalgebra::Matrix2::identity(), [SIDE; 2]);
    let position = |column, row, z| raster.place(column, row).coords.push(z).into();
    let mut scene = Scene::with_root(grid_mesh(heights, position));
    scene.node_mut(scene.root()).unwrap().set_data(raster);
    scene
}

/// Converts a longitude and latitude in degrees, and a height, to ECEF coordinates on WGS 84.
fn ecef(longitude: f64, latitude: f64, height: f64) -> Point3<f64> {
    Ellipsoid::WGS84.point_at(Geodetic {
        latitude: latitude.to_radians(),
        longitude: longitude.to_radians(),
        height,
    })
}

/// Returns a grid on the WGS 84 ellipsoid, in ECEF coordinates.
///
/// Its vertices are `step` degrees apart, and the first is at the longitude and latitude `origin`.
fn globe_scene(heights: &[f64], origin: [f64; 2], step: f64) -> Scene {
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84));
    let position = |column, row, z| ecef(origin[0] + column * step, origin[1] + row * step, z);
    scene
        .add(scene.root(), grid_mesh(heights, position))
        .unwrap();
    scene
}

fn add_cuboid(scene: &mut Scene, min: [f64; 3], max: [f64; 3]) {
    let half_size = (Point3::from(max) - Point3::from(min)) / 2.0;
    let center = Point3::from(min) + half_size;
    let cuboid = Shape::cuboid(half_size).with_pose(Isometry3::from(center));
    scene.add(scene.root(), cuboid.build().unwrap()).unwrap();
}

/// Adds an external node that has a bounding sphere, but whose file is not loaded.
fn add_missing_tile(scene: &mut Scene, center: [f64; 3], radius: f64) {
    let center = center.into();
    let tile = External::new("gone.osgb").with_bound(BoundingSphere { center, radius });
    scene.add(scene.root(), tile).unwrap();
}

/// Returns the scene's terrain, for queries in world coordinates.
fn world_terrain(scene: &Scene) -> Terrain<'_> {
    Query::new(scene).terrain()
}

/// Returns the scene's terrain, for queries in longitude and latitude.
fn lonlat_terrain(scene: &Scene) -> Terrain<'_> {
    world_terrain(scene).with_lonlat().unwrap()
}

fn ground_at(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<Surface> {
    terrain.heights(&[position.into()])[0].surface().cloned()
}

fn height_at(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<f64> {
    Some(ground_at(terrain, position)?.point().z)
}

#[track_caller]
fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    let error = (actual - expected).abs();
    assert!(error <= tolerance, "{actual} is not {expected}");
}

#[test]
fn coordinates_that_do_not_suit_the_scene_are_rejected() {
    let grid = grid_scene(&FLAT, Point2::origin());
    let result = world_terrain(&grid).with_lonlat();
    assert!(matches!(result, Err(TerrainError::NoLonLat { .. })));

    // On a globe, a position with only two coordinates must be a longitude and a latitude. In world
    // (ECEF) coordinates, x and y are not enough without z.
    let globe = globe_scene(&FLAT, [0.0; 2], 1.0);
    let geocentric = world_terrain(&globe);
    let errors = [
        geocentric.check([1.0, 1.0]).err(),
        geocentric.slice([1.0, 1.0], [2.0, 2.0]).err(),
        geocentric.viewshed(&Lookout::new([1.0, 1.0])).err(),
    ];
    for error in errors {
        assert!(matches!(error, Some(TerrainError::NeedsLonLat { .. })));
    }

    let geodetic = lonlat_terrain(&globe);
    assert!(matches!(
        geodetic.check([1.0, 91.0]),
        Err(TerrainError::Latitude { .. })
    ));
    assert_eq!(height_at(&geodetic, [181.0, 179.0]), None);
}

#[test]
fn a_profile_is_rejected_if_its_ends_are_equal_or_antipodal_or_not_finite() {
    let grid = grid_scene(&FLAT, Point2::origin());
    let globe = globe_scene(&FLAT, [0.0; 2], 1.0);
    let cases = [
        (world_terrain(&grid), [1.0, 1.0]),
        (world_terrain(&grid), [f64::NAN, 1.0]),
        (lonlat_terrain(&globe), [-179.0, -1.0]),
    ];

    for (terrain, end) in cases {
        let result = terrain.slice([1.0, 1.0], end);
        assert!(matches!(result, Err(TerrainError::NoDirection { .. })));
    }
}

#[test]
fn an_invalid_lookout_is_rejected_with_its_cause() {
    let scene = grid_scene(&FLAT, Point2::origin());
    let terrain = world_terrain(&scene);
    let valid = || Lookout::new([1.0, 1.0]);

    for position in [[-1.0, 1.0], [f64::NAN, 1.0], [f64::INFINITY, 1.0]] {
        let result = terrain.viewshed(&Lookout::new(position));
        assert!(matches!(result, Err(TerrainError::NoGround { .. })));
    }

    let out_of_range = [
        valid().with_height(-1.0),
        valid().with_target_height(f64::NAN),
        valid().with_radius(0.0),
        valid().with_cell_size(f64::INFINITY),
    ];
    for lookout in out_of_range {
        let result = terrain.viewshed(&lookout);
        assert!(matches!(result, Err(TerrainError::OutOfRange { .. })));
    }

    for cell_size in [1e-4, 1e-320] {
        let result = terrain.viewshed(&valid().with_cell_size(cell_size));
        assert!(matches!(result, Err(TerrainError::TooManyCells { .. })));
    }
}

#[test]
fn the_progress_increments_of_each_query_add_up_to_one() {
    let scene = grid_scene(&hill_heights(&mut Rng::with_seed(1)), Point2::origin());
    let progress = Mutex::new(0.0);
    let add_progress = |increment| *progress.lock().unwrap() += increment;
    let take_progress = || std::mem::take(&mut *progress.lock().unwrap());
    let terrain = world_terrain(&scene).with_progress(&add_progress);

    terrain.heights(&[]);
    assert_near(take_progress(), 1.0, 1e-12);

    terrain.sights(&[LineSegment::new([0.0; 3], [9.0; 3])]);
    assert_near(take_progress(), 1.0, 1e-12);

    terrain.slice([0.0, 0.0], [9.0, 7.0]).unwrap();
    assert_near(take_progress(), 1.0, 1e-12);

    // In order, these viewsheds cover the whole grid, a few cells, no cells, and enough cells for
    // several batches.
    let lookout = || Lookout::new([5.5, 5.5]);
    let lookouts = [
        lookout(),
        lookout().with_radius(3.0),
        lookout().with_radius(0.1),
        lookout().with_cell_size(0.1),
    ];
    for lookout in lookouts {
        terrain.viewshed(&lookout).unwrap();
        assert_near(take_progress(), 1.0, 1e-12);
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let results_on = |threads| {
        let rng = &mut Rng::with_seed(2);
        // The scene has two copies of the same ground, so that every hit is a tie.
        let ground = grid_mesh(&hill_heights(rng), Point3::new);
        let mut scene = Scene::new();
        for name in ["a", "b"] {
            let copy = Node::new(ground.clone()).with_name(name);
            scene.add(scene.root(), copy).unwrap();
        }
        let mut random_point = || Point3::from([23.0, 23.0, 5.0].map(|size| size * rng.f64()));
        let lines: Vec<LineSegment> = (0..5000)
            .map(|_| LineSegment::new(random_point(), random_point()))
            .collect();
        let positions: Vec<Position> = lines.iter().map(|line| line.start.into()).collect();
        let lookout = Lookout::new([9.0, 9.0]).with_cell_size(0.15);

        thread_pool(threads).install(|| {
            let terrain = world_terrain(&scene);
            let viewshed = terrain.viewshed(&lookout).unwrap();
            let profile = terrain.slice([-1.0, 2.0], [25.0, 17.0]).unwrap();
            (
                viewshed,
                profile,
                terrain.heights(&positions),
                terrain.sights(&lines),
            )
        })
    };

    // Use `assert!`, because a failing `assert_eq!` would print thousands of results.
    assert!(results_on(1) == results_on(4));
}

#[test]
fn longitude_and_latitude_work_for_a_globe_under_a_group_or_a_rigid_transform() {
    let globe = globe_scene(&[7.0; SIDE * SIDE], [0.0; 2], 1e-4);
    let with_globe = |mut scene: Scene| {
        scene.graft(scene.root(), globe.root_node()).unwrap();
        scene
    };

    let under_group = with_globe(Scene::new());
    let height = height_at(&lonlat_terrain(&under_group), [2e-4, 3e-4]);
    assert_near(height.unwrap(), 7.0, 1e-6);

    let point = ecef(2e-4, 3e-4, 57.0);
    for shift in [[1.0; 3], [-6.4e6, 0.0, 0.0], [3e9, -1e8, 0.0]] {
        let placement = Isometry3::new(shift.into(), Vector3::new(0.3, -1.1, 0.7));
        let moved = with_globe(Scene::with_root(Transform::new(placement.to_homogeneous())));
        let height = height_at(&lonlat_terrain(&moved), [2e-4, 3e-4]);
        assert_near(height.unwrap(), 7.0, 1e-4);
        assert!(world_terrain(&moved).warnings().is_empty());

        let ground = Query::new(&moved).ground_below(placement * point).unwrap();
        assert_near(ground.ratio(), 50.0, 1e-4);
    }

    let scaled = with_globe(Scene::with_root(Transform::new(Matrix4::new_scaling(0.5))));
    assert_eq!(world_terrain(&scaled).warnings().len(), 1);
    assert!(world_terrain(&scaled).with_lonlat().is_err());

    let mut two_globes = under_group;
    let aside = Transform::from_translation([4e8, 0.0, 0.0]);
    let aside = two_globes.add(two_globes.root(), aside).unwrap();
    two_globes.graft(aside, globe.root_node()).unwrap();
    assert_eq!(world_terrain(&two_globes).warnings().len(), 1);
}
