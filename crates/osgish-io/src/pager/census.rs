//! Computes statistics and a node listing for a whole paged scene, with only a few files in memory
//! at once.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use nalgebra::Point3;
use osgish_core::internal::{TreeLine, write_tree};
use osgish_core::{BoundingBox, BoundingSphere, NodeRef, Scene, Statistics, Traversal};
use osgish_intersect::Query;
use osgish_intersect::internal::tiles::{QueryBatch, Schedule, TilePath, TileRef};
use rayon::prelude::*;

use super::loader::{Ancestors, FileId};
use super::{Pager, lock};
use crate::import::external_ref::ExternalRef;

/// Statistics of a paged scene, with the same values as for the fully loaded scene.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(alias = "PagedStatistics")]
#[non_exhaustive]
pub struct Census {
    /// The number of nodes, as [`Scene::node_count`] counts them.
    pub nodes: usize,
    /// The number of triangles, as [`Statistics::triangles`] counts them.
    pub triangles: u64,
    /// The world AABB of the triangles, as [`Statistics::triangle_bounds`] computes it.
    pub triangle_bounds: Option<BoundingBox>,
    /// The root's [bounding sphere](NodeRef::bounding_sphere).
    pub bounding_sphere: Option<BoundingSphere>,
}

impl Pager {
    /// Computes the statistics of the whole scene. This reads every file, a few at a time.
    ///
    /// `advance` reports progress. Each call passes the fraction of the work that was completed
    /// since the previous call, so the fractions add up to 1.
    pub fn census(&self, advance: impl Fn(f64) + Sync) -> Census {
        let counter = TriangleCounter {
            traversal: Traversal::default().with_mask(self.mask),
            totals: Mutex::default(),
            advance: &advance,
        };
        self.run_batch(&counter, Schedule::Parallel);
        let nodes = self.count_nodes(&self.scene, &Ancestors::default(), &Mutex::default());
        self.loader.has_read_every_file.store(true, Relaxed);
        Census {
            nodes,
            bounding_sphere: self.sphere(),
            ..lock(&counter.totals).clone()
        }
    }

    /// Returns the listing that [`NodeRef::tree`] gives for the fully loaded scene.
    ///
    /// The files are read while the listing is being formatted.
    pub fn tree(&self) -> impl Display {
        fmt::from_fn(|out| {
            let root = self.scene.root_node();
            self.write_tree(root, 0, &Ancestors::default(), &mut HashMap::new(), out)
        })
    }

    /// Counts the nodes of a scene and of its linked files. Each file is counted once.
    ///
    /// The triangles are counted with `run_batch`, but the nodes cannot be: `run_batch` visits only
    /// the levels of detail that a query would use, and the node count must include every level.
    fn count_nodes(
        &self,
        scene: &Scene,
        ancestors: &Ancestors,
        counted_files: &Mutex<HashSet<FileId>>,
    ) -> usize {
        let references: Vec<ExternalRef> = ExternalRef::unloaded_in(scene)
            .map(|(_, reference)| reference)
            .collect();
        let linked_counts = references.par_iter().filter_map(|reference| {
            let id = FileId::from_path(&reference.file);
            let file_ancestors = self.loader.checked_ancestors(ancestors, reference)?;
            if !lock(counted_files).insert(id) {
                return None;
            }
            if let Some(count) = self.loader.leaf_node_count(id) {
                return Some(count);
            }
            let file_scene = self.loader.read(reference)?;
            Some(self.count_nodes(&file_scene, &file_ancestors, counted_files))
        });
        scene.node_count() + linked_counts.sum::<usize>()
    }

    /// Writes the listing of a subgraph. At each link to an unloaded file, it reads that file and
    /// lists the file's nodes too.
    ///
    /// A file is listed in full only once. A later link to it shows just one line, for the file's
    /// root node. `listed_files` holds that line for each file that has been listed.
    fn write_tree(
        &self,
        root: NodeRef<'_>,
        depth: usize,
        ancestors: &Ancestors,
        listed_files: &mut HashMap<FileId, TreeLine>,
        out: &mut dyn fmt::Write,
    ) -> fmt::Result {
        write_tree(root, depth, out, &mut |external, depth, out| {
            let reference =
                ExternalRef::from_node(external).expect("the callback gets only external nodes");
            let Some(file_ancestors) = self.loader.checked_ancestors(ancestors, &reference) else {
                return TreeLine::of(external).write(depth, out);
            };
            let loaded_line = TreeLine::as_loaded(external);
            match listed_files.entry(FileId::from_path(&reference.file)) {
                Entry::Occupied(entry) => {
                    loaded_line.write(depth, out)?;
                    entry.get().write(depth + 1, out)
                }
                Entry::Vacant(entry) => {
                    let Some(file_scene) = self.loader.read(&reference) else {
                        return TreeLine::of(external).write(depth, out);
                    };
                    let file_root = file_scene.root_node();
                    entry.insert(TreeLine::of(file_root).again());
                    loaded_line.write(depth, out)?;
                    self.write_tree(file_root, depth + 1, &file_ancestors, listed_files, out)
                }
            }
        })
    }
}

/// Adds up the triangles and bounds of every *tile* (an instance of one of the scene's files).
///
/// The pager loads only the tiles that a batch of queries touches. So this type acts as a batch
/// with one query, which touches every tile.
struct TriangleCounter<'a> {
    traversal: Traversal,
    totals: Mutex<Census>,
    advance: &'a (dyn Fn(f64) + Sync),
}

impl QueryBatch for TriangleCounter<'_> {
    fn query_count(&self) -> u32 {
        1
    }

    fn origin(&self) -> Point3<f64> {
        Point3::origin()
    }

    fn may_touch(&self, _: u32, _: &BoundingBox) -> bool {
        true
    }

    fn run_on_tile(&self, _: &[u32], tile: &Query<'_>, _: &TilePath) {
        let mut statistics = Statistics::new(self.traversal.clone());
        tile.scene().accept(&mut statistics);

        let mut totals = lock(&self.totals);
        let bounds = [totals.triangle_bounds, statistics.triangle_bounds()];
        totals.triangle_bounds = bounds.into_iter().flatten().reduce(BoundingBox::union);
        totals.triangles += statistics.triangles();
    }

    fn record_missing(&self, _: &[u32], _: &TileRef) {}

    fn report_progress(&self, fraction: f64) {
        (self.advance)(fraction);
    }
}
