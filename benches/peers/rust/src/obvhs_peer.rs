//! The benchmark's adapter for obvhs, which uses `f32`.
//!
//! Each mesh has a `CwBvh`. The TLAS is a `Bvh2`, because that type can be refitted.

use crate::harness::{Mode, Peer, Scene, Segment, Totals};
use glam::{Affine3A, DAffine3, Vec3A};
use obvhs::BvhBuildParams;
use obvhs::aabb::Aabb;
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh_from_tris};
use obvhs::ray::{Ray, RayHit};
use obvhs::triangle::Triangle;
use std::time::Duration;

struct Mesh {
    bvh: CwBvh,
    /// The triangles, in the order of the BVH's leaves.
    triangles: Vec<Triangle>,
}

pub struct Obvhs {
    meshes: Vec<Mesh>,
    /// Each instance's mesh and world-to-local transform.
    instances: Vec<(usize, Affine3A)>,
    tlas: Option<Bvh2>,
    hits: Vec<(f32, usize, usize)>,
}

fn world_aabb(mesh: &Mesh, world: DAffine3) -> Aabb {
    let local = mesh.bvh.total_aabb;
    let world = world.as_affine3a();
    let center = world.transform_point3a(local.center());
    let half = world.matrix3.abs() * local.diagonal() * 0.5;
    Aabb::new(center - half, center + half)
}

impl Peer for Obvhs {
    fn build(scene: &Scene) -> Self {
        let params = BvhBuildParams::medium_build();
        let meshes: Vec<Mesh> = scene
            .meshes
            .iter()
            .map(|mesh| {
                let triangles: Vec<Triangle> = mesh
                    .triangles
                    .iter()
                    .map(|t| t.map(|i| Vec3A::from(mesh.vertices[i as usize])))
                    .map(|[v0, v1, v2]| Triangle { v0, v1, v2 })
                    .collect();
                let bvh = build_cwbvh_from_tris(&triangles, params, &mut Duration::default());
                Mesh {
                    triangles: bvh
                        .primitive_indices
                        .iter()
                        .map(|&i| triangles[i as usize])
                        .collect(),
                    bvh,
                }
            })
            .collect();
        let boxes: Vec<Aabb> = scene
            .instances
            .iter()
            .map(|i| world_aabb(&meshes[i.mesh], i.parent * i.local))
            .collect();
        let tlas = (!scene.is_single_mesh()).then(|| {
            let mut tlas = build_bvh2(
                &boxes,
                BvhBuildParams {
                    max_prims_per_leaf: 1,
                    ..params
                },
                &mut Duration::default(),
            );
            tlas.init_primitives_to_nodes_if_uninit();
            tlas
        });
        let instances = scene
            .instances
            .iter()
            .map(|i| (i.mesh, (i.parent * i.local).inverse().as_affine3a()))
            .collect();
        Obvhs {
            meshes,
            instances,
            tlas,
            hits: Vec::new(),
        }
    }

    fn query(&mut self, segment: &Segment, mode: Mode, totals: &mut Totals) {
        let Obvhs {
            meshes,
            instances,
            tlas,
            hits,
        } = self;
        hits.clear();
        // Traverses one instance, and returns the new `t_max`.
        let mut visit = |world: &Ray, instance: usize| {
            let (mesh, inverse) = &instances[instance];
            let Mesh { bvh, triangles } = &meshes[*mesh];
            let ray = match tlas {
                Some(_) => {
                    // obvhs 0.4.0 misses hits if the direction has a component of -0.0.
                    // Adding zero turns -0.0 into 0.0.
                    let direction = inverse.matrix3 * world.direction + 0.0;
                    Ray::new(
                        inverse.transform_point3a(world.origin),
                        direction,
                        0.0,
                        world.tmax,
                    )
                }
                None => *world,
            };
            let mut test = |ray: &Ray, triangle: usize| {
                let ratio = triangles[triangle].intersect(ray);
                if ratio < ray.tmax {
                    if mode != Mode::All {
                        hits.clear();
                    }
                    hits.push((ratio, instance, triangle));
                }
                ratio
            };
            let mut hit = RayHit::none();
            match mode {
                Mode::Nearest => _ = bvh.ray_traverse(ray, &mut hit, test),
                Mode::Any if bvh.ray_traverse_miss(ray, &mut test) => {}
                Mode::Any => hit.t = 0.0,
                Mode::All => bvh.ray_traverse_anyhit(ray, |ray, triangle| _ = test(ray, triangle)),
            }
            hit.t
        };
        let ray = Ray::new(segment.start.as_vec3a(), segment.delta.as_vec3a(), 0.0, 1.0);
        if let Some(tlas) = &*tlas {
            let visit = |ray: &Ray, i: usize| visit(ray, tlas.primitive_indices[i] as usize);
            match mode {
                Mode::Any => tlas.ray_traverse_miss(ray, visit),
                _ => tlas.ray_traverse(ray, &mut RayHit::none(), visit),
            };
        } else {
            visit(&ray, 0);
        }
        hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &(ratio, instance, triangle) in hits.iter() {
            let (mesh, inverse) = &instances[instance];
            let Triangle { v0, v1, v2 } = meshes[*mesh].triangles[triangle];
            totals.add(
                segment,
                ratio.into(),
                (inverse.matrix3.transpose() * (v1 - v0).cross(v2 - v0)).as_dvec3(),
            );
        }
    }

    fn set_world_matrix(&mut self, instance: usize, world: DAffine3) {
        let (mesh, inverse) = &mut self.instances[instance];
        *inverse = world.inverse().as_affine3a();
        if let Some(tlas) = &mut self.tlas {
            tlas.resize_node(
                tlas.primitives_to_nodes[instance] as usize,
                world_aabb(&self.meshes[*mesh], world),
            );
        }
    }
}
