//! The ray caster. Most of these look straight down at 40 by 40 units, with a pixel for each.

use osgish_core::*;
use osgish_render::{Image, Lens, RenderError, Renderer};

const RED: [u8; 3] = [255, 0, 0];
const BLUE: [u8; 3] = [0, 0, 255];

fn square([west, south]: [f64; 2], side: f64, z: f64) -> Geometry {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];
    let square = Geometry::builder(corners.map(|[x, y]| [west + side * x, south + side * y, z]));
    square
        .with_uvs(corners)
        .with_primitives(PrimitiveMode::Quads, 0..4)
        .build()
        .unwrap()
}

fn flat([red, green, blue]: [u8; 3], alpha: f64) -> Material {
    let [red, green, blue] = [red, green, blue].map(|it| f64::from(it) / 255.0);
    Material::new()
        .with_color([red, green, blue, alpha])
        .with_lighting(Lighting::Unlit)
}

fn scene_of(parts: impl IntoIterator<Item = (Geometry, Material)>) -> Scene {
    let mut scene = Scene::new();
    for (geometry, material) in parts {
        scene
            .add(scene.root(), Node::new(geometry).with_material(material))
            .unwrap();
    }
    scene
}

fn ground(material: Material) -> (Geometry, Material) {
    (square([0.0; 2], 40.0, 0.0), material)
}

fn camera() -> Camera {
    let camera = Camera::orthographic(Viewport::new(40.0, 40.0), 40.0, 1.0..200.0);
    camera.looking_at([20.0, 20.0, 100.0], [20.0, 20.0, 0.0], Vector3::y())
}

fn from_above(scene: &Scene) -> impl Fn(usize, usize) -> [u8; 3] + use<> {
    let image = Renderer::new(scene).render(&camera()).unwrap();
    move |x, y| image.pixels()[(39 - y) * 40 + x]
}

#[test]
fn an_edge_through_a_pixel_mixes_its_two_sides() {
    let at = from_above(&scene_of([
        ground(flat(BLUE, 1.0)),
        (square([10.5, 25.0], 9.0, 1.0), flat(RED, 1.0)),
    ]));
    assert_eq!(
        [at(9, 30), at(10, 30), at(11, 30), at(11, 24)],
        [BLUE, [128, 0, 128], RED, BLUE]
    );
}

#[test]
fn a_shadow_falls_to_the_north_east_even_from_out_of_sight() {
    let roof = (square([-22.0, -10.0], 12.0, 20.0), Material::new());
    let [shaded, lit] = [
        vec![ground(Material::new()), roof],
        vec![ground(Material::new())],
    ]
    .map(scene_of);
    let [shaded, lit] = [from_above(&shaded), from_above(&lit)];
    assert!(shaded(5, 10)[0] + 60 < lit(5, 10)[0]);
    assert_eq!([shaded(20, 10), shaded(5, 25)], [lit(5, 10); 2]);
}

#[test]
fn a_painted_sky_throws_no_shadow_and_a_cut_out_only_its_own() {
    let half = Texture::from_pixels(2, [[255; 4], [0; 4]])
        .unwrap()
        .with_wrap([Wrap::Clamp; 2]);
    let grille = Material::new()
        .with_texture(half)
        .with_alpha(Alpha::Cutout(0.5));
    let at = from_above(&scene_of([
        ground(Material::new()),
        (square([-22.0, -10.0], 12.0, 20.0), grille),
        (square([-900.0; 2], 1800.0, 150.0), flat(BLUE, 1.0)),
    ]));
    assert!(at(2, 10)[0] + 60 < at(9, 10)[0]);
    assert_eq!(
        at(9, 10),
        from_above(&scene_of([ground(Material::new())]))(9, 10)
    );
}

#[test]
fn a_texture_has_its_first_row_at_the_bottom_and_alpha_blends() {
    let pixels = [[255, 0, 0, 255], [0, 0, 255, 255]];
    let texture = Texture::from_pixels(1, pixels)
        .unwrap()
        .with_wrap([Wrap::Clamp; 2]);
    let glass = flat([0, 255, 0], 0.2).with_alpha(Alpha::Blend);
    let at = from_above(&scene_of([
        ground(flat([255; 3], 1.0).with_texture(texture)),
        (square([0.0; 2], 5.0, 3.0), glass),
    ]));
    assert_eq!([at(20, 3), at(20, 36), at(2, 2)], [RED, BLUE, [204, 51, 0]]);
}

#[test]
fn a_sphere_map_goes_by_the_normal() {
    let texture = Texture::from_pixels(2, [[255, 0, 0, 255], [0, 0, 255, 255]]).unwrap();
    let mirror = flat([255; 3], 1.0).with_texture(texture.with_wrap([Wrap::Clamp; 2]));
    let ball = Shape::sphere(15.0).with_pose(Isometry3::translation(20.0, 20.0, 0.0));
    let at = from_above(&scene_of([(
        ball.build().unwrap(),
        mirror.with_mapping(Mapping::Sphere),
    )]));
    assert_eq!([at(8, 20), at(31, 20)], [RED, BLUE]);
}

#[test]
fn lines_and_points_are_drawn_unless_they_are_hidden() {
    let loose = Geometry::builder([[-500.0, 7.5, 1.0], [500.0, 7.5, 1.0], [30.5, 30.5, 1.0]]);
    let loose = loose
        .with_primitives(PrimitiveMode::Lines, 0..2)
        .with_primitives(PrimitiveMode::Points, [2]);
    let parts = [
        (loose.build().unwrap(), flat(RED, 1.0)),
        (square([0.0; 2], 10.0, 2.0), flat(BLUE, 1.0)),
    ];
    let at = from_above(&scene_of(
        parts.into_iter().chain([ground(flat([0; 3], 1.0))]),
    ));
    assert_eq!(
        [at(25, 7), at(25, 8), at(5, 7), at(30, 30)],
        [RED, [0; 3], BLUE, RED]
    );
}

#[test]
fn a_layer_is_drawn_over_the_world_and_a_mask_hides() {
    let mut scene = scene_of([ground(flat(BLUE, 1.0))]);
    let display = CameraNode::new(Nesting::Absolute, Matrix4::identity(), Matrix4::identity());
    let display = scene
        .add(scene.root(), Node::new(display).with_mask(2))
        .unwrap();
    scene
        .add(
            display,
            Node::new(square([0.0; 2], 1.0, 0.9)).with_material(flat(RED, 1.0)),
        )
        .unwrap();
    let at = from_above(&scene);
    assert_eq!([at(30, 30), at(10, 30)], [RED, BLUE]);
    let masked = Renderer::new(&scene)
        .with_mask(1)
        .render(&camera())
        .unwrap();
    assert!(masked.pixels().iter().all(|&it| it == BLUE));
}

#[test]
fn a_damaged_texture_is_told_of_once_and_left_out() {
    let scene = scene_of([ground(
        flat(RED, 1.0).with_texture(Texture::from_bytes(*b"no image")),
    )]);
    let mut renderer = Renderer::new(&scene);
    for warnings in [1, 0] {
        assert_eq!(renderer.render(&camera()).unwrap().pixels()[0], RED);
        assert_eq!(renderer.take_texture_errors().len(), warnings);
    }
}

fn overview(scene: &Scene) -> Image {
    let (lens, mut renderer) = (
        Lens::default().with_size([60, 40]).unwrap(),
        Renderer::new(scene),
    );
    let camera = lens.camera(renderer.overview(&lens).pose(), scene);
    renderer.render(&camera).unwrap()
}

#[test]
fn an_overview_fills_the_picture_and_is_centred_at_any_size_and_place() {
    for (size, x) in [
        ([1.0, 1.0, 1.0], 0.0),
        ([1e-6, 4e-6, 0.0], 0.0),
        ([1e6, 1e6, 9e6], 0.0),
        ([0.3, 0.1, 0.1], 6.4e6),
    ] {
        let shape = Shape::cuboid(size).with_pose(Isometry3::translation(x, 0.0, 0.0));
        let image = overview(&scene_of([(shape.build().unwrap(), flat(RED, 1.0))]));
        let reds = (0..).zip(image.pixels()).filter(|it| it.1[0] > it.1[2]);
        let span = BoundingBox::around(reds.map(|(at, _)| Point3::new(at % 60, at / 60, 0).cast()))
            .unwrap();
        let fill = (span.half_size().x / 30.0).max(span.half_size().y / 20.0);
        assert!((0.8..0.95).contains(&fill), "{size:?}: {fill}");
        assert!(
            (span.center() - Point3::new(29.5, 19.5, 0.0)).norm() < 2.0,
            "{size:?}: {span:?}"
        );
    }
    assert!(overview(&Scene::new()).is_blank());
}

#[test]
fn an_overview_leaves_out_what_is_switched_off_and_shows_what_is_flattened() {
    let flatten = Transform::new(Matrix4::new_nonuniform_scaling(&Vector3::new(
        1.0, 1.0, 0.0,
    )));
    let mut scene = Scene::with_root(Node::new(flatten).with_material(flat(RED, 1.0)));
    let switch = scene.add(scene.root(), Switch::new([true, false])).unwrap();
    for west in [0.0, 5000.0] {
        scene.add(switch, square([west, 0.0], 1.0, 3.0)).unwrap();
    }
    let image = overview(&scene);
    assert!(!image.is_blank() && image.pixels()[20 * 60 + 30] == RED);
}

#[test]
fn a_paged_scene_is_framed_by_what_it_holds_and_drawn_at_the_level_that_the_camera_wants() {
    let folder = tempfile::tempdir().unwrap();
    let fine = folder.path().join("fine.osgt");
    osgish_io::write(&scene_of([ground(flat(BLUE, 1.0))]), &fine).unwrap();
    let (center, radius) = (Point3::new(20.0, 20.0, 0.0), 900.0);
    let mut scene = Scene::with_root(Lod::paged([20.0..1e6, 0.0..20.0]));
    let coarse = scene_of([ground(flat(RED, 1.0))]);
    scene.graft(scene.root(), coarse.root_node()).unwrap();
    scene
        .add(
            scene.root(),
            External::new(fine).with_bound(BoundingSphere { center, radius }),
        )
        .unwrap();

    let (pager, lens) = (
        osgish_io::Pager::new(scene, 1 << 20),
        Lens::default().with_size([9, 9]).unwrap(),
    );
    let mut renderer = Renderer::paged(&pager);
    let far = renderer.overview(&lens);
    assert_eq!(far, Renderer::new(&coarse).overview(&lens));
    for (pose, color) in [
        (far.pose(), RED),
        (Isometry3::translation(20.0, 20.0, 5.0), BLUE),
    ] {
        assert_eq!(
            renderer
                .render(&lens.camera(pose, &pager))
                .unwrap()
                .pixels()[40],
            color
        );
    }
}

#[test]
fn what_is_too_large_is_refused() {
    let mut scene = Scene::with_root(square([0.0; 2], 1.0, 0.0));
    let wide = Camera::perspective(Viewport::new(1e9, 1.0), 1.0, 1.0..9.0);
    assert!(matches!(
        Renderer::new(&scene).render(&wide),
        Err(RenderError::Size { .. })
    ));
    for _ in 0..8 {
        let (below, group) = (scene.root(), scene.insert(Group::new()));
        (0..30).for_each(|_| scene.link(group, below).unwrap());
        scene.set_root(group).unwrap();
    }
    assert!(matches!(
        Renderer::new(&scene).render(&camera()),
        Err(RenderError::TooManyInstances { .. })
    ));
}

#[test]
fn a_culled_face_shows_what_is_behind_it() {
    for (culling, mirror, expected) in [
        (Culling::Back, 1.0, RED),
        (Culling::Front, 1.0, BLUE),
        (Culling::Both, 1.0, BLUE),
        // Mirrored in z, the square's front faces down.
        (Culling::Back, -1.0, BLUE),
        (Culling::Front, -1.0, RED),
    ] {
        let mut scene = scene_of([ground(flat(BLUE, 1.0))]);
        let matrix = Matrix4::new_nonuniform_scaling(&Vector3::new(1.0, 1.0, mirror));
        let place = scene.add(scene.root(), Transform::new(matrix)).unwrap();
        let roof = Node::new(square([0.0; 2], 40.0, 5.0 * mirror));
        scene
            .add(
                place,
                roof.with_material(flat(RED, 1.0).with_culling(culling)),
            )
            .unwrap();
        assert_eq!(
            from_above(&scene)(10, 20),
            expected,
            "{culling:?}, {mirror}"
        );
    }
}

#[test]
fn each_texture_mode_combines_the_texel_and_the_colour_as_opengl_does() {
    let texture = Texture::from_pixels(1, [[255, 51, 0, 102]]).unwrap();
    for (mode, expected) in [
        (TextureMode::Modulate, [100, 20, 0]),
        (TextureMode::Replace, [255, 51, 0]),
        (TextureMode::Decal, [162, 80, 60]),
        (TextureMode::Blend([0.0, 1.0, 1.0]), [0, 131, 100]),
        (TextureMode::Add, [255, 151, 100]),
    ] {
        let material = flat([100; 3], 1.0)
            .with_texture(texture.clone())
            .with_texture_mode(mode);
        assert_eq!(
            from_above(&scene_of([ground(material)]))(10, 20),
            expected,
            "{mode:?}"
        );
    }
}

#[test]
fn a_playing_sequence_shows_its_first_frame_before_any_update() {
    let mut scene = Scene::with_root(Sequence::new([1.0, 1.0]));
    for color in [RED, BLUE] {
        let (geometry, material) = ground(flat(color, 1.0));
        scene
            .add(scene.root(), Node::new(geometry).with_material(material))
            .unwrap();
    }
    assert_eq!(from_above(&scene)(10, 20), RED);
}
