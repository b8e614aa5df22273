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

/// A vertex is stray if it is more than this many radii from the centre of its mesh's cluster.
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
            let mut leaves = AlignedBuffer::zeroed(leaf_starts.len());
            pool.map(task_chunks(&mut leaves), |(first, part)| {
                for (number, leaf) in (first..).zip(part) {
                    let start = |number| {
                        leaf_starts
                            .get(number)
                            .map_or(items.len(), |&at| at as usize)
                    };
                    let items = items[start(number)..start(number + 1)].iter();
                    *leaf = TriangleLeaf::new(
                        geometry,
                        &space,
                        items.map(|item| TrianglePair::from_bits(item.id())),
                    );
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

fn find_inlier_aabb(geometry: &Geometry, cluster: Option<&Cluster>) -> Option<BoundingBox> {
    let bounds = geometry.bounding_box()?;
    match cluster.map(|cluster| cluster.cube(MAX_INLIER_RADII)) {
        Some(region) if !region.contains_box(&bounds) => geometry.box_within(&region),
        _ => Some(bounds),
    }
}

/// A frame for the inliers, and whether `f32` holds each of their vertices exactly in it.
fn choose_space(
    geometry: &Geometry,
    inlier_aabb: Option<BoundingBox>,
    cluster: Option<&Cluster>,
    pool: BuildPool,
) -> (BvhSpace, bool) {
    let Some(bounds) = inlier_aabb else {
        return (BvhSpace::new(None, Default::default()), true);
    };
    // The difference of two numbers within a factor of two is exact (Sterbenz).
    let exact_shift = |min: f64, max: f64| {
        if max - min <= min.abs().min(max.abs()) {
            min
        } else {
            0.0
        }
    };
    let origin = bounds
        .min
        .coords
        .zip_map(&bounds.max.coords, exact_shift)
        .into();
    let space = BvhSpace::new(Some(bounds), origin);
    let are_kept = |first: usize| {
        let mut vertices = (first..first + ITEMS_PER_TASK).map_while(|i| geometry.vertex(i as u32));
        vertices.all(|vertex| space.round_trips(vertex) || !bounds.contains(vertex))
    };
    // A vertex that is far but not stray can keep the exact origin away from all the others.
    let is_origin_near = cluster.is_none_or(|cluster| is_near_cluster(origin, cluster));
    let firsts = (0..geometry.vertices().len()).step_by(ITEMS_PER_TASK);
    if is_origin_near && !pool.map(firsts, are_kept).contains(&false) {
        return (space, true);
    }
    let middle = centroid(geometry.vertices());
    let middle = match cluster {
        Some(cluster) if !is_near_cluster(middle, cluster) => cluster.center,
        _ => middle,
    };
    (
        BvhSpace::new(Some(bounds), middle.sup(&bounds.min).inf(&bounds.max)),
        false,
    )
}

/// An item for each quad of inliers, and the box of each other triangle.
fn gather_pairs(
    geometry: &Geometry,
    space: &BvhSpace,
    inlier_aabb: Option<BoundingBox>,
    pool: BuildPool,
) -> (AlignedBuffer<PrimRef>, Vec<(u32, BoundingBox)>) {
    let has_strays = inlier_aabb != geometry.bounding_box();
    let min_magnitude = inlier_aabb.map_or(0.0, |bounds| {
        bounds.magnitudes().max() / MAX_MESH_MAGNITUDE_RATIO
    });
    // The first corner nearly always shows that a triangle is not too small.
    let is_inlier = |corners: [Point3<f64>; 3]| {
        (!has_strays && corners[0].x.abs() + corners[0].y.abs() >= 2.0 * min_magnitude)
            || fits(corners, inlier_aabb, min_magnitude)
    };
    // How many there are is known only afterwards.
    let mut room = AlignedBuffer::zeroed(geometry.triangle_count());
    let found = pool.map(task_chunks(&mut room), |(first, part)| {
        let mut len = 0;
        let mut outliers = Vec::new();
        let triangles = (first as u32..(first + part.len()) as u32).map(|primitive| {
            let corners = geometry.corners_with_area(primitive);
            if corners.is_some_and(|corners| !is_inlier(corners)) {
                outliers.push(primitive);
                return (primitive, None);
            }
            (primitive, corners)
        });
        TrianglePair::for_each(triangles, |pair, bounds| {
            part[len] = PrimRef::new(space, &bounds, pair.to_bits());
            len += 1;
        });
        (&part[..len], outliers)
    });
    let (found, outliers): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut items = AlignedBuffer::zeroed(found.iter().map(|part| part.len()).sum());
    let mut rest = &mut items[..];
    let moves = found
        .into_iter()
        .filter_map(|part| Some((rest.split_off_mut(..part.len())?, part)));
    pool.map(moves, |(place, part)| place.copy_from_slice(part));
    let with_box = |primitive| {
        (
            primitive,
            padded_triangle_aabb(geometry.corners_of(primitive)),
        )
    };
    (
        items,
        outliers.into_iter().flatten().map(with_box).collect(),
    )
}

/// Returns whether a triangle is within the inliers' box, and large enough for their tolerance.
#[cold]
fn fits(corners: [Point3<f64>; 3], inlier_aabb: Option<BoundingBox>, min_magnitude: f64) -> bool {
    let bounds = BoundingBox::around(corners).expect("there are three corners");
    inlier_aabb.is_some_and(|inliers| inliers.contains_box(&bounds))
        && bounds.magnitudes().max() >= min_magnitude
}
