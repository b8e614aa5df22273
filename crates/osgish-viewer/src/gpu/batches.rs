//! One camera's draws, with the instances of each mesh brought together.

use std::collections::HashMap;

use bytemuck::{Pod, Zeroable, cast_slice};
use osgish_core::{
    Camera, Draw, Lighting, Mapping, Matrix4, Point3, TextureMode, Unit, Vector2, Vector3, Viewport,
};
use osgish_render::internal::{ResolvedMaterial, TO_THE_SUN, enu_frame};
use wgpu::*;

use super::mesh::Mesh;
use super::pipelines::{Pipelines, bind};
use super::resources::GpuResources;

const OPAQUE: f64 = 0.99;

pub(super) struct Layer<'a> {
    /// The projection's columns, up, and the way to the sun.
    uniforms: [[f32; 4]; 6],
    /// Left, top, width and height.
    scissors: [u32; 4],
    kinds: Vec<(&'a Mesh, &'a BindGroup)>,
    /// In the order of drawing, each with its index among the kinds.
    instances: Vec<(usize, Instance)>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Instance {
    to_camera: [[f32; 3]; 4],
    color: [f32; 4],
    paint: [f32; 4],
    faces: [f32; 3],
    texturing: [f32; 4],
}

impl<'a> Layer<'a> {
    pub(super) fn new(
        draws: &[Draw],
        camera: &Camera,
        up: Unit<Vector3<f64>>,
        window: Vector2<f64>,
        store: &'a GpuResources,
    ) -> Self {
        let (mut kinds, mut indices) = (Vec::new(), HashMap::new());
        let mut instances = Vec::from_iter(draws.iter().flat_map(|draw| {
            let (mesh, paint) = (
                store.mesh(draw.geometry()),
                ResolvedMaterial::from_draw(draw),
            );
            let texture = store.texture(paint.texture.as_ref());
            let key = (std::ptr::from_ref(mesh), std::ptr::from_ref(texture));
            let kind = *indices.entry(key).or_insert_with(|| {
                kinds.push((mesh, texture));
                kinds.len() - 1
            });
            // The opaque parts of what blends are drawn first, so that they hide each other properly.
            let opaque_part =
                (paint.blends && paint.color[3] >= OPAQUE).then(|| ResolvedMaterial {
                    cutoff: OPAQUE,
                    blends: false,
                    ..paint.clone()
                });
            (opaque_part.into_iter().chain([paint]))
                .map(move |it| (kind, Instance::new(draw, mesh.center, &it)))
        }));
        // What blends comes last, from back to front.
        instances.sort_by(|a, b| match (a.1.blended_depth(), b.1.blended_depth()) {
            (Some(a), Some(b)) => b.total_cmp(&a),
            (first, second) => (first.is_some(), a.0).cmp(&(second.is_some(), b.0)),
        });

        let [up, to_sun] = [*up, enu_frame(up) * TO_THE_SUN].map(|it| {
            camera
                .view()
                .transform_vector(&it)
                .normalize()
                .push(0.0)
                .cast()
                .into()
        });
        let [x, y, z, w] = (to_window(camera.viewport(), window) * camera.projection())
            .cast()
            .into();
        let Viewport { corner, size } = camera.viewport();
        let [low, high] =
            [corner, corner + size].map(|it| it.coords.inf(&window).map(|it| it as u32));
        let high = high.sup(&low);
        Self {
            uniforms: [x, y, z, w, up, to_sun],
            scissors: [
                low.x,
                window.y as u32 - high.y,
                high.x - low.x,
                high.y - low.y,
            ],
            kinds,
            instances,
        }
    }

    /// With no draws, it draws the sky.
    pub(super) fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &Pipelines,
        store: &GpuResources,
    ) {
        let uniforms = store.buffer(cast_slice(&self.uniforms), BufferUsages::UNIFORM);
        let group = bind(
            &store.device,
            &pipelines.layer_layout,
            [uniforms.as_entire_binding()],
        );
        pass.set_bind_group(0, &group, &[]);
        if self.instances.is_empty() {
            pass.set_pipeline(&pipelines.sky);
            return pass.draw(0..3, 0..1);
        }
        let [left, top, width, height] = self.scissors;
        pass.set_scissor_rect(left, top, width, height);
        let instances = Vec::from_iter(self.instances.iter().map(|it| it.1));
        pass.set_vertex_buffer(
            1,
            store
                .buffer(cast_slice(&instances), BufferUsages::VERTEX)
                .slice(..),
        );
        let mut start = 0;
        let key = |it: &(usize, Instance)| (it.0, it.1.blended_depth().is_some());
        for batch in self.instances.chunk_by(|a, b| key(a) == key(b)) {
            let ((mesh, texture), end) = (self.kinds[batch[0].0], start + batch.len() as u32);
            pass.set_bind_group(1, texture, &[]);
            let pipelines = if key(&batch[0]).1 {
                &pipelines.sheer
            } else {
                &pipelines.solid
            };
            mesh.draw(pass, pipelines, start..end);
            start = end;
        }
    }
}

impl Instance {
    pub(super) const LAYOUT: VertexBufferLayout<'static> = VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![
            4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3, 8 => Float32x4, 9 => Float32x4,
            10 => Float32x3, 11 => Float32x4
        ],
    };

    /// The large numbers cancel in `f64`, so nothing jitters far from the origin.
    fn new(draw: &Draw, center: Point3<f64>, paint: &ResolvedMaterial) -> Self {
        let to_camera = draw.camera().view() * draw.matrix().prepend_translation(&center.coords);
        let switches = [
            paint.blends,
            paint.lighting == Lighting::Lit,
            paint.mapping == Mapping::Sphere,
        ];
        let [blends, is_lit, mirrors] = switches.map(f32::from);
        let mut culled_windings = [paint.culls_front(), paint.culls_back()];
        if to_camera.fixed_view::<3, 3>(0, 0).determinant() < 0.0 {
            culled_windings.reverse();
        }
        let [counter_clockwise, clockwise] = culled_windings;
        let texturing = match paint.texture_mode {
            TextureMode::Replace => [0.0, 0.0, 0.0, 1.0],
            TextureMode::Decal => [0.0, 0.0, 0.0, 2.0],
            TextureMode::Blend([red, green, blue]) => [red, green, blue, 3.0],
            TextureMode::Add => [0.0, 0.0, 0.0, 4.0],
            _ => [0.0; 4],
        };
        Self {
            faces: [counter_clockwise, clockwise, paint.uses_vertex_colors].map(f32::from),
            texturing: texturing.map(|part| part as f32),
            to_camera: to_camera.fixed_rows::<3>(0).into_owned().cast().into(),
            color: paint.color.map(|part| part as f32),
            paint: [paint.cutoff as f32, blends, is_lit, mirrors],
        }
    }

    fn blended_depth(&self) -> Option<f32> {
        (self.paint[1] > 0.0).then(|| -self.to_camera[3][2])
    }
}

/// From OpenGL's clip space for a viewport to wgpu's for the whole window, with its depths reversed.
fn to_window(Viewport { corner, size }: Viewport, window: Vector2<f64>) -> Matrix4<f64> {
    let middle = (corner.coords * 2.0 + size - window).component_div(&window);
    Matrix4::new_nonuniform_scaling(&size.component_div(&window).push(-0.5))
        .append_translation(&middle.push(0.5))
}
