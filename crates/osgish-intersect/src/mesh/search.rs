use fearless_simd::{f64x4, prelude::*};
use osgish_core::internal::PathKey;

use super::clear::{Verdict, judge};
use super::leaf::View;
use super::triangle::{SEAM_SLACKS, TriangleTest};
use super::{Crossing, Leaf, LocalSegment};
use crate::bvh::{Bvh, Line, Packet, Points, Ray};
use crate::finds::Finds;
use crate::instance::Instance;
use crate::simd::{bits, to_lanes};
use crate::{Faces, LineSegment};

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
                        Some(normal) => self.keep(Crossing { normal, ..crossing }, path, finds),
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
        if let Some(crossing) = TriangleTest::new(&local).cross(&corners, primitive) {
            let normal = self.instance.frame.normal(crossing.normal);
            self.keep(Crossing { normal, ..crossing }, path, finds);
        }
    }

    #[inline(always)]
    fn keep<'p>(&self, crossing: Crossing, path: &'p PathKey, finds: &mut Finds<'p>) {
        if finds.faces == Faces::Both || crossing.normal.dot(&self.world.span()) < 0.0 {
            finds.add(crossing, path);
        }
    }
}

fn local_segment(instance: &Instance, world: &LineSegment) -> LocalSegment {
    let bounds = instance.geometry.bounding_box();
    (instance.frame).segment(world, &bounds.expect("an instance has vertices"))
}
