//! One instance of a file, in its place in the world.

use std::collections::HashMap;
use std::mem;
use std::sync::{Arc, Mutex};

use osgish_core::{
    BoundingBox, NodeId, NodeKind, NodeRef, ReferenceFrame, Scene, Statistics, Transform, Traversal,
};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{TileBvh, TilePath, TileRef, TileScan, UNBOUNDED};

use super::loader::{Files, Lineage};
use super::lock;
use super::placeholder::{add_outlines, is_outlined, remove_outline};
use crate::import::Import;
use crate::import::external_ref::ExternalRef;
use crate::path_count::count_paths;
use crate::{Externals, Place, Warning, limits};

/// A file that one tile names more often than this is a model, and is loaded with it, once.
const MOST_PAGED_INSTANCES: usize = 16;

pub(super) struct Tile {
    pub(super) label: TilePath,
    lineage: Lineage,
    /// A question that does not touch this may never get here.
    region: BoundingBox,
    /// Replaced when a file below fails.
    view: Mutex<Arc<View>>,
}

pub(super) struct View {
    pub(super) scene: Scene,
    pub(super) slots: TileBvh,
    /// Around what is not in a slot.
    pub(super) own_box: Option<BoundingBox>,
}

impl Tile {
    pub(super) fn top(scene: Scene, files: &Files) -> Self {
        let (label, lineage) = (TilePath::default(), Lineage::default());
        Self::new(scene, label, lineage, UNBOUNDED, files)
    }

    /// Reads what belongs in one of its slots.
    pub(super) fn load(&self, slot: &TileRef, link: &ExternalRef, files: &Files) -> Option<Self> {
        let lineage = files.descend(&self.lineage, link)?;
        files.place(link, &slot.path)?;
        let mut scene = files.read(link)?;
        let place = Transform::new(slot.matrix).with_frame(ReferenceFrame::Absolute);
        let (root, place) = (scene.root(), scene.insert(place));
        (scene.link(place, root).and_then(|()| scene.set_root(place)))
            .expect("a transform can hold any node");
        let region = BoundingBox {
            min: self.region.min.sup(&slot.region.min),
            max: self.region.max.inf(&slot.region.max),
        };
        let tile = Self::new(scene, slot.path.clone(), lineage, region, files);
        if tile.sticks_out() {
            let message =
                "it reaches out of the bound that is declared for it, and may be missed there";
            files.warn([Warning::new(&link.file, Place::File, message)]);
        }
        Some(tile)
    }

    pub(super) fn view(&self) -> Arc<View> {
        lock(&self.view).clone()
    }

    /// Has the coarser levels stand in for some externals of a view.
    pub(super) fn give_up(&self, view: &View, externals: &[NodeId]) -> Arc<View> {
        let mut scene = view.scene.clone();
        (externals.iter()).for_each(|&external| remove_outline(&mut scene, external));
        let view = Arc::new(View::of(scene, &self.label));
        *lock(&self.view) = view.clone();
        view
    }

    fn new(
        mut scene: Scene,
        label: TilePath,
        lineage: Lineage,
        region: BoundingBox,
        files: &Files,
    ) -> Self {
        load_models(&mut scene, files);
        add_outlines(&mut scene, &lineage, files);
        // No question needs a texture, and they are most of a survey.
        let nodes = scene.root_node().descendants();
        for node in Vec::from_iter(nodes.filter_map(|it| it.material().and(Some(it.id())))) {
            (scene.node_mut(node).expect("it was found there")).set_material(None);
        }
        Self {
            view: Mutex::new(View::of(scene, &label).into()),
            label,
            lineage,
            region,
        }
    }

    fn sticks_out(&self) -> bool {
        let (view, region) = (self.view(), self.region);
        let is_out = |it: BoundingBox| !(region.min <= it.min && it.max <= region.max);
        view.own_box.is_some_and(is_out) && {
            // The box of a turned mesh is loose.
            let mut statistics = Statistics::new(Traversal::default());
            view.scene.accept(&mut statistics);
            statistics.triangle_bounds().is_some_and(is_out)
        }
    }
}

impl View {
    fn of(scene: Scene, label: &TilePath) -> Self {
        let query = Query::new(&scene);
        let TileScan {
            tile_refs: slots,
            own_bounds: own_box,
        } = TileScan::new(&query, Traversal::default(), label, is_outlined);
        Self {
            scene,
            slots: TileBvh::new(slots),
            own_box,
        }
    }
}

/// Loads the files that have many instances, and those whose place depends on the eye.
fn load_models(scene: &mut Scene, files: &Files) {
    let is_auto = |node: NodeRef<'_>| match node.kind() {
        NodeKind::Transform(transform) => transform.auto().is_some(),
        _ => false,
    };
    let (mut links, mut instances) = (
        Vec::from_iter(ExternalRef::unloaded_in(scene)),
        HashMap::new(),
    );
    for (node, link) in &links {
        let count = match node.ancestors().any(is_auto) {
            true => MOST_PAGED_INSTANCES + 1,
            false => node.paths().take(MOST_PAGED_INSTANCES + 1).count(),
        };
        *instances.entry(link.file.clone()).or_insert(0) += count;
    }
    links.retain(|(_, link)| instances[&link.file] > MOST_PAGED_INSTANCES);
    let Some((_, first)) = links.first() else {
        return;
    };
    let mut import = Import::new(first.referrer(), first.folders.clone());
    import.external_refs = Vec::from_iter(links.into_iter().map(|(node, link)| (node.id(), link)));
    import.scene = scene.clone();
    import.load_externals(scene.root(), Externals::All);
    files.warn(mem::take(&mut import.warnings));
    // Past that, their instances are counted as they are paged.
    if count_paths(&import.scene, Traversal::every_node()) <= limits::MAX_NODE_PATHS {
        *scene = import.scene;
    }
}
