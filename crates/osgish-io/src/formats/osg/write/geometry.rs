//! Writes the primitive sets and arrays of an `osg::Geometry`.
//!
//! The file stores vertices as `f32`. To keep their precision, a drawable may be *recentred*: its
//! vertices are written relative to its centre, under a transform that moves them back.

use nalgebra::Vector3;
use osgish_core::{Geometry, NodeRef, PrimitiveMode};

use super::output_stream::{EnumValue, Serialize, to_f32};
use super::{ObjectKey, Writer};
use crate::formats::osg::objects::array::{BINDINGS, Binding};
use crate::formats::osg::objects::primitive_set::PRIMITIVE_MODES;
use crate::formats::osg::stream::Bracket::Braces;

/// Whether a drawable's vertices are written recentred. A drawable is never recentred under a
/// billboard, so a drawable with several parents may be written both ways in one file.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum VertexOrigin {
    Unchanged,
    Recentered,
}

/// One array or primitive set of a geometry. Drawables with the same geometry share these objects.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum BufferKind {
    PrimitiveSet(PrimitiveMode),
    Positions,
    Normals,
    Colors,
    Uvs,
}

/// A geometry, and the offset to subtract from its vertices if it is recentred.
#[derive(Clone, Copy)]
pub(super) struct OffsetGeometry<'a> {
    pub(super) geometry: &'a Geometry,
    pub(super) offset: Option<Vector3<f64>>,
    pub(super) shape: Shape<'a>,
}

/// The source of the positions and normals that are written.
#[derive(Clone, Copy)]
pub(super) enum Shape<'a> {
    /// The geometry's own arrays, which its other users share.
    Shared,
    /// A copy of the geometry's arrays, because OSG morphs them in place.
    Copied,
    /// A pose of the geometry. OSG uses it until the first update, for bounds and intersections.
    Posed(&'a Geometry),
}

impl OffsetGeometry<'_> {
    pub(super) fn origin(self) -> VertexOrigin {
        match self.offset {
            Some(_) => VertexOrigin::Recentered,
            None => VertexOrigin::Unchanged,
        }
    }

    fn buffer_key(self, kind: BufferKind) -> Option<ObjectKey> {
        let is_shared = matches!(self.shape, Shape::Shared)
            || !matches!(kind, BufferKind::Positions | BufferKind::Normals);
        is_shared.then(|| ObjectKey::Buffer(self.geometry.clone(), self.origin(), kind))
    }
}

impl Writer<'_> {
    /// Writes the fields of `osg::Geometry`.
    pub(super) fn write_geometry_fields(&mut self, node: NodeRef<'_>, source: OffsetGeometry<'_>) {
        let overall_color = node
            .material()
            .and_then(|material| material.state().array_color);
        self.write_primitive_sets(source);
        self.write_positions(source);
        self.write_normals(source);
        self.write_colors(source, overall_color);
        self.stream
            .absent_fields("SecondaryColorArray FogCoordArray");
        self.write_uvs(source);
        self.stream.default_fields("VertexAttribArrayList", 0_u32);
    }

    /// Writes up to three primitive sets: the triangles, the lines and the points.
    fn write_primitive_sets(&mut self, source: OffsetGeometry<'_>) {
        let geometry = source.geometry;
        let primitive_counts = [
            geometry.triangle_count(),
            geometry.lines().len(),
            geometry.points().len(),
        ];
        let set_count = primitive_counts.iter().filter(|&&count| count > 0).count() as u32;
        self.stream
            .field_unless_default("PrimitiveSetList", set_count, 0);
        if set_count == 0 {
            return;
        }

        let points = geometry.points().map(|index| [index]);
        self.stream.open(Braces);
        self.write_primitive_set(source, PrimitiveMode::Triangles, geometry.triangles());
        self.write_primitive_set(source, PrimitiveMode::Lines, geometry.lines());
        self.write_primitive_set(source, PrimitiveMode::Points, points);
        self.stream.close();
    }

    /// Writes one primitive set, with 16-bit indices if they fit. An empty set is not written.
    fn write_primitive_set<const N: usize>(
        &mut self,
        source: OffsetGeometry<'_>,
        mode: PrimitiveMode,
        primitives: impl ExactSizeIterator<Item = [u32; N]>,
    ) {
        if primitives.len() == 0 {
            return;
        }
        let fits_u16 = source.geometry.vertices().len() <= 1 << u16::BITS;
        let class = if fits_u16 {
            "osg::DrawElementsUShort"
        } else {
            "osg::DrawElementsUInt"
        };
        let key = source.buffer_key(BufferKind::PrimitiveSet(mode));
        self.write_object(class, key, |writer| {
            let stream = &mut writer.stream;
            stream
                .absent_fields("BufferObject")
                .default_fields("NumInstances", 0)
                .field("Mode", EnumValue::from_table(PRIMITIVE_MODES, mode))
                .field("vector", (N * primitives.len()) as u32)
                .open(Braces);
            for indices in primitives {
                if fits_u16 {
                    stream.new_line().write(indices.map(|index| index as u16));
                } else {
                    stream.new_line().write(indices);
                }
            }
            stream.close();
        });
    }

    fn write_positions(&mut self, source: OffsetGeometry<'_>) {
        let geometry = source.geometry;
        let offset = source.offset.unwrap_or_default();
        self.write_object_field("VertexArray", geometry.vertex(0), |writer, _| {
            let key = source.buffer_key(BufferKind::Positions);
            writer.write_object("osg::Vec3Array", key, |writer| {
                let positions = match source.shape {
                    Shape::Posed(pose) => pose
                        .vertices()
                        .map(|vertex| to_f32(vertex - offset))
                        .collect(),
                    _ => writer.export.round_to_f32(geometry, offset),
                };
                writer.write_array_fields(Binding::PerVertex, positions.into_iter());
            });
        });
    }

    fn write_normals(&mut self, source: OffsetGeometry<'_>) {
        let geometry = match source.shape {
            Shape::Posed(pose) => pose,
            _ => source.geometry,
        };
        self.write_object_field("NormalArray", geometry.normal(0), |writer, _| {
            let normal_at = |vertex| <[f64; 3]>::from(geometry.normal(vertex).unwrap_or_default());
            writer.write_vertex_array("osg::Vec3Array", source, BufferKind::Normals, normal_at);
        });
    }

    /// Writes the vertex colours if there are any, and otherwise the drawable's `overall_color`.
    fn write_colors(&mut self, source: OffsetGeometry<'_>, overall_color: Option<[f64; 4]>) {
        let geometry = source.geometry;
        let first_color = geometry.color(0).or(overall_color);
        self.write_object_field("ColorArray", first_color, |writer, first_color| {
            if geometry.color(0).is_some() {
                let color_at = |vertex| geometry.color(vertex).unwrap_or_default();
                writer.write_vertex_array("osg::Vec4Array", source, BufferKind::Colors, color_at);
            } else {
                writer.write_object("osg::Vec4Array", None, |writer| {
                    let color = first_color.map(|channel| channel as f32);
                    writer.write_array_fields(Binding::Overall, [color].into_iter());
                });
            }
        });
    }

    /// Writes the UVs, if there are any, as the array of texture unit 0.
    fn write_uvs(&mut self, source: OffsetGeometry<'_>) {
        let geometry = source.geometry;
        let has_uvs = geometry.uv(0).is_some();
        self.stream
            .field_unless_default("TexCoordArrayList", u32::from(has_uvs), 0);
        if has_uvs {
            let uv_at = |vertex| <[f64; 2]>::from(geometry.uv(vertex).unwrap_or_default());
            self.stream.open(Braces);
            self.write_vertex_array("osg::Vec2Array", source, BufferKind::Uvs, uv_at);
            self.stream.close();
        }
    }

    /// Writes a shared array of `f32` vectors, with the value of `value_at` for each vertex.
    fn write_vertex_array<const N: usize>(
        &mut self,
        class: &str,
        source: OffsetGeometry<'_>,
        kind: BufferKind,
        value_at: impl Fn(u32) -> [f64; N],
    ) {
        let vertices = 0..source.geometry.vertices().len() as u32;
        let elements = vertices.map(|vertex| value_at(vertex).map(|component| component as f32));
        self.write_object(class, source.buffer_key(kind), |writer| {
            writer.write_array_fields(Binding::PerVertex, elements);
        });
    }

    pub(super) fn write_array_fields(
        &mut self,
        binding: Binding,
        elements: impl ExactSizeIterator<Item: Serialize>,
    ) {
        self.stream
            .absent_fields("BufferObject")
            .field("Binding", EnumValue::from_table(BINDINGS, binding))
            .default_fields("Normalize PreserveDataType", false)
            .begin_field("vector")
            .list(Braces, elements);
    }
}
