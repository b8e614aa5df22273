//! The slab test of one ray against the eight AABBs of a node (Kay and Kajiya, "Ray Tracing Complex
//! Scenes", 1986).
//!
//! The test is conservative: rounding can add a false hit but never loses a true one. To achieve
//! this, the ray's origin is shifted slightly forwards for the near planes of an AABB, and slightly
//! backwards for the far planes. The shift, called the *padding*, covers the rounding error. It has
//! the effect of enlarging every AABB, at no cost per node.

use fearless_simd::{f32x4, f32x8, mask32x8, prelude::*, u32x8};

use super::padded_ray::TMapping;
use super::{Bvh8Node, NODE_WIDTH, PaddedRay};

/// The smallest magnitude of a direction component. Smaller components are raised to this, so that
/// the slab test never computes 0 × ∞. The padding covers the change of direction.
pub(super) const MIN_DIRECTION_COMPONENT: f32 = 1e-30;

/// A key for sorting a node's children. It holds the bits of the `f32` distance at which a ray
/// enters a child's AABB. The lowest three bits are replaced by the child's *lane*, which is its
/// index in the node.
///
/// Keys sort in order of distance, so one integer minimum finds the nearest child and its lane.
pub(super) type SortKey = u32;

/// The key of a child that the ray misses.
pub(super) const MISS_KEY: SortKey = SortKey::MAX;

/// The bits of a key that hold the lane.
pub(super) const LANE_MASK: SortKey = NODE_WIDTH as SortKey - 1;

/// A [`PaddedRay`] with the values that the slab test needs precomputed.
#[derive(Clone, Debug)]
#[repr(C, align(16))]
pub(crate) struct TraversalRay {
    /// `-1 / direction`. The distance to the plane with coordinate `p` is
    /// `(origin - p) * neg_inv_dir`.
    neg_inv_dir: [f32; 4],
    /// The origin moved forwards by the padding, so that entry distances are underestimated.
    near_origin: [f32; 4],
    /// The origin moved backwards by the padding, so that exit distances are overestimated.
    far_origin: [f32; 4],
    sides: Sides,
    t_mapping: TMapping,
}

/// For each axis, the side of an AABB through which a ray enters and the side where it exits.
#[derive(Clone, Copy, Debug)]
#[repr(align(8))]
struct Sides {
    near: [Side; 4],
    far: [Side; 4],
}

/// A side of an AABB. For each axis, a node stores its children's eight minimum planes and then
/// their eight maximum planes. Each variant's discriminant is the index at which that side's planes
/// start.
#[derive(Clone, Copy, Debug)]
enum Side {
    Min = 0,
    Max = NODE_WIDTH as isize,
}

/// The near and far sides for each octant, indexed by the sign bits of the ray's direction.
static SIDES_BY_OCTANT: [Sides; 8] = {
    let mut table = [TraversalRay::UNUSED.sides; 8];
    let mut octant = 0;
    while octant < 8 {
        let mut axis = 0;
        while axis < 3 {
            if octant >> axis & 1 == 1 {
                table[octant].near[axis] = Side::Max;
                table[octant].far[axis] = Side::Min;
            }
            axis += 1;
        }
        octant += 1;
    }
    table
};

/// A [`TraversalRay`] with each value in every SIMD lane, indexed by axis.
pub(super) struct SplatRay<S: Simd>([SplatAxis<S>; 3]);

struct SplatAxis<S: Simd> {
    neg_inv_dir: f32x8<S>,
    near_origin: f32x8<S>,
    far_origin: f32x8<S>,
    near_side: Side,
    far_side: Side,
}

/// The result of the slab test for each of a node's children.
pub(super) struct NodeHits<S: Simd> {
    pub(super) is_hit: mask32x8<S>,
    t_enter: f32x8<S>,
}

impl TraversalRay {
    /// A placeholder for initialising an array of rays. It is never traced.
    pub(super) const UNUSED: Self = Self {
        neg_inv_dir: [0.0; 4],
        near_origin: [0.0; 4],
        far_origin: [0.0; 4],
        sides: Sides {
            near: [Side::Min; 4],
            far: [Side::Max; 4],
        },
        t_mapping: TMapping::IDENTITY,
    };

    #[inline(always)]
    pub(crate) fn new<S: Simd>(ray: &PaddedRay<S>) -> Self {
        let PaddedRay {
            origin,
            direction,
            padding,
            t_mapping,
        } = *ray;
        let forward_padding = padding.copysign(direction);
        let nonzero_direction = direction
            .abs()
            .max(MIN_DIRECTION_COMPONENT)
            .copysign(direction);
        Self {
            neg_inv_dir: *(f32x4::splat(origin.simd, -1.0) / nonzero_direction),
            near_origin: *(origin + forward_padding),
            far_origin: *(origin - forward_padding),
            sides: SIDES_BY_OCTANT[direction.is_sign_negative().to_bitmask() as usize % 8],
            t_mapping,
        }
    }

    /// Converts `t` on the query's segment, from 0 to 1, to a distance along this ray.
    #[inline(always)]
    pub(super) fn ray_t_at(&self, t: f64) -> f32 {
        self.t_mapping.ray_t_at(t)
    }

    /// Broadcasts the ray to every SIMD lane, for a series of slab tests.
    #[inline(always)]
    pub(super) fn splat<S: Simd>(&self, simd: S) -> SplatRay<S> {
        SplatRay([
            self.splat_axis(simd, 0),
            self.splat_axis(simd, 1),
            self.splat_axis(simd, 2),
        ])
    }

    #[inline(always)]
    fn splat_axis<S: Simd>(&self, simd: S, axis: usize) -> SplatAxis<S> {
        SplatAxis {
            neg_inv_dir: f32x8::splat(simd, self.neg_inv_dir[axis]),
            near_origin: f32x8::splat(simd, self.near_origin[axis]),
            far_origin: f32x8::splat(simd, self.far_origin[axis]),
            near_side: self.sides.near[axis],
            far_side: self.sides.far[axis],
        }
    }
}

impl<S: Simd> SplatRay<S> {
    /// Tests the ray, from distance 0 to `ray_t_max`, against the AABBs of a node's children.
    #[inline(always)]
    pub(super) fn intersect_node(&self, node: &Bvh8Node, ray_t_max: f32) -> NodeHits<S> {
        let [near_x, far_x] = self.0[0].slab(&node.child_aabbs[0]);
        let [near_y, far_y] = self.0[1].slab(&node.child_aabbs[1]);
        let [near_z, far_z] = self.0[2].slab(&node.child_aabbs[2]);
        let t_enter = near_x.max(near_y).max(near_z.max(0.0));
        let t_exit = far_x.min(far_y).min(far_z.min(ray_t_max));
        NodeHits {
            is_hit: t_enter.simd_le(t_exit),
            t_enter,
        }
    }
}

impl<S: Simd> SplatAxis<S> {
    /// Returns the distances at which the ray crosses the near and the far planes.
    #[inline(always)]
    fn slab(&self, planes: &[f32; 2 * NODE_WIDTH]) -> [f32x8<S>; 2] {
        let simd = self.neg_inv_dir.simd;
        let near = f32x8::from_slice(simd, &planes[self.near_side as usize..][..NODE_WIDTH]);
        let far = f32x8::from_slice(simd, &planes[self.far_side as usize..][..NODE_WIDTH]);
        [
            (self.near_origin - near) * self.neg_inv_dir,
            (self.far_origin - far) * self.neg_inv_dir,
        ]
    }
}

impl<S: Simd> NodeHits<S> {
    /// Returns a bit for each child that the ray hits.
    #[inline(always)]
    pub(super) fn hit_mask(&self) -> u64 {
        self.is_hit.to_bitmask()
    }

    #[inline(always)]
    pub(super) fn sort_keys(&self) -> u32x8<S> {
        let misses = u32x8::splat(self.t_enter.simd, MISS_KEY);
        self.is_hit.select(to_sort_keys(self.t_enter), misses)
    }
}

/// Converts eight values to [sort keys](SortKey), ignoring their signs.
#[inline(always)]
pub(super) fn to_sort_keys<S: Simd>(values: f32x8<S>) -> u32x8<S> {
    let lanes = u32x8::load_array(values.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    values.abs().bitcast::<u32x8<S>>() & !LANE_MASK | lanes
}

/// Returns the largest key that a child can have if the ray enters it at or before `ray_t_max`.
///
/// The result is signed so that a negative `ray_t_max` compares below every child's key.
#[inline(always)]
pub(super) fn max_sort_key(ray_t_max: f32) -> i32 {
    (ray_t_max.to_bits() | LANE_MASK).cast_signed()
}
