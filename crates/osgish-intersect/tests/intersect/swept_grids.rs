//! Tests that the viewshed of an elevation grid, which is computed by a sweep, has the answer of a
//! sight line in every cell.

use std::sync::Arc;

use fastrand::Rng;
use nalgebra::{Matrix2, Point2, Point3, Rotation2, Vector2};
use osgish_core::{CoordinateSystem, Geometry, GeometryBuilder, Node, Scene, Transform};
use osgish_intersect::internal::GridSurface;
use osgish_intersect::terrain::{Lookout, Position, Raster, Terrain, Visibility};
use osgish_intersect::{LineSegment, Query};

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// Returns the heights of hills, a sea, terraces, a plane, a bowl or noise, with or without holes.
fn random_heights(rng: &mut Rng, [columns, rows]: [usize; 2], cell_size: f64) -> Vec<f64> {
    let shape = rng.usize(..7);
    let amplitude = cell_size * pick(rng, &[0.003, 0.1, 2.0]);
    let [a, b, c] = [(); 3].map(|()| 0.03 + 0.3 * rng.f64());
    let holes = pick(rng, &[0, 0, 0, 1, 2, 3]);
    let height = |index: usize| {
        let x = (index % columns) as f64;
        let y = (index / columns) as f64;
        let hills = 3.0 * (a * x + c * y).sin() * (b * y).cos() + 0.3 * rng.f64();
        let is_hole = match holes {
            1 => rng.f64() < 0.002,
            2 => rng.f64() < 0.3,
            3 => (c * x).sin() * (a * y).sin() > 0.6,
            _ => false,
        };
        let height = match shape {
            0 => hills,
            1 => hills.max(2.0) - 2.0,
            2 => hills.round(),
            3 => 0.0,
            4 => 0.25 * x - 0.125 * y,
            5 => 0.002 * (x * x + y * y) + 0.01 * hills,
            _ => rng.f64(),
        };
        if is_hole {
            f64::NAN
        } else {
            amplitude * height
        }
    };
    (0..columns * rows).map(height).collect()
}

/// Returns a grid in local units, in UTM, in Web Mercator or in degrees, and its raster.
fn random_grid(rng: &mut Rng, size: [usize; 2]) -> (Scene, Raster) {
    let system = |code| CoordinateSystem::new().with_definition("EPSG", code);
    let degrees = system("EPSG:4326")
        .with_origin([10.0, pick(rng, &[0.0, 45.0, -70.0]), 0.0])
        .with_scale([1.0 / 70e3, 1.0 / 111e3, 1.0]);
    let (system, anchor) = match rng.usize(..4) {
        0 => (CoordinateSystem::new(), [0.1, 77.7]),
        1 => (system("EPSG:32633"), [500_000.1, 5_000_000.7]),
        2 => (system("EPSG:3857"), [1e6, 8e6]),
        _ => (degrees, [-3000.0, 2000.0]),
    };
    let cell_size = pick(rng, &[0.1, 1.0, 30.0, 90.0, 700.0]);
    let row_direction = pick(rng, &[1.0, -1.0]);
    let aspect = pick(rng, &[1.0, 1.0, 1.0, 0.4, 0.4, 0.13, 0.002]);
    let steps = Rotation2::new(pick(rng, &[0.0, 0.0, 0.5]))
        * Matrix2::new(cell_size * aspect, 0.0, 0.0, cell_size * row_direction);
    let raster = Raster::new(anchor.into(), steps, size);
    let heights = random_heights(rng, size, cell_size);
    let base_z = pick(rng, &[0.0, 1500.0]);
    (grid_scene(system, &raster, heights, base_z), raster)
}

/// Returns a scene of one grid, whose heights are measured from `base_z`.
fn grid_scene(system: CoordinateSystem, raster: &Raster, heights: Vec<f64>, base_z: f64) -> Scene {
    // As in a file reader, the vertices start from the raster's last row if that is the southern.
    let size @ [columns, rows] = raster.size();
    let row_direction = raster.steps().m22.signum();
    let first_row = if row_direction < 0.0 { rows - 1 } else { 0 };
    let first = raster.place(0.0, first_row as f64);
    let steps = raster.steps() * Matrix2::new(1.0, 0.0, 0.0, row_direction);
    let place = move |column, row| (steps * Vector2::new(column, row).cast::<f64>()).into();
    let heights = Arc::new(heights);
    let builder = GeometryBuilder::from_grid(columns, heights.clone(), place);
    let geometry = builder.build().unwrap();
    let surface = GridSurface::new(geometry.clone(), steps, size, heights);

    let mut scene = Scene::with_root(system);
    let translation = first.coords.push(base_z);
    let transform = Transform::from_translation(translation);
    let parent = scene.add(scene.root(), transform).unwrap();
    scene
        .add(parent, Node::new(geometry).with_data(surface))
        .unwrap();
    scene
        .node_mut(scene.root())
        .unwrap()
        .set_data(raster.clone());
    scene
}

/// Returns an eye on a vertex, on an edge, just beside either, or anywhere in or around the grid.
fn random_eye(rng: &mut Rng, terrain: &Terrain<'_>, raster: &Raster) -> Point3<f64> {
    let shared = rng.f64();
    let [column, row] = raster.size().map(|count| {
        let count = count as isize;
        let inside = rng.isize(0..count);
        let whole = pick(
            rng,
            &[inside, inside, inside, inside, 0, count - 1, -3, count + 20],
        );
        let own = rng.f64() - 0.5;
        whole as f64 + pick(rng, &[0.0, 0.0, 0.0, 0.5, 1e-9, -1e-5, shared, shared, own])
    });
    let xy = raster.place(column, row);
    let cell_size = raster.steps().amax();
    let ground = ground_z(terrain, &[xy])[0];
    let ground = ground.unwrap_or(terrain.extent().unwrap().center().z);
    let height = pick(rng, &[0.0, 2.0, 2.0, 0.05 * cell_size, 5.0 * cell_size]);
    xy.coords.push(ground + height).into()
}

fn ground_z(terrain: &Terrain<'_>, places: &[Point2<f64>]) -> Vec<Option<f64>> {
    let positions: Vec<Position> = places.iter().map(|&xy| xy.into()).collect();
    let answers = terrain.heights(&positions).into_iter();
    answers
        .map(|answer| Some(answer.surface()?.point().z))
        .collect()
}

/// Compares a random viewshed with sight lines. Returns the numbers of seen and hidden cells.
fn check_random_viewshed(seed: u64) -> [usize; 2] {
    let rng = &mut Rng::with_seed(seed);
    let max_side = pick(rng, &[12, 60, 60, 140]);
    let mut size = [rng.usize(2..max_side), rng.usize(2..max_side)];
    if seed.is_multiple_of(8) {
        size[rng.usize(..2)] = 400;
    }
    let (scene, raster) = random_grid(rng, size);
    let refraction = pick(rng, &[1.0 / 7.0, 1.0 / 7.0, 1.0, 3.0, -50.0]);
    let terrain = Query::new(&scene)
        .terrain()
        .with_refraction(refraction)
        .unwrap();
    let eye = random_eye(rng, &terrain, &raster);
    let cell_size = raster.steps().amax();
    let target_height = pick(rng, &[0.0, 0.0, 0.05 * cell_size]);
    let mut lookout = Lookout::new(eye.xy())
        .with_z(eye.z)
        .with_target_height(target_height);
    if rng.usize(..4) == 0 {
        lookout = lookout.with_radius(25.0 * cell_size);
    }
    check_viewshed(seed, &scene, &terrain, &lookout)
}

/// Compares a viewshed with sight lines. Returns the numbers of seen and hidden cells.
fn check_viewshed(
    seed: u64,
    scene: &Scene,
    terrain: &Terrain<'_>,
    lookout: &Lookout,
) -> [usize; 2] {
    let viewshed = terrain.viewshed(lookout).unwrap();

    let raster = scene.root_node().data::<Raster>().unwrap();
    let size = raster.size();
    let cell_size = raster.steps().amax();
    let eye: Point3<f64> = lookout.place().coords.push(lookout.z().unwrap()).into();
    let target_height = lookout.target_height();
    let cells: Vec<[usize; 2]> = (0..size[0] * size[1])
        .map(|index| [index % size[0], index / size[0]])
        .collect();
    let center = |&[column, row]: &[usize; 2]| raster.place(column as f64, row as f64);
    let centers: Vec<Point2<f64>> = cells.iter().map(center).collect();
    let grounds = ground_z(terrain, &centers);
    let line = |(xy, z): (&Point2<f64>, &Option<f64>)| {
        LineSegment::new(eye, xy.coords.push(z.unwrap_or(f64::NAN) + target_height))
    };
    let lines: Vec<LineSegment> = centers.iter().zip(&grounds).map(line).collect();
    let answers = terrain.sights(&lines);

    // A second drawable, even an empty one, makes the viewshed cast a line to each cell. That tells
    // which cells are within the radius.
    let plain = lookout.radius().map(|_| {
        let mut scene = scene.clone();
        let empty = Geometry::new([[0.0; 3]; 0], []).unwrap();
        scene.add(scene.root(), empty).unwrap();
        Query::new(&scene).terrain().viewshed(lookout).unwrap()
    });
    for ((&[column, row], answer), ground) in cells.iter().zip(answers).zip(grounds) {
        let is_in_radius = plain
            .as_ref()
            .is_none_or(|plain| plain.height(column, row).is_some());
        let expected = answer.visibility().filter(|_| is_in_radius);
        let actual = viewshed.visibility(column, row);
        assert_eq!(actual, expected, "seed {seed}, cell {column}, {row}");
        if let Some(height) = viewshed.height(column, row) {
            let error = (height - ground.unwrap()).abs();
            assert!(error <= 1e-7 * (height.abs() + cell_size), "seed {seed}");
        }
    }
    [Visibility::Seen, Visibility::Hidden].map(|visibility| viewshed.count(visibility))
}

#[test]
fn every_cell_of_a_swept_grid_matches_its_sight_line() {
    let counts: Vec<[usize; 2]> = (0..400).map(check_random_viewshed).collect();
    let has_both = |counts: &&[usize; 2]| counts.iter().all(|&count| count > 20);
    assert!(counts.iter().filter(has_both).count() > 100);
}

/// Near a pole, a grid in degrees has elongated cells, and its scale changes quickly. On a sea, the
/// radius and the horizon both depend on the true distances.
#[test]
fn every_cell_of_a_polar_grid_matches_its_sight_line() {
    const METRES_PER_DEGREE: f64 = 111e3;
    for seed in 0..60 {
        let rng = &mut Rng::with_seed(seed);
        let latitude: f64 = pick(rng, &[89.5, 89.3, -89.0, 87.0, -82.5]);
        let aspect = pick(rng, &[4.0, 7.5, 30.0, 60.0, 120.0]);
        let system = CoordinateSystem::new()
            .with_definition("EPSG", "EPSG:4326")
            .with_origin([10.0, latitude, 0.0])
            .with_scale(
                [1.0 / latitude.to_radians().cos(), 1.0, METRES_PER_DEGREE]
                    .map(|scale| scale / METRES_PER_DEGREE),
            );
        let length = pick(rng, &[300.0, 1000.0, 3000.0]);
        let width = length / aspect;
        let size = [(8.0 * aspect) as usize, 12];
        let steps = Matrix2::new(width, 0.0, 0.0, -length);
        let raster = Raster::new([-4.0 * length, 6.0 * length].into(), steps, size);
        let scene = grid_scene(system, &raster, vec![0.0; size[0] * size[1]], 0.0);

        let lookout = Lookout::new([(); 2].map(|()| length * (2.0 * rng.f64() - 1.0)));
        let reach = length * (3.0 + 2.0 * rng.f64());
        let drop = reach * reach / 14.9e6;
        let lookout = if rng.bool() {
            lookout.with_z(1000.0).with_radius(reach)
        } else {
            lookout.with_z(0.3 * drop).with_target_height(0.2 * drop)
        };
        let [seen, _] = check_viewshed(seed, &scene, &Query::new(&scene).terrain(), &lookout);
        assert!(0 < seen && seen < size[0] * size[1], "seed {seed}");
    }
}
