//! Prepares one instance of a drawable for GLB and OBJ, which inherit no state and know none of OSG's.

use nalgebra::Matrix4;
use osgish_core::internal::linear_part;
use osgish_core::{Geometry, Lighting, Material, PrimitiveMode, TextureMode};

use super::Export;

/// The warning for an instance that cannot be [`apply_singular_matrix`].
pub(crate) const SINGULAR_MATRIX_WARNING: &str =
    "what is below a matrix with no inverse is left out, unless it is only flattened";

/// An instance's look as one product of colour, vertex colours and texture.
pub(crate) struct ExportedMaterial {
    pub(crate) material: Material,
    pub(crate) uses_vertex_colors: bool,
}

impl ExportedMaterial {
    /// Resolves an inherited material for an instance with this world matrix.
    pub(crate) fn new(
        inherited: &Material,
        geometry: &Geometry,
        to_world: &Matrix4<f64>,
        export: &mut Export,
    ) -> Self {
        let mut look = Self {
            material: inherited.clone(),
            uses_vertex_colors: inherited.uses_vertex_colors(),
        };
        if let Some(culling) = inherited
            .state()
            .culling(linear_part(to_world).determinant())
        {
            look.material = look.material.with_culling(culling);
        }
        let mode = inherited.texture_mode().unwrap_or_default();
        let Some(texture) = inherited
            .texture()
            .filter(|_| mode != TextureMode::Modulate && geometry.uv(0).is_some())
        else {
            return look;
        };
        // The texture takes over the colour, so that multiplying by white shows it as it should be.
        let [color @ .., alpha] = inherited.color().unwrap_or([1.0; 4]);
        look.material = look.material.with_color([1.0, 1.0, 1.0, alpha]);
        if mode == TextureMode::Replace {
            look.material = look.material.with_lighting(Lighting::Unlit);
        } else {
            look.material = look
                .material
                .with_texture(export.baked(texture, mode, color));
            if look.uses_vertex_colors && geometry.color(0).is_some() {
                export.warn("vertex colours under a decal, or a texture that is blended or added, are left out");
            }
        }
        look.uses_vertex_colors = false;
        look
    }
}

/// Applies a matrix that has no inverse to a geometry's vertices. A scale of 0 on one axis leaves a
/// flat mesh, which is drawn. Its normals are dropped, since they cannot be transformed.
///
/// Returns `None` if the matrix collapses the geometry to a line or a point, or is not finite.
pub(crate) fn apply_singular_matrix(
    geometry: &Geometry,
    matrix: &Matrix4<f64>,
) -> Option<Geometry> {
    let vertices = 0..geometry.vertices().len() as u32;
    let positions = geometry
        .vertices()
        .map(|vertex| matrix.transform_point(&vertex));
    let mut builder = Geometry::builder(positions)
        .with_primitives(PrimitiveMode::Triangles, geometry.triangles().flatten())
        .with_primitives(PrimitiveMode::Lines, geometry.lines().flatten())
        .with_primitives(PrimitiveMode::Points, geometry.points());
    if geometry.uv(0).is_some() {
        builder = builder.with_uvs(vertices.clone().filter_map(|vertex| geometry.uv(vertex)));
    }
    if geometry.color(0).is_some() {
        builder = builder.with_colors(vertices.filter_map(|vertex| geometry.color(vertex)));
    }
    let linear = linear_part(matrix);
    let keeps_an_area = (0..3).any(|axis| {
        let normal = linear.column(axis).cross(&linear.column((axis + 1) % 3));
        normal.amax() > 0.0
    });
    builder.build().ok().filter(|_| keeps_an_area)
}
