//! Finding the stray vertices of a geometry.

use nalgebra::{Point3, Vector3};

use super::{Geometry, PrimitiveKind};
use crate::math::{BoundingBox, Cluster, Sample, precise_normal};

/// The number of primitives that decide whether a geometry is plainly free of outliers.
const QUICK_SAMPLES: usize = 4;

/// Beyond this ratio of a triangle's edges, rounding can cancel its plain cross product.
const MAX_EDGE_RATIO: f64 = (1_u64 << 40) as f64;

#[doc(hidden)]
impl Geometry {
    /// Returns the cluster of its primitives, or `None` if it is too compact to have outliers.
    pub fn cluster(&self) -> Option<Cluster> {
        let bounds = self.bounding_box()?;
        let count = self.primitive_count();
        // Indices that are left over give a geometry a box, even if it has no primitive.
        let stride = count.div_ceil(QUICK_SAMPLES).max(1);
        let is_compact = (0..count)
            .step_by(stride)
            .map(|index| self.sample(index))
            .all(|sample| sample.is_some_and(|sample| sample.is_in_scale_with(&bounds)));
        (!is_compact).then(|| Cluster::from_items(0..count, |index| self.sample(index)))
    }

    /// Returns the box around those of its primitives' vertices that lie in a region.
    pub fn box_within(&self, region: &BoundingBox) -> Option<BoundingBox> {
        let vertices = self.0.primitives.indices();
        let vertices = vertices.map(|index| self.0.vertices.get(index as usize));
        BoundingBox::around(vertices.filter(|&vertex| region.contains(vertex)))
    }

    /// Returns the bounding box without the stray vertices.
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
        let region = cluster.region_for(0.0);
        let wide_triangles = (0..self.triangle_count() as u32).filter_map(|index| {
            let corners = self.corners_of(index);
            let bounds = BoundingBox::around(corners).filter(|own| !region.contains_box(own))?;
            let width = precise_normal(&corners).amax() / (2.0 * bounds.half_size().max());
            cluster
                .region_for(width)
                .contains_box(&bounds)
                .then_some(bounds)
        });
        wide_triangles
            .chain(self.box_within(&region))
            .reduce(BoundingBox::union)
            .or(Some(bounds))
    }

    fn primitive_count(&self) -> usize {
        self.triangle_count() + self.lines().len() + self.points().len()
    }

    /// Measures a primitive, counting triangles first and then lines and points.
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

/// Returns whether a triangle whose plain cross product is zero has an area all the same, because
/// a stray corner has rounded the others away.
#[cold]
pub(super) fn has_hidden_area(corners: [Point3<f64>; 3]) -> bool {
    let [a, b, c] = corners;
    let lengths = Vector3::new((b - a).amax(), (c - b).amax(), (a - c).amax());
    lengths.min() > 0.0
        && lengths.max() > MAX_EDGE_RATIO * lengths.min()
        && precise_normal(&corners) != Vector3::zeros()
}
