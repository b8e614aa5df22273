//! Binds meshes to copies of their joints, where OSG cannot use the joints themselves.
//!
//! The meshes get a skeleton of their own, directly above them. Its bones retrace the way through
//! the scene graph from the mesh to each joint: they undo each transform on the way up, and repeat
//! each transform on the way down. The channels of those transforms are copied too.

use std::collections::HashMap;
use std::io;

use osgish_core::{NodeId, NodeRef};

use super::skeletons::Meshes;
use super::stacks::Stack;
use super::{Planner, Wrapper};
use crate::export::first_ancestors;

/// The bones that measure joints in the frame of one *base* node.
struct Frame<'a> {
    /// The base and its ancestors, from the bottom up.
    ancestors: Vec<NodeRef<'a>>,
    /// The index of each node in `ancestors`.
    levels: HashMap<NodeId, usize>,
    /// Bone `i` has the frame of ancestor `i`. One after the last ancestor's has the world's frame.
    /// The list grows on demand.
    ancestor_bones: Vec<usize>,
    /// The bone of each node that is not among `ancestors`.
    copies: HashMap<NodeId, usize>,
}

impl<'a> Planner<'a> {
    pub(super) fn bind_to_copies(&mut self, meshes: &Meshes<'a>) -> io::Result<()> {
        let top = meshes.top;
        let scene = top.scene();
        let mut top_bones = Vec::new();
        let mut frames = HashMap::new();
        for &(drawable, skin) in &meshes.skins {
            let offset_bits = skin.offset().map(f64::to_bits);
            for joint in skin.joints() {
                let base = scene.node(joint.skeleton.unwrap_or(top.id()));
                let (Ok(node), Ok(base)) = (scene.node(joint.node), base) else {
                    self.plan.node_mut(drawable).joint_bones.push(None);
                    continue;
                };
                let frame = frames.entry((base.id(), offset_bits)).or_insert_with(|| {
                    let bone = self.add_bone(Stack::fixed(skin.offset()), "base", top);
                    top_bones.push(bone);
                    Frame::new(base, bone)
                });
                let copy = self.copy_of(node, frame, top)?;
                let bone = self.bind(copy, joint.inverse_bind, top);
                self.plan.node_mut(drawable).joint_bones.push(Some(bone));
            }
        }

        if !top_bones.is_empty() {
            self.export.warn(
                "a skin is bound to copies of its joints, because OSG cannot use the joints where \
                 they are; clips move the copies too",
            );
            let wrapper = Wrapper::Skeleton(top_bones);
            self.plan.node_mut(top).wrappers.push(wrapper);
        }
        Ok(())
    }

    /// Returns the bone that has a node's frame.
    fn copy_of(
        &mut self,
        node: NodeRef<'a>,
        frame: &mut Frame<'a>,
        place: NodeRef<'a>,
    ) -> io::Result<usize> {
        // Climb to a node that has a bone, or else to world space.
        let mut climbed = Vec::new();
        let mut known = None;
        let mut level = frame.ancestors.len();
        for ancestor in first_ancestors(node) {
            known = frame.copies.get(&ancestor.id()).copied();
            level = frame.levels.get(&ancestor.id()).copied().unwrap_or(level);
            if known.is_some() || level < frame.ancestors.len() {
                break;
            }
            climbed.push(ancestor);
        }

        let mut bone = known.map_or_else(|| self.ancestor_bone(level, frame, place), Ok)?;
        for node in climbed.into_iter().rev() {
            let stack = self.copy_stack(node)?;
            bone = self.add_child(bone, node, stack, "copy", place);
            frame.copies.insert(node.id(), bone);
        }
        Ok(bone)
    }

    fn ancestor_bone(
        &mut self,
        level: usize,
        frame: &mut Frame<'a>,
        place: NodeRef<'a>,
    ) -> io::Result<usize> {
        for below in frame.ancestor_bones.len() - 1..level {
            let node = frame.ancestors[below];
            let mut bone = frame.ancestor_bones[below];
            if node.transform().is_some() || node.camera_node().is_some() {
                let stack = self.copy_stack(node)?.inverse(&mut self.budget)?;
                bone = self.add_child(bone, node, stack, "inverse", place);
            }
            frame.ancestor_bones.push(bone);
        }
        Ok(frame.ancestor_bones[level])
    }

    /// Returns a copy of a node's stack, and charges its channels to the budget.
    fn copy_stack(&mut self, node: NodeRef<'_>) -> io::Result<Stack> {
        let stack = self.stack_or_default(node);
        self.budget.charge(stack.copy_cost())?;
        Ok(stack)
    }

    /// Adds a bone below `parent`, and names it after `original` and a suffix.
    fn add_child(
        &mut self,
        parent: usize,
        original: NodeRef<'_>,
        stack: Stack,
        suffix: &str,
        place: NodeRef<'_>,
    ) -> usize {
        self.warn_if_skins_cannot_follow(original);
        let name = format!("{}_{suffix}", original.name().unwrap_or("bone"));
        let child = self.add_bone(stack, &name, place);
        self.plan.bones[parent].added_children.push(child);
        child
    }
}

impl<'a> Frame<'a> {
    fn new(base: NodeRef<'a>, base_bone: usize) -> Self {
        let ancestors: Vec<NodeRef<'a>> = first_ancestors(base).collect();
        Self {
            levels: ancestors.iter().map(|node| node.id()).zip(0..).collect(),
            ancestors,
            ancestor_bones: vec![base_bone],
            copies: HashMap::new(),
        }
    }
}
