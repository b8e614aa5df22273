//! Writes the nodes that the [plan](super::plan) adds to the scene: wrappers and bones.

use std::slice;

use nalgebra::Matrix4;
use osgish_core::{NodeRef, ReferenceFrame};

use super::class::OsgClass;
use super::plan::{Bone, Callback, Wrapper};
use super::{ObjectKey, Step, Writer};

impl<'a> Writer<'a> {
    /// Writes a node's wrapper up to its first child, and returns the steps that complete it.
    /// `level` is the wrapper's index, counted from the innermost.
    pub(super) fn enter_wrapper(&mut self, node: NodeRef<'a>, level: usize) -> Vec<Step<'a>> {
        let wrapper = &self.plan.node(node).wrappers[level];
        let (class, callbacks, bones): (_, &[Callback], &[usize]) = match wrapper {
            Wrapper::Geode(callback) => (OsgClass::Geode, slice::from_ref(callback), &[]),
            Wrapper::Group(callback) => (OsgClass::Group, slice::from_ref(callback), &[]),
            Wrapper::Recentering(_) => (OsgClass::MatrixTransform, &[], &[]),
            Wrapper::Skeleton(bones) => (OsgClass::Skeleton, &[Callback::UpdateSkeleton], bones),
        };
        if !self.begin_object(class.name(), Some(ObjectKey::Wrapper(node.id(), level))) {
            return Vec::new();
        }
        self.write_object_fields(None);
        self.write_added_node_fields(callbacks, None);
        self.stream
            .begin_list(class.children_field(), bones.len() + 1);

        let bones = bones
            .iter()
            .map(|&bone| Step::AddedBone(&self.plan.bones[bone]));
        let rest = [Step::Wrapped(node, level), Step::LeaveWrapper(wrapper)];
        bones.chain(rest).collect()
    }

    pub(super) fn end_wrapper(&mut self, wrapper: &Wrapper) {
        self.stream.close();
        let matrix = match wrapper {
            Wrapper::Geode(_) | Wrapper::Group(_) => None,
            Wrapper::Recentering(offset) => Some(Matrix4::new_translation(offset)),
            Wrapper::Skeleton(_) => Some(Matrix4::identity()),
        };
        if let Some(matrix) = matrix {
            self.write_matrix_transform(ReferenceFrame::Relative, matrix);
        }
        self.stream.close();
    }

    /// Writes an added bone up to its first child, and returns the steps that complete it.
    pub(super) fn enter_added_bone(&mut self, bone: &'a Bone) -> Vec<Step<'a>> {
        let (matrix, callback) = bone.added.as_ref().expect("the bone is not in the scene");
        self.begin_object(OsgClass::Bone(bone).name(), None);
        self.write_object_fields(Some(&bone.name));
        self.write_added_node_fields(slice::from_ref(callback), None);
        if bone.added_children.is_empty() {
            self.stream.absent_fields("Children");
        } else {
            self.stream
                .begin_list("Children", bone.added_children.len());
        }
        let leave = Step::LeaveAddedBone(bone, matrix);
        self.added_children(bone).chain([leave]).collect()
    }

    pub(super) fn end_added_bone(&mut self, bone: &Bone, matrix: Matrix4<f64>) {
        if !bone.added_children.is_empty() {
            self.stream.close();
        }
        self.write_matrix_transform(ReferenceFrame::Relative, matrix);
        self.write_bone_fields(bone);
        self.stream.close();
    }

    /// Returns the steps that write the added bones below a bone.
    pub(super) fn added_children(
        &self,
        bone: &'a Bone,
    ) -> impl Iterator<Item = Step<'a>> + use<'a> {
        let bones = &self.plan.bones;
        let children = bone.added_children.iter();
        children.map(|&child| Step::AddedBone(&bones[child]))
    }
}
