//! Builds the BVH over one geometry (its BLAS). The build separates the [outliers](super::inliers),
//! groups the other triangles into pairs, builds the tree and packs its leaves.

use nalgebra::Point3;
use osgish_core::internal::Cluster;
use osgish_core::{BoundingBox, Geometry};

use super::Blas;
use super::inliers::Inliers;
use super::leaf::{PAIRS_PER_LEAF, TriangleLeaf};
use super::slivers::SliverBvh;
use super::triangle_pair::TrianglePair;
use crate::buffer::AlignedBuffer;
use crate::bvh::{
    BuiltBvh, BvhSpace, OutlierBvh, PrimRef, RefittableBvh, centroid, is_near_cluster,
};
use crate::parallel::{BuildPool, ITEMS_PER_TASK, task_chunks};
use crate::triangle::plucker::padded_triangle_aabb;

impl Blas {
    pub(super) fn build(geometry: &Geometry) -> Self {
        BuildPool::install(geometry.triangle_count(), |pool| {
            let cluster = geometry.cluster();
            let inliers = Inliers::find(geometry, cluster.as_ref());
            let (space, has_exact_vertices) =
                choose_space(geometry, inliers.aabb, cluster.as_ref(), pool);
            let (mut items, outliers) = gather_pairs(geometry, &space, &inliers, pool);

            let BuiltBvh {
                root,
                nodes,
                leaf_starts,
                cost,
            } = BuiltBvh::build::<PAIRS_PER_LEAF>(&mut items, pool);

            // Pack each leaf's triangle pairs.
            let leaf_start = |index: usize| {
                leaf_starts
                    .get(index)
                    .map_or(items.len(), |&start| start as usize)
            };
            let mut leaves = AlignedBuffer::zeroed(leaf_starts.len());
            let lane_counts = pool.map(task_chunks(&mut leaves), |(first, chunk)| {
                let mut lane_count = 0;
                for (index, leaf) in (first..).zip(chunk) {
                    let leaf_items = &items[leaf_start(index)..leaf_start(index + 1)];
                    let pairs = leaf_items
                        .iter()
                        .map(|item| TrianglePair::from_bits(item.id()));
                    *leaf = TriangleLeaf::new(geometry, &space, pairs);
                    lane_count += leaf.used_lanes().count();
                }
                lane_count
            });

            Self {
                slivers: SliverBvh::build(geometry, &space, &items, cost),
                space,
                triangles: RefittableBvh::new(root, nodes, leaves),
                has_exact_vertices,
                has_every_triangle: lane_counts.iter().sum::<usize>() == geometry.triangle_count(),
                outliers: OutlierBvh::build(&outliers, pool),
                inliers,
                line_point_bvhs: Box::default(),
                refit_maps: None,
                shells: Default::default(),
            }
        })
    }
}

/// Chooses the origin and scale of the BVH's `f32` coordinates. Also returns whether every inlier
/// vertex is exact in those coordinates.
fn choose_space(
    geometry: &Geometry,
    inlier_aabb: Option<BoundingBox>,
    cluster: Option<&Cluster>,
    pool: BuildPool,
) -> (BvhSpace, bool) {
    let Some(bounds) = inlier_aabb else {
        return (BvhSpace::new(None, Default::default()), true);
    };

    if let Some(origin) = preferred_origin(&bounds, cluster) {
        let space = BvhSpace::new(Some(bounds), origin);
        let is_chunk_exact = |first: usize| {
            let mut vertices =
                (first..first + ITEMS_PER_TASK).map_while(|index| geometry.vertex(index as u32));
            vertices.all(|vertex| space.round_trips(vertex) || !bounds.contains(vertex))
        };
        let chunk_starts = (0..geometry.vertices().len()).step_by(ITEMS_PER_TASK);
        if !pool.map(chunk_starts, is_chunk_exact).contains(&false) {
            return (space, true);
        }
    }

    // Otherwise put the origin among the vertices, because `f32` is most precise near the origin.
    let center = centroid(geometry.vertices());
    let center = match cluster {
        Some(cluster) if !is_near_cluster(center, cluster) => cluster.center,
        _ => center,
    };
    let origin = center.sup(&bounds.min).inf(&bounds.max);
    (BvhSpace::new(Some(bounds), origin), false)
}

/// Returns an origin for BVH space that keeps `f32` vertices exact, unless it is too far from them.
pub(super) fn preferred_origin(
    bounds: &BoundingBox,
    cluster: Option<&Cluster>,
) -> Option<Point3<f64>> {
    // Subtracting two floats within a factor of two of each other is exact (Sterbenz's lemma). So
    // move the origin only along the axes on which all the coordinates are within that factor of
    // each other.
    let exact_origin = |min: f64, max: f64| {
        if max - min <= min.abs().min(max.abs()) {
            min
        } else {
            0.0
        }
    };
    let origin = bounds
        .min
        .coords
        .zip_map(&bounds.max.coords, exact_origin)
        .into();
    // This origin comes from the AABB, so one stray vertex that still counts as an inlier can pull
    // it far from the other vertices.
    let is_near = cluster.is_none_or(|cluster| is_near_cluster(origin, cluster));
    is_near.then_some(origin)
}

/// Returns a build item for each pair of inlier triangles, and the index and AABB of each outlier.
fn gather_pairs(
    geometry: &Geometry,
    space: &BvhSpace,
    inliers: &Inliers,
    pool: BuildPool,
) -> (AlignedBuffer<PrimRef>, Vec<(u32, BoundingBox)>) {
    // Pair the triangles chunk by chunk. The number of pairs is not known in advance, so the
    // scratch buffer has one entry per triangle.
    let mut scratch = AlignedBuffer::zeroed(geometry.triangle_count());
    let chunks = pool.map(task_chunks(&mut scratch), |(first, chunk)| {
        let mut len = 0;
        let mut outliers = Vec::new();
        let triangles = (first as u32..(first + chunk.len()) as u32).map(|primitive| {
            let corners = geometry.corners_with_area(primitive);
            if corners.is_some_and(|corners| !inliers.contains_triangle(corners)) {
                outliers.push(primitive);
                return (primitive, None);
            }
            (primitive, corners)
        });
        TrianglePair::for_each_pair(triangles, |pair, bounds| {
            chunk[len] = PrimRef::new(space, &bounds, pair.to_bits());
            len += 1;
        });
        (&chunk[..len], outliers)
    });

    // Concatenate the chunks.
    let (chunks, outliers): (Vec<_>, Vec<_>) = chunks.into_iter().unzip();
    let mut items = AlignedBuffer::zeroed(chunks.iter().map(|chunk| chunk.len()).sum());
    let mut rest = &mut items[..];
    let copies = chunks
        .into_iter()
        .filter_map(|chunk| Some((rest.split_off_mut(..chunk.len())?, chunk)));
    pool.map(copies, |(target, chunk)| target.copy_from_slice(chunk));

    let outliers = outliers.into_iter().flatten().map(|primitive| {
        let bounds = padded_triangle_aabb(geometry.corners_of(primitive));
        (primitive, bounds)
    });
    (items, outliers.collect())
}
