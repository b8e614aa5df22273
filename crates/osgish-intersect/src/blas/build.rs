use nalgebra::Point3;
use osgish_core::internal::Cluster;
use osgish_core::{BoundingBox, Geometry};

use super::MeshTree;
use super::leaf::{Leaf, QUADS};
use super::triangle_pair::Quad;
use crate::buffer::Block;
use crate::bvh::{Built, Frame, Item, OutlierBvh, is_amid, mean};
use crate::parallel::{Crew, ITEMS_PER_TASK, chunks};
use crate::triangle::plucker::{MAX_MAGNITUDE_RATIO, padded_box};

/// A vertex is stray if it is more than this many radii from the centre of its mesh's cluster.
const MAX_INLIER_RADII: f64 = 16_384.0;

impl MeshTree {
    pub(super) fn build(geometry: &Geometry) -> Self {
        Crew::hire(geometry.triangle_count(), |crew| {
            let cluster = geometry.cluster();
            let inlier_box = find_inlier_box(geometry, cluster.as_ref());
            let (frame, is_exact) = choose_frame(geometry, inlier_box, cluster.as_ref(), crew);
            let (mut items, outliers) = gather_quads(geometry, &frame, inlier_box, crew);
            let Built {
                root,
                nodes,
                leaf_starts,
            } = Built::over::<QUADS>(&mut items, crew);
            let mut leaves = Block::zeroed(leaf_starts.len());
            crew.map(chunks(&mut leaves), |(first, part)| {
                for (number, leaf) in (first..).zip(part) {
                    let start = |number| {
                        leaf_starts
                            .get(number)
                            .map_or(items.len(), |&at| at as usize)
                    };
                    let items = items[start(number)..start(number + 1)].iter();
                    *leaf = Leaf::new(
                        geometry,
                        &frame,
                        items.map(|item| Quad::from_bits(item.number())),
                    );
                }
            });
            Self {
                frame,
                root,
                nodes,
                leaves,
                is_exact,
                outliers: OutlierBvh::build(&outliers, crew),
                inlier_box,
                loose: Box::default(),
            }
        })
    }
}

fn find_inlier_box(geometry: &Geometry, cluster: Option<&Cluster>) -> Option<BoundingBox> {
    let bounds = geometry.bounding_box()?;
    match cluster.map(|cluster| cluster.cube(MAX_INLIER_RADII)) {
        Some(region) if !region.contains_box(&bounds) => geometry.box_within(&region),
        _ => Some(bounds),
    }
}

/// A frame for the inliers, and whether `f32` holds each of their vertices exactly in it.
fn choose_frame(
    geometry: &Geometry,
    inlier_box: Option<BoundingBox>,
    cluster: Option<&Cluster>,
    crew: Crew,
) -> (Frame, bool) {
    let Some(bounds) = inlier_box else {
        return (Frame::new(None, Default::default()), true);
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
    let frame = Frame::new(Some(bounds), origin);
    let are_kept = |first: usize| {
        let mut vertices = (first..first + ITEMS_PER_TASK).map_while(|i| geometry.vertex(i as u32));
        vertices.all(|vertex| frame.keeps(vertex) || !bounds.contains(vertex))
    };
    // A vertex that is far but not stray can keep the exact origin away from all the others.
    let is_origin_near = cluster.is_none_or(|cluster| is_amid(origin, cluster));
    let firsts = (0..geometry.vertices().len()).step_by(ITEMS_PER_TASK);
    if is_origin_near && !crew.map(firsts, are_kept).contains(&false) {
        return (frame, true);
    }
    let middle = mean(geometry.vertices());
    let middle = match cluster {
        Some(cluster) if !is_amid(middle, cluster) => cluster.center,
        _ => middle,
    };
    (
        Frame::new(Some(bounds), middle.sup(&bounds.min).inf(&bounds.max)),
        false,
    )
}

/// An item for each quad of inliers, and the box of each other triangle.
fn gather_quads(
    geometry: &Geometry,
    frame: &Frame,
    inlier_box: Option<BoundingBox>,
    crew: Crew,
) -> (Block<Item>, Vec<(u32, BoundingBox)>) {
    let has_strays = inlier_box != geometry.bounding_box();
    let min_magnitude = inlier_box.map_or(0.0, |bounds| {
        bounds.magnitudes().max() / MAX_MAGNITUDE_RATIO
    });
    // The first corner nearly always shows that a triangle is not too small.
    let is_inlier = |corners: [Point3<f64>; 3]| {
        (!has_strays && corners[0].x.abs() + corners[0].y.abs() >= 2.0 * min_magnitude)
            || fits(corners, inlier_box, min_magnitude)
    };
    // How many there are is known only afterwards.
    let mut room = Block::zeroed(geometry.triangle_count());
    let found = crew.map(chunks(&mut room), |(first, part)| {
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
        Quad::for_each(triangles, |quad, bounds| {
            part[len] = Item::new(frame, &bounds, quad.to_bits());
            len += 1;
        });
        (&part[..len], outliers)
    });
    let (found, outliers): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    let mut items = Block::zeroed(found.iter().map(|part| part.len()).sum());
    let mut rest = &mut items[..];
    let moves = found
        .into_iter()
        .filter_map(|part| Some((rest.split_off_mut(..part.len())?, part)));
    crew.map(moves, |(place, part)| place.copy_from_slice(part));
    let with_box = |primitive| (primitive, padded_box(geometry.corners_of(primitive)));
    (
        items,
        outliers.into_iter().flatten().map(with_box).collect(),
    )
}

/// Returns whether a triangle is within the inliers' box, and large enough for their tolerance.
#[cold]
fn fits(corners: [Point3<f64>; 3], inlier_box: Option<BoundingBox>, min_magnitude: f64) -> bool {
    let bounds = BoundingBox::around(corners).expect("there are three corners");
    inlier_box.is_some_and(|inliers| inliers.contains_box(&bounds))
        && bounds.magnitudes().max() >= min_magnitude
}
