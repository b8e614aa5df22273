//! Lists the descriptions and named values of a whole scene, with one chain of files in memory.

use std::collections::HashSet;

use osgish_core::{Flow, Metadata, NodeRef, Scene, Traversal};

use super::Pager;
use super::loader::{Ancestors, FileId};
use crate::import::external_ref::ExternalRef;

/// Nodes' metadata, each with the node's path as `NodePath::display` formats it.
type Listing = Vec<(String, Metadata)>;

impl Pager {
    /// Returns what [`metadata_of`](Self::metadata_of) returns for the fully loaded scene.
    ///
    /// After a [`census`](Self::census), this reads nothing unless a linked file has metadata.
    #[doc(hidden)]
    pub fn metadata(&self) -> Vec<(String, Metadata)> {
        if !self.loader.may_any_file_have_metadata() {
            return Self::metadata_of(&self.scene);
        }
        let mut listing = Vec::new();
        let ancestors = Ancestors::default();
        self.list_file(
            &self.scene,
            "",
            &ancestors,
            &mut HashSet::new(),
            &mut listing,
        );
        listing
    }

    /// Returns the path and the metadata of each node that has any, depth first. Inactive and
    /// masked nodes count too, and a shared node is listed once. No file is read.
    #[doc(hidden)]
    pub fn metadata_of(scene: &Scene) -> Vec<(String, Metadata)> {
        let mut listing = Vec::new();
        list_scene(scene, "", &mut listing, |_, _, _| {});
        listing
    }

    /// Lists a scene, and each of its linked files that is not in `listed_files`.
    fn list_file(
        &self,
        scene: &Scene,
        prefix: &str,
        ancestors: &Ancestors,
        listed_files: &mut HashSet<FileId>,
        listing: &mut Listing,
    ) {
        list_scene(scene, prefix, listing, |external, names, listing| {
            if let Some(reference) = ExternalRef::from_node(external)
                && let Some(ancestors) = self.loader.checked_ancestors(ancestors, &reference)
                && let id = FileId::from_path(&reference.file)
                && listed_files.insert(id)
                && !self.loader.is_leaf_without_metadata(id)
                && let Some(file_scene) = self.loader.read(&reference)
            {
                self.list_file(&file_scene, names, &ancestors, listed_files, listing);
            }
        });
    }
}

/// Lists a scene's own nodes, and calls `list_unloaded` at each link to an unloaded file.
///
/// `prefix` holds the names above the scene, each preceded by a slash. `list_unloaded` gets the
/// names down to the link in the same form.
fn list_scene(
    scene: &Scene,
    prefix: &str,
    listing: &mut Listing,
    mut list_unloaded: impl FnMut(NodeRef<'_>, &str, &mut Listing),
) {
    let mut names = prefix.to_owned();
    // The length of `names` above each node of the current path, and below the last.
    let mut lengths = vec![names.len()];
    scene.visit(Traversal::every_node(), |visit| {
        let node = visit.node();
        lengths.truncate(visit.depth() + 1);
        names.truncate(lengths[visit.depth()]);
        names.extend(node.name().into_iter().flat_map(|name| ["/", name]));
        lengths.push(names.len());

        if !node.metadata().is_empty() {
            let path = names.get(1..).unwrap_or_default();
            listing.push((path.to_owned(), node.metadata().clone()));
        }
        if node.is_unloaded() {
            list_unloaded(node, &names, listing);
        }
        Flow::Continue
    });
}
