use super::*;

/// At a column and a row, which need not be whole.
fn blended(heights: &[f64], place: Point2<f64>) -> f64 {
    let corner = place.map(|at| at.floor().clamp(0.0, SIDE as f64 - 2.0));
    let at = |x, y| heights[(corner.y as usize + y) * SIDE + corner.x as usize + x];
    let within = place - corner;
    let turn = if within.x > within.y {
        at(1, 0)
    } else {
        at(0, 1)
    };
    at(0, 0) + within.max() * (turn - at(0, 0)) + within.min() * (at(1, 1) - turn)
}

/// The ground is straight between the edges that the line crosses, so it is compared with those.
fn by_hand(heights: &[f64], eye: Point3<f64>, target: Point3<f64>) -> Visibility {
    let edges = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, -1.0, 0.0]].map(Vector3::from);
    let side = SIDE as i32;
    let mut ratios = edges.iter().flat_map(|across| {
        let [from, to] = [eye, target].map(|end| end.coords.dot(across));
        (-side..side).map(move |edge| (f64::from(edge) - from) / (to - from))
    });
    let is_under = |point: Point3<f64>| point.z < blended(heights, point.xy());
    if ratios.any(|ratio| (1e-7..1.0 - 1e-7).contains(&ratio) && is_under(eye.lerp(&target, ratio)))
    {
        Visibility::Hidden
    } else {
        Visibility::Seen
    }
}

fn cells(viewshed: &Viewshed) -> impl Iterator<Item = (usize, usize, Point2<f64>)> {
    let [columns, rows] = viewshed.raster().size();
    let cell = |column, row| {
        (
            column,
            row,
            viewshed.raster().place(column as f64, row as f64),
        )
    };
    (0..columns * rows).map(move |at| cell(at % columns, at / columns))
}

#[test]
fn every_cell_agrees_with_a_sight_line_worked_out_by_hand() {
    let (mut counts, last) = ([0; 2], SIDE as f64 - 1.0);
    for seed in 0..96 {
        let random = &mut Rng::with_seed(seed);
        let heights = hills(random);
        let first = Vector2::from([[0.0, 0.0], [500_000.1, 5_000_000.7]][random.usize(..2)]);
        let stand = match seed % 4 {
            0 => [random.f64() * last, random.f64() * last],
            1 => [random.usize(..SIDE) as f64, last],
            2 => [0.0, random.usize(..SIDE) as f64],
            _ => [(); 2].map(|()| random.usize(..SIDE) as f64),
        };
        let stand = Point2::from(stand);
        let (above, lift) = (0.1 + 3.0 * random.f64(), [0.0, 0.7][random.usize(..2)]);
        let above = if seed % 5 == 0 { 0.0 } else { above };
        let radius = [99.0, 7.3][random.usize(..2)];
        let mut lookout = Lookout::new(stand + first)
            .with_height(above)
            .with_target_height(lift);
        if seed % 3 == 0 {
            lookout = lookout.with_cell_size(0.77);
        }
        let scene = grid(&heights, first.into());
        let viewshed = terrain(&scene)
            .viewshed(&lookout.with_radius(radius))
            .unwrap();
        let over = |at: Point2<f64>, lift| at.coords.push(blended(&heights, at) + lift).into();
        for (column, row, place) in cells(&viewshed) {
            let place = place - first;
            let is_in = place.iter().all(|at| (0.0..=last).contains(at))
                && (place - stand).norm() <= radius;
            let expected = is_in.then(|| by_hand(&heights, over(stand, above), over(place, lift)));
            assert_eq!(
                viewshed.visibility(column, row),
                expected,
                "seed {seed}, {place}"
            );
            if let Some(visibility) = expected {
                counts[usize::from(visibility == Visibility::Seen)] += 1;
                assert_near(
                    viewshed.height(column, row).unwrap(),
                    over(place, 0.0).z,
                    1e-6,
                );
            }
        }
    }
    assert!(counts.iter().all(|&count| count > 5000), "{counts:?}");
}

#[test]
fn cells_of_a_given_size_cover_just_the_ground_within_the_radius() {
    let scene = grid(&[0.0; SIDE * SIDE], Point2::origin());
    let lookout = Lookout::new([2.0, 10.0])
        .with_cell_size(2.0)
        .with_radius(6.0);
    let viewshed = terrain(&scene).viewshed(&lookout).unwrap();
    let raster = viewshed.raster();
    assert_eq!(
        (raster.size(), raster.place(0.0, 0.0)),
        ([4, 6], [1.0, 15.0].into())
    );
    assert_eq!(viewshed.visibility(0, 0), Some(Visibility::Seen));
    assert_eq!(
        [viewshed.visibility(3, 0), viewshed.visibility(4, 2)],
        [None; 2]
    );
}

#[test]
fn on_a_globe_the_sea_is_seen_as_far_as_the_horizon() {
    for first in [[10.0, 45.0], [179.9, -0.1]] {
        let scene = globe(&[0.0; SIDE * SIDE], first, 0.01);
        let [x, y] = first.map(|it| it + 0.12);
        // From 2 m the horizon is 5 km off, give or take a triangle.
        let lookout = Lookout::new([x, y])
            .with_cell_size(400.0)
            .with_radius(8000.0);
        let viewshed = in_lonlat(&scene).viewshed(&lookout).unwrap();
        let mut area = 0.0;
        for (column, row, place) in cells(&viewshed) {
            let found = viewshed.visibility(column, row);
            area += found.map_or(0.0, |_| 400.0 * 400.0);
            match (on_earth(place.x, place.y, 0.0) - on_earth(x, y, 0.0)).norm() {
                ..4000.0 => assert_eq!(found, Some(Visibility::Seen)),
                6200.0..7999.0 => assert_eq!(found, Some(Visibility::Hidden)),
                8001.0.. => assert_eq!(found, None),
                _ => {}
            }
        }
        assert_near(area / 8000.0 / 8000.0, std::f64::consts::PI, 0.05);
    }
}

#[test]
fn a_missing_tile_casts_doubt_on_itself_and_on_what_is_behind_it() {
    let mut scene = Scene::new();
    add_box(&mut scene, [0.0, 0.0, -1.0], [20.0, 1.0, 0.0]);
    add_missing(&mut scene, [10.0, 0.5, 0.0], 2.0);
    let viewshed = terrain(&scene).viewshed(&Lookout::new([0.5, 0.5]).with_cell_size(1.0));
    let viewshed = viewshed.unwrap();
    let doubtful = (0..20).filter(|&column| viewshed.is_doubtful(column, 0));
    assert_eq!(Vec::from_iter(doubtful), Vec::from_iter(8..20));
}
