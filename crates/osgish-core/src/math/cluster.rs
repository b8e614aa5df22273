//! A robust estimate of where most of a set of items lie.
//!
//! An *outlier* is an item far beyond the rest: a vertex at a raster's no-data value, or an instance
//! that a simulation has flung away. The other items are *inliers*. A tolerance, a length or a frame
//! that comes from the bounds of all the items is useless for the inliers.

use nalgebra::{Point3, Vector3};
use smallvec::SmallVec;

use super::BoundingBox;

/// The most items that an estimate looks at.
const MAX_SAMPLES: usize = 256;

/// An item whose coordinates are more than this many times its size has too few digits left to be
/// part of a real model.
const MAX_MAGNITUDE_PER_SIZE: f64 = (1_u64 << 40) as f64;

/// The items nearest to the origin count as the model if they are at least one in this many.
const MAX_ITEMS_PER_INLIER: usize = 16;

/// An item is an outlier if it reaches more than this many radii from a cluster's centre.
const MAX_INLIER_RADII: f64 = 4096.0;

/// Nothing within this distance of the centre is left out of a scene's inlier box. A long strip of
/// road looks just like a triangle with a stray corner, and this near it does little harm.
const MIN_OUTLIER_DISTANCE: f64 = 5e5;

/// A large item, such as the ground, may reach as far as a cluster of its own size would, if that
/// size is at most this many times the usual one.
const MAX_SIZE_RATIO: f64 = 16_384.0;

/// The centre and the spread of the majority of some items, by medians.
#[derive(Clone, Copy, Debug)]
pub struct Cluster {
    /// The median on each axis.
    pub center: Point3<f64>,
    /// The median distance from the centre along any axis, and at least the size of an item.
    pub radius: f64,
    /// The size of a typical item.
    pub item_size: f64,
}

/// The place and the size of one item, both measured so that a stray corner does not change them.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    /// A point of the item.
    pub point: Point3<f64>,
    /// Zero for an item that has no area.
    pub size: f64,
}

impl Cluster {
    /// Estimates the cluster of some items from an evenly spaced sample of them.
    ///
    /// With no usable sample its radius is zero, so that every item is an outlier.
    pub fn from_items<T>(
        items: impl ExactSizeIterator<Item = T>,
        sample: impl Fn(T) -> Option<Sample>,
    ) -> Self {
        // An odd stride is less likely to fall in step with a grid.
        let stride = items.len().div_ceil(MAX_SAMPLES) | 1;
        let mut samples: SmallVec<[Sample; 32]> = items
            .step_by(stride)
            .filter_map(sample)
            .filter(Sample::is_resolved)
            .collect();
        if samples.is_empty() {
            return Self {
                center: Point3::origin(),
                radius: 0.0,
                item_size: 0.0,
            };
        }

        // No-data values can outnumber the real ones, so items of a far greater magnitude go first.
        // The floor of one unit keeps specks at the origin from counting as the model.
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

    /// Returns the cube that reaches this many radii from the centre.
    pub fn cube(&self, radii: f64) -> BoundingBox {
        BoundingBox::centered(self.center, Vector3::repeat(radii * self.radius))
    }

    /// Returns the region that an item of this size must stay in to count in a scene's inlier box.
    pub(crate) fn region_for(&self, size: f64) -> BoundingBox {
        let radius = self.radius.max(1.0);
        let half_size = MAX_INLIER_RADII * size.min(MAX_SIZE_RATIO * radius).max(radius);
        BoundingBox::centered(
            self.center,
            Vector3::repeat(half_size.max(MIN_OUTLIER_DISTANCE)),
        )
    }

    /// Returns the part of an item's box that counts in a scene's inlier box: all of an inlier, and
    /// the near end of a long, thin outlier.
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
    /// Measures a box by its point nearest to the origin, and by its second longest side.
    pub fn from_box(bounds: &BoundingBox) -> Self {
        Self {
            point: bounds.nearest_to(Point3::origin()),
            size: 2.0 * median(bounds.half_size()),
        }
    }

    /// Measures a triangle by its corner of median magnitude, and by its shortest edge.
    pub(crate) fn from_triangle(mut corners: [Point3<f64>; 3]) -> Self {
        corners.sort_by(|a, b| a.coords.amax().total_cmp(&b.coords.amax()));
        let [a, b, c] = corners;
        Self {
            point: b,
            size: (b - a).amax().min((c - b).amax()).min((a - c).amax()),
        }
    }

    /// Returns whether nothing in `bounds` can be an outlier among items like this one.
    pub(crate) fn is_in_scale_with(&self, bounds: &BoundingBox) -> bool {
        self.is_resolved() && 2.0 * bounds.half_size().max() <= MAX_INLIER_RADII * self.size
    }

    fn magnitude(&self) -> f64 {
        self.point.coords.amax().max(self.size)
    }

    fn is_resolved(&self) -> bool {
        self.size == 0.0 || self.magnitude() <= MAX_MAGNITUDE_PER_SIZE * self.size
    }
}

/// Returns the median of a vector's three components.
#[inline]
pub fn median(vector: Vector3<f64>) -> f64 {
    let [x, y, z] = vector.into();
    x.min(y).max(x.max(y).min(z))
}

fn nth_smallest(samples: &[Sample], rank: usize, value: impl Fn(&Sample) -> f64) -> f64 {
    let mut values: SmallVec<[f64; MAX_SAMPLES]> = samples.iter().map(value).collect();
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}
