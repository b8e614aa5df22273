//! Detection of a geometry's outliers: stray vertices far from the rest of the mesh.
//!
//! The other vertices are *inliers*. A [`Cluster`] estimates where they lie.

use nalgebra::{Point3, Vector3};

use super::{Geometry, PrimitiveKind};
use crate::math::{BoundingBox, Cluster, Sample, precise_normal};

/// The number of primitives that are sampled in the quick test for a geometry without outliers.
const QUICK_SAMPLES: usize = 4;

/// If a triangle's longest edge is more than this many times its shortest edge, the ordinary cross
/// product can round to zero.
const MAX_EDGE_RATIO: f64 = (1_u64 << 40) as f64;

#[doc(hidden)]
impl Geometry {
    /// Returns the cluster of the geometry's primitives, or `None` if the geometry is too compact
    /// to have outliers.
    pub fn cluster(&self) -> Option<Cluster> {
        let bounds = self.bounding_box()?;
        let count = self.primitive_count();
        // `count` can be 0 here, because indices that complete no primitive still count in the
        // AABB.
        let stride = count.div_ceil(QUICK_SAMPLES).max(1);
        let is_compact = (0..count)
            .step_by(stride)
            .map(|index| self.sample(index))
            .all(|sample| sample.is_some_and(|sample| sample.is_in_scale_with(&bounds)));
        (!is_compact).then(|| Cluster::from_items(0..count, |index| self.sample(index)))
    }

    /// Returns the AABB of the primitives' vertices that lie within `region`.
    pub fn box_within(&self, region: &BoundingBox) -> Option<BoundingBox> {
        let vertices = self.0.primitives.indices();
        let vertices = vertices.map(|index| self.0.vertices.get(index as usize));
        BoundingBox::around(vertices.filter(|&vertex| region.contains(vertex)))
    }

    /// Returns the geometry's AABB without its stray vertices.
    pub fn inlier_box(&self) -> Option<BoundingBox> {
        *self.0.inlier_box.get_or_init(|| self.find_inlier_box())
    }
}

impl Geometry {
    fn find_inlier_box(&self) -> Option<BoundingBox> {
        let bounds = self.bounding_box()?;
        let has_outliers = |cluster: &Cluster| !cluster.region_for(0.0).contains_box(&bounds);
        let Some(cluster) = self.cluster().filter(has_outliers) else {
            return Some(bounds);
        };

        // The region is the space around the cluster in which everything is an inlier. A triangle
        // that extends beyond it is still an inlier if it is wide as well as long, like a ground
        // plane. A triangle with a stray corner is long but thin.
        let region = cluster.region_for(0.0);
        let wide_triangles = (0..self.triangle_count() as u32).filter_map(|index| {
            let corners = self.corners_of(index);
            let aabb = BoundingBox::around(corners).filter(|aabb| !region.contains_box(aabb))?;
            let width = precise_normal(&corners).amax() / (2.0 * aabb.half_size().max());
            cluster
                .region_for(width)
                .contains_box(&aabb)
                .then_some(aabb)
        });
        wide_triangles
            .chain(self.box_within(&region))
            .reduce(BoundingBox::union)
            .or(Some(bounds))
    }

    fn primitive_count(&self) -> usize {
        self.triangle_count() + self.lines().len() + self.points().len()
    }

    /// Returns a primitive's position and size. `index` counts the triangles first, then the lines,
    /// then the points.
    fn sample(&self, index: usize) -> Option<Sample> {
        let Some(index) = index.checked_sub(self.triangle_count()) else {
            return self
                .corners_with_area(index as u32)
                .map(Sample::from_triangle);
        };
        let vertices = match index.checked_sub(self.lines().len()) {
            None => self.primitive(PrimitiveKind::Line, index),
            Some(index) => self.primitive(PrimitiveKind::Point, index),
        };
        Some(Sample {
            point: self.vertex(vertices?.last()?)?,
            size: 0.0,
        })
    }
}

/// Returns whether a triangle has an area even though its ordinary cross product is zero. This
/// happens when subtracting a very distant corner rounds away the other two corners.
#[cold]
pub(super) fn has_hidden_area(corners: [Point3<f64>; 3]) -> bool {
    let [a, b, c] = corners;
    let lengths = Vector3::new((b - a).amax(), (c - b).amax(), (a - c).amax());
    lengths.min() > 0.0
        && lengths.max() > MAX_EDGE_RATIO * lengths.min()
        && precise_normal(&corners) != Vector3::zeros()
}
