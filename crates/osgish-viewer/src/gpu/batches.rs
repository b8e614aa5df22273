//! Sorts a layer's draws into batches, and records them in a render pass.
//!
//! A [`Draw`] is one instance of a geometry, and a layer consists of the draws that share a camera.
//! A batch is a run of instances that share a mesh and a texture, and so need only one instanced
//! draw call.

use std::cmp::Ordering;
use std::collections::HashMap;
use std::ptr;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use osgish_core::{Camera, Draw, Matrix4, Unit, Vector2, Vector3, Viewport};
use osgish_render::internal::{ResolvedMaterial, SUN_DIRECTION, enu_frame};
use wgpu::{BindGroup, BufferUsages, RenderPass};

use super::instance::InstanceData;
use super::mesh::Mesh;
use super::pipelines::{Pipelines, create_bind_group};
use super::resources::GpuResources;
use crate::screen::DrawStyle;

/// A fragment of a blended material is treated as opaque if its alpha is at least this.
const MIN_OPAQUE_ALPHA: f64 = 0.99;

/// One layer, sorted and ready to draw.
pub(super) struct BatchedLayer<'a> {
    uniforms: LayerUniforms,
    is_wireframe: bool,
    /// The camera's viewport within the window, as left, top, width and height.
    scissor_rect: [u32; 4],
    /// Each distinct pair of a mesh and a texture in the layer.
    bindings: Vec<(&'a Mesh, &'a BindGroup)>,
    /// The instances, in drawing order.
    instances: Vec<LayerInstance>,
}

/// The contents of the uniform buffer, which must match `Layer` in `shader.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LayerUniforms {
    projection: [[f32; 4]; 4],
    /// The world's up vector, in the camera's frame.
    up: [f32; 4],
    /// The direction towards the sun, in the camera's frame.
    to_sun: [f32; 3],
    /// 1 if only the edges of triangles are drawn, and otherwise 0.
    is_wireframe: f32,
}

struct LayerInstance {
    /// The index of the instance's mesh and texture in [`BatchedLayer::bindings`].
    binding_index: usize,
    data: InstanceData,
}

impl<'a> BatchedLayer<'a> {
    /// Sorts a layer's draws. Their meshes and textures must already be in `resources`.
    pub(super) fn new(
        draws: &[Draw],
        style: &DrawStyle,
        camera: &Camera,
        up: Unit<Vector3<f64>>,
        window_size: Vector2<f64>,
        resources: &'a GpuResources,
    ) -> Self {
        let mut bindings = Vec::new();
        let mut binding_indices = HashMap::new();
        let mut instances = Vec::with_capacity(draws.len());
        for draw in draws {
            let material = ResolvedMaterial::from_draw(draw);
            let mesh = resources.mesh(draw.geometry());
            let texture = resources.texture(material.texture.as_ref());
            let key = (ptr::from_ref(mesh), ptr::from_ref(texture));
            let binding_index = *binding_indices.entry(key).or_insert_with(|| {
                bindings.push((mesh, texture));
                bindings.len() - 1
            });
            let highlight = style.highlights.color(draw);
            let instance = |material: &ResolvedMaterial| LayerInstance {
                binding_index,
                data: InstanceData::new(draw, mesh.center, material, highlight),
            };

            // A blended material may have opaque parts. An extra, unblended instance draws those
            // parts first and writes their depth, so that they hide each other correctly.
            let [.., alpha] = material.color;
            if material.is_blended && alpha >= MIN_OPAQUE_ALPHA {
                instances.push(instance(&ResolvedMaterial {
                    alpha_cutoff: MIN_OPAQUE_ALPHA,
                    is_blended: false,
                    ..material.clone()
                }));
            }
            instances.push(instance(&material));
        }
        instances.sort_by(LayerInstance::cmp_draw_order);

        Self {
            uniforms: LayerUniforms::new(camera, up, window_size, style.is_wireframe),
            is_wireframe: style.is_wireframe,
            scissor_rect: scissor_rect(camera.viewport(), window_size),
            bindings,
            instances,
        }
    }

    /// Records the layer's draw calls. An empty layer stands for the sky, and fills the whole
    /// window.
    pub(super) fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &Pipelines,
        resources: &GpuResources,
    ) {
        let uniforms = resources.create_buffer(bytes_of(&self.uniforms), BufferUsages::UNIFORM);
        let uniform_group = create_bind_group(
            &resources.device,
            &pipelines.uniform_layout,
            [uniforms.as_entire_binding()],
        );
        pass.set_bind_group(0, &uniform_group, &[]);

        if self.instances.is_empty() {
            // The sky is one triangle that covers the whole window.
            pass.set_pipeline(&pipelines.sky);
            pass.draw(0..3, 0..1);
            return;
        }

        let [left, top, width, height] = self.scissor_rect;
        pass.set_scissor_rect(left, top, width, height);
        let instances = self.instances.iter();
        let data: Vec<InstanceData> = instances.map(|instance| instance.data).collect();
        let instance_buffer = resources.create_buffer(cast_slice(&data), BufferUsages::VERTEX);
        pass.set_vertex_buffer(1, instance_buffer.slice(..));

        let mut start = 0;
        for batch in self.instances.chunk_by(LayerInstance::can_batch_with) {
            let (mesh, texture) = self.bindings[batch[0].binding_index];
            let mesh_pipelines = if batch[0].data.is_blended() {
                &pipelines.blended
            } else {
                &pipelines.opaque
            };
            let end = start + batch.len() as u32;
            pass.set_bind_group(1, texture, &[]);
            mesh.draw(pass, mesh_pipelines, self.is_wireframe, start..end);
            start = end;
        }
    }
}

impl LayerInstance {
    /// Sorts opaque instances first, grouped by their mesh and texture. Blended instances follow,
    /// from back to front.
    fn cmp_draw_order(&self, other: &Self) -> Ordering {
        match (self.data.is_blended(), other.data.is_blended()) {
            (false, false) => self.binding_index.cmp(&other.binding_index),
            (false, true) => Ordering::Less,
            (true, false) => Ordering::Greater,
            (true, true) => other.data.view_depth().total_cmp(&self.data.view_depth()),
        }
    }

    fn can_batch_with(&self, other: &Self) -> bool {
        self.binding_index == other.binding_index
            && self.data.is_blended() == other.data.is_blended()
    }
}

impl LayerUniforms {
    fn new(
        camera: &Camera,
        up: Unit<Vector3<f64>>,
        window_size: Vector2<f64>,
        is_wireframe: bool,
    ) -> Self {
        let to_camera_frame = |world_direction: Vector3<f64>| {
            let direction = camera.view().transform_vector(&world_direction).normalize();
            direction.cast::<f32>()
        };
        let projection =
            clip_space_correction(camera.viewport(), window_size) * camera.projection();
        Self {
            projection: projection.cast().into(),
            up: to_camera_frame(*up).push(0.0).into(),
            to_sun: to_camera_frame(enu_frame(up) * SUN_DIRECTION).into(),
            is_wireframe: f32::from(is_wireframe),
        }
    }
}

/// Returns the matrix from a viewport's OpenGL clip space to the whole window's wgpu clip space.
///
/// The matrix also reverses depth, so that the near plane is at 1 and the far plane is at 0.
fn clip_space_correction(viewport: Viewport, window_size: Vector2<f64>) -> Matrix4<f64> {
    let Viewport { corner, size } = viewport;
    let scale = size.component_div(&window_size);
    let center = (corner.coords * 2.0 + size - window_size).component_div(&window_size);
    Matrix4::new_nonuniform_scaling(&scale.push(-0.5)).append_translation(&center.push(0.5))
}

/// Clamps a viewport to the window, and returns its left, top, width and height in pixels.
fn scissor_rect(Viewport { corner, size }: Viewport, window_size: Vector2<f64>) -> [u32; 4] {
    // The cast to `u32` clamps negative coordinates to 0.
    let clamp = |point: Vector2<f64>| point.inf(&window_size).map(|coordinate| coordinate as u32);
    let min = clamp(corner.coords);
    let max = clamp(corner.coords + size).sup(&min);
    let top = window_size.y as u32 - max.y;
    [min.x, top, max.x - min.x, max.y - min.y]
}
