//! The per-instance vertex data, which holds the matrix and material of one [`Draw`].

use bytemuck::{Pod, Zeroable};
use osgish_core::{Draw, Lighting, Mapping, Point3, TextureMode};
use osgish_render::internal::ResolvedMaterial;
use wgpu::{VertexBufferLayout, VertexStepMode, vertex_attr_array};

// The codes of the texture modes, which must match the constants in `shader.wgsl`.
const MODE_MODULATE: f32 = 0.0;
const MODE_REPLACE: f32 = 1.0;
const MODE_DECAL: f32 = 2.0;
const MODE_BLEND: f32 = 3.0;
const MODE_ADD: f32 = 4.0;

/// One element of the instance buffer. Each flag is stored as 0 or 1.
///
/// The layout must match `Instance` in `shader.wgsl`. The shader reads each of the last four
/// groups of fields as one vector.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct InstanceData {
    /// The four columns of the affine matrix from the mesh's frame to the camera's frame.
    mesh_to_camera: [[f32; 3]; 4],
    color: [f32; 4],

    // The shader's `material`.
    alpha_cutoff: f32,
    is_blended: f32,
    is_lit: f32,
    is_sphere_mapped: f32,

    // The shader's `flags`.
    culls_counter_clockwise: f32,
    culls_clockwise: f32,
    uses_vertex_colors: f32,

    // The shader's `texture_env`.
    blend_color: [f32; 3],
    texture_mode: f32,

    // The shader's `highlight`.
    highlight_color: [f32; 3],
    is_highlighted: f32,
}

impl InstanceData {
    pub(super) const LAYOUT: VertexBufferLayout<'static> = VertexBufferLayout {
        array_stride: size_of::<Self>() as u64,
        step_mode: VertexStepMode::Instance,
        attributes: &vertex_attr_array![
            4 => Float32x3, 5 => Float32x3, 6 => Float32x3, 7 => Float32x3,
            8 => Float32x4,
            9 => Float32x4,
            10 => Float32x3,
            11 => Float32x4,
            12 => Float32x4,
        ],
    };

    /// Creates the data for a draw. The mesh's vertices are stored relative to `mesh_center`.
    pub(super) fn new(
        draw: &Draw,
        mesh_center: Point3<f64>,
        material: &ResolvedMaterial,
        highlight: Option<[f64; 3]>,
    ) -> Self {
        // Combine the matrices in `f64`. The large translations cancel before the conversion to
        // `f32`, so objects far from the origin do not jitter.
        let mesh_to_world = draw.matrix().prepend_translation(&mesh_center.coords);
        let mesh_to_camera = draw.camera().view() * mesh_to_world;

        // Front faces are counter-clockwise on screen, unless the matrix is a reflection.
        let is_mirrored = mesh_to_camera.fixed_view::<3, 3>(0, 0).determinant() < 0.0;
        let (culls_counter_clockwise, culls_clockwise) = if is_mirrored {
            (material.culls_back(), material.culls_front())
        } else {
            (material.culls_front(), material.culls_back())
        };

        let (texture_mode, blend_color) = match material.texture_mode {
            TextureMode::Replace => (MODE_REPLACE, [0.0; 3]),
            TextureMode::Decal => (MODE_DECAL, [0.0; 3]),
            TextureMode::Blend(color) => (MODE_BLEND, color),
            TextureMode::Add => (MODE_ADD, [0.0; 3]),
            _ => (MODE_MODULATE, [0.0; 3]),
        };
        Self {
            mesh_to_camera: mesh_to_camera.fixed_rows::<3>(0).into_owned().cast().into(),
            color: material.color.map(|channel| channel as f32),
            alpha_cutoff: material.alpha_cutoff as f32,
            is_blended: f32::from(material.is_blended),
            is_lit: f32::from(material.lighting == Lighting::Lit),
            is_sphere_mapped: f32::from(material.mapping == Mapping::Sphere),
            culls_counter_clockwise: f32::from(culls_counter_clockwise),
            culls_clockwise: f32::from(culls_clockwise),
            uses_vertex_colors: f32::from(material.uses_vertex_colors),
            blend_color: blend_color.map(|channel| channel as f32),
            texture_mode,
            highlight_color: highlight.unwrap_or_default().map(|channel| channel as f32),
            is_highlighted: f32::from(highlight.is_some()),
        }
    }

    pub(super) fn is_blended(&self) -> bool {
        self.is_blended > 0.0
    }

    /// Returns the distance from the camera to the mesh's centre, along the view direction.
    pub(super) fn view_depth(&self) -> f32 {
        let [.., translation] = self.mesh_to_camera;
        -translation[2]
    }
}
