//! Stops writers from copying content that came from outside the scene's folder.
//!
//! An *outside file* is a file that the scene refers to, but that lies [outside the scene's
//! folder](crate::files::outside). Copying such a file could leak the user's private data. Textures
//! are not handled here: each is checked just before it is embedded.
//!
//! An *external node* is a node that links to another scene file, whether or not that file is an
//! outside file.

use std::borrow::Cow;
use std::collections::HashSet;
use std::io;

use osgish_core::{Flow, NodeRef, Scene, Traversal};

use super::Export;
use crate::files::outside::{OutsideFile, OutsideGeometry, OutsideMaterial};
use crate::import::external_ref::ExternalRef;

/// The part of a scene that a format can store.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    /// Every node, including references to other scene files.
    WholeGraph,
    /// Only the active nodes, such as the enabled children of a switch. References to other scene
    /// files cannot be stored.
    ActiveNodes,
}

/// Returns the scene with two kinds of content removed: linked scenes that were loaded from outside
/// files, and materials that were defined in outside files.
///
/// # Errors
/// If the output would have to contain geometry from an outside file.
pub(crate) fn without_outside_content<'a>(
    scene: &'a Scene,
    coverage: Coverage,
    export: &mut Export,
) -> io::Result<Cow<'a, Scene>> {
    let traversal = match coverage {
        Coverage::WholeGraph => Traversal::every_node(),
        Coverage::ActiveNodes => Traversal::default().once_per_node(),
    };

    // Find the outside content.
    let mut forbidden_file = None;
    let mut outside_externals = Vec::new();
    let mut nodes_with_outside_material = Vec::new();
    scene.visit(traversal, |visit| {
        let node = visit.node();
        let linked_file = outside_linked_file(node);
        forbidden_file = match coverage {
            Coverage::WholeGraph => outside_geometry(node),
            Coverage::ActiveNodes => outside_geometry(node).or(linked_file),
        }
        .cloned();
        if forbidden_file.is_some() {
            return Flow::Stop;
        }
        if let Some(outside) = node.data::<OutsideMaterial>()
            && node.material() == Some(&outside.material)
        {
            export.warn(outside.file.to_string());
            nodes_with_outside_material.push(node.id());
        }
        let Some(file) = linked_file else {
            return Flow::Continue;
        };
        export.warn(file.to_string());
        outside_externals.push(node.id());
        Flow::Prune
    });
    if let Some(file) = forbidden_file {
        return Err(io::Error::other(file));
    }

    // Remove the outside content from a copy of the scene. The copy is made only if there is
    // something to remove.
    const STILL_IN_SCENE: &str =
        "the node is still in the scene, because the search skipped removed children";
    let mut scene = Cow::Borrowed(scene);
    for node in nodes_with_outside_material {
        scene
            .to_mut()
            .node_mut(node)
            .expect(STILL_IN_SCENE)
            .set_material(None);
    }
    for external in outside_externals {
        scene
            .to_mut()
            .remove_children(external)
            .expect(STILL_IN_SCENE);
    }
    Ok(scene)
}

/// Returns the scene's nodes that have no [`outside_source`], in linear time.
///
/// A writer of [active nodes](Coverage::ActiveNodes) must use this to search the whole graph,
/// because [`without_outside_content`] leaves the inactive outside nodes in its scene.
pub(crate) fn inside_nodes(scene: &Scene) -> impl Iterator<Item = NodeRef<'_>> {
    let nodes = || scene.root_node().descendants();
    let links = nodes().filter(|&node| outside_linked_file(node).is_some());
    let mut stack: Vec<_> = links.flat_map(|link| link.children()).collect();
    let mut linked = HashSet::new();
    while let Some(node) = stack.pop() {
        if linked.insert(node.id()) {
            stack.extend(node.children());
        }
    }
    nodes().filter(move |&node| !linked.contains(&node.id()) && outside_geometry(node).is_none())
}

/// Returns the outside file that a node depends on: either a source of its geometry, or the linked
/// scene that contains the node.
pub(crate) fn outside_source(node: NodeRef<'_>) -> Option<&OutsideFile> {
    outside_geometry(node).or_else(|| node.ancestors().find_map(outside_linked_file))
}

/// Returns the outside file that a node's geometry depends on, such as a glTF buffer.
fn outside_geometry(node: NodeRef<'_>) -> Option<&OutsideFile> {
    node.data().map(|OutsideGeometry(file)| file)
}

/// Returns the file that an external node links to, if that file is loaded and is an outside file.
fn outside_linked_file(node: NodeRef<'_>) -> Option<&OutsideFile> {
    let external_ref: &ExternalRef = node.data()?;
    external_ref
        .outside
        .as_ref()
        .filter(|_| !node.is_unloaded())
}
