//! Builds the BVH over one geometry (its BLAS). The build separates the outliers, groups the other
//! triangles into pairs, builds the tree and packs its leaves.
//!
//! An *outlier vertex* is extremely far from the rest of the mesh. An *outlier triangle* is one
//! that cannot share the mesh's bound on rounding error. Either it has an outlier vertex, or all
//! its coordinates are tiny compared with the mesh's largest. All other vertices and triangles are
//! *inliers*.

use nalgebra::Point3;
use osgish_core::internal::Cluster;
use osgish_core::{BoundingBox, Geometry};

use super::Blas;
use super::leaf::{PAIRS_PER_LEAF, TriangleLeaf};
use super::triangle_pair::TrianglePair;
use crate::buffer::AlignedBuffer;
use crate::bvh::{BuiltBvh, BvhSpace, OutlierBvh, PrimRef, centroid, is_near_cluster};
use crate::parallel::{BuildPool, ITEMS_PER_TASK, task_chunks};
use crate::triangle::plucker::{MAX_MESH_MAGNITUDE_RATIO, padded_triangle_aabb};

/// The largest distance of an inlier vertex from the centre of the mesh's [`Cluster`] (the bulk of
/// its vertices), as a multiple of the cluster's radius.
const MAX_INLIER_RADII: f64 = 16_384.0;

impl Blas {
    pub(super) fn build(geometry: &Geometry) -> Self {
        BuildPool::install(geometry.triangle_count(), |pool| {
            let cluster = geometry.cluster();
            let inlier_aabb = find_inlier_aabb(geometry, cluster.as_ref());
            let (space, has_exact_vertices) =
                choose_space(geometry, inlier_aabb, cluster.as_ref(), pool);
            let (mut items, outliers) = gather_pairs(geometry, &space, inlier_aabb, pool);

            let BuiltBvh {
                root,
                nodes,
                leaf_starts,
            } = BuiltBvh::build::<PAIRS_PER_LEAF>(&mut items, pool);

            // Pack each leaf's triangle pairs.
            let leaf_start = |index: usize| {
                leaf_starts
                    .get(index)
                    .map_or(items.len(), |&start| start as usize)
            };
            let mut leaves = AlignedBuffer::zeroed(leaf_starts.len());
            pool.map(task_chunks(&mut leaves), |(first, chunk)| {
                for (index, leaf) in (first..).zip(chunk) {
                    let leaf_items = &items[leaf_start(index)..leaf_start(index + 1)];
                    let pairs = leaf_items
                        .iter()
                        .map(|item| TrianglePair::from_bits(item.id()));
                    *leaf = TriangleLeaf::new(geometry, &space, pairs);
                }
            });

            Self {
                space,
                root,
                nodes,
                leaves,
                has_exact_vertices,
                outliers: OutlierBvh::build(&outliers, pool),
                inlier_aabb,
                line_point_bvhs: Box::default(),
            }
        })
    }
}

/// Returns the AABB of the inlier vertices, or `None` if no vertex is an inlier.
fn find_inlier_aabb(geometry: &Geometry, cluster: Option<&Cluster>) -> Option<BoundingBox> {
    let bounds = geometry.bounding_box()?;
    match cluster.map(|cluster| cluster.cube(MAX_INLIER_RADII)) {
        Some(region) if !region.contains_box(&bounds) => geometry.box_within(&region),
        _ => Some(bounds),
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

    // First try an origin that keeps the vertices exact. Subtracting two floats within a factor of
    // two of each other is exact (Sterbenz's lemma). So move the origin only along the axes on
    // which all the coordinates are within that factor of each other.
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
    let space = BvhSpace::new(Some(bounds), origin);
    let is_chunk_exact = |first: usize| {
        let mut vertices =
            (first..first + ITEMS_PER_TASK).map_while(|index| geometry.vertex(index as u32));
        vertices.all(|vertex| space.round_trips(vertex) || !bounds.contains(vertex))
    };
    // This origin comes from the AABB, so one stray vertex that still counts as an inlier can pull
    // it far from the other vertices. Reject the origin in that case.
    let is_origin_near = cluster.is_none_or(|cluster| is_near_cluster(origin, cluster));
    let chunk_starts = (0..geometry.vertices().len()).step_by(ITEMS_PER_TASK);
    if is_origin_near && !pool.map(chunk_starts, is_chunk_exact).contains(&false) {
        return (space, true);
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

/// Returns a build item for each pair of inlier triangles, and the index and AABB of each outlier.
fn gather_pairs(
    geometry: &Geometry,
    space: &BvhSpace,
    inlier_aabb: Option<BoundingBox>,
    pool: BuildPool,
) -> (AlignedBuffer<PrimRef>, Vec<(u32, BoundingBox)>) {
    let has_outlier_vertices = inlier_aabb != geometry.bounding_box();
    let min_magnitude = inlier_aabb.map_or(0.0, |bounds| {
        bounds.magnitudes().max() / MAX_MESH_MAGNITUDE_RATIO
    });
    // Fast path: if the mesh has no distant vertex, one coordinate that is not tiny proves that a
    // triangle is an inlier. The first corner nearly always has such a coordinate.
    let is_inlier = |corners: [Point3<f64>; 3]| {
        (!has_outlier_vertices && corners[0].x.abs() + corners[0].y.abs() >= 2.0 * min_magnitude)
            || is_inlier_triangle(corners, inlier_aabb, min_magnitude)
    };

    // Pair the triangles chunk by chunk. The number of pairs is not known in advance, so the
    // scratch buffer has one entry per triangle.
    let mut scratch = AlignedBuffer::zeroed(geometry.triangle_count());
    let chunks = pool.map(task_chunks(&mut scratch), |(first, chunk)| {
        let mut len = 0;
        let mut outliers = Vec::new();
        let triangles = (first as u32..(first + chunk.len()) as u32).map(|primitive| {
            let corners = geometry.corners_with_area(primitive);
            if corners.is_some_and(|corners| !is_inlier(corners)) {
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

/// Returns whether a triangle lies inside the inliers' AABB and has a coordinate whose magnitude is
/// at least `min_magnitude`.
///
/// All inliers share one bound on their rounding error. That bound would be too coarse for a
/// triangle whose coordinates are all smaller than `min_magnitude`.
#[cold]
fn is_inlier_triangle(
    corners: [Point3<f64>; 3],
    inlier_aabb: Option<BoundingBox>,
    min_magnitude: f64,
) -> bool {
    let bounds = BoundingBox::around(corners).expect("a triangle has three corners");
    inlier_aabb.is_some_and(|inliers| inliers.contains_box(&bounds))
        && bounds.magnitudes().max() >= min_magnitude
}
