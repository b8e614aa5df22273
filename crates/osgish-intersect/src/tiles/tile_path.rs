//! Node paths that cross tile boundaries. A *tile* is the part of a scene that one file holds.

use osgish_core::Scene;
use osgish_core::internal::PathKey;

/// A node path from the root of a tiled scene.
///
/// The path holds no node ids, so it stays valid after its tiles are evicted. Paths sort in
/// traversal order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TilePath {
    /// The index of the child that the path follows at each node.
    child_indices: Vec<u32>,
    /// The names of the named nodes on the path, each preceded by a slash.
    names: String,
}

impl TilePath {
    /// Returns `self` followed by `path`. `self` leads to a tile, `scene` is that tile's scene, and
    /// `path` is a path in `scene`.
    pub fn join(&self, path: &PathKey, scene: &Scene) -> Self {
        let node = |id| scene.node(id).expect("the path's nodes are in the scene");
        let links: Vec<_> = path.links_up(scene).collect();
        let mut joined = self.clone();

        let child_indices = links.iter().rev().map(|link| {
            let index = node(link.to).child_links().index_of(link.serial);
            index.expect("a parent lists each link to its children") as u32
        });
        joined.child_indices.extend(child_indices);

        let ids = links
            .iter()
            .rev()
            .map(|link| link.to)
            .chain([path.bottom()]);
        let names = ids.filter_map(|id| node(id).name());
        joined.names.extend(names.flat_map(|name| ["/", name]));
        joined
    }

    /// Returns whether this path passes through, or ends at, the end of `prefix`.
    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.child_indices.starts_with(&prefix.child_indices)
    }

    /// Returns the names of the named nodes on the path, joined by slashes.
    pub(crate) fn names(&self) -> &str {
        self.names.get(1..).unwrap_or_default()
    }
}
