//! Capsule queries against a cached list of the triangles in a small region.
//!
//! A character controller makes dozens of short sweeps in a frame, all among the same few
//! triangles. [`CachedQuery`] traverses the BVHs once to gather those triangles. Each sweep then
//! culls the list (`bounds.rs`), and gives the rest to the same exact test as [`Query::sweep`]. The
//! results are therefore those of [`Query`], bit for bit, and a seeded test compares the two.

mod bounds;
mod region;

use std::ops::ControlFlow;

use fearless_simd::Level;
use nalgebra::{Point3, Vector3};
use osgish_core::internal::PathKey;
use osgish_core::{BoundingBox, Flow, LodSelection, PrimitiveKind, Scene};

use super::capsule::DeepestOverlapQuery;
use super::sweep::SweepQuery;
use super::{Capsule, Touch};
use crate::hit::{Faces, HitLimit};
use crate::intersector::{Candidate, CandidateInstance, Intersector};
use crate::query::Query;
use crate::segment::world_margin;
use crate::simd::{dispatch, set_bits};
use bounds::{LANES, TriangleBounds};
use region::{Region, SweptCapsule};

/// The capacity of a cache. Queries in a region with more triangles traverse the BVHs.
const MAX_TRIANGLES: usize = 256;
const MAX_BLOCKS: usize = MAX_TRIANGLES / LANES;

/// The storage of a [`CachedQuery`]. It is allocated once, so that queries never allocate.
#[derive(Debug)]
pub struct TriangleCache {
    triangles: Vec<CachedTriangle>,
    /// The bounds of each block of [`LANES`] triangles.
    blocks: Vec<TriangleBounds>,
}

/// A triangle of an instance, in world space.
#[derive(Debug)]
struct CachedTriangle {
    corners: [Point3<f64>; 3],
    primitive: u32,
    path: PathKey,
    handedness: f64,
}

impl Default for TriangleCache {
    fn default() -> Self {
        Self {
            triangles: Vec::with_capacity(MAX_TRIANGLES),
            blocks: Vec::with_capacity(MAX_BLOCKS),
        }
    }
}

/// A clone is empty, because the content is valid only during the life of one [`CachedQuery`].
impl Clone for TriangleCache {
    fn clone(&self) -> Self {
        Self::default()
    }
}

/// A [`Query`] whose capsule queries are faster inside one region.
#[derive(Debug)]
pub struct CachedQuery<'a> {
    query: Query<'a>,
    cache: &'a mut TriangleCache,
    /// The region whose triangles are all in the cache, if there is one.
    region: Option<Region>,
    level: Level,
}

/// A subset of the cached triangles, with one bit for each triangle and one byte for each block.
type Selection = [u8; MAX_BLOCKS];

impl<'a> CachedQuery<'a> {
    /// Creates a query that has no region yet.
    #[inline]
    pub fn new(query: Query<'a>, cache: &'a mut TriangleCache) -> Self {
        Self {
            query,
            cache,
            region: None,
            level: Level::new(),
        }
    }

    /// Returns the plain query.
    #[inline]
    pub fn query(&self) -> &Query<'a> {
        &self.query
    }

    /// Gathers the triangles in a region, in place of those of the previous region.
    ///
    /// Nothing is cached if there are too many triangles, or if they depend on the position of the
    /// capsule, as those of a billboard do.
    pub fn set_region(&mut self, bounds: BoundingBox) {
        self.region = Region::new(&bounds).filter(|_| self.gather(&bounds));
        let Some(region) = self.region else {
            return;
        };

        let TriangleCache { triangles, blocks } = &mut *self.cache;
        blocks.clear();
        dispatch!(self.level, simd => {
            for block in triangles.chunks(LANES) {
                // The last triangle fills the unused lanes.
                let corners = std::array::from_fn(|lane| &block[lane.min(block.len() - 1)].corners);
                blocks.push(TriangleBounds::new(simd, corners, &region));
            }
        });
    }

    /// Returns the result of [`Query::sweep`].
    pub fn sweep(&self, capsule: Capsule, motion: Vector3<f64>) -> Option<Touch> {
        let Some(mut swept) = self.region.and_then(|region| region.swept(capsule, motion)) else {
            return self.query.sweep(capsule, motion);
        };
        let mut sweep = SweepQuery::new(capsule, motion);
        let mut selection = self.select_all();

        // The closest triangle often stops the capsule at once, as the floor stops a downward
        // sweep. The shorter motion then culls most of the other triangles.
        if let Some(index) = self.cull(&swept, &mut selection) {
            selection[index / LANES] &= !(1 << (index % LANES));
            self.test_triangle(index, &mut sweep);
            let blocks = &selection[..self.cache.blocks.len()];
            if sweep.cutoff() < 1.0 && blocks.iter().any(|&mask| mask != 0) {
                swept.motion *= sweep.cutoff() as f32;
                self.cull(&swept, &mut selection);
            }
        }
        self.test_selection(&selection, &mut sweep);
        sweep.first_contact(self.query.scene())
    }

    /// Returns the result of [`Query::deepest_overlap`].
    pub fn deepest_overlap(&self, capsule: Capsule) -> Option<Touch> {
        let at_rest = Vector3::zeros();
        let Some(swept) = self
            .region
            .and_then(|region| region.swept(capsule, at_rest))
        else {
            return self.query.deepest_overlap(capsule);
        };
        let mut overlap = DeepestOverlapQuery::new(capsule)?;
        let mut selection = self.select_all();
        self.cull(&swept, &mut selection);
        self.test_selection(&selection, &mut overlap);
        let (_, touch) = overlap.deepest_contact(self.query.scene())?;
        Some(touch)
    }

    /// Fills the list of triangles, and returns whether it holds all that a capsule in the region
    /// can touch.
    fn gather(&mut self, region: &BoundingBox) -> bool {
        // Unless the query has an eye of its own, each capsule's centre is the eye.
        let query = &self.query;
        let context = query.context(HitLimit::All);
        let has_moving_eye = query.eye().is_none();
        let selects_by_eye = query.lod_selection() != LodSelection::HighestDetail;
        if query.faces() != Faces::Both
            || (has_moving_eye && (selects_by_eye || context.has_unflattened_subgraphs()))
        {
            return false;
        }

        // The margin is twice that of the AABB tests of any sweep in the region.
        let margin = Vector3::repeat(world_margin(8.0 * region.magnitudes().max(), 0.0));
        let mut gather = GatherQuery {
            bounds: BoundingBox {
                min: region.min - margin,
                max: region.max + margin,
            },
            triangles: &mut self.cache.triangles,
        };
        gather.triangles.clear();

        let mut outcome = ControlFlow::Continue(());
        context.traverse_shape(&mut gather, |gather, instance| {
            if has_moving_eye && is_on_billboard(instance.path_key, query.scene()) {
                outcome = ControlFlow::Break(());
            } else if let Some(shape_query) = instance.shape_query(Faces::Both) {
                outcome = shape_query.traverse(gather);
            }
            outcome
        });
        outcome.is_continue()
    }

    #[inline]
    fn select_all(&self) -> Selection {
        let count = self.cache.triangles.len();
        let mut masks = [0; MAX_BLOCKS];
        for (block, mask) in masks[..self.cache.blocks.len()].iter_mut().enumerate() {
            *mask = u8::MAX >> ((block + 1) * LANES).saturating_sub(count);
        }
        masks
    }

    /// Removes the triangles that the capsule certainly misses from a selection. Returns the index
    /// of the remaining triangle that seems closest to the capsule.
    fn cull(&self, swept: &SweptCapsule, selection: &mut Selection) -> Option<usize> {
        dispatch!(self.level, simd => {
            let extents = [swept.extent(0), swept.extent(1), swept.extent(2)];
            let mut closest = None;
            let mut least_distance = f32::INFINITY;
            for (block, (bounds, mask)) in self.cache.blocks.iter().zip(selection).enumerate() {
                let in_aabb = *mask & !bounds.outside_aabb(simd, &extents);
                *mask = in_aabb;
                if in_aabb == 0 {
                    continue;
                }
                let (separated, distances) = bounds.separated(simd, swept);
                *mask = in_aabb & !separated;
                for lane in set_bits(u64::from(*mask)) {
                    if distances[lane] < least_distance {
                        least_distance = distances[lane];
                        closest = Some(block * LANES + lane);
                    }
                }
            }
            closest
        })
    }

    #[inline]
    fn test_selection(&self, selection: &Selection, shape: &mut impl Intersector) {
        let masks = &selection[..self.cache.blocks.len()];
        for (block, &mask) in masks.iter().enumerate() {
            for lane in set_bits(u64::from(mask)) {
                self.test_triangle(block * LANES + lane, shape);
            }
        }
    }

    #[inline]
    fn test_triangle(&self, index: usize, shape: &mut impl Intersector) {
        let triangle = &self.cache.triangles[index];
        let drawable = self.query.scene().node(triangle.path.bottom());
        let instance = CandidateInstance {
            drawable: drawable.expect("the scene is borrowed for as long as the cache is valid"),
            path: &triangle.path,
            handedness: triangle.handedness,
            eye: shape.eye().unwrap_or_default(),
        };
        _ = shape.test_primitive(&Candidate {
            instance: &instance,
            kind: PrimitiveKind::Triangle,
            primitive: triangle.primitive,
            corners: triangle.corners,
        });
    }
}

fn is_on_billboard(path: &PathKey, scene: &Scene) -> bool {
    path.links_up(scene)
        .filter_map(|link| scene.node(link.to).ok())
        .any(|parent| parent.has_child_matrices())
}

/// The intersector that gathers the triangles in an AABB. It stops when the list overflows.
struct GatherQuery<'a> {
    bounds: BoundingBox,
    triangles: &'a mut Vec<CachedTriangle>,
}

impl Intersector for GatherQuery<'_> {
    #[inline]
    fn test_box(&self, other: &BoundingBox) -> Option<f64> {
        let BoundingBox { min, max } = &self.bounds;
        let overlaps =
            |axis: usize| (other.min[axis] <= max[axis]) & (min[axis] <= other.max[axis]);
        (overlaps(0) & overlaps(1) & overlaps(2)).then_some(0.0)
    }

    #[inline]
    fn test_primitive(&mut self, candidate: &Candidate<'_>) -> Flow {
        if self.triangles.len() == MAX_TRIANGLES {
            return Flow::Stop;
        }
        self.triangles.push(CachedTriangle {
            corners: candidate.corners,
            primitive: candidate.primitive,
            path: candidate.instance.path.clone(),
            handedness: candidate.instance.handedness,
        });
        Flow::Continue
    }

    fn query_bounds(&self) -> Option<BoundingBox> {
        Some(self.bounds)
    }
}
