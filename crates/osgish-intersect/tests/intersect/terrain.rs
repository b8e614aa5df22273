//! The terrain answers: the scenes that their tests share, and what holds for all four.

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
use rayon::ThreadPoolBuilder;

const SIDE: usize = 24;

/// Random heights, row by row.
fn hills(random: &mut Rng) -> Vec<f64> {
    let height = |at: usize| {
        let [x, y] = [at % SIDE, at / SIDE].map(|it| it as f64);
        3.0 * (x / 3.0).sin() * (y / 4.0).cos() + random.f64()
    };
    (0..SIDE * SIDE).map(height).collect()
}

/// Its squares are cut along x = y. `place` is given a column, a row and a height.
fn mesh(heights: &[f64], place: impl Fn(f64, f64, f64) -> Point3<f64>) -> Geometry {
    let vertex = |at: usize| place((at % SIDE) as f64, (at / SIDE) as f64, heights[at]);
    let side = SIDE as u32;
    let squares = (0..side * (side - 1)).filter(|at| at % side < side - 1);
    let halves = |at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]];
    Geometry::new((0..heights.len()).map(vertex), squares.flat_map(halves)).unwrap()
}

/// Its cells are 1 apart, from `first`.
fn grid(heights: &[f64], first: Point2<f64>) -> Scene {
    let raster = Raster::new(first, nalgebra::Matrix2::identity(), [SIDE; 2]);
    let place = |x, y, z| raster.place(x, y).coords.push(z).into();
    let mut scene = Scene::with_root(mesh(heights, place));
    scene.node_mut(scene.root()).unwrap().set_data(raster);
    scene
}

fn on_earth(longitude: f64, latitude: f64, height: f64) -> Point3<f64> {
    Ellipsoid::WGS84.point_at(Geodetic {
        latitude: latitude.to_radians(),
        longitude: longitude.to_radians(),
        height,
    })
}

/// Its vertices are `step` degrees apart, from `first`.
fn globe(heights: &[f64], first: [f64; 2], step: f64) -> Scene {
    let mut scene = Scene::with_root(CoordinateSystem::new().with_ellipsoid(Ellipsoid::WGS84));
    let place = |x, y, z| on_earth(first[0] + x * step, first[1] + y * step, z);
    scene.add(scene.root(), mesh(heights, place)).unwrap();
    scene
}

fn add_box(scene: &mut Scene, min: [f64; 3], max: [f64; 3]) {
    let half = (Point3::from(max) - Point3::from(min)) / 2.0;
    let cuboid = Shape::cuboid(half).with_pose(Isometry3::from(Point3::from(min) + half));
    scene.add(scene.root(), cuboid.build().unwrap()).unwrap();
}

fn add_missing(scene: &mut Scene, center: [f64; 3], radius: f64) {
    let center = center.into();
    let tile = External::new("gone.osgb").with_bound(BoundingSphere { center, radius });
    scene.add(scene.root(), tile).unwrap();
}

fn terrain(scene: &Scene) -> Terrain<'_> {
    Query::new(scene).terrain()
}

fn in_lonlat(scene: &Scene) -> Terrain<'_> {
    terrain(scene).with_lonlat().unwrap()
}

fn ground(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<Surface> {
    terrain.heights(&[position.into()])[0].surface().cloned()
}

fn height(terrain: &Terrain<'_>, position: impl Into<Position>) -> Option<f64> {
    Some(ground(terrain, position)?.point().z)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let is_near = (found - expected).abs() <= tolerance;
    assert!(is_near, "{found} is not {expected}");
}

#[test]
fn what_cannot_be_asked_is_refused_with_its_cause() {
    use TerrainError::*;
    let level = [0.0; SIDE * SIDE];
    let (flat, round) = (grid(&level, Point2::origin()), globe(&level, [0.0; 2], 1.0));
    assert!(matches!(terrain(&flat).with_lonlat(), Err(NoLonLat { .. })));
    let (flat, geocentric, geodetic) = (terrain(&flat), terrain(&round), in_lonlat(&round));
    let mast = || Lookout::new([1.0, 1.0]);

    let slice = geocentric.slice([1.0, 1.0], [2.0, 2.0]).err();
    for error in [
        geocentric.check([1.0, 1.0]).err(),
        slice,
        geocentric.viewshed(&mast()).err(),
    ] {
        assert!(matches!(error, Some(NeedsLonLat { .. })));
    }
    assert!(matches!(geodetic.check([1.0, 91.0]), Err(Latitude { .. })));
    assert_eq!(height(&geodetic, [181.0, 179.0]), None);

    for (terrain, to) in [
        (&flat, [1.0, 1.0]),
        (&flat, [f64::NAN, 1.0]),
        (&geodetic, [-179.0, -1.0]),
    ] {
        assert!(matches!(
            terrain.slice([1.0, 1.0], to),
            Err(NoDirection { .. })
        ));
    }
    for place in [[-1.0, 1.0], [f64::NAN, 1.0], [f64::INFINITY, 1.0]] {
        assert!(matches!(
            flat.viewshed(&Lookout::new(place)),
            Err(NoGround { .. })
        ));
    }
    for lookout in [
        mast().with_height(-1.0),
        mast().with_target_height(f64::NAN),
        mast().with_radius(0.0),
        mast().with_cell_size(f64::INFINITY),
    ] {
        assert!(matches!(flat.viewshed(&lookout), Err(OutOfRange { .. })));
    }
    for cell in [1e-4, 1e-320] {
        assert!(matches!(
            flat.viewshed(&mast().with_cell_size(cell)),
            Err(TooManyCells { .. })
        ));
    }
}

#[test]
fn the_shares_of_every_call_add_up_to_one() {
    let scene = grid(&hills(&mut Rng::with_seed(1)), Point2::origin());
    let done = Mutex::new(0.0);
    let advance = |share| *done.lock().unwrap() += share;
    let terrain = terrain(&scene).with_progress(&advance);
    let check = || assert_near(std::mem::take(&mut *done.lock().unwrap()), 1.0, 1e-12);
    terrain.heights(&[]);
    check();
    terrain.sights(&[LineSegment::new([0.0; 3], [9.0; 3])]);
    check();
    terrain.slice([0.0, 0.0], [9.0, 7.0]).unwrap();
    check();
    let mast = || Lookout::new([5.5, 5.5]);
    // All the cells, a few, none, and several batches.
    for lookout in [
        mast(),
        mast().with_radius(3.0),
        mast().with_radius(0.1),
        mast().with_cell_size(0.1),
    ] {
        terrain.viewshed(&lookout).unwrap();
        check();
    }
}

#[test]
fn the_number_of_threads_changes_no_answer() {
    let answers = |threads| {
        let random = &mut Rng::with_seed(2);
        let mut scene = Scene::new();
        // The same twice, so that every hit is a tie.
        let ground = mesh(&hills(random), Point3::new);
        for name in ["a", "b"] {
            (scene.add(scene.root(), Node::new(ground.clone()).with_name(name))).unwrap();
        }
        let mut point = || Point3::from([23.0, 23.0, 5.0].map(|size| size * random.f64()));
        let lines = Vec::from_iter((0..5000).map(|_| LineSegment::new(point(), point())));
        let positions = Vec::from_iter(lines.iter().map(|line| line.start.into()));
        let pool = ThreadPoolBuilder::new().num_threads(threads).build();
        pool.unwrap().install(|| {
            let terrain = terrain(&scene);
            let viewshed = terrain.viewshed(&Lookout::new([9.0, 9.0]).with_cell_size(0.15));
            let slice = terrain.slice([-1.0, 2.0], [25.0, 17.0]);
            let (heights, sights) = (terrain.heights(&positions), terrain.sights(&lines));
            (heights, sights, slice.unwrap(), viewshed.unwrap())
        })
    };
    assert!(answers(1) == answers(4));
}

#[test]
fn degrees_find_a_globe_under_groups_but_not_under_a_transform() {
    let round = globe(&[7.0; SIDE * SIDE], [0.0; 2], 1e-4);
    let under = |mut scene: Scene| {
        scene.graft(scene.root(), round.root_node()).unwrap();
        scene
    };
    let found = height(&in_lonlat(&under(Scene::new())), [2e-4, 3e-4]);
    assert_near(found.unwrap(), 7.0, 1e-6);
    let moved = under(Scene::with_root(Transform::from_translation([1.0; 3])));
    assert!(terrain(&moved).with_lonlat().is_err());
}
