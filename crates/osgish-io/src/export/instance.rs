//! Prepares one instance of a drawable for GLB and OBJ.
//!
//! These formats have no state inheritance and none of OSG's texture modes (replace, decal, add and
//! blend), so each instance needs a self-contained material.

use nalgebra::Matrix4;
use osgish_core::internal::linear_part;
use osgish_core::{Geometry, Lighting, Material, PrimitiveMode, TextureMode};

use super::Export;

/// The warning for an instance that is dropped because [`apply_singular_matrix`] returned `None`.
pub(crate) const SINGULAR_MATRIX_WARNING: &str =
    "geometry is left out where a matrix with no inverse collapses it to a line or a point";

/// An instance's material, in a form where the final colour is the product of the material's
/// colour, the vertex colour and the texture.
pub(crate) struct ExportedMaterial {
    pub(crate) material: Material,
    /// Whether the geometry's vertex colours should be written.
    pub(crate) uses_vertex_colors: bool,
}

impl ExportedMaterial {
    /// Converts the material that an instance inherits. `to_world` is the instance's world matrix.
    pub(crate) fn new(
        inherited: &Material,
        geometry: &Geometry,
        to_world: &Matrix4<f64>,
        export: &mut Export,
    ) -> Self {
        // The culled side can depend on whether the matrix mirrors the geometry.
        let mut material = inherited.clone();
        let determinant = linear_part(to_world).determinant();
        if let Some(culling) = inherited.state().culling(determinant) {
            material = material.with_culling(culling);
        }

        let uses_vertex_colors = inherited.uses_vertex_colors();
        let mode = inherited.texture_mode().unwrap_or_default();
        let needs_conversion = mode != TextureMode::Modulate && geometry.uv(0).is_some();
        let Some(texture) = inherited.texture().filter(|_| needs_conversion) else {
            return Self {
                material,
                uses_vertex_colors,
            };
        };

        // The texture uses a mode other than `Modulate`. GLB and OBJ support only `Modulate`. To
        // get the same look, the exported texture supplies the whole colour, and the material
        // becomes white.
        let [color @ .., alpha] = inherited.color().unwrap_or([1.0; 4]);
        material = material.with_color([1.0, 1.0, 1.0, alpha]);
        if mode == TextureMode::Replace {
            material = material.with_lighting(Lighting::Unlit);
        } else {
            material = material.with_texture(export.baked_texture(texture, mode, color));
            if uses_vertex_colors && geometry.color(0).is_some() {
                export.warn(
                    "vertex colours are left out where a texture's mode is decal, blend or add",
                );
            }
        }
        Self {
            material,
            uses_vertex_colors: false,
        }
    }
}

/// Returns a copy of `geometry` with a singular matrix applied to its vertices.
///
/// A scale of 0 along one axis flattens a mesh, but the mesh is still visible. The copy has no
/// normals, because transforming a normal needs the matrix's inverse.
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

    // If at least one pair of columns is not parallel, the matrix has rank 2 or more.
    let linear = linear_part(matrix);
    let preserves_a_plane = (0..3).any(|axis| {
        let normal = linear.column(axis).cross(&linear.column((axis + 1) % 3));
        normal.amax() > 0.0
    });
    builder.build().ok().filter(|_| preserves_a_plane)
}
