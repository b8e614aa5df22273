//! Drawables, with their primitive sets and arrays.

use nalgebra::Vector3;
use osgish_core::{BoundingBox, Geometry, NodeRef, PrimitiveMode, UserBound};

use super::node::{Form, xyz};
use super::pen::{Named, Put};
use super::{Shared, Vertices, Writer};
use crate::formats::osg::objects::array::{BINDINGS, Binding};
use crate::formats::osg::objects::primitive_set::PRIMITIVE_MODES;
use crate::formats::osg::stream::Bracket::{Block, Braces};

/// What drawables that show the same geometry have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Set(PrimitiveMode),
    Positions,
    Normals,
    Colors,
    Uvs,
}

impl Writer<'_> {
    /// With an `offset`, the caller has written a transform that adds it.
    pub(super) fn drawable(&mut self, node: NodeRef<'_>, offset: Option<Vector3<f64>>) {
        let geometry = node.geometry().expect("it is a drawable");
        let vertices = offset.map_or(Vertices::AsTheyAre, |_| Vertices::AboutTheirCenter);
        let shared = Shared::Node(node.id(), vertices);
        if !self.open_object(Form::Drawable.class(), Some(shared), node.name()) {
            return;
        }
        self.node_part(node, &Form::Drawable);
        let offset = offset.unwrap_or_default();
        if let Some(UserBound::AtLeastBox(BoundingBox { min, max })) = node.user_bound() {
            (self.pen.present("InitialBound").open(Block))
                .field("Minimum", xyz(min - offset))
                .field("Maximum", xyz(max - offset))
                .close();
        } else {
            self.pen.absent("InitialBound");
        }
        (self.pen.absent("ComputeBoundingBoxCallback Shape"))
            .usual("SupportsDisplayList UseDisplayList", true)
            .usual("UseVertexBufferObjects", false)
            .usual("NodeMask", node.mask().bits())
            .usual("CullingActive", true);
        let shared = |part| Some(Shared::Part(geometry.clone(), vertices, part));
        self.primitive_sets(geometry, shared);
        let array_color = node
            .material()
            .and_then(|material| material.state().array_color);
        self.arrays(geometry, array_color, offset, shared);
        self.pen.close();
    }

    fn primitive_sets(
        &mut self,
        geometry: &Geometry,
        shared: impl Fn(Part) -> Option<Shared> + Copy,
    ) {
        let counts = [
            geometry.triangle_count(),
            geometry.lines().len(),
            geometry.points().len(),
        ];
        let sets = counts.iter().filter(|&&count| count > 0).count() as u32;
        self.pen.unless("PrimitiveSetList", sets, 0);
        if sets > 0 {
            self.pen.open(Braces);
            self.set(
                geometry,
                PrimitiveMode::Triangles,
                geometry.triangles(),
                shared,
            );
            self.set(geometry, PrimitiveMode::Lines, geometry.lines(), shared);
            self.set(
                geometry,
                PrimitiveMode::Points,
                geometry.points().map(|it| [it]),
                shared,
            );
            self.pen.close();
        }
    }

    fn set<const N: usize>(
        &mut self,
        geometry: &Geometry,
        mode: PrimitiveMode,
        primitives: impl ExactSizeIterator<Item = [u32; N]>,
        shared: impl Fn(Part) -> Option<Shared>,
    ) {
        let is_short = geometry.vertices().len() <= 1 << u16::BITS;
        let class = match primitives.len() {
            0 => return,
            _ if is_short => "osg::DrawElementsUShort",
            _ => "osg::DrawElementsUInt",
        };
        self.object(class, shared(Part::Set(mode)), |it| {
            (it.pen.absent("BufferObject").usual("NumInstances", 0))
                .field("Mode", Named::of(PRIMITIVE_MODES, mode))
                .field("vector", (N * primitives.len()) as u32)
                .open(Braces);
            for indices in primitives {
                if is_short {
                    it.pen.line().put(indices.map(|index| index as u16));
                } else {
                    it.pen.line().put(indices);
                }
            }
            it.pen.close();
        });
    }

    fn arrays(
        &mut self,
        geometry: &Geometry,
        array_color: Option<[f64; 4]>,
        offset: Vector3<f64>,
        shared: impl Fn(Part) -> Option<Shared>,
    ) {
        let all = 0..geometry.vertices().len() as u32;
        self.reference("VertexArray", geometry.vertex(0), |it, _| {
            it.array("osg::Vec3Array", shared(Part::Positions), |it| {
                it.export.round_to_f32(geometry, offset).into_iter()
            });
        });
        let normal = |at| geometry.normal(at).unwrap_or_default().cast::<f32>().data.0;
        self.reference("NormalArray", geometry.normal(0), |it, _| {
            it.array("osg::Vec3Array", shared(Part::Normals), |_| {
                all.clone().map(normal)
            });
        });
        let color = |at| {
            geometry
                .color(at)
                .unwrap_or_default()
                .map(|part| part as f32)
        };
        self.reference(
            "ColorArray",
            geometry.color(0).or(array_color),
            |writer, first| {
                if geometry.color(0).is_some() {
                    writer.array("osg::Vec4Array", shared(Part::Colors), |_| {
                        all.clone().map(color)
                    });
                } else {
                    writer.object("osg::Vec4Array", None, |writer| {
                        writer.array_fields(
                            Binding::Overall,
                            [first.map(|part| part as f32)].into_iter(),
                        );
                    });
                }
            },
        );
        self.pen.absent("SecondaryColorArray FogCoordArray");
        let units = u32::from(geometry.uv(0).is_some());
        self.pen.unless("TexCoordArrayList", units, 0);
        if units > 0 {
            let uv = |at| {
                geometry
                    .uv(at)
                    .unwrap_or_default()
                    .coords
                    .cast::<f32>()
                    .data
                    .0
            };
            self.pen.open(Braces);
            self.array("osg::Vec2Array", shared(Part::Uvs), |_| all.map(uv));
            self.pen.close();
        }
        self.pen.usual("VertexAttribArrayList", 0_u32);
    }

    fn array<I: ExactSizeIterator<Item: Put>>(
        &mut self,
        class: &str,
        shared: Option<Shared>,
        elements: impl FnOnce(&mut Self) -> I,
    ) {
        self.object(class, shared, |it| {
            let elements = elements(it);
            it.array_fields(Binding::PerVertex, elements);
        });
    }

    fn array_fields(&mut self, binding: Binding, elements: impl ExactSizeIterator<Item: Put>) {
        (self.pen.absent("BufferObject"))
            .field("Binding", Named::of(BINDINGS, binding))
            .usual("Normalize PreserveDataType", false)
            .line()
            .word("vector")
            .list(Braces, elements);
    }
}
