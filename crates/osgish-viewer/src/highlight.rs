//! Finds the draws that belong to highlighted nodes.
//!
//! A [`Draw`] has no node path. So a second traversal, which enters only the highlighted subgraphs
//! and their ancestors, repeats the cull's matrices, and those identify the instances.

use std::collections::{HashMap, HashSet};

use osgish_core::internal::with_ancestors;
use osgish_core::{Cull, Draw, Flow, Matrix4, NodeId, NodePath, NodeRef, Scene, Traversal};
use osgish_render::internal::split_layers;

/// An sRGB colour, with channels from 0 to 1.
type Color = [f64; 3];

/// An instance's identity: the camera node of its layer, its drawable and the bits of its matrix.
type InstanceKey = (Option<NodeId>, NodeId, Matrix4<u64>);

/// The highlighted nodes and paths, listed by their last nodes.
#[derive(Debug, Default)]
pub(crate) struct Highlights(HashMap<NodeId, Vec<(Vec<NodeId>, Color)>>);

/// The highlighted instances in one draw list.
#[derive(Default)]
pub(crate) struct HighlightedDraws(HashMap<InstanceKey, Color>);

impl Highlights {
    pub(crate) fn insert(&mut self, path: &NodePath, color: Color) {
        self.remove(path);
        if let Some(last) = path.last() {
            let entries = self.0.entry(last).or_default();
            entries.push((path.nodes().collect(), color));
        }
    }

    pub(crate) fn remove(&mut self, path: &NodePath) {
        if let Some(last) = path.last()
            && let Some(entries) = self.0.get_mut(&last)
        {
            entries.retain(|(nodes, _)| !path.nodes().eq(nodes.iter().copied()));
            if entries.is_empty() {
                self.0.remove(&last);
            }
        }
    }

    /// Returns the highlighted instances among those that `cull` has listed for `scene`.
    pub(crate) fn find_draws(&self, scene: &Scene, cull: &Cull) -> HighlightedDraws {
        let mut found = HighlightedDraws::default();
        let ancestors = with_ancestors(self.0.keys().filter_map(|&id| scene.node(id).ok()));
        if ancestors.is_empty() {
            return found;
        }
        for draws in split_layers(cull.draws()) {
            let search = LayerSearch {
                highlights: self,
                ancestors: &ancestors,
                first_draw: &draws[0],
                cull,
            };
            match draws[0].layer().and_then(|id| scene.node(id).ok()) {
                None => search.run(&[], scene.root_node(), &mut found),
                Some(camera_node) => {
                    let above: Vec<NodeId> = camera_node.paths().take(1).flatten().collect();
                    for child in camera_node.children() {
                        search.run(&above, child, &mut found);
                    }
                }
            }
        }
        found
    }

    /// Returns the colour of the longest highlighted path with which `path` ends.
    fn color_at_end(&self, path: &[NodeId]) -> Option<Color> {
        let entries = self.0.get(path.last()?)?;
        let matches = entries.iter().filter(|(nodes, _)| path.ends_with(nodes));
        let (_, color) = matches.max_by_key(|(nodes, _)| nodes.len())?;
        Some(*color)
    }
}

impl HighlightedDraws {
    pub(crate) fn color(&self, draw: &Draw) -> Option<Color> {
        let key = instance_key(draw.layer(), draw.drawable(), draw.matrix());
        self.0.get(&key).copied()
    }
}

/// A search of one *layer*: the main scene, or the subgraph of a camera node such as a HUD.
struct LayerSearch<'a> {
    highlights: &'a Highlights,
    /// The highlighted nodes and all the nodes above them.
    ancestors: &'a HashSet<NodeId>,
    /// A draw in the layer, which gives the layer's camera.
    first_draw: &'a Draw,
    cull: &'a Cull,
}

impl LayerSearch<'_> {
    /// Searches the subgraph of `start`. `above` is the path from the root to its parent.
    fn run(&self, above: &[NodeId], start: NodeRef<'_>, found: &mut HighlightedDraws) {
        let camera = self.first_draw.camera();
        let frustum = camera.frustum().unwrap_or_default();
        let traversal = Traversal::default()
            .with_mask(self.cull.mask())
            .with_camera(camera);

        // `colors` holds the colour that `start` inherits, and then the colour at each depth.
        let mut path = above.to_vec();
        let mut prefixes = (1..=above.len()).rev().map(|len| &above[..len]);
        let mut colors = vec![prefixes.find_map(|prefix| self.highlights.color_at_end(prefix))];

        start.visit(traversal, |visit| {
            let node = visit.node();
            let inherited = colors[visit.depth()];
            if inherited.is_none() && !self.ancestors.contains(&node.id()) {
                return Flow::Prune;
            }
            let is_in_view = visit
                .world_box()
                .is_some_and(|bounds| frustum.may_touch(&bounds));
            if !is_in_view && !node.holds_unbounded() {
                return Flow::Prune;
            }

            path.truncate(above.len() + visit.depth());
            path.push(node.id());
            let color = self.highlights.color_at_end(&path).or(inherited);
            colors.truncate(visit.depth() + 1);
            colors.push(color);
            if let Some(color) = color
                && node.geometry().is_some()
            {
                let key = instance_key(self.first_draw.layer(), node.id(), visit.matrix());
                found.0.insert(key, color);
            }
            Flow::Continue
        });
    }
}

fn instance_key(layer: Option<NodeId>, drawable: NodeId, matrix: Matrix4<f64>) -> InstanceKey {
    (layer, drawable, matrix.map(f64::to_bits))
}

#[cfg(test)]
mod tests {
    use osgish_core::{Camera, CameraNode, Group, Nesting, Shape, Transform, Viewport};

    use super::*;

    const RED: Color = [1.0, 0.0, 0.0];
    const BLUE: Color = [0.0, 0.0, 1.0];

    #[test]
    fn a_node_selects_all_its_instances_and_a_path_selects_one() {
        // Two instances of a tree are in the main scene, and two more are in a layer.
        let camera = Camera::perspective(Viewport::new(80.0, 60.0), 1.0, 0.1..500.0).looking_at(
            [0.0, -20.0, 0.0],
            [0.0; 3],
            [0.0, 0.0, 1.0],
        );
        let mut scene = Scene::new();
        let park = scene.add(scene.root(), Group::new()).unwrap();
        let map_camera = CameraNode::new(Nesting::Absolute, camera.view(), camera.projection());
        let map = scene.add(scene.root(), map_camera).unwrap();
        let tree = scene.insert(Shape::sphere(1.0).build().unwrap());
        let places = [(park, 0.0), (park, 3.0), (map, 0.0), (map, 3.0)].map(|(parent, x)| {
            let place = Transform::from_translation([x, 0.0, 0.0]);
            let place = scene.add(parent, place).unwrap();
            scene.link(place, tree).unwrap();
            place
        });
        let mut cull = Cull::new(&camera);
        scene.accept(&mut cull);
        assert_eq!(split_layers(cull.draws()).count(), 2);
        let colors = |highlights: &Highlights| -> Vec<Option<Color>> {
            let found = highlights.find_draws(&scene, &cull);
            cull.draws().iter().map(|draw| found.color(draw)).collect()
        };

        let mut highlights = Highlights::default();
        let one_tree = NodePath::new([places[1], tree]);
        highlights.insert(&one_tree, RED);
        assert_eq!(colors(&highlights), [None, Some(RED), None, None]);
        highlights.insert(&tree.into(), BLUE);
        assert_eq!(colors(&highlights), [BLUE, RED, BLUE, BLUE].map(Some));

        highlights.remove(&tree.into());
        highlights.remove(&one_tree);
        highlights.insert(&map.into(), BLUE);
        highlights.insert(&NodePath::new([map, places[2]]), RED);
        assert_eq!(colors(&highlights), [None, None, Some(RED), Some(BLUE)]);
    }
}
