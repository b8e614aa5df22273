//! Tests of picking at a pixel, and of selecting with a rectangle on the screen.

use fastrand::Rng;
use osgish_core::*;
use osgish_intersect::*;

use crate::brute_force::*;
use crate::{checked_hits, downward_segment, random_vector, translation, unit_triangle};

const VIEWPORT: Viewport = Viewport {
    corner: Point2::new(10.0, 20.0),
    size: Vector2::new(400.0, 300.0),
};

/// The pixel at the centre of the [`overhead_camera`]'s viewport.
const CENTER_PIXEL: [f64; 2] = [50.0, 50.0];

/// Returns a camera that has the whole of a random scene between its near and far planes.
fn random_camera(rng: &mut Rng) -> Camera {
    let camera = if rng.bool() {
        Camera::perspective(VIEWPORT, 0.3, 5.0..200.0)
    } else {
        Camera::orthographic(VIEWPORT, 15.0, 5.0..200.0)
    };
    let eye = random_vector(rng).normalize() * 50.0;
    let target = random_vector(rng);
    let up = random_vector(rng);
    camera.looking_at(eye, target, up)
}

fn random_pixel(rng: &mut Rng) -> Point2<f64> {
    VIEWPORT.corner + VIEWPORT.size.map(|size| size * (0.2 + 0.6 * rng.f64()))
}

/// Returns a camera that looks straight down at the unit triangle.
fn overhead_camera(height: f64) -> Camera {
    let camera = Camera::perspective(Viewport::new(100.0, 100.0), 1.0, 0.1..1000.0);
    camera.looking_at([0.25, 0.25, height], [0.25, 0.25, 0.0], [0.0, 1.0, 0.0])
}

fn picked_drawables(scene: &Scene, camera: &Camera, pixel: [f64; 2]) -> Vec<NodeId> {
    let hits = Query::new(scene).pick(camera, pixel, 0.0);
    hits.iter().map(Hit::drawable).collect()
}

#[test]
fn a_pick_finds_the_triangles_at_the_pixel_and_the_lines_and_points_near_it() {
    const PICK_RADIUS: f64 = 6.0;
    // The numbers of points, lines and triangles that were picked.
    let mut counts = [0; 3];
    for_each_scene(|scene, primitives, rng| {
        for _ in 0..30 {
            let camera = random_camera(rng);
            let pixel = random_pixel(rng);

            // Compute the expected hits by brute force, in window coordinates with every depth set
            // to zero.
            let cursor = Point3::new(pixel.x, pixel.y, 0.0);
            let to_window = |world: Point| -> Point {
                camera.project(world).unwrap().xy().coords.push(0.0).into()
            };
            let cursor_distance =
                |ends: [Point; 2]| point_segment_distance(cursor, ends.map(to_window));
            let expected_offset = |primitive: &Primitive| match primitive.vertices[..] {
                [a, b, c] => {
                    intersect_line([a, b, c].map(to_window), cursor, Vector3::z()).map(|_| 0.0)
                }
                [a, b] => Some(cursor_distance([a, b])),
                _ => Some(cursor_distance([primitive.vertices[0]; 2])),
            };
            let expected: Vec<(&Primitive, f64)> = primitives
                .iter()
                .filter_map(|primitive| Some((primitive, expected_offset(primitive)?)))
                .filter(|&(_, offset)| offset <= PICK_RADIUS)
                .collect();

            let hits = Query::new(scene).pick(&camera, pixel, PICK_RADIUS);

            assert_eq!(hits.len(), expected.len());
            assert!(hits.is_sorted_by_key(Hit::ratio));
            for (primitive, offset) in expected {
                let hit = hits
                    .iter()
                    .find(|hit| primitive.matches(hit, scene))
                    .unwrap();
                assert_near((to_window(hit.world_point()) - cursor).norm(), offset);
                counts[primitive.vertices.len() - 1] += 1;
            }
        }
    });
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_rectangle_selects_the_primitives_that_project_into_it() {
    let mut selected_count = 0;
    for_each_scene(|scene, primitives, rng| {
        for _ in 0..8 {
            let camera = random_camera(rng);
            let [a, b] = [random_pixel(rng), random_pixel(rng)];
            // In window coordinates the rectangle is an AABB that spans all depths from 0 to 1.
            let window_box = Polytope::from_box(&BoundingBox {
                min: a.inf(&b).coords.push(0.0).into(),
                max: a.sup(&b).coords.push(1.0).into(),
            });
            let is_in_rectangle = |primitive: &&Primitive| {
                let project = |&vertex: &Point| camera.project(vertex).unwrap();
                let projected: Vec<Point> = primitive.vertices.iter().map(project).collect();
                !clip(&projected, &window_box).is_empty()
            };
            let expected: Vec<&Primitive> = primitives.iter().filter(is_in_rectangle).collect();

            let selections =
                Query::new(scene).select_rectangle(&camera, [a, b], PrimitiveKind::ALL);

            assert_eq!(selections.len(), expected.len());
            for primitive in expected {
                let mut hits = selections.iter().map(Selection::hit);
                assert!(hits.any(|hit| primitive.matches(hit, scene)));
            }
            selected_count += selections.len();
        }
    });
    assert!(selected_count > 1000, "{selected_count}");
}

#[test]
fn a_head_up_display_is_picked_first_and_is_ignored_by_world_queries() -> Result<(), SceneError> {
    let mut scene = Scene::new();
    let floor = scene.add(scene.root(), unit_triangle())?;
    let switch = scene.add(scene.root(), Switch::default())?;
    let offset = translation(-0.1, -0.1, 0.0);
    let display = CameraNode::new(Nesting::Absolute, offset, Matrix4::identity());
    let display = scene.add(switch, display)?;
    let button = scene.add(display, unit_triangle())?;
    let camera = overhead_camera(10.0);

    assert_eq!(
        picked_drawables(&scene, &camera, CENTER_PIXEL),
        [button, floor]
    );
    assert_eq!(picked_drawables(&scene, &camera, [80.0, 50.0]), [button]);
    assert_eq!(picked_drawables(&scene, &camera, [150.0, 50.0]), []);

    // A segment and a polytope find only the floor.
    assert_eq!(checked_hits(&scene, downward_segment(0.25, 0.25)).len(), 1);
    let selections = Query::new(&scene).select(&Polytope::default(), PrimitiveKind::ALL);
    assert_eq!(selections.len(), 1);

    scene.node_mut(switch)?.switch_mut()?.set_on(0, false);
    assert_eq!(picked_drawables(&scene, &camera, CENTER_PIXEL), [floor]);
    Ok(())
}

#[test]
fn a_pick_hits_the_level_of_detail_that_is_drawn() -> Result<(), SceneError> {
    let by_distance = Lod::new([0.0..20.0, 20.0..1e3]);
    let by_pixel_size = Lod::new([5.0..1e9, 0.0..5.0]).with_range_mode(RangeMode::PixelSize);
    for lod in [by_distance, by_pixel_size] {
        let mut scene = Scene::with_root(lod);
        let near_level = scene.add(scene.root(), unit_triangle())?;
        let far_level = scene.add(scene.root(), unit_triangle())?;

        for (height, level) in [(5.0, near_level), (100.0, far_level)] {
            let camera = overhead_camera(height);
            let mut cull = Cull::new(&camera);
            scene.accept(&mut cull);

            let drawn: Vec<NodeId> = cull.draws().iter().map(Draw::drawable).collect();
            assert_eq!(drawn, [level]);
            assert_eq!(picked_drawables(&scene, &camera, CENTER_PIXEL), [level]);
        }
    }
    Ok(())
}

#[test]
fn a_pick_with_no_far_plane_reaches_the_most_distant_object() {
    let camera = Camera::perspective(Viewport::new(100.0, 100.0), 1.0, 0.01..f64::INFINITY);
    let moon = Shape::sphere(2e6).with_pose([0.0, 0.0, -4e8]);
    let scene = Scene::with_root(moon.build().unwrap());

    // The pick hits the moon's near side and its far side.
    assert_eq!(picked_drawables(&scene, &camera, [50.1, 50.2]).len(), 2);
}
