//! Compares the queries with a test of every pair of triangles, on random scenes.

use std::collections::BTreeMap;

use fastrand::Rng;
use osgish_core::{
    Billboard, Drawable, Flow, Geometry, Group, HeightField, Joint, Matrix4, NodeId, NodePath,
    Point3, Scene, Shape, Skin, Transform, Traversal, Vector3,
};
use osgish_intersect::{Clash, Hit, Query};

use super::{UNLIMITED, cube, random_rotation, sheet};
use crate::{random_vector, scaling, transformed_scene, unit_triangle};

type Triangle = [Point3<f64>; 3];

/// The distance up to which the reference counts two triangles as touching. Random triangles that
/// do not cross are practically never this near.
const TOLERANCE: f64 = 1e-7;

struct Instance {
    path: NodePath,
    triangles: Vec<Triangle>,
}

/// Returns the distance between two triangles. For each pair of their corners, edges and faces,
/// this solves a least-squares problem, and keeps the solution if it lies on both.
fn triangle_distance(a: &Triangle, b: &Triangle) -> f64 {
    const FEATURES: [&[usize]; 7] = [&[0], &[1], &[2], &[0, 1], &[1, 2], &[2, 0], &[0, 1, 2]];
    let mut least = f64::INFINITY;
    for (of_a, of_b) in FEATURES
        .iter()
        .flat_map(|of_a| FEATURES.map(|of_b| (of_a, of_b)))
    {
        let edges_of_a = of_a[1..].iter().map(|&end| a[end] - a[of_a[0]]);
        let edges_of_b = of_b[1..].iter().map(|&end| b[of_b[0]] - b[end]);
        let edges: Vec<Vector3<f64>> = edges_of_a.chain(edges_of_b).collect();
        let offset = b[of_b[0]] - a[of_a[0]];

        // Orthogonalise the edges, and substitute backwards for their weights.
        let mut basis = edges.clone();
        for later in 0..basis.len() {
            for earlier in 0..later {
                let along = basis[later].dot(&basis[earlier]) / basis[earlier].norm_squared();
                basis[later] = basis[later] - basis[earlier] * along;
            }
        }
        let mut gap = offset;
        let mut weights = vec![0.0; edges.len()];
        for index in (0..edges.len()).rev() {
            weights[index] = gap.dot(&basis[index]) / basis[index].norm_squared();
            gap -= edges[index] * weights[index];
        }
        let is_convex =
            |part: &[f64]| part.iter().all(|&x| x >= 0.0) && part.iter().sum::<f64>() <= 1.0;
        let (on_a, on_b) = weights.split_at(of_a.len() - 1);
        if is_convex(on_a) && is_convex(on_b) {
            least = least.min(gap.norm());
        }
    }
    least
}

/// Returns the distance of each pair of triangles that is at most `within` apart.
fn near_triangles(a: &Instance, b: &Instance, within: f64) -> Vec<([usize; 2], f64)> {
    let extents = |triangle: &Triangle| {
        [0, 1, 2].map(|axis| {
            let [a, b, c] = triangle.map(|corner| corner[axis]);
            (a.min(b).min(c), a.max(b).max(c) + within)
        })
    };
    let extents_of_b: Vec<_> = b.triangles.iter().map(extents).collect();
    let mut pairs = Vec::new();
    for (index, triangle) in a.triangles.iter().enumerate() {
        let ours = extents(triangle);
        for (other_index, theirs) in extents_of_b.iter().enumerate() {
            if (0..3).all(|axis| ours[axis].0 <= theirs[axis].1 && theirs[axis].0 <= ours[axis].1) {
                let distance = triangle_distance(triangle, &b.triangles[other_index]);
                pairs.extend((distance <= within).then_some(([index, other_index], distance)));
            }
        }
    }
    pairs
}

/// Returns a query's instances in traversal order.
fn instances(query: &Query<'_>) -> Vec<Instance> {
    let mut instances = Vec::new();
    let traversal = Traversal::default().with_mask(query.mask());
    query.scene().visit(traversal, |visit| {
        let path = visit.path();
        if let Some(geometry) = visit.node().geometry()
            && query.subgraph().is_none_or(|top| path.passes_through(top))
        {
            let place = |vertex| {
                visit
                    .matrix()
                    .transform_point(&geometry.vertex(vertex).unwrap())
            };
            let triangles = geometry
                .triangles()
                .map(|corners| corners.map(place))
                .collect();
            instances.push(Instance { path, triangles });
        }
        Flow::Continue
    });
    instances
}

fn random_geometry(rng: &mut Rng) -> Geometry {
    match rng.u32(..6) {
        0 | 1 => cube(),
        2 => Shape::sphere(1.0).with_detail(0.2).build().unwrap(),
        3 => sheet(rng.u32(1..10), |_, _| 0.2 * rng.f64()),
        4 => {
            let heights: Vec<f64> = (0..12).map(|_| rng.f64()).collect();
            HeightField::new(4, heights).build().unwrap()
        }
        _ => {
            let vertices: Vec<Point3<f64>> = (0..30).map(|_| random_vector(rng).into()).collect();
            Geometry::new(
                vertices,
                (0..10).map(|index| [0, 1, 2].map(|k| 3 * index + k)),
            )
            .unwrap()
        }
    }
}

fn random_matrix(rng: &mut Rng, spread: f64) -> Matrix4<f64> {
    let mut scale = || (0.3 + rng.f64()) * if rng.bool() { 1.0 } else { -1.0 };
    let stretch = scaling(scale(), scale(), scale());
    let shear = match rng.bool() {
        true => random_rotation(rng),
        false => Matrix4::identity(),
    };
    Matrix4::new_translation(&(random_vector(rng) * spread))
        * random_rotation(rng)
        * stretch
        * shear
}

/// Returns a scene with two groups of instances, and the first of those groups.
fn random_scene(rng: &mut Rng, count: usize, center: Vector3<f64>) -> (Scene, NodeId) {
    let mut scene = Scene::with_root(Transform::new(Matrix4::new_translation(&center)));
    let groups = [(); 2].map(|()| scene.add(scene.root(), Group::new()).unwrap());
    let spread = 1.3 * (count as f64).cbrt();
    let mut drawables = Vec::new();
    for _ in 0..count {
        let transform = Transform::new(random_matrix(rng, spread));
        let mut parent = scene.add(groups[rng.usize(..2)], transform).unwrap();
        scene.node_mut(parent).unwrap().set_mask(rng.u32(1..4));
        if rng.u32(..8) == 0 {
            parent = scene.add(parent, Billboard::default()).unwrap();
        }
        match rng.choice(&drawables).filter(|_| rng.bool()) {
            Some(&drawable) => scene.link(parent, drawable).unwrap(),
            None => drawables.push(scene.add(parent, random_geometry(rng)).unwrap()),
        }
    }
    (scene, groups[0])
}

/// Checks all four queries, and returns the number of contacts.
fn check(first: &Query<'_>, second: &Query<'_>, within: f64) -> usize {
    let is_one_scene = std::ptr::eq(first.scene(), second.scene());
    let mut sides = [instances(first), instances(second)];
    for (side, (own, other)) in [(first, second), (second, first)].into_iter().enumerate() {
        if let (true, None, Some(_)) = (is_one_scene, own.subgraph(), other.subgraph()) {
            let inner = instances(other);
            sides[side].retain(|instance| inner.iter().all(|taken| taken.path != instance.path));
        }
    }
    let index_in = |side: usize, path: &NodePath| sides[side].iter().position(|x| x.path == *path);

    let mut contacts = Vec::new();
    let mut distances = BTreeMap::new();
    for (index, a) in sides[0].iter().enumerate() {
        for (other_index, b) in sides[1].iter().enumerate() {
            let swapped = index_in(0, &b.path).zip(index_in(1, &a.path));
            if is_one_scene && swapped.is_some_and(|(earlier, _)| earlier <= index) {
                continue;
            }
            for (triangles, distance) in near_triangles(a, b, within) {
                let least = distances.entry([index, other_index]).or_insert(distance);
                *least = distance.min(*least);
                contacts
                    .extend((distance < TOLERANCE).then_some(([index, other_index], triangles)));
            }
        }
    }

    // Each hit must lie on the triangle that it names.
    let locate = |side: usize, hit: &Hit| {
        let index = index_in(side, &hit.path([first, second][side].scene()).unwrap()).unwrap();
        let corners = sides[side][index].triangles[hit.primitive()];
        let weighted = corners.iter().zip(hit.barycentric());
        let error: Vector3<f64> = weighted
            .map(|(corner, x)| (corner - hit.world_point()) * x)
            .sum();
        assert!(error.norm() < TOLERANCE, "{hit:?}");
        index
    };
    let describe = |clash: &Clash| {
        let [hit, other] = [clash.hit(), clash.other_hit()];
        let length = (hit.world_point() - other.world_point()).norm();
        assert!((length - clash.distance()).abs() < TOLERANCE);
        (
            [locate(0, hit), locate(1, other)],
            [hit.primitive(), other.primitive()],
        )
    };

    assert_eq!(first.touches(second), !contacts.is_empty());
    let found: Vec<_> = first.contacts(second).iter().map(describe).collect();
    assert_eq!(found, contacts);

    let clashes = first.clashes(second, within);
    assert_eq!(clashes.len(), distances.len());
    assert!(clashes.is_sorted_by(|a, b| (a.distance(), describe(a)) < (b.distance(), describe(b))));
    for clash in &clashes {
        assert!((clash.distance() - distances[&describe(clash).0]).abs() < TOLERANCE);
    }
    let nearest = first.distance_to(second, UNLIMITED);
    match clashes.first() {
        Some(clash) if clash.distance() == 0.0 => {
            assert!(contacts.contains(&describe(&nearest.unwrap())))
        }
        Some(clash) => assert_eq!(nearest.as_ref(), Some(clash)),
        None => assert!(nearest.is_none_or(|clash| clash.distance() > within)),
    }
    contacts.len()
}

#[test]
fn two_scenes_agree_with_brute_force() {
    let mut contact_count = 0;
    for seed in 0..24 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let center = random_vector(&mut rng) * if seed % 3 == 0 { 6.4e6 } else { 0.0 };
        let [(a, _), (b, _)] = [2, 3].map(|count| random_scene(&mut rng, count, center));
        contact_count += check(&Query::new(&a), &Query::new(&b), 0.4);
    }
    assert!(contact_count > 100, "{contact_count}");
}

#[test]
fn distant_meshes_agree_with_brute_force() {
    for seed in 0..12 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let center = random_vector(&mut rng) * 10.0_f64.powi(rng.i32(1..7));
        let [(a, _), (b, _)] = [center, -center].map(|center| random_scene(&mut rng, 1, center));
        check(&Query::new(&a), &Query::new(&b), 1e9);
    }
}

#[test]
fn masks_and_subgraphs_of_one_scene_agree_with_brute_force() {
    for seed in 0..2 {
        println!("seed {seed}");
        let (scene, group) = random_scene(&mut Rng::with_seed(seed), 40, Vector3::zeros());
        let whole = Query::new(&scene);
        let part = whole.clone().with_subgraph(group);
        let masked = |mask: u32| whole.clone().with_mask(mask);
        assert!(check(&whole, &whole, 0.05) > 0);
        check(&masked(1), &masked(2), 0.05);
        check(&part, &masked(1), 0.05);
        check(&whole, &part, 0.05);
        check(&part.clone().with_mask(1), &masked(2), 0.05);
    }
}

#[test]
fn edited_vertices_agree_with_brute_force() {
    let mut rng = Rng::with_seed(3);
    let (other, _) = random_scene(&mut rng, 3, Vector3::zeros());
    let mut scene = Scene::with_root(sheet(8, |_, _| 0.0));
    let mut contact_count = 0;
    for _ in 0..10 {
        contact_count += check(&Query::new(&scene), &Query::new(&other), 0.1);
        let moved = (rng.u32(..81), Point3::from(random_vector(&mut rng) * 3.0));
        let root = scene.node_mut(scene.root()).unwrap();
        root.geometry_mut().unwrap().move_vertices([moved]).unwrap();
    }
    assert!(contact_count > 0);
}

#[test]
fn a_fine_mesh_in_a_coarse_one_agrees_with_brute_force() {
    for seed in 0..12 {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let room = transformed_scene(
            scaling(9.0, 9.0, 9.0) * random_matrix(&mut rng, 0.7),
            cube(),
        );
        let rug = transformed_scene(random_matrix(&mut rng, 2.0), sheet(12, |_, _| rng.f64()));
        check(&Query::new(&room), &Query::new(&rug), 4.0);
        check(&Query::new(&rug), &Query::new(&room), 4.0);
    }
}

#[test]
fn a_skin_and_a_moving_crowd_agree_with_brute_force() {
    let mut rng = Rng::with_seed(4);
    let mut scene = Scene::new();
    let [joint, crowd] = [(); 2].map(|()| scene.add(scene.root(), Transform::default()).unwrap());
    for _ in 0..150 {
        let place = scene.add(crowd, Transform::new(random_matrix(&mut rng, 6.0)));
        scene.add(place.unwrap(), unit_triangle()).unwrap();
    }
    let cloth = sheet(4, |_, _| 0.0);
    let weights = (0..25).map(|vertex| (vertex > 9).then_some((0, 1.0)));
    let skin = Skin::new([Joint::new(joint, Matrix4::identity())], weights).unwrap();
    let cloth = Drawable::new(cloth).with_skin(skin).unwrap();
    let cloth = scene.add(scene.root(), cloth).unwrap();

    let mut contact_count = 0;
    for _ in 0..12 {
        for node in [joint, crowd] {
            let transform = scene.node_mut(node).unwrap().transform_mut().unwrap();
            transform.set_matrix(random_matrix(&mut rng, 4.0));
        }
        let whole = Query::new(&scene);
        contact_count += check(&whole, &whole.clone().with_subgraph(cloth), 0.5);
    }
    assert!(contact_count > 0);
}
