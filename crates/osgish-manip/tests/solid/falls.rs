use crate::*;

#[test]
fn standing_still_in_the_air_it_falls_by_gravity_at_any_frame_rate() {
    let scene = on_floor([]);
    for rate in [1.0, 60.0, 1000.0] {
        let mut walker = walker_at([0.0, 0.0, 10.0], &scene);
        track(&mut walker, [0.0; 2], 1.0, rate, &scene);
        assert_near(eye(&walker), [0.0, 0.0, 10.0 - 9.81 / 2.0]);
        assert_eq!(walker.last_step().contact(), Contact::Air);
        for contact in [Contact::Fall, Contact::Ground] {
            walker.move_by([0.0; 3], 1.0, &scene);
            assert_near(eye(&walker), [0.0, 0.0, 1.5]);
            assert_eq!(walker.last_step().contact(), contact);
        }
    }
}

#[test]
fn it_falls_off_a_ledge_in_its_own_time() {
    let scene = on_floor([block(-9.0..9.0, -9.0..1.0, 0.0..5.0)]);
    let mut walker = walker_at([0.0, 0.0, 6.5], &scene);
    let eyes = track(&mut walker, [0.0, PACE], 4.0, 60.0, &scene);
    let frames_on_the_way = eyes
        .iter()
        .filter(|eye| (1.51..6.4).contains(&eye.z))
        .count();
    assert!((55..65).contains(&frames_on_the_way), "{frames_on_the_way}");
    assert_within(eye(&walker), [0.0, 5.6, 1.5], 0.05);
}

#[test]
fn a_body_that_may_walk_down_cliffs_still_falls_off_a_ledge() {
    let scene = on_floor([block(-9.0..9.0, -9.0..2.0, 0.0..1.8)]);
    for rate in [30.0, 60.0, 240.0] {
        let mut walker = walker_at([0.0, 0.0, 3.3], &scene);
        walker.set_body(Body::default().with_slope_degrees(89.0).unwrap());
        let eyes = track(&mut walker, [0.0, PACE], 3.0, rate, &scene);
        // A free fall ends at 0.2 m in a frame of 1/30 s.
        let is_smooth = eyes.windows(2).all(|pair| pair[0].z - pair[1].z < 0.25);
        assert!(is_smooth && eye(&walker).z < 1.501, "{rate}");
    }
}

#[test]
fn it_slides_down_what_is_too_steep_and_off_a_brink() {
    let bank = (on_floor([ramp(60.0, 9.0)]), [0.0, 4.0, 5.5]);
    let brink = (
        on_floor([block(-9.0..9.0, 2.0..9.0, 0.0..5.0)]),
        [0.0, 1.75, 6.5],
    );
    for (scene, start) in [bank, brink] {
        let end = walk(&mut walker_at(start, &scene), [0.0; 2], 3.0, &scene);
        assert!(end.y < 2.0 && (end.z - 1.5).abs() < 1e-6, "{end}");
    }
}

#[test]
fn a_fall_out_of_the_world_ends_at_the_last_safe_place() {
    let scene = scene_of([sheet(-900.0..900.0, -900.0..2.0, 0.0)]);
    let mut walker = walker_at([5.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0, PACE], 2.0, &scene);
    let eyes = track(&mut walker, [0.0; 2], 3.0, 60.0, &scene);
    let lowest = eyes.iter().map(|eye| eye.z).fold(0.0, f64::min);
    assert!((-13.5..-13.0).contains(&lowest), "{lowest}");
    assert_within(eye(&walker), [5.0, 2.0, 1.5], 0.03);
    assert_eq!(walker.last_step().contact(), Contact::Ground);
}

#[test]
fn with_no_safe_place_left_it_ends_at_home() {
    let mut scene = scene_of([sheet(-9.0..9.0, -9.0..9.0, 0.0)]);
    let mut walker = walker_at([50.0, 0.0, 1.5], &scene);
    assert_near(walk(&mut walker, [0.0; 2], 3.0, &scene), [0.0, 0.0, 1.5]);

    let island = add_movable(&mut scene, [sheet(40.0..60.0, -9.0..9.0, 0.0)]);
    let mut walker = walker_at([50.0, 0.0, 1.5], &scene);
    walk(&mut walker, [0.0; 2], 0.1, &scene);
    scene.remove(island).unwrap();
    assert_near(walk(&mut walker, [0.0; 2], 3.0, &scene), [0.0, 0.0, 1.5]);
}

#[test]
fn in_an_empty_world_it_has_nowhere_to_fall() {
    let mut walker = walker_at([1.0, 2.0, 3.0], &Scene::new());
    assert_near(
        walk(&mut walker, [0.0, 1.0], 5.0, &Scene::new()),
        [1.0, 7.0, 3.0],
    );
    assert_eq!(walker.last_step().contact(), Contact::Air);
}
