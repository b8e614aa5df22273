//! Times queries among many instances: of one subgraph, and for the instances in a region.
//!
//! parry has no scene graph, so it gets a BVH over just the instances that the query asks about.

use osgish::{BoundingBox, Group, LineSegment, NodeId, Point3, Polytope, Query, Scene, Vector3};

use crate::QUERY_COUNT;
use crate::scenes::{City, random_segments};
use crate::timing::print_row;

const REGION_HALF_SIZE: f64 = 20.0;

/// A function that runs one query for a segment, and returns how many things it found.
type Runner<'a> = Box<dyn Fn(LineSegment) -> usize + 'a>;

/// Makes parry's runners for a nearest hit and for a region, among translated copies of a mesh.
macro_rules! parry_runners {
    ($parry:ident, $real:ty, $geometry:expr, $positions:expr) => {{
        use std::rc::Rc;

        use $parry::math::{Pose, Vector};
        use $parry::partitioning::{Bvh, BvhBuildStrategy};
        use $parry::query::{Ray, RayCast, intersection_test};
        use $parry::shape::{Cuboid, TriMesh};

        let to_parry =
            |point: Point3<f64>| Vector::new(point.x as $real, point.y as $real, point.z as $real);
        let vertices = $geometry.vertices().map(to_parry).collect();
        let mesh = TriMesh::new(vertices, $geometry.triangles().collect()).unwrap();
        let to_pose = |&position| Pose::from_translation(to_parry(position));
        let poses: Vec<Pose> = $positions.iter().map(to_pose).collect();
        let aabbs: Vec<_> = poses.iter().map(|pose| mesh.aabb(pose)).collect();
        let bvh = Bvh::from_leaves(BvhBuildStrategy::Binned, &aabbs);
        let world = Rc::new((mesh, poses, bvh));
        let same_world = Rc::clone(&world);

        let cast = move |segment: LineSegment| {
            let (mesh, poses, bvh) = &*world;
            let start = to_parry(segment.start);
            let ray = Ray::new(start, to_parry(segment.end) - start);
            let cast_at = |id: u32, t_max| mesh.cast_ray(&poses[id as usize], &ray, t_max, false);
            usize::from(bvh.cast_ray(&ray, 1.0, cast_at).is_some())
        };
        let count_in_region = move |segment: LineSegment| {
            let (mesh, poses, bvh) = &*same_world;
            let cube = Cuboid::new(Vector::splat(REGION_HALF_SIZE as $real));
            let pose = Pose::from_translation(to_parry(segment.start));
            let touches = |&id: &u32| {
                let result = intersection_test(&pose, &cube, &poses[id as usize], mesh);
                result.unwrap().intersecting
            };
            bvh.intersect_aabb(&cube.aabb(&pose))
                .filter(touches)
                .count()
        };
        [Box::new(cast) as Runner<'_>, Box::new(count_in_region)]
    }};
}

/// Prints the table's rows.
pub(crate) fn benchmark() {
    let mut scene = City::new().scene;
    let root = scene.root();
    let towers: Vec<NodeId> = scene.root_node().children().map(|node| node.id()).collect();
    let scattered = scene.add(root, Group::new()).unwrap();
    for &tower in towers.iter().step_by(97) {
        scene.unlink(root, tower).unwrap();
        scene.link(scattered, tower).unwrap();
    }

    benchmark_subgraph("10,000 towers", &scene, None);
    benchmark_subgraph(
        "a subgraph of 104 scattered towers",
        &scene,
        Some(scattered),
    );
}

fn benchmark_subgraph(name: &str, scene: &Scene, top: Option<NodeId>) {
    let query = match top {
        Some(top) => Query::new(scene).with_subgraph(top),
        None => Query::new(scene),
    };
    query.prepare();
    let paths = query.instances_in(&Polytope::default());
    let origin_of = |path: &osgish::NodePath| path.matrix(scene).unwrap().column(3).xyz().into();
    let positions: Vec<Point3<f64>> = paths.iter().map(origin_of).collect();
    let tower = scene.node(paths[0].last().unwrap()).unwrap();
    let geometry = tower.geometry().unwrap();

    let count_in_region = |segment: LineSegment| {
        let half_size = Vector3::repeat(REGION_HALF_SIZE);
        let cube = BoundingBox {
            min: segment.start - half_size,
            max: segment.start + half_size,
        };
        query.instances_in(&Polytope::from_box(&cube)).len()
    };
    let osgish: [Runner<'_>; 2] = [
        Box::new(|segment| usize::from(query.nearest_hit(segment).is_some())),
        Box::new(count_in_region),
    ];
    let parry_f32 = parry_runners!(parry3d, f32, geometry, positions);
    let parry_f64 = parry_runners!(parry3d_f64, f64, geometry, positions);

    let segments = random_segments(scene, QUERY_COUNT);
    for (index, query_name) in ["nearest hit", "instances in a cube"].iter().enumerate() {
        let runners = [&osgish[index], &parry_f32[index], &parry_f64[index]];
        let run = |library: usize, &segment: &_| runners[library](segment) as f64;
        print_row(name, query_name, &segments, 0.0, run);
    }
}
