//! Uses medians to estimate the *cluster*: the region where most of the items in a set lie. An item
//! is a primitive of a geometry or a child of a group.
//!
//! An *outlier* is an item far beyond the rest, such as a vertex at a raster's no-data value, or an
//! instance that a faulty simulation has moved far away. The other items are *inliers*, and the
//! *inlier box* is the AABB around them. Outliers inflate the full AABB so much that tolerances and
//! lengths derived from it are useless for the inliers.

use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

use super::BoundingBox;

/// The maximum number of items that are sampled for an estimate.
const MAX_SAMPLES: usize = 256;

/// The maximum ratio of an item's coordinates to its size. Beyond this ratio, the item has too
/// little precision left to be part of a real model.
const MAX_MAGNITUDE_PER_SIZE: f64 = (1_u64 << 40) as f64;

/// The largest supported ratio of items to inliers. When outliers are the majority, the items
/// nearest to the origin are assumed to be the inliers.
const MAX_ITEMS_PER_INLIER: usize = 16;

/// The distance from the cluster's centre, in cluster radii, beyond which a small item counts as an
/// outlier.
const MAX_INLIER_RADII: f64 = 4096.0;

/// The minimum distance of an outlier from the cluster's centre.
///
/// Without this minimum, a long, thin triangle in a road could be mistaken for a small triangle
/// with one corrupt vertex. A real outlier that is this close does little harm.
const MIN_OUTLIER_DISTANCE: f64 = 5e5;

/// A cap on an item's size, in cluster radii, for the outlier test.
///
/// The test lets a large item, such as the ground, reach farther from the cluster's centre than a
/// small item. An item that is larger than this cap is treated as if it had this size.
const MAX_SIZE_RATIO: f64 = 16_384.0;

/// The centre and the radius of the majority of a set of items, estimated from medians.
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    /// The median position on each axis.
    pub center: Point3<f64>,
    /// The median Chebyshev distance from the centre, or `item_size` if that is larger.
    pub radius: f64,
    /// The median size of an item.
    pub item_size: f64,
}

/// The position and the size of one item. Neither is affected by a single stray corner.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// A point of the item.
    pub point: Point3<f64>,
    /// The item's size, which is zero for a line or a point.
    pub size: f64,
}

impl Cluster {
    /// Estimates the cluster of some items from an evenly spaced sample of them.
    ///
    /// `sample` returns an item's position and size, or `None` to leave the item out. If no sample
    /// is usable, the result has a radius of zero and is centred on the origin.
    pub fn from_items<T>(
        items: impl ExactSizeIterator<Item = T>,
        sample: impl Fn(T) -> Option<Sample>,
    ) -> Self {
        // An odd stride is less likely to sample the same column in every row of a grid.
        let stride = items.len().div_ceil(MAX_SAMPLES) | 1;
        let mut samples: SmallVec<[Sample; 32]> = items
            .step_by(stride)
            .filter_map(sample)
            .filter(Sample::has_enough_precision)
            .collect();
        if samples.is_empty() {
            return Self {
                center: Point3::origin(),
                radius: 0.0,
                item_size: 0.0,
            };
        }

        // A sample's magnitude is its largest absolute coordinate, or its size if that is larger.
        // No-data values can outnumber real values, which would defeat the medians. But no-data
        // values are huge, so the smallest samples are real items. Take a low percentile of the
        // magnitudes as the reference, and discard the samples that far exceed it. The reference is
        // at least 1, so that tiny items at the origin are not mistaken for the whole model.
        let rank = samples.len() / MAX_ITEMS_PER_INLIER;
        let low_magnitude = nth_smallest(&samples, rank, Sample::magnitude).max(1.0);
        samples.retain(|sample| sample.magnitude() <= MAX_INLIER_RADII * low_magnitude);

        let middle = samples.len() / 2;
        let median_on = |axis: usize| nth_smallest(&samples, middle, |sample| sample.point[axis]);
        let center = Point3::from([0, 1, 2].map(median_on));
        let spread = nth_smallest(&samples, middle, |sample| (sample.point - center).amax());
        let item_size = nth_smallest(&samples, middle, |sample| sample.size);
        Self {
            center,
            radius: spread.max(item_size),
            item_size,
        }
    }

    /// Returns `false` if items within `bounds` are too close together for any to be an outlier.
    pub(crate) fn may_have_outliers(bounds: &BoundingBox) -> bool {
        // The cluster's centre is either within `bounds` or at the origin.
        bounds.magnitudes().max() > MIN_OUTLIER_DISTANCE / 4.0
    }

    /// Returns a cube around the cluster's centre, whose half-size is `radii` times the cluster's
    /// radius.
    pub fn cube(&self, radii: f64) -> BoundingBox {
        BoundingBox::centered(self.center, Vector3::repeat(radii * self.radius))
    }

    /// Returns the region within which an item of the given size counts as an inlier.
    pub(crate) fn region_for(&self, size: f64) -> BoundingBox {
        let radius = self.radius.max(1.0);
        let half_size = MAX_INLIER_RADII * size.min(MAX_SIZE_RATIO * radius).max(radius);
        BoundingBox::centered(
            self.center,
            Vector3::repeat(half_size.max(MIN_OUTLIER_DISTANCE)),
        )
    }

    /// Returns the part of an item's AABB that belongs in the inlier box.
    ///
    /// For an inlier, this is the whole AABB. For a long, thin outlier, it is the end near the
    /// cluster. For any other outlier, it is `None`.
    pub(crate) fn inlying_part(&self, bounds: BoundingBox) -> Option<BoundingBox> {
        let size = Sample::from_box(&bounds).size;
        if self.region_for(size).contains_box(&bounds) {
            return Some(bounds);
        }
        let near = BoundingBox::centered(self.center, Vector3::repeat(2.0 * size.max(self.radius)));
        let is_thin = size <= MAX_SIZE_RATIO * self.radius;
        (is_thin && near.intersects(&bounds)).then(|| BoundingBox {
            min: bounds.min.sup(&near.min),
            max: bounds.max.inf(&near.max),
        })
    }
}

impl Sample {
    /// Samples an AABB. The position is its point nearest to the origin, and the size is its second
    /// longest side.
    pub fn from_box(bounds: &BoundingBox) -> Self {
        Self {
            point: bounds.nearest_to(Point3::origin()),
            size: 2.0 * median(bounds.half_size()),
        }
    }

    /// Samples a triangle. The position is the corner that is neither nearest to the origin nor
    /// farthest from it, and the size is the shortest edge.
    pub(crate) fn from_triangle(mut corners: [Point3<f64>; 3]) -> Self {
        corners.sort_by(|a, b| a.coords.amax().total_cmp(&b.coords.amax()));
        let [a, b, c] = corners;
        Self {
            point: b,
            size: (b - a).amax().min((c - b).amax()).min((a - c).amax()),
        }
    }

    /// Returns `true` if the whole set can be assumed to have no outliers, because its AABB
    /// (`bounds`) is not vastly larger than this item.
    pub(crate) fn is_in_scale_with(&self, bounds: &BoundingBox) -> bool {
        self.has_enough_precision()
            && 2.0 * bounds.half_size().max() <= MAX_INLIER_RADII * self.size
    }

    fn magnitude(&self) -> f64 {
        self.point.coords.amax().max(self.size)
    }

    fn has_enough_precision(&self) -> bool {
        self.size == 0.0 || self.magnitude() <= MAX_MAGNITUDE_PER_SIZE * self.size
    }
}

/// Returns the median of a vector's three components.
#[inline]
pub fn median(vector: Vector3<f64>) -> f64 {
    let [x, y, z] = vector.into();
    x.min(y).max(x.max(y).min(z))
}

/// Returns the value of the given rank among the samples, where rank 0 is the smallest.
fn nth_smallest(samples: &[Sample], rank: usize, value: impl Fn(&Sample) -> f64) -> f64 {
    let mut values: SmallVec<[f64; MAX_SAMPLES]> = samples.iter().map(value).collect();
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
