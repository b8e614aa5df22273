//! Tests of `Terrain::viewshed`, which finds the cells of a raster that an observer can see.

use std::f64::consts::PI;

use super::*;

/// The x and y of a grid's last vertex, relative to its first vertex.
const GRID_EXTENT: f64 = SIDE as f64 - 1.0;

/// Returns the height of a grid's triangles at a fractional column and row.
fn interpolate_height(heights: &[f64], position: Point2<f64>) -> f64 {
    let cell = position.map(|value| value.floor().clamp(0.0, GRID_EXTENT - 1.0));
    let height = |dx, dy| heights[(cell.y as usize + dy) * SIDE + cell.x as usize + dx];
    let fraction = position - cell;
    // Both triangles of the cell have the vertices (0, 0) and (1, 1), and differ in the third.
    let third = if fraction.x > fraction.y {
        height(1, 0)
    } else {
        height(0, 1)
    };
    height(0, 0) + fraction.max() * (third - height(0, 0)) + fraction.min() * (height(1, 1) - third)
}

/// Computes a target's visibility over a grid by brute force.
///
/// The ground is planar between the mesh's edges, so it is enough to compare the sight line with
/// the ground wherever the line crosses a column, a row or a diagonal.
fn reference_visibility(heights: &[f64], eye: Point3<f64>, target: Point3<f64>) -> Visibility {
    let side = SIDE as i32;
    // The mesh's edges lie on the lines where x, y or x − y is an integer.
    for normal in [Vector3::x(), Vector3::y(), Vector3::new(1.0, -1.0, 0.0)] {
        let [from, to] = [eye, target].map(|end| end.coords.dot(&normal));
        for edge in -side..side {
            let t = (f64::from(edge) - from) / (to - from);
            if !(1e-7..1.0 - 1e-7).contains(&t) {
                continue;
            }
            let point = eye.lerp(&target, t);
            if point.z < interpolate_height(heights, point.xy()) {
                return Visibility::Hidden;
            }
        }
    }
    Visibility::Seen
}

/// Returns the column, the row and the position of each cell of a viewshed.
fn cells(viewshed: &Viewshed) -> impl Iterator<Item = (usize, usize, Point2<f64>)> {
    let [columns, rows] = viewshed.raster().size();
    (0..columns * rows).map(move |index| {
        let column = index % columns;
        let row = index / columns;
        (
            column,
            row,
            viewshed.raster().place(column as f64, row as f64),
        )
    })
}

#[test]
fn every_cell_matches_a_brute_force_sight_line() {
    let mut visible_count = 0;
    let mut hidden_count = 0;
    for seed in 0..96 {
        let rng = &mut Rng::with_seed(seed);
        let heights = hill_heights(rng);
        let offset = [Vector2::zeros(), UTM_ORIGIN.coords][rng.usize(..2)];
        let scene = grid_scene(&heights, offset.into());

        // Depending on the seed, the observer stands at a random point, on the northern border, on
        // the western border, or at a random vertex.
        let observer = Point2::from(match seed % 4 {
            0 => [rng.f64() * GRID_EXTENT, rng.f64() * GRID_EXTENT],
            1 => [rng.usize(..SIDE) as f64, GRID_EXTENT],
            2 => [0.0, rng.usize(..SIDE) as f64],
            _ => [rng.usize(..SIDE) as f64, rng.usize(..SIDE) as f64],
        });
        let random_height = 0.1 + 3.0 * rng.f64();
        let eye_height = if seed % 5 == 0 { 0.0 } else { random_height };
        let target_height = [0.0, 0.7][rng.usize(..2)];
        let radius = [99.0, 7.3][rng.usize(..2)];
        let mut lookout = Lookout::new(observer + offset)
            .with_height(eye_height)
            .with_target_height(target_height)
            .with_radius(radius);
        if seed % 3 == 0 {
            lookout = lookout.with_cell_size(0.77);
        }

        let viewshed = world_terrain(&scene).viewshed(&lookout).unwrap();

        let above_ground = |position: Point2<f64>, height: f64| -> Point3<f64> {
            let z = interpolate_height(&heights, position) + height;
            position.coords.push(z).into()
        };
        let eye = above_ground(observer, eye_height);
        for (column, row, world_position) in cells(&viewshed) {
            let position = world_position - offset;
            let actual = viewshed.visibility(column, row);
            let is_on_grid = position
                .iter()
                .all(|value| (0.0..=GRID_EXTENT).contains(value));
            if !is_on_grid || (position - observer).norm() > radius {
                assert_eq!(actual, None, "seed {seed}, {position}");
                continue;
            }

            let expected =
                reference_visibility(&heights, eye, above_ground(position, target_height));
            assert_eq!(actual, Some(expected), "seed {seed}, {position}");
            let height = viewshed.height(column, row).unwrap();
            assert_near(height, interpolate_height(&heights, position), 1e-6);
            if expected == Visibility::Seen {
                visible_count += 1;
            } else {
                hidden_count += 1;
            }
        }
    }
    assert!(visible_count > 5000, "{visible_count} visible cells");
    assert!(hidden_count > 5000, "{hidden_count} hidden cells");
}

#[test]
fn a_raster_with_a_given_cell_size_covers_only_the_ground_within_the_radius() {
    let scene = grid_scene(&FLAT, Point2::origin());
    let lookout = Lookout::new([2.0, 10.0])
        .with_cell_size(2.0)
        .with_radius(6.0);

    let viewshed = world_terrain(&scene).viewshed(&lookout).unwrap();

    assert_eq!(viewshed.raster().size(), [4, 6]);
    assert_eq!(viewshed.raster().place(0.0, 0.0), Point2::new(1.0, 15.0));
    assert_eq!(viewshed.visibility(0, 0), Some(Visibility::Seen));
    assert_eq!(viewshed.visibility(3, 0), None, "beyond the radius");
    assert_eq!(viewshed.visibility(4, 2), None, "outside the raster");
}

#[test]
fn on_a_globe_the_sea_is_visible_as_far_as_the_horizon() {
    const CELL_SIZE: f64 = 400.0;
    const RADIUS: f64 = 8000.0;
    for origin in [[10.0, 45.0], [179.9, -0.1]] {
        let scene = globe_scene(&FLAT, origin, 0.01);
        let [lon, lat] = origin.map(|degrees| degrees + 0.12);
        let lookout = Lookout::new([lon, lat])
            .with_cell_size(CELL_SIZE)
            .with_radius(RADIUS);

        let viewshed = lonlat_terrain(&scene).viewshed(&lookout).unwrap();

        let mut area = 0.0;
        for (column, row, position) in cells(&viewshed) {
            let visibility = viewshed.visibility(column, row);
            // From the default eye height of 2 m the horizon is 5 km away. Cells within about 1 km
            // of the horizon are not checked, because the mesh's triangles are that wide.
            let distance = (ecef(position.x, position.y, 0.0) - ecef(lon, lat, 0.0)).norm();
            match distance {
                ..4000.0 => assert_eq!(visibility, Some(Visibility::Seen)),
                6200.0..7999.0 => assert_eq!(visibility, Some(Visibility::Hidden)),
                8001.0.. => assert_eq!(visibility, None),
                _ => {}
            }
            if visibility.is_some() {
                area += CELL_SIZE * CELL_SIZE;
            }
        }
        // The cells that have a result cover a disc.
        assert_near(area / RADIUS / RADIUS, PI, 0.05);
    }
}

/// A cell is *doubtful* if the contents of a missing file could change its visibility.
#[test]
fn the_cells_in_and_behind_a_missing_tile_are_marked_as_doubtful() {
    let mut scene = Scene::new();
    add_cuboid(&mut scene, [0.0, 0.0, -1.0], [20.0, 1.0, 0.0]);
    add_missing_tile(&mut scene, [10.0, 0.5, 0.0], 2.0);
    let lookout = Lookout::new([0.5, 0.5]).with_cell_size(1.0);

    let viewshed = world_terrain(&scene).viewshed(&lookout).unwrap();

    for column in 0..20 {
        assert_eq!(
            viewshed.is_doubtful(column, 0),
            column >= 8,
            "column {column}"
        );
    }
}
