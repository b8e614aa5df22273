//! Uploads a geometry to vertex and index buffers, and draws it.
//!
//! A wireframe is drawn as triangles whose insides the shader leaves out (Bærentzen and others,
//! "Single-pass Wireframe Rendering", 2006). That needs no line polygon mode, which some adapters
//! lack, and culled faces stay culled. The shader tells a triangle's corners apart by their vertex
//! numbers, so a wireframe has three vertices for each triangle and no indices.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice};
use osgish_core::{Geometry, Point3};
use wgpu::*;

use super::pipelines::MeshPipelines;
use super::resources::GpuResources;
use crate::error::{Result, ViewerError};

/// The most triangles in one buffer of a wireframe. Every adapter allows a buffer of that size.
const MAX_WIREFRAME_BUFFER_TRIANGLES: usize = 1 << 20;

/// A geometry's buffers on the GPU.
pub(super) struct Mesh {
    /// The origin of the stored vertex positions. Using the mesh's centre keeps the positions
    /// small, so that `f32` is precise enough.
    pub(super) center: Point3<f64>,
    vertex_buffer: Buffer,
    index_buffer: Buffer,
    /// The parts of the index buffer that hold the triangles, the lines and the points.
    index_ranges: [Range<u32>; 3],
    /// The corners of the triangles, if they have been uploaded for a wireframe.
    wireframe_buffers: Option<Vec<Buffer>>,
}

/// One element of a vertex buffer. The layout must match `Vertex` in `shader.wgsl`.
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
        attributes: &vertex_attr_array![
            0 => Float32x3,
            1 => Float32x3,
            2 => Float32x2,
            3 => Unorm8x4,
        ],
    };
}

impl Mesh {
    /// Uploads a geometry. Fails if its vertex buffer or its index buffer would be too large.
    pub(super) fn upload(
        geometry: &Geometry,
        needs_wireframe: bool,
        resources: &GpuResources,
    ) -> Result<Self> {
        // Check the size before converting anything.
        let triangles_end = 3 * geometry.triangle_count();
        let lines_end = triangles_end + 2 * geometry.lines().len();
        let index_count = lines_end + geometry.points().len();
        let vertex_bytes = geometry.vertices().len() * size_of::<Vertex>();
        let bytes = vertex_bytes.max(index_count * size_of::<u32>());
        let max_buffer_size = resources.device.limits().max_buffer_size;
        let max_bytes = max_buffer_size.min(u32::MAX.into());
        if bytes as u64 > max_bytes {
            let cause =
                format!("one mesh needs {bytes} bytes, but the adapter's limit is {max_bytes}");
            return Err(ViewerError::Graphics { cause });
        }

        // Ignore outliers when choosing the centre, since one stray vertex could move it far away.
        let center = geometry
            .inlier_box()
            .map(|bounds| bounds.center())
            .unwrap_or_default();
        let vertices: Vec<Vertex> = (0..)
            .zip(geometry.vertices())
            .map(|(index, position)| {
                let color = geometry.color(index).unwrap_or([1.0; 4]);
                Vertex {
                    position: (position - center).cast().into(),
                    normal: geometry.normal(index).unwrap_or_default().cast().into(),
                    uv: geometry.uv(index).unwrap_or_default().cast().into(),
                    color: color.map(|channel| (channel * 255.0 + 0.5) as u8),
                }
            })
            .collect();
        let indices: Vec<u32> = geometry
            .triangles()
            .flatten()
            .chain(geometry.lines().flatten())
            .chain(geometry.points())
            .collect();

        let upload_corners = |indices: &[u32]| {
            let corners: Vec<Vertex> = indices
                .iter()
                .map(|&index| vertices[index as usize])
                .collect();
            resources.create_buffer(cast_slice(&corners), BufferUsages::VERTEX)
        };
        let wireframe_buffers = needs_wireframe.then(|| {
            let chunks = indices[..triangles_end].chunks(3 * MAX_WIREFRAME_BUFFER_TRIANGLES);
            chunks.map(upload_corners).collect()
        });

        let index_ranges = [
            0..triangles_end,
            triangles_end..lines_end,
            lines_end..index_count,
        ];
        Ok(Self {
            center,
            vertex_buffer: resources.create_buffer(cast_slice(&vertices), BufferUsages::VERTEX),
            index_buffer: resources.create_buffer(cast_slice(&indices), BufferUsages::INDEX),
            index_ranges: index_ranges.map(|range| range.start as u32..range.end as u32),
            wireframe_buffers,
        })
    }

    pub(super) fn has_wireframe(&self) -> bool {
        self.wireframe_buffers.is_some()
    }

    pub(super) fn drop_wireframe(&mut self) {
        self.wireframe_buffers = None;
    }

    /// Records one instanced draw call for each type of primitive that the mesh has.
    pub(super) fn draw(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &MeshPipelines,
        is_wireframe: bool,
        instances: Range<u32>,
    ) {
        let mut primitive_types = pipelines.iter().zip(&self.index_ranges);
        if is_wireframe && let Some((triangle_pipeline, _)) = primitive_types.next() {
            pass.set_pipeline(triangle_pipeline);
            for buffer in self.wireframe_buffers.iter().flatten() {
                let vertex_count = buffer.size() / Vertex::LAYOUT.array_stride;
                pass.set_vertex_buffer(0, buffer.slice(..));
                pass.draw(0..vertex_count as u32, instances.clone());
            }
        }
        for (pipeline, indices) in primitive_types {
            if !indices.is_empty() {
                pass.set_pipeline(pipeline);
                pass.set_vertex_buffer(0, self.vertex_buffer.slice(..));
                pass.set_index_buffer(self.index_buffer.slice(..), IndexFormat::Uint32);
                pass.draw_indexed(indices.clone(), 0, instances.clone());
            }
        }
    }
}
