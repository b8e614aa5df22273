//! The walker's search for its home (starting) position.

use crate::*;

/// Returns the eye's home position, after checking that a walker can stand still there.
fn home(scene: &Scene) -> Point3<f64> {
    let mut walker = Walker::default();
    walker.home(scene);
    let home = eye(&walker);
    assert_near(stand(&mut walker, 1.0, scene), home.into());
    assert_eq!(walker.last_step().contact(), Contact::Ground);
    home
}

#[test]
fn home_is_on_the_ground_at_the_centre() {
    let slope = extrude(&[[-4.0, -3.0], [4.0, 3.0]]);
    let room = block(-3.0..3.0, -3.0..3.0, 0.0..2.5);
    let slab = block(-9.0..9.0, -9.0..9.0, -1.0..0.0);
    for ground in [floor(), slope, room, slab] {
        assert_near(home(&scene_of([ground])), [0.0, 0.0, 1.5]);
    }
}

#[test]
fn home_is_not_in_a_wall_in_a_tower_or_on_a_steep_roof() {
    let roof = extrude(&[[-2.0, 0.0], [0.1, 4.0], [0.1, 0.0], [2.0, 4.0]]);
    let tower = block(-5.0..5.0, -5.0..5.0, 0.0..30.0);
    for (obstacle, clearance) in [(wall_at(0.0), 0.3), (tower, 5.3), (roof, 2.0)] {
        let home = home(&on_floor([obstacle]));
        assert!(
            home.xy().coords.amax() >= clearance && home.z == 1.5,
            "{home}"
        );
    }
}

#[test]
fn home_is_on_top_of_a_ceiling_that_is_too_low_to_stand_under() {
    assert_near(
        home(&on_floor([sheet(-200.0..200.0, -200.0..200.0, 1.7)])),
        [0.0, 0.0, 3.2],
    );
}

#[test]
fn home_is_found_on_islands_that_are_far_apart() {
    let islands = [-5001.0..-4999.0, 4999.0..5001.0].map(|x| sheet(x, -1.0..1.0, 0.0));
    assert!(home(&scene_of(islands)).x.abs() >= 4999.0);
}

#[test]
fn with_no_ground_home_is_at_the_centre() {
    let mut walker = Walker::default();
    walker.home(&scene_of([wall_at(7.0)]));
    assert_near(eye(&walker), [0.0, 7.0, 4.5]);
    walker.home(&Scene::new());
    assert_near(eye(&walker), [0.0; 3]);
}

/// The scene has a cellar, and two walls that are so tall that the scene's centre is above the
/// cellar. The search for home starts at that centre, so the first surface that it finds is the
/// cellar's roof. The roof faces down, so a walker on top of it would stand on a back face. The
/// search must reject the roof and choose the cellar's floor.
#[test]
fn home_is_inside_a_level_whose_faces_point_inward() {
    // Reversing the x interval makes the faces point inward.
    let cellar = block(3.0..-3.0, -3.0..3.0, 0.0..2.5);
    let scene = scene_of([
        cellar,
        wall([0.0, 9.0], [1.0, 9.0], 0.0..20.0),
        wall([0.0, -9.0], [-1.0, -9.0], 0.0..20.0),
    ]);
    assert_within(home(&scene), [0.0, 0.0, 1.5], 1.0);
}
