//! Keeps the TLASes of the [subgraphs](super::subgraph) that queries use, and passes each edit on
//! to them.
//!
//! A TLAS is dropped once its updates since the last query have taken about as long as a new build.
//! Subgraphs that are no longer queried therefore cannot slow down the scene's edits.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use elsa::sync::FrozenMap;
use osgish_core::internal::Journal;
use osgish_core::{NodePath, NodeRef, Scene};

use super::{Subgraph, Tlas, flatten};

/// The time and memory that a TLAS needs apart from its entries, counted in entries.
const FIXED_SIZE: usize = 8;

/// The number of edits elsewhere in the scene that take about as long to skip as one entry takes to
/// build.
const EDITS_PER_ENTRY: usize = 32;

/// The fixed cost of an update, counted in edits.
const EDITS_PER_UPDATE: usize = 32;

/// The limit on the total size of the small TLASes, in entries. The large ones have their own.
const BASE_CAPACITY: usize = 1 << 15;

/// The size of a *large* TLAS, which takes too long to build for every query.
const MIN_LARGE_SIZE: usize = 64;

/// The further capacity for large TLASes, as a multiple of the size of the whole scene's TLAS.
const MAX_SCENE_COPIES: usize = 4;

/// The TLAS of a subgraph, as a query holds it.
#[derive(Clone, Debug)]
pub(crate) enum SubgraphTlas<'a> {
    Cached(&'a Tlas),
    /// A TLAS for which the cache had no room.
    Owned(Arc<Tlas>),
}

#[derive(Debug, Default)]
pub(super) struct SubgraphCache {
    /// Queries borrow from this map while other queries add to it.
    by_path: FrozenMap<NodePath, Box<CachedTlas>>,
    /// The total sizes of the small TLASes and of the large ones.
    total_sizes: [AtomicUsize; 2],
}

#[derive(Debug)]
struct CachedTlas {
    tlas: Tlas,
    /// The cost of the updates since the last query, counted in edits.
    update_cost: AtomicUsize,
}

impl<'a> SubgraphTlas<'a> {
    /// Returns the up-to-date TLAS of the instances whose paths pass through `path`.
    pub(crate) fn get_or_build(scene: &'a Scene, path: NodePath) -> Self {
        let whole = Tlas::get_or_update(scene);
        let cache = &whole.subgraph_cache;
        if let Some(cached) = cache.by_path.get(&path) {
            cached.update_cost.store(0, Relaxed);
            return Self::Cached(&cached.tlas);
        }

        let subgraph = Subgraph::new(scene, path.clone());
        let tlas = Tlas::build_for(scene, Some(subgraph), flatten::entry_budget(scene));
        let class = size_class(&tlas);
        let capacity = BASE_CAPACITY + [0, MAX_SCENE_COPIES * size(whole)][class];
        if cache.total_sizes[class].load(Relaxed) + size(&tlas) > capacity {
            return Self::Owned(Arc::new(tlas));
        }

        cache.total_sizes[class].fetch_add(size(&tlas), Relaxed);
        let update_cost = AtomicUsize::new(0);
        let cached = Box::new(CachedTlas { tlas, update_cost });
        Self::Cached(&cache.by_path.insert(path, cached).tlas)
    }
}

impl Deref for SubgraphTlas<'_> {
    type Target = Tlas;

    #[inline(always)]
    fn deref(&self) -> &Tlas {
        match self {
            Self::Cached(tlas) => tlas,
            Self::Owned(tlas) => tlas,
        }
    }
}

impl SubgraphCache {
    /// Brings each TLAS up to date, or drops it.
    pub(super) fn apply_edits(&mut self, scene: &Scene, journal: &Journal, entry_budget: usize) {
        let cost = EDITS_PER_UPDATE + journal.moved.len() + journal.edits.len();
        self.update(cost, |tlas| {
            let is_rerouted = |subgraph: &Subgraph| {
                let mut edits = journal.edits.iter();
                edits.any(|edit| subgraph.is_rerouted_by(edit))
            };
            !tlas.subgraph().is_some_and(is_rerouted)
                && tlas.try_apply_edits(scene, journal, entry_budget).is_ok()
        });
    }

    /// Calls [`Tlas::release_geometry`] on each TLAS.
    pub(super) fn release_geometry(&mut self, drawable: NodeRef<'_>) {
        self.update(1, |tlas| {
            tlas.release_geometry(drawable);
            true
        });
    }

    /// Updates each TLAS, or drops it if it has gone unused for too long or `update` returns
    /// `false`. `cost` is the time of one update, counted in edits.
    fn update(&mut self, cost: usize, mut update: impl FnMut(&mut Tlas) -> bool) {
        let by_path = self.by_path.as_mut();
        let mut total_sizes = [0; 2];
        by_path.retain(|_, cached| {
            let update_cost = cached.update_cost.get_mut();
            *update_cost += cost;
            let keep =
                *update_cost <= EDITS_PER_ENTRY * size(&cached.tlas) && update(&mut cached.tlas);
            if keep {
                total_sizes[size_class(&cached.tlas)] += size(&cached.tlas);
            }
            keep
        });
        // `retain` takes time in proportion to the map's capacity.
        by_path.shrink_to(2 * by_path.len());
        self.total_sizes = total_sizes.map(AtomicUsize::new);
    }
}

fn size(tlas: &Tlas) -> usize {
    FIXED_SIZE + tlas.entries.len()
}

/// Returns 0 for a small TLAS, and 1 for a large one.
fn size_class(tlas: &Tlas) -> usize {
    usize::from(size(tlas) >= MIN_LARGE_SIZE)
}

#[cfg(test)]
mod tests {
    use osgish_core::{Geometry, Group, NodeId, Transform};

    use super::*;

    fn add_model(scene: &mut Scene, part_count: usize) -> NodeId {
        let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
        let triangle = Geometry::new(corners, [[0, 1, 2]]).unwrap();
        let model = scene.add(scene.root(), Transform::default()).unwrap();
        for _ in 0..part_count {
            scene.add(model, triangle.clone()).unwrap();
        }
        model
    }

    fn cached_count(scene: &Scene) -> usize {
        Tlas::get_or_update(scene).subgraph_cache.by_path.len()
    }

    fn is_cached(scene: &Scene, node: NodeId) -> bool {
        let tlas = SubgraphTlas::get_or_build(scene, node.into());
        matches!(tlas, SubgraphTlas::Cached(_))
    }

    #[test]
    fn a_tlas_survives_edits_only_while_it_is_queried() {
        let mut scene = Scene::new();
        let [queried, forgotten] = [(); 2].map(|()| add_model(&mut scene, 2));
        assert!(is_cached(&scene, queried) && is_cached(&scene, forgotten));
        for _ in 0..20 {
            scene.add(scene.root(), Group::new()).unwrap();
            assert!(cached_count(&scene) >= 1);
            assert!(is_cached(&scene, queried));
        }
        assert_eq!(cached_count(&scene), 1);
    }

    #[test]
    fn a_large_subgraph_does_not_crowd_out_a_small_one() {
        let mut scene = Scene::new();
        let [large, small] = [BASE_CAPACITY, 1].map(|count| add_model(&mut scene, count));
        assert!(is_cached(&scene, large) && is_cached(&scene, small));
    }

    #[test]
    fn small_subgraphs_neither_grow_the_cache_without_limit_nor_crowd_out_a_large_one() {
        let mut scene = Scene::new();
        let small: Vec<NodeId> = (0..5000).map(|_| add_model(&mut scene, 1)).collect();
        let large = add_model(&mut scene, MIN_LARGE_SIZE);
        let count = small.iter().filter(|&&id| is_cached(&scene, id)).count();
        assert_eq!(count, BASE_CAPACITY / (FIXED_SIZE + 2));
        assert!(is_cached(&scene, large));
    }
}
