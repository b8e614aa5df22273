//! Takes what came from [outside the scene's folder](crate::files::outside) out of a scene before it is
//! written. Textures are checked later, as each is about to be embedded.

use std::borrow::Cow;
use std::io;

use osgish_core::{Flow, NodeRef, Scene, Traversal};

use super::Export;
use crate::files::outside::{OutsideFile, OutsideGeometry, OutsideMaterial};
use crate::import::external_ref::ExternalRef;

/// The part of a scene that a format holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Coverage {
    /// Every node, and links to other scenes.
    WholeGraph,
    /// Only what a query reaches, and no links to other scenes.
    ActiveNodes,
}

/// Returns the scene with its outside files unloaded and its outside materials removed.
///
/// # Errors
/// If the format would have to hold geometry from outside.
pub(crate) fn without_outside_content<'a>(
    scene: &'a Scene,
    coverage: Coverage,
    export: &mut Export,
) -> io::Result<Cow<'a, Scene>> {
    let traversal = match coverage {
        Coverage::WholeGraph => Traversal::every_node(),
        Coverage::ActiveNodes => Traversal::default().once_per_node(),
    };
    let mut refusal = None;
    let mut externals = Vec::new();
    let mut painted_nodes = Vec::new();
    scene.visit(traversal, |visit| {
        let node = visit.node();
        let linked_file = outside_linked_file(node);
        refusal = match coverage {
            Coverage::WholeGraph => outside_geometry(node),
            Coverage::ActiveNodes => outside_geometry(node).or(linked_file),
        }
        .cloned();
        if refusal.is_some() {
            return Flow::Stop;
        }
        if let Some(outside) = node.data::<OutsideMaterial>()
            && node.material() == Some(&outside.material)
        {
            export.warn(outside.file.to_string());
            painted_nodes.push(node.id());
        }
        let Some(file) = linked_file else {
            return Flow::Continue;
        };
        export.warn(file.to_string());
        externals.push(node.id());
        Flow::Prune
    });
    if let Some(file) = refusal {
        return Err(io::Error::other(file));
    }

    const REACHABLE: &str = "the node was reached through no outside file";
    let mut scene = Cow::Borrowed(scene);
    for node in painted_nodes {
        scene
            .to_mut()
            .node_mut(node)
            .expect(REACHABLE)
            .set_material(None);
    }
    for external in externals {
        scene.to_mut().remove_children(external).expect(REACHABLE);
    }
    Ok(scene)
}

/// Returns the outside file that a node came from, whether through a link or a side file.
pub(crate) fn outside_source(node: NodeRef<'_>) -> Option<&OutsideFile> {
    outside_geometry(node).or_else(|| node.ancestors().find_map(outside_linked_file))
}

fn outside_geometry(node: NodeRef<'_>) -> Option<&OutsideFile> {
    node.data().map(|OutsideGeometry(file)| file)
}

/// Returns the outside file that an external has loaded.
fn outside_linked_file(node: NodeRef<'_>) -> Option<&OutsideFile> {
    let link: &ExternalRef = node.data()?;
    link.outside.as_ref().filter(|_| !node.is_unloaded())
}
