//! Tests of skins, morphs and edited meshes that run into a walker at any speed.

use std::f64::consts::TAU;

use fastrand::Rng;
use osgish_core::{Drawable, HeightField, Joint, Morph, MorphTarget, Skin};

use crate::*;

/// A way to move a mesh's vertices.
#[derive(Clone, Copy, Debug)]
enum Method {
    SetVertices,
    MoveVertices,
    EditedCopy,
    Morph,
    Skin,
}

const METHODS: [Method; 5] = [
    Method::SetVertices,
    Method::MoveVertices,
    Method::EditedCopy,
    Method::Morph,
    Method::Skin,
];

/// A mesh that deforms by sliding along a direction.
struct Slider {
    method: Method,
    rest: Geometry,
    direction: Vector3<f64>,
    drawable: NodeId,
    joint: NodeId,
}

impl Slider {
    fn new(
        scene: &mut Scene,
        parent: NodeId,
        method: Method,
        rest: Geometry,
        direction: Vector3<f64>,
    ) -> Self {
        let joint = add_movable(scene, []);
        let count = rest.vertices().len();
        let drawable = Drawable::new(rest.clone());
        let drawable = match method {
            Method::Morph => {
                let target = MorphTarget::new(vec![direction; count]).unwrap();
                drawable.with_morph(Morph::new([target])).unwrap()
            }
            Method::Skin => {
                let mut joint = Joint::new(joint, Matrix4::identity());
                joint.skeleton = Some(scene.root());
                let skin = Skin::new([joint], vec![[(0, 1.0)]; count]).unwrap();
                drawable.with_skin(skin).unwrap()
            }
            _ => drawable,
        };
        Self {
            method,
            rest,
            direction,
            drawable: scene.add(parent, drawable).unwrap(),
            joint,
        }
    }

    /// Adds a mesh to the root that slides north.
    fn north(scene: &mut Scene, method: Method, rest: Geometry) -> Self {
        Self::new(scene, scene.root(), method, rest, Vector3::y())
    }

    fn slide_to(&self, scene: &mut Scene, distance: f64) {
        let offset = self.direction * distance;
        let vertices = self.rest.vertices().map(|vertex| vertex + offset);
        let mut node = scene.node_mut(self.drawable).unwrap();
        match self.method {
            Method::SetVertices => node.geometry_mut().unwrap().set_vertices(vertices).unwrap(),
            Method::MoveVertices => {
                let geometry = node.geometry_mut().unwrap();
                for moved in (0..).zip(vertices) {
                    geometry.move_vertices([moved]).unwrap();
                }
            }
            Method::EditedCopy => {
                let copy = self.rest.map_vertices(|vertex| vertex + offset).unwrap();
                node.set_geometry(copy).unwrap();
            }
            Method::Morph => node.morph_mut().unwrap().set_weight(0, distance),
            Method::Skin => move_to(scene, self.joint, offset.into()),
        }
    }
}

/// Runs one frame in which the walker stands still and must not be crushed. Returns the eye.
#[track_caller]
fn endure(walker: &mut Walker, scene: &Scene) -> Point3<f64> {
    let end = stand(walker, FRAME_SECONDS, scene);
    assert!(!walker.is_crushed(), "crushed at {end}");
    end
}

#[test]
fn a_deforming_wall_pushes_the_walker_at_any_speed_and_from_any_side() {
    let mut random = Rng::with_seed(5);
    for (case, method) in METHODS.repeat(12).into_iter().enumerate() {
        let turn = rotation_about_z(TAU * random.f64());
        let scale = 0.25 + 3.0 * random.f64();
        let jump = 0.01 * 9000_f64.powf(random.f64());
        let mut scene = on_floor([]);
        let place = Transform::new(turn.prepend_scaling(scale));
        let place = scene.add(scene.root(), place).unwrap();
        let mesh = wall_at(-0.305 / scale);
        let slider = Slider::new(&mut scene, place, method, mesh, Vector3::y() / scale);
        let mut walker = walker_at([0.0, 0.0, [1.5, 2.0][case % 2]], &scene);
        for frame in [1.0, 2.0] {
            // Only the last of a frame's edits counts.
            slider.slide_to(&mut scene, -5.0);
            slider.slide_to(&mut scene, jump * frame);
            let end = endure(&mut walker, &scene);
            let end = turn.transpose().transform_point(&end);
            assert_within(end, [0.0, jump * frame - 0.005, end.z], 1e-4);
        }
    }
}

#[test]
fn a_mesh_that_deforms_past_the_walker_does_not_push_it() {
    for method in METHODS {
        let mut scene = on_floor([]);
        let slider = Slider::north(&mut scene, method, block(0.31..5.0, -9.0..-8.0, 0.0..9.0));
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        slider.slide_to(&mut scene, 40.0);
        assert_near(endure(&mut walker, &scene), [0.0, 0.0, 1.5]);
    }
}

#[test]
fn a_mesh_pushes_by_the_sum_of_its_motion_and_its_deformation() {
    let mut random = Rng::with_seed(6);
    for method in METHODS.repeat(4) {
        let mut scene = on_floor([]);
        let carrier = add_movable(&mut scene, []);
        let slider = Slider::new(&mut scene, carrier, method, wall_at(-1.0), Vector3::y());
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        let [total, carried] = [1.0 + 9.0 * random.f64(), 40.0 * random.f64() - 20.0];
        move_to(&mut scene, carrier, [0.0, carried, 0.0]);
        slider.slide_to(&mut scene, total - carried);
        assert_within(endure(&mut walker, &scene), [0.0, total - 0.7, 1.5], 1e-4);
    }
}

#[test]
fn a_deforming_piston_holds_the_walker_crushed_until_it_withdraws() {
    for method in METHODS {
        let mut scene = on_floor([wall_at(3.0)]);
        let piston = block(-9.0..9.0, -30.0..-1.0, -9.0..9.0);
        let slider = Slider::north(&mut scene, method, piston);
        let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
        for distance in [3.6, 4.0, 12.0, 12.0, 3.6] {
            slider.slide_to(&mut scene, distance);
            let end = stand(&mut walker, FRAME_SECONDS, &scene);
            assert!(walker.is_crushed(), "{method:?} at {distance}");
            assert_within(end, [0.0, 2.7, 1.5], 0.02);
        }
        slider.slide_to(&mut scene, 0.0);
        assert_within(stand(&mut walker, 0.1, &scene), [0.0, 2.7, 1.5], 0.02);
        assert!(!walker.is_crushed());
    }
}

#[test]
fn the_still_part_of_a_deforming_mesh_stays_solid() {
    let corners = [wall_at(-1.0), wall_at(3.0), floor()].map(|part| part.vertices().collect());
    let corners: [Vec<Point3<f64>>; 3] = corners;
    let mut scene = Scene::new();
    let room = quads(corners.concat().into_iter().map(Into::into));
    let room = scene.add(scene.root(), room).unwrap();
    let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
    endure(&mut walker, &scene);

    let moves = (0..).zip(corners[0].iter().map(|corner| corner + Vector3::y() * 20.0));
    let geometry = scene.node_mut(room).unwrap().geometry_mut().unwrap();
    geometry.move_vertices(moves).unwrap();
    let end = stand(&mut walker, FRAME_SECONDS, &scene);
    assert_within(end, [0.0, 2.7, 1.5], 0.02);
    assert!(walker.is_crushed());
}

#[test]
fn each_walker_is_pushed_from_where_the_mesh_was_at_its_own_last_step() {
    for method in METHODS {
        let mut scene = on_floor([]);
        let slider = Slider::north(&mut scene, method, wall_at(-1.0));
        let [mut busy, mut idle] = [0.0, 5.0].map(|x| walker_at([x, 0.0, 1.5], &scene));
        for distance in [4.0, 8.0, 12.0, 16.0] {
            slider.slide_to(&mut scene, distance);
            assert_near(endure(&mut busy, &scene), [0.0, distance - 0.7, 1.5]);
        }
        assert_near(endure(&mut idle, &scene.clone()), [5.0, 15.3, 1.5]);
    }
}

#[test]
fn a_mesh_that_jumps_to_its_shape_does_not_sweep() {
    let jumps: [fn(&mut Scene, &Slider); 5] = [
        |scene, slider| {
            slider.slide_to(scene, 8.0);
            let marked = match slider.method {
                Method::Skin => slider.joint,
                _ => slider.drawable,
            };
            scene.node_mut(marked).unwrap().mark_teleported();
        },
        |scene, slider| slider.slide_to(scene, 700.0),
        |scene, slider| {
            let mut node = scene.node_mut(slider.drawable).unwrap();
            node.set_geometry(wall_at(7.0)).unwrap();
        },
        |scene, slider| {
            let node = scene.node_mut(slider.drawable).unwrap();
            *node.geometry_mut().unwrap() = wall_at(7.0);
        },
        |scene, slider| {
            scene.unlink(scene.root(), slider.drawable).unwrap();
            scene.link(scene.root(), slider.drawable).unwrap();
            slider.slide_to(scene, 8.0);
        },
    ];
    for method in METHODS {
        for (case, jump) in jumps.into_iter().enumerate() {
            let mut scene = on_floor([]);
            let slider = Slider::north(&mut scene, method, wall_at(-1.0));
            let mut walker = walker_at([0.0, 0.0, 1.5], &scene);
            jump(&mut scene, &slider);
            assert_eq!(endure(&mut walker, &scene).y, 0.0, "{method:?}, {case}");
        }
    }
}

#[test]
fn ground_that_shoots_up_catches_a_falling_walker() {
    for method in METHODS {
        let mut scene = Scene::new();
        let root = scene.root();
        let slider = Slider::new(&mut scene, root, method, floor(), Vector3::z());
        let mut walker = walker_at([0.0, 0.0, 9.0], &scene);
        slider.slide_to(&mut scene, 30.0);
        assert_near(endure(&mut walker, &scene), [0.0, 0.0, 31.5]);
    }
}

#[test]
fn a_local_edit_beside_the_walker_copies_nothing_of_a_large_mesh() {
    let mut scene = Scene::new();
    let field = HeightField::new(201, vec![0.0; 201 * 201]).build().unwrap();
    let ground = scene.add(scene.root(), field).unwrap();
    let mut walker = walker_at([100.0, 100.0, 1.5], &scene);
    let mut dig = |depth: f64| {
        let geometry = scene.node_mut(ground).unwrap().geometry_mut().unwrap();
        let moves = [(100 * 201 + 102, [102.0, 100.0, -depth])];
        geometry.move_vertices(moves).unwrap();
        assert_near(endure(&mut walker, &scene), [100.0, 100.0, 1.5]);
    };
    // The first edits build the mesh's maps.
    dig(0.25);
    dig(0.5);
    let allocations = allocation_counter::measure(|| dig(1.0));
    assert!(allocations.bytes_total < 40_000, "{allocations:?}");
}

#[test]
fn a_skin_that_is_far_from_the_walker_is_not_posed() {
    let mut scene = on_floor([]);
    let field = HeightField::new(101, vec![5.0; 101 * 101]).build().unwrap();
    let figure = add_movable(&mut scene, []);
    let body = scene.add(figure, Transform::default()).unwrap();
    let slider = Slider::new(&mut scene, body, Method::Skin, field, Vector3::y());
    let mut walker = walker_at([-20.0, 0.0, 1.5], &scene);
    endure(&mut walker, &scene);
    let allocations = allocation_counter::measure(|| {
        slider.slide_to(&mut scene, 3.0);
        move_to(&mut scene, figure, [1.0, 0.0, 0.0]);
        endure(&mut walker, &scene);
    });
    assert!(allocations.bytes_total < 40_000, "{allocations:?}");
}
