//! What there is in all the files.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::sync::Mutex;

use nalgebra::Point3;
use osgish_core::internal::{TreeLine, write_tree};
use osgish_core::{BoundingBox, BoundingSphere, NodeRef, Scene, Statistics, Traversal};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{QueryBatch, Schedule, TilePath, TileRef};
use rayon::prelude::*;

use super::loader::{FileId, Lineage};
use super::{Pager, lock};
use crate::import::external_ref::ExternalRef;

/// The totals of a paged world, as a full load would give them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Census {
    /// As [`Scene::node_count`].
    pub nodes: usize,
    /// As [`Statistics::triangles`].
    pub triangles: u64,
    /// As [`Statistics::triangle_bounds`].
    pub triangle_bounds: Option<BoundingBox>,
    /// The root's [bounding sphere](NodeRef::bounding_sphere).
    pub bounding_sphere: Option<BoundingSphere>,
}

impl Pager {
    /// Counts the whole world, a few files at a time. It tells `advance` of each further share that is done.
    pub fn census(&self, advance: impl Fn(f64) + Sync) -> Census {
        let count = Count {
            traversal: Traversal::default().with_mask(self.mask),
            census: Mutex::default(),
            advance: &advance,
        };
        self.ask(&count, Schedule::Parallel);
        let nodes = self.nodes(&self.scene, &Lineage::default(), &Mutex::default());
        Census {
            nodes,
            bounding_sphere: self.sphere,
            ..lock(&count.census).clone()
        }
    }

    /// As [`NodeRef::tree`] of a full load. The files are read as it is written.
    pub fn tree(&self) -> impl Display {
        fmt::from_fn(|out| {
            let (lineage, mut roots) = (Lineage::default(), HashMap::new());
            self.write_tree(self.scene.root_node(), 0, &lineage, &mut roots, out)
        })
    }

    /// Levels that are not active have nodes too, and a file counts once.
    fn nodes(&self, scene: &Scene, above: &Lineage, seen: &Mutex<HashSet<FileId>>) -> usize {
        let links = Vec::from_iter(ExternalRef::unloaded_in(scene).map(|(_, link)| link));
        let below = links.par_iter().filter_map(|link| {
            let (id, lineage) = (FileId::of(&link.file), self.files.descend(above, link)?);
            let is_new = lock(seen).insert(id);
            let read = || Some(self.nodes(&self.files.read(link)?, &lineage, seen));
            is_new.then(|| self.files.leaf_nodes(id).or_else(read))?
        });
        scene.node_count() + below.sum::<usize>()
    }

    /// `roots` has the first line of each file so far.
    fn write_tree(
        &self,
        top: NodeRef<'_>,
        depth: usize,
        above: &Lineage,
        roots: &mut HashMap<FileId, TreeLine>,
        out: &mut dyn fmt::Write,
    ) -> fmt::Result {
        write_tree(top, depth, out, &mut |external, depth, out| {
            let link = ExternalRef::from_node(external).expect("it is an external");
            let Some(lineage) = self.files.descend(above, &link) else {
                return TreeLine::of(external).write(depth, out);
            };
            let line = TreeLine::as_loaded(external);
            match roots.entry(FileId::of(&link.file)) {
                Entry::Occupied(root) => {
                    line.write(depth, out)?;
                    root.get().write(depth + 1, out)
                }
                Entry::Vacant(new) => {
                    let Some(scene) = self.files.read(&link) else {
                        return TreeLine::of(external).write(depth, out);
                    };
                    new.insert(TreeLine::of(scene.root_node()).again());
                    line.write(depth, out)?;
                    self.write_tree(scene.root_node(), depth + 1, &lineage, roots, out)
                }
            }
        })
    }
}

/// The one question that touches everything.
struct Count<'a> {
    traversal: Traversal,
    census: Mutex<Census>,
    advance: &'a (dyn Fn(f64) + Sync),
}

impl QueryBatch for Count<'_> {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        Point3::origin()
    }

    fn may_touch(&self, _: u32, _: &BoundingBox) -> bool {
        true
    }

    fn run_on_tile(&self, _: &[u32], part: &Query<'_>, _: &TilePath) {
        let mut statistics = Statistics::new(self.traversal.clone());
        part.scene().accept(&mut statistics);
        let mut census = lock(&self.census);
        let boxes = [census.triangle_bounds, statistics.triangle_bounds()];
        census.triangle_bounds = boxes.into_iter().flatten().reduce(BoundingBox::union);
        census.triangles += statistics.triangles();
    }

    fn record_missing(&self, _: &[u32], _: &TileRef) {}

    fn report_progress(&self, share: f64) {
        (self.advance)(share);
    }
}
