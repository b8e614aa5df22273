//! Tests of the ray caster, and of the *overview*: the camera placement that shows a whole scene.
//!
//! Most tests look straight down at an area of 40 by 40 units, with one pixel for each unit.

use osgish_core::*;
use osgish_io::Pager;
use osgish_render::{Image, Lens, RenderError, Renderer};

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
const BLACK: [u8; 3] = [0; 3];
const WHITE: [u8; 3] = [255; 3];

const RED_AND_BLUE_TEXELS: [[u8; 4]; 2] = [[255, 0, 0, 255], [0, 0, 255, 255]];

/// Returns a level square that faces up, with UVs from 0 to 1.
fn square([west, south]: [f64; 2], side: f64, z: f64) -> Geometry {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    Geometry::builder(corners.map(|[x, y]| [west + side * x, south + side * y, z]))
        .with_uvs(corners)
        .with_primitives(PrimitiveMode::Quads, 0..4)
        .build()
        .unwrap()
}

/// Returns an opaque, unlit material, which is rendered in exactly the given colour.
fn unlit(color: [u8; 3]) -> Material {
    unlit_with_alpha(color, 1.0)
}

fn unlit_with_alpha(color: [u8; 3], alpha: f64) -> Material {
    let [red, green, blue] = color.map(|channel| f64::from(channel) / 255.0);
    Material::new()
        .with_color([red, green, blue, alpha])
        .with_lighting(Lighting::Unlit)
}

fn clamped_texture(width: usize, texels: [[u8; 4]; 2]) -> Texture {
    let texture = Texture::from_pixels(width, texels).unwrap();
    texture.with_wrap([Wrap::Clamp; 2])
}

fn drawable(geometry: Geometry, material: Material) -> Node {
    Node::new(geometry).with_material(material)
}

/// Returns a square at z = 0 that exactly fills the view of [`top_camera`].
fn ground(material: Material) -> Node {
    drawable(square([0.0; 2], 40.0, 0.0), material)
}

/// Returns a roof to the south-west of the view, whose shadow falls on the ground.
fn roof_outside_view(material: Material) -> Node {
    drawable(square([-22.0, -10.0], 12.0, 20.0), material)
}

fn scene_with(nodes: impl IntoIterator<Item = Node>) -> Scene {
    let mut scene = Scene::new();
    for node in nodes {
        scene.add(scene.root(), node).unwrap();
    }
    scene
}

fn top_camera() -> Camera {
    let camera = Camera::orthographic(Viewport::new(40.0, 40.0), 40.0, 1.0..200.0);
    camera.looking_at([20.0, 20.0, 100.0], [20.0, 20.0, 0.0], Vector3::y())
}

/// An image from [`top_camera`].
struct TopView(Image);

impl TopView {
    fn render(scene: &Scene) -> Self {
        Self(Renderer::new(scene).render(&top_camera()).unwrap())
    }

    /// Returns the colour of the pixel whose south-west corner is at `(x, y)` in the world.
    fn color(&self, x: usize, y: usize) -> [u8; 3] {
        self.0.pixels()[(39 - y) * 40 + x]
    }

    /// Returns a pixel's red channel, which serves as its brightness.
    fn brightness(&self, x: usize, y: usize) -> u8 {
        self.color(x, y)[0]
    }
}

/// Renders a scene from its overview placement, at 60 by 40 pixels.
fn render_overview(scene: &Scene) -> Image {
    let lens = Lens::default().with_size([60, 40]).unwrap();
    let mut renderer = Renderer::new(scene);
    let camera = lens.camera(renderer.overview(&lens).pose(), scene);
    renderer.render(&camera).unwrap()
}

#[test]
fn an_edge_through_a_pixel_is_antialiased() {
    let view = TopView::render(&scene_with([
        ground(unlit(BLUE)),
        drawable(square([10.5, 25.0], 9.0, 1.0), unlit(RED)),
    ]));
    assert_eq!(view.color(9, 30), BLUE);
    assert_eq!(view.color(10, 30), [128, 0, 128]);
    assert_eq!(view.color(11, 30), RED);
    assert_eq!(view.color(11, 24), BLUE);
}

#[test]
fn an_object_outside_the_view_casts_a_shadow_to_the_north_east() {
    let with_roof = TopView::render(&scene_with([
        ground(Material::new()),
        roof_outside_view(Material::new()),
    ]));
    let without_roof = TopView::render(&scene_with([ground(Material::new())]));
    assert!(with_roof.brightness(5, 10) + 60 < without_roof.brightness(5, 10));

    let sunlit_color = without_roof.color(5, 10);
    assert_eq!(with_roof.color(20, 10), sunlit_color);
    assert_eq!(with_roof.color(5, 25), sunlit_color);
}

#[test]
fn sunlight_passes_through_an_unlit_sky_dome_and_the_holes_in_a_cutout() {
    let half_transparent = clamped_texture(2, [[255; 4], [0; 4]]);
    let cutout = Material::new()
        .with_texture(half_transparent)
        .with_alpha(Alpha::Cutout(0.5));
    let sky_dome = drawable(square([-900.0; 2], 1800.0, 150.0), unlit(BLUE));
    let view = TopView::render(&scene_with([
        ground(Material::new()),
        roof_outside_view(cutout),
        sky_dome,
    ]));

    // The roof's opaque half casts a shadow on (2, 10). Sunlight reaches (9, 10) through its
    // transparent half.
    assert!(view.brightness(2, 10) + 60 < view.brightness(9, 10));
    let bare_ground = TopView::render(&scene_with([ground(Material::new())]));
    assert_eq!(view.color(9, 10), bare_ground.color(9, 10));
}

#[test]
fn a_texture_has_its_first_row_at_the_bottom_and_shows_through_blended_glass() {
    let texture = clamped_texture(1, RED_AND_BLUE_TEXELS);
    let glass = unlit_with_alpha(GREEN, 0.2).with_alpha(Alpha::Blend);
    let view = TopView::render(&scene_with([
        ground(unlit(WHITE).with_texture(texture)),
        drawable(square([0.0; 2], 5.0, 3.0), glass),
    ]));
    assert_eq!(view.color(20, 3), RED);
    assert_eq!(view.color(20, 36), BLUE);
    assert_eq!(view.color(2, 2), [204, 51, 0]);
}

#[test]
fn sphere_mapping_selects_texels_by_the_normal() {
    let mirror = unlit(WHITE)
        .with_texture(clamped_texture(2, RED_AND_BLUE_TEXELS))
        .with_mapping(Mapping::Sphere);
    let sphere = Shape::sphere(15.0).with_pose(Isometry3::translation(20.0, 20.0, 0.0));
    let view = TopView::render(&scene_with([drawable(sphere.build().unwrap(), mirror)]));
    assert_eq!(view.color(8, 20), RED);
    assert_eq!(view.color(31, 20), BLUE);
}

#[test]
fn lines_and_points_are_drawn_unless_a_surface_hides_them() {
    let vertices = [[-500.0, 7.5, 1.0], [500.0, 7.5, 1.0], [30.5, 30.5, 1.0]];
    let line_and_point = Geometry::builder(vertices)
        .with_primitives(PrimitiveMode::Lines, 0..2)
        .with_primitives(PrimitiveMode::Points, [2])
        .build()
        .unwrap();
    let view = TopView::render(&scene_with([
        drawable(line_and_point, unlit(RED)),
        drawable(square([0.0; 2], 10.0, 2.0), unlit(BLUE)),
        ground(unlit(BLACK)),
    ]));
    assert_eq!(view.color(25, 7), RED, "the line");
    assert_eq!(view.color(25, 8), BLACK, "the ground beside the line");
    assert_eq!(view.color(5, 7), BLUE, "the square above the line");
    assert_eq!(view.color(30, 30), RED, "the point");
}

#[test]
fn a_camera_layer_is_drawn_over_the_world_unless_it_is_masked_out() {
    let mut scene = scene_with([ground(unlit(BLUE))]);
    let camera = CameraNode::new(Nesting::Absolute, Matrix4::identity(), Matrix4::identity());
    let layer = scene
        .add(scene.root(), Node::new(camera).with_mask(2))
        .unwrap();
    // The camera node's matrices are the identity, so its children are in clip space, and this
    // square covers the upper right quarter.
    let panel = drawable(square([0.0; 2], 1.0, 0.9), unlit(RED));
    scene.add(layer, panel).unwrap();

    let view = TopView::render(&scene);
    assert_eq!(view.color(30, 30), RED);
    assert_eq!(view.color(10, 30), BLUE);

    let mut masked_renderer = Renderer::new(&scene).with_mask(1);
    let masked = masked_renderer.render(&top_camera()).unwrap();
    assert!(masked.pixels().iter().all(|&pixel| pixel == BLUE));
}

#[test]
fn a_corrupt_texture_is_skipped_and_reported_once() {
    let corrupt_texture = Texture::from_bytes(*b"no image");
    let scene = scene_with([ground(unlit(RED).with_texture(corrupt_texture))]);
    let mut renderer = Renderer::new(&scene);
    for error_count in [1, 0] {
        assert_eq!(renderer.render(&top_camera()).unwrap().pixels()[0], RED);
        assert_eq!(renderer.take_texture_errors().len(), error_count);
    }
}

#[test]
fn an_overview_centres_and_fits_a_scene_of_any_size_and_position() {
    for (half_size, x) in [
        ([1.0, 1.0, 1.0], 0.0),
        ([1e-6, 4e-6, 0.0], 0.0),
        ([1e6, 1e6, 9e6], 0.0),
        ([0.3, 0.1, 0.1], 6.4e6),
    ] {
        let cuboid = Shape::cuboid(half_size).with_pose(Isometry3::translation(x, 0.0, 0.0));
        let image = render_overview(&scene_with([drawable(cuboid.build().unwrap(), unlit(RED))]));

        // The cuboid's pixels have more red than blue, and the sky's pixels do not.
        let cuboid_pixels = (0..)
            .zip(image.pixels())
            .filter(|(_, [red, _, blue])| red > blue)
            .map(|(index, _)| Point3::new(index % 60, index / 60, 0).cast());
        let bounds = BoundingBox::around(cuboid_pixels).unwrap();

        let fill = (bounds.half_size().x / 30.0).max(bounds.half_size().y / 20.0);
        assert!((0.8..0.95).contains(&fill), "{half_size:?}: {fill}");
        let center_error = (bounds.center() - Point3::new(29.5, 19.5, 0.0)).norm();
        assert!(center_error < 2.0, "{half_size:?}: {bounds:?}");
    }
}

#[test]
fn an_overview_of_an_empty_scene_is_blank() {
    assert!(render_overview(&Scene::new()).is_blank());
}

#[test]
fn an_overview_ignores_switched_off_children_and_shows_flattened_geometry() {
    let flatten_z = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, 1.0, 0.0));
    let root = Node::new(Transform::new(flatten_z)).with_material(unlit(RED));
    let mut scene = Scene::with_root(root);
    let switch = scene.add(scene.root(), Switch::new([true, false])).unwrap();
    for west in [0.0, 5000.0] {
        scene.add(switch, square([west, 0.0], 1.0, 3.0)).unwrap();
    }

    let image = render_overview(&scene);
    assert!(!image.is_blank());
    assert_eq!(image.pixels()[20 * 60 + 30], RED, "the centre pixel");
}

#[test]
fn a_paged_scene_is_framed_by_its_loaded_level_and_refined_for_a_close_camera() {
    // The coarse level is red. The fine level is blue, and is in a separate file whose declared
    // bound is far too large.
    let folder = tempfile::tempdir().unwrap();
    let fine_file = folder.path().join("fine.osgt");
    osgish_io::write(&scene_with([ground(unlit(BLUE))]), &fine_file).unwrap();
    let fine = External::new(fine_file).with_bound(BoundingSphere {
        center: Point3::new(20.0, 20.0, 0.0),
        radius: 900.0,
    });
    let coarse = scene_with([ground(unlit(RED))]);
    let mut scene = Scene::with_root(Lod::paged([20.0..1e6, 0.0..20.0]));
    scene.graft(scene.root(), coarse.root_node()).unwrap();
    scene.add(scene.root(), fine).unwrap();

    let pager = Pager::new(scene, 1 << 20);
    let lens = Lens::default().with_size([9, 9]).unwrap();
    let mut renderer = Renderer::paged(&pager);
    let overview = renderer.overview(&lens);
    assert_eq!(overview, Renderer::new(&coarse).overview(&lens));

    let close_pose = Isometry3::translation(20.0, 20.0, 5.0);
    for (pose, expected) in [(overview.pose(), RED), (close_pose, BLUE)] {
        let image = renderer.render(&lens.camera(pose, &pager)).unwrap();
        assert_eq!(image.pixels()[4 * 9 + 4], expected, "the centre pixel");
    }
}

#[test]
fn an_oversized_viewport_is_an_error() {
    let scene = Scene::with_root(square([0.0; 2], 1.0, 0.0));
    let camera = Camera::perspective(Viewport::new(1e9, 1.0), 1.0, 1.0..9.0);
    let result = Renderer::new(&scene).render(&camera);
    assert!(matches!(result, Err(RenderError::Size { .. })));
}

#[test]
fn too_many_instances_are_an_error() {
    // Eight nested groups each link their child 30 times, which makes 30⁸ instances.
    let mut scene = Scene::with_root(square([0.0; 2], 1.0, 0.0));
    for _ in 0..8 {
        let child = scene.root();
        let group = scene.insert(Group::new());
        for _ in 0..30 {
            scene.link(group, child).unwrap();
        }
        scene.set_root(group).unwrap();
    }
    let result = Renderer::new(&scene).render(&top_camera());
    assert!(matches!(result, Err(RenderError::TooManyInstances { .. })));
}

#[test]
fn a_culled_face_does_not_hide_the_surface_behind_it() {
    for (culling, z_scale, expected) in [
        (Culling::Back, 1.0, RED),
        (Culling::Front, 1.0, BLUE),
        (Culling::Both, 1.0, BLUE),
        // When the roof is mirrored in z, its front face points down.
        (Culling::Back, -1.0, BLUE),
        (Culling::Front, -1.0, RED),
    ] {
        let mut scene = scene_with([ground(unlit(BLUE))]);
        let matrix = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, 1.0, z_scale));
        let transform = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        let roof = square([0.0; 2], 40.0, 5.0 * z_scale);
        let material = unlit(RED).with_culling(culling);
        scene.add(transform, drawable(roof, material)).unwrap();

        let view = TopView::render(&scene);
        assert_eq!(view.color(10, 20), expected, "{culling:?}, {z_scale}");
    }
}

#[test]
fn each_texture_mode_combines_the_texel_and_the_color_as_opengl_does() {
    let texture = Texture::from_pixels(1, [[255, 51, 0, 102]]).unwrap();
    for (mode, expected) in [
        (TextureMode::Modulate, [100, 20, 0]),
        (TextureMode::Replace, [255, 51, 0]),
        (TextureMode::Decal, [162, 80, 60]),
        (TextureMode::Blend([0.0, 1.0, 1.0]), [0, 131, 100]),
        (TextureMode::Add, [255, 151, 100]),
    ] {
        let material = unlit([100; 3])
            .with_texture(texture.clone())
            .with_texture_mode(mode);
        let view = TopView::render(&scene_with([ground(material)]));
        assert_eq!(view.color(10, 20), expected, "{mode:?}");
    }
}

#[test]
fn a_playing_sequence_shows_its_first_frame_before_any_update() {
    let mut scene = Scene::with_root(Sequence::new([1.0, 1.0]));
    for color in [RED, BLUE] {
        scene.add(scene.root(), ground(unlit(color))).unwrap();
    }
    assert_eq!(TopView::render(&scene).color(10, 20), RED);
}
