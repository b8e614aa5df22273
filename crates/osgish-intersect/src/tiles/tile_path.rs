use osgish_core::Scene;
use osgish_core::internal::PathKey;

/// A path from the root of a whole world, which outlasts the parts that it leads through.
/// Labels sort in the order of traversal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TilePath {
    /// Which child is taken at each step.
    turns: Vec<u32>,
    /// Each with a slash in front.
    names: String,
}

impl TilePath {
    /// Goes on by a path in the part that hangs here.
    pub fn join(&self, path: &PathKey, scene: &Scene) -> Self {
        let node = |id| scene.node(id).expect("the path stands");
        let links = Vec::from_iter(path.links_up(scene));
        let mut label = self.clone();
        let turns = (links.iter().rev()).map(|up| node(up.to).child_links().index_of(up.serial));
        (label.turns).extend(turns.map(|turn| turn.expect("a link has two ends") as u32));
        let nodes = links.iter().rev().map(|up| up.to).chain([path.bottom()]);
        let names = nodes.filter_map(|id| node(id).name());
        label.names.extend(names.flat_map(|name| ["/", name]));
        label
    }

    pub(crate) fn names(&self) -> &str {
        self.names.get(1..).unwrap_or_default()
    }
}
