use fearless_simd::{f64x4, prelude::*};
use osgish_core::internal::PathKey;

use super::leaf::View;
use super::{Instance, Leaf};
use crate::bvh::{Bvh, Line, Packet, Points, Ray};
use crate::hit::Faces;
use crate::hit::collector::Finds;
use crate::segment::LineSegment;
use crate::simd::{bits, to_lanes};
use crate::triangle::moller_trumbore::{Verdict, judge};
use crate::triangle::plucker::{MAX_MAGNITUDE_RATIO, OutlierTest};
use crate::triangle::watertight::TriangleTest;
use crate::triangle::{Crossing, LocalSegment, SEAM_SLACKS};

/// How many slacks from a triangle's box a segment may pass and still need the test.
const MARGIN_SLACKS: f64 = 4.0 * SEAM_SLACKS;

/// A segment on its way through an instance.
pub(crate) struct MeshSearch<'a> {
    instance: &'a Instance,
    world: &'a LineSegment,
    local_ends: [[f64; 4]; 2],
    /// No less than the rounding error of those.
    slack: f64,
    view: View,
}

impl<'a> MeshSearch<'a> {
    /// `None` if the segment comes nowhere near.
    #[inline(always)]
    pub(crate) fn start<S: Simd>(
        simd: S,
        instance: &'a Instance,
        world: &'a LineSegment,
    ) -> Option<(Self, Ray)> {
        let frame = &instance.tree.frame;
        let (ends, slack) = instance.frame.quick_segment(simd, world);
        let line = match Line::quick(frame, ends, MARGIN_SLACKS * slack) {
            Some(line) => line,
            None => {
                let local = local_segment(instance, world);
                let margin = local.start_slack * MARGIN_SLACKS;
                Line::clipped(simd, frame, &local.segment, margin)?
            }
        };
        let search = Self {
            instance,
            world,
            local_ends: [*ends[0], *ends[1]],
            slack,
            view: View::along(&line),
        };
        Some((search, Ray::along(&line)))
    }

    /// The way in for a packet whose segments are no greater than `size`, unless one is not ordinary.
    #[inline(always)]
    pub(crate) fn packet<S: Simd>(
        simd: S,
        instance: &'a Instance,
        world: &[Points; 2],
        size: f64,
    ) -> Option<(Bvh<'a, Leaf>, Packet<S>)> {
        let (ends, slack) = instance.frame.quick_packet(world, size);
        let packet = Packet::quick(simd, &instance.tree.frame, &ends, MARGIN_SLACKS * slack)?;
        Some((instance.tree.bvh(), packet))
    }

    #[inline(always)]
    pub(crate) fn bvh(&self) -> Bvh<'a, Leaf> {
        self.instance.tree.bvh()
    }

    /// The lanes of a leaf that are worth a test in `f64`.
    #[inline(always)]
    pub(crate) fn candidates<S: Simd>(&self, simd: S, leaf: &Leaf) -> u64 {
        leaf.candidates(simd, &self.view)
    }

    /// Adds those that the segment crosses to `finds`.
    #[inline(always)]
    pub(crate) fn decide<'p, S: Simd>(
        &self,
        simd: S,
        leaf: &Leaf,
        candidates: u64,
        path: &'p PathKey,
        finds: &mut Finds<'p>,
    ) {
        for lane in bits(candidates) {
            let (primitive, [start, end]) = (leaf.primitive(lane), self.local_ends);
            let ends = [start.simd_into(simd), end.simd_into(simd)];
            match judge(ends, self.slack, self.corners(simd, leaf, lane), primitive) {
                Verdict::Through(crossing) => {
                    match self.instance.frame.quick_normal(simd, crossing.normal) {
                        Some(normal) => {
                            keep(Crossing { normal, ..crossing }, self.world, path, finds)
                        }
                        None => self.decide_with_care(primitive, path, finds),
                    }
                }
                Verdict::Past => {}
                Verdict::Doubtful => self.decide_with_care(primitive, path, finds),
            }
        }
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, leaf: &Leaf, lane: usize) -> [f64x4<S>; 3] {
        let Instance { tree, geometry, .. } = self.instance;
        if tree.is_exact {
            let a = tree.frame.to_items(simd, leaf.corner(lane, 0));
            let b = tree.frame.to_items(simd, leaf.corner(lane, 1));
            let c = tree.frame.to_items(simd, leaf.corner(lane, 2));
            [a, b, c]
        } else {
            let [a, b, c] = geometry.corners_of(leaf.primitive(lane)).map(|p| p.coords);
            [to_lanes(simd, a), to_lanes(simd, b), to_lanes(simd, c)]
        }
    }

    #[cold]
    #[inline(never)]
    fn decide_with_care<'p>(&self, primitive: u32, path: &'p PathKey, finds: &mut Finds<'p>) {
        let corners = self.instance.geometry.corners_of(primitive);
        let local = local_segment(self.instance, self.world);
        let LineSegment { start, end } = local.segment;
        let magnitude = start.coords.amax().max(end.coords.amax());
        let mesh_magnitude = self.instance.tree.inlier_magnitudes().max();
        // Under a runaway scale, the mesh's tolerance can be longer than the whole segment.
        let crossing = if MAX_MAGNITUDE_RATIO * magnitude < mesh_magnitude {
            let local = self.instance.frame.segment(self.world, 0.0);
            OutlierTest::new(&local, 0.0).cross(&corners, primitive)
        } else {
            TriangleTest::new(&local).cross(&corners, primitive)
        };
        if let Some(crossing) = crossing {
            let normal = self.instance.frame.normal(crossing.normal);
            keep(Crossing { normal, ..crossing }, self.world, path, finds);
        }
    }
}

/// Adds a segment's crossings of an instance's outlying triangles to `finds`.
#[inline(never)]
pub(crate) fn cross_outliers<'p>(
    instance: &Instance,
    path: &'p PathKey,
    world: &LineSegment,
    finds: &mut Finds<'p>,
) {
    let local = instance.frame.segment(world, 0.0);
    if !local.segment.can_hit() {
        return;
    }
    let test = OutlierTest::new(&local, instance.tree.inlier_magnitudes().max());
    instance
        .tree
        .outliers
        .search(&test.slabs, finds.reach, |primitive, _| {
            if let Some(crossing) = test.cross(&instance.geometry.corners_of(primitive), primitive)
            {
                let normal = instance.frame.normal(crossing.normal);
                keep(Crossing { normal, ..crossing }, world, path, finds);
            }
            finds.reach
        });
}

/// Adds a crossing whose normal is in the world, if its face counts.
#[inline(always)]
fn keep<'p>(crossing: Crossing, world: &LineSegment, path: &'p PathKey, finds: &mut Finds<'p>) {
    if finds.faces == Faces::Both || crossing.normal.dot(&world.span()) < 0.0 {
        finds.add(crossing, path);
    }
}

fn local_segment(instance: &Instance, world: &LineSegment) -> LocalSegment {
    let mesh_magnitude = instance.tree.inlier_magnitudes().max();
    instance.frame.segment(world, mesh_magnitude)
}
