use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use osgish_core::{Geometry, Point3};
use wgpu::*;

use super::resources::GpuResources;
use crate::ViewerError;
use crate::error::Result;

/// A geometry on the adapter.
pub(super) struct Mesh {
    /// What its vertices count from, so that `f32` is enough for them.
    pub(super) center: Point3<f64>,
    vertices: Buffer,
    indices: Buffer,
    /// Where the indices of its triangles, lines and points start, and where they end.
    bounds: [u32; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    position: [f32; 3],
    normal: [f32; 3],
    uv: [f32; 2],
    color: [u8; 4],
}

impl Vertex {
    pub(super) const LAYOUT: VertexBufferLayout<'static> = VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Unorm8x4],
    };
}

impl Mesh {
    pub(super) fn new(geometry: &Geometry, store: &GpuResources) -> Result<Self> {
        let triangles = 3 * geometry.triangle_count();
        let lines = triangles + 2 * geometry.lines().len();
        let bounds = [0, triangles, lines, lines + geometry.points().len()];
        let bytes =
            (geometry.vertices().len() * size_of::<Vertex>()).max(bounds[3] * size_of::<u32>());
        let most = store.device.limits().max_buffer_size.min(u32::MAX.into());
        if bytes as u64 > most {
            let cause = format!("one mesh takes {bytes} bytes, and its limit is {most}");
            return Err(ViewerError::Graphics { cause });
        }

        let center = geometry
            .inlier_box()
            .map(|it| it.center())
            .unwrap_or_default();
        let vertices = (0..)
            .zip(geometry.vertices())
            .map(|(index, position)| Vertex {
                position: (position - center).cast().into(),
                normal: geometry.normal(index).unwrap_or_default().cast().into(),
                uv: geometry.uv(index).unwrap_or_default().cast().into(),
                color: (geometry.color(index).unwrap_or([1.0; 4]))
                    .map(|it| (it * 255.0 + 0.5) as u8),
            });
        let indices = geometry
            .triangles()
            .flatten()
            .chain(geometry.lines().flatten());
        let indices = Vec::from_iter(indices.chain(geometry.points()));
        Ok(Self {
            center,
            vertices: store.buffer(cast_slice(&Vec::from_iter(vertices)), BufferUsages::VERTEX),
            indices: store.buffer(cast_slice(&indices), BufferUsages::INDEX),
            bounds: bounds.map(|it| it as u32),
        })
    }

    pub(super) fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &[RenderPipeline; 3],
        instances: Range<u32>,
    ) {
        for (pipeline, &[start, end]) in pipelines.iter().zip(self.bounds.array_windows()) {
            if start < end {
                pass.set_pipeline(pipeline);
                pass.set_vertex_buffer(0, self.vertices.slice(..));
                pass.set_index_buffer(self.indices.slice(..), IndexFormat::Uint32);
                pass.draw_indexed(start..end, 0, instances.clone());
            }
        }
    }
}
