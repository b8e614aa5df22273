//! Picking, and selecting by a rectangle.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::polytopes_and_cuts::corners_within;
use crate::{jitter, triangle};

const VIEWPORT: Viewport = Viewport {
    corner: Point2::new(10.0, 20.0),
    size: Vector2::new(400.0, 300.0),
};

/// One that has the whole scene between its near and far planes.
fn camera(random: &mut Rng) -> Camera {
    let camera = match random.bool() {
        true => Camera::perspective(VIEWPORT, 0.3, 5.0..200.0),
        false => Camera::orthographic(VIEWPORT, 15.0, 5.0..200.0),
    };
    camera.looking_at(
        jitter(random).normalize() * 50.0,
        jitter(random),
        jitter(random),
    )
}

fn pixel(random: &mut Rng) -> Point2<f64> {
    VIEWPORT.corner + VIEWPORT.size.map(|size| size * (0.2 + 0.6 * random.f64()))
}

#[test]
fn a_pick_finds_what_appears_at_the_pixel() {
    let mut counts = [0; 3];
    for_each_scene(|scene, all, random| {
        for _ in 0..30 {
            let (camera, pixel) = (camera(random), pixel(random));
            let at = Point3::new(pixel.x, pixel.y, 0.0);
            let flat = |world| camera.project(world).unwrap().xy().coords.push(0.0).into();
            let is_picked = |one: &&Primitive| match one.corners[..] {
                [a, b, c] => pierces([a, b, c].map(flat), at, Vector3::z()).is_some(),
                [a, b] => point_to_line(at, [a, b].map(flat)) <= 6.0,
                _ => (flat(one.corners[0]) - at).norm() <= 6.0,
            };
            let hits = Query::new(scene).pick(&camera, pixel, 6.0);
            assert!(
                hits.len() == all.iter().filter(is_picked).count()
                    && hits.is_sorted_by_key(Hit::ratio)
            );
            for primitive in all.iter().filter(is_picked) {
                let hit = hits.iter().find(|hit| primitive.is(hit, scene)).unwrap();
                let least_miss = match primitive.corners[..] {
                    [_, _, _] => 0.0,
                    ref ends => point_to_line(at, [ends[0], ends[ends.len() - 1]].map(flat)),
                };
                assert_near((flat(hit.world_point()) - at).norm(), least_miss);
                counts[primitive.corners.len() - 1] += 1;
            }
        }
    });
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_rectangle_selects_what_appears_in_it() {
    let mut compared = 0;
    for_each_scene(|scene, all, random| {
        for _ in 0..8 {
            let (camera, [a, b]) = (camera(random), [pixel(random), pixel(random)]);
            let (min, max) = (
                a.inf(&b).coords.push(0.0).into(),
                a.sup(&b).coords.push(1.0).into(),
            );
            let window = Polytope::from_box(&BoundingBox { min, max });
            let appears = |one: &&Primitive| {
                let corners = one
                    .corners
                    .iter()
                    .map(|&corner| camera.project(corner).unwrap())
                    .collect();
                !corners_within(
                    &Primitive {
                        corners,
                        path: one.path.clone(),
                        ..**one
                    },
                    &window,
                )
                .is_empty()
            };
            let found = Query::new(scene).select_rectangle(&camera, [a, b], PrimitiveKind::ALL);
            assert_eq!(found.len(), all.iter().filter(appears).count());
            let is_found = |one: &Primitive| found.iter().any(|part| one.is(part.hit(), scene));
            assert!(all.iter().filter(appears).all(is_found));
            compared += found.len();
        }
    });
    assert!(compared > 1000, "{compared}");
}

fn from_above(height: f64) -> Camera {
    Camera::perspective(Viewport::new(100.0, 100.0), 1.0, 0.1..1000.0).looking_at(
        [0.25, 0.25, height],
        [0.25, 0.25, 0.0],
        [0.0, 1.0, 0.0],
    )
}

fn picked(scene: &Scene, camera: &Camera, pixel: [f64; 2]) -> Vec<NodeId> {
    Query::new(scene)
        .pick(camera, pixel, 0.0)
        .iter()
        .map(Hit::drawable)
        .collect()
}

#[test]
fn a_head_up_display_is_picked_first_and_is_no_part_of_the_world() -> Result<(), SceneError> {
    let mut scene = Scene::new();
    let floor = scene.add(scene.root(), triangle())?;
    let shown = scene.add(scene.root(), Switch::default())?;
    let display = CameraNode::new(
        Nesting::Absolute,
        Matrix4::new_translation(&[-0.1, -0.1, 0.0].into()),
        Matrix4::identity(),
    );
    let display = scene.add(shown, display)?;
    let button = scene.add(display, triangle())?;

    assert_eq!(
        picked(&scene, &from_above(10.0), [50.0, 50.0]),
        [button, floor]
    );
    assert_eq!(picked(&scene, &from_above(10.0), [80.0, 50.0]), [button]);
    assert_eq!(picked(&scene, &from_above(10.0), [150.0, 50.0]), []);
    assert_eq!(crate::hits(&scene, crate::down(0.25, 0.25)).len(), 1);
    assert_eq!(
        Query::new(&scene)
            .select(&Polytope::default(), PrimitiveKind::ALL)
            .len(),
        1
    );
    scene.node_mut(shown)?.switch_mut()?.set_on(0, false);
    assert_eq!(picked(&scene, &from_above(10.0), [50.0, 50.0]), [floor]);
    Ok(())
}

#[test]
fn what_is_picked_is_the_level_that_is_drawn() -> Result<(), SceneError> {
    let by_distance = Lod::new([0.0..20.0, 20.0..1e3]);
    let by_size = Lod::new([5.0..1e9, 0.0..5.0]).with_range_mode(RangeMode::PixelSize);
    for lod in [by_distance, by_size] {
        let mut scene = Scene::with_root(lod);
        let levels = [
            scene.add(scene.root(), triangle())?,
            scene.add(scene.root(), triangle())?,
        ];
        for (level, camera) in levels.into_iter().zip([5.0, 100.0].map(from_above)) {
            let mut cull = Cull::new(&camera);
            scene.accept(&mut cull);
            assert_eq!(
                Vec::from_iter(cull.draws().iter().map(Draw::drawable)),
                [level]
            );
            assert_eq!(picked(&scene, &camera, [50.0, 50.0]), [level]);
        }
    }
    Ok(())
}

#[test]
fn with_no_far_plane_a_pick_reaches_as_far_as_the_scene() {
    let camera = Camera::perspective(Viewport::new(100.0, 100.0), 1.0, 0.01..f64::INFINITY);
    let moon = Shape::sphere(2e6).with_pose([0.0, 0.0, -4e8]);
    let scene = Scene::with_root(moon.build().unwrap());
    assert_eq!(picked(&scene, &camera, [50.1, 50.2]).len(), 2);
}
