//! The benchmark's adapter for parry3d-f64. Each mesh is a `TriMesh`, and the top-level structure
//! over the instances (the TLAS) is a `Bvh`.
//!
//! Parry's compound shapes allow only rigid poses, so this file transforms each ray itself.

use crate::harness::{Mode, Peer, Scene, Segment, Totals};
use glam::{DAffine3, DVec3};
use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Vector;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::query::{Ray, RayCast};
use parry3d_f64::shape::TriMesh;

pub struct Parry {
    meshes: Vec<TriMesh>,
    /// Each instance's mesh and world-to-local transform.
    instances: Vec<(usize, DAffine3)>,
    tlas: Option<Bvh>,
    hits: Vec<(f64, u32, u32)>,
}

/// Converts a vector to the version of glam that parry uses.
fn vector(v: DVec3) -> Vector {
    Vector::from(v.to_array())
}

fn world_aabb(mesh: &TriMesh, world: DAffine3) -> Aabb {
    let local = mesh.local_aabb();
    let center = world.transform_point3(local.center().to_array().into());
    let half = world.matrix3.abs() * DVec3::from(local.half_extents().to_array());
    Aabb::new(vector(center - half), vector(center + half))
}

fn leaves_on_ray<'a>(bvh: &'a Bvh, ray: &'a Ray) -> impl Iterator<Item = u32> + 'a {
    bvh.leaves(|node| node.cast_ray(ray, 1.0) <= 1.0)
}

impl Parry {
    fn local_ray(&self, instance: u32, segment: &Segment) -> (&TriMesh, Ray) {
        let (mesh, inverse) = &self.instances[instance as usize];
        let (start, delta) = match self.tlas {
            Some(_) => (
                inverse.transform_point3(segment.start),
                inverse.transform_vector3(segment.delta),
            ),
            None => (segment.start, segment.delta),
        };
        (&self.meshes[*mesh], Ray::new(vector(start), vector(delta)))
    }

    fn report(
        &self,
        segment: &Segment,
        (ratio, instance, triangle): (f64, u32, u32),
        totals: &mut Totals,
    ) {
        let (mesh, inverse) = &self.instances[instance as usize];
        let normal = DVec3::from(
            self.meshes[*mesh]
                .triangle(triangle)
                .scaled_normal()
                .to_array(),
        );
        totals.add(segment, ratio, inverse.matrix3.transpose() * normal);
    }
}

impl Peer for Parry {
    fn build(scene: &Scene) -> Self {
        let meshes: Vec<TriMesh> = scene
            .meshes
            .iter()
            .map(|mesh| {
                let vertices = mesh
                    .vertices
                    .iter()
                    .map(|v| Vector::from(v.map(f64::from)))
                    .collect();
                TriMesh::new(vertices, mesh.triangles.clone()).expect("a mesh has triangles")
            })
            .collect();
        let boxes: Vec<Aabb> = scene
            .instances
            .iter()
            .map(|i| world_aabb(&meshes[i.mesh], i.parent * i.local))
            .collect();
        let tlas =
            (!scene.is_single_mesh()).then(|| Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes));
        let instances = scene
            .instances
            .iter()
            .map(|i| (i.mesh, (i.parent * i.local).inverse()))
            .collect();
        Parry {
            meshes,
            instances,
            tlas,
            hits: Vec::new(),
        }
    }

    fn query(&mut self, segment: &Segment, mode: Mode, totals: &mut Totals) {
        let ray = Ray::new(vector(segment.start), vector(segment.delta));
        if mode == Mode::Nearest {
            let nearest = std::cell::Cell::new(None);
            let visit = |instance: u32, t_max: f64| {
                let (mesh, ray) = self.local_ray(instance, segment);
                let (triangle, ratio) = mesh.bvh().cast_ray(&ray, t_max, |t, t_max| {
                    mesh.triangle(t).cast_local_ray(&ray, t_max, false)
                })?;
                nearest.set(Some((ratio, instance, triangle)));
                Some(ratio)
            };
            match &self.tlas {
                Some(tlas) => tlas.cast_ray(&ray, 1.0, visit).map(|hit| hit.1),
                None => visit(0, 1.0),
            };
            if let Some(hit) = nearest.get() {
                self.report(segment, hit, totals);
            }
            return;
        }
        let mut hits = std::mem::take(&mut self.hits);
        hits.clear();
        // Traverses one instance, and returns whether the query is finished.
        let mut visit = |instance: u32| {
            let (mesh, ray) = self.local_ray(instance, segment);
            leaves_on_ray(mesh.bvh(), &ray).any(|triangle| {
                let ratio = mesh.triangle(triangle).cast_local_ray(&ray, 1.0, false);
                hits.extend(ratio.map(|ratio| (ratio, instance, triangle)));
                mode == Mode::Any && ratio.is_some()
            })
        };
        match &self.tlas {
            Some(tlas) => leaves_on_ray(tlas, &ray).any(visit),
            None => visit(0),
        };
        hits.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &hit in &hits {
            self.report(segment, hit, totals);
        }
        self.hits = hits;
    }

    fn set_world_matrix(&mut self, instance: usize, world: DAffine3) {
        let (mesh, inverse) = &mut self.instances[instance];
        *inverse = world.inverse();
        if let Some(tlas) = &mut self.tlas {
            tlas.insert(world_aabb(&self.meshes[*mesh], world), instance as u32);
        }
    }
}
