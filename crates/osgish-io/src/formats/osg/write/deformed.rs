//! Writes the fields of `osgAnimation::RigGeometry` and `osgAnimation::MorphGeometry`.

use std::collections::BTreeMap;
use std::ptr;

use nalgebra::Vector3;
use osgish_core::{Morph, MorphTarget, NodeRef, Skin};

use super::class::OsgClass;
use super::output_stream::{EnumValue, to_f32};
use super::plan::SignedTarget;
use super::{ObjectKey, Writer};
use crate::formats::osg::objects::array::Binding;
use crate::formats::osg::stream::Bracket::Block;

impl Writer<'_> {
    /// Writes a rig's `InfluenceMap`, which lists the vertices and weights of each bone.
    pub(super) fn write_influences(&mut self, node: NodeRef<'_>, skin: &Skin) {
        let plan = self.plan;
        let joint_bones = &plan.node(node).joint_bones;
        let bones = joint_bones.iter().flatten();
        let mut influences: BTreeMap<usize, Vec<(i32, f32)>> =
            bones.map(|&bone| (bone, Vec::new())).collect();
        for vertex in 0..skin.vertex_count() {
            // The weights are normalised, because OSG cannot normalise tiny ones.
            let weights = skin
                .weights(vertex)
                .filter_map(|(joint, weight)| Some((joint_bones[joint]?, weight)));
            let total: f64 = weights.clone().map(|(_, weight)| weight).sum();
            for (bone, weight) in weights {
                let entry = (vertex as i32, (weight / total) as f32);
                influences.entry(bone).or_default().push(entry);
            }
        }

        self.write_list("InfluenceMap", influences, |writer, (bone, entries)| {
            writer
                .stream
                .field("VertexInfluence", &*plan.bones[bone].name)
                .list(Block, entries);
        });
    }

    /// Writes the fields that a `MorphGeometry` adds to a geometry.
    pub(super) fn write_morph_fields(&mut self, node: NodeRef<'_>, morph: &Morph) {
        let targets: Vec<&MorphTarget> = morph.targets().collect();
        let has_normals = targets
            .iter()
            .any(|target| target.normal_offsets().is_some());

        self.stream.field("Method", EnumValue::new("RELATIVE", 1));
        let signed_targets = &self.plan.node(node).morph_targets;
        self.write_list("MorphTargets", signed_targets, |writer, signed| {
            writer.stream.field("MorphTarget", to_f32([signed.weight]));
            writer.write_target(targets[signed.index], signed, has_normals);
        });
        self.stream
            .field_unless_default("MorphNormals", has_normals, true)
            .absent_fields("VertexData NormalData MorphTransformImplementation");
    }

    /// Writes a morph target as a geometry of offsets. OSG morphs the normals only if every target
    /// has some, so `has_normals` is the same for the whole morph.
    fn write_target(&mut self, target: &MorphTarget, signed: &SignedTarget, has_normals: bool) {
        let (sign, name) = match signed.is_negated {
            false => (1.0, target.name().map(String::from)),
            true => (-1.0, target.name().map(|name| format!("-{name}"))),
        };
        let key = ObjectKey::MorphTarget(ptr::from_ref(target).addr(), signed.is_negated);
        let write_offsets = |writer: &mut Self, offsets: Vec<Vector3<f64>>| {
            writer.write_object("osg::Vec3Array", None, |writer| {
                let elements = offsets.iter().map(|offset| to_f32(offset * sign));
                writer.write_array_fields(Binding::PerVertex, elements);
            });
        };
        let normals = has_normals.then(|| match target.normal_offsets() {
            Some(offsets) => offsets.collect(),
            None => vec![Vector3::zeros(); target.offsets().len()],
        });

        self.write_named_object("osg::Geometry", name.as_deref(), Some(key), |writer| {
            writer.write_added_node_fields(&[], None);
            writer.write_drawable_fields(None, u32::MAX, OsgClass::Geometry);
            writer.stream.default_fields("PrimitiveSetList", 0_u32);
            writer.write_object_field(
                "VertexArray",
                Some(target.offsets().collect()),
                write_offsets,
            );
            writer.write_object_field("NormalArray", normals, write_offsets);
            writer
                .stream
                .absent_fields("ColorArray SecondaryColorArray FogCoordArray")
                .default_fields("TexCoordArrayList VertexAttribArrayList", 0_u32);
        });
    }
}
