//! One segment against one geometry, in the geometry's own frame.

mod build;
mod clear;
mod leaf;
mod local;
mod quad;
mod triangle;

use std::sync::Arc;

use fearless_simd::{f64x4, prelude::*};
use osgish_core::Geometry;
use osgish_core::internal::PathKey;

use clear::Verdict;
pub(crate) use leaf::Leaf;
use leaf::View;
pub(crate) use local::LocalFrame;
use local::LocalSegment;
pub(crate) use triangle::Crossing;
use triangle::{SEAM_SLACKS, TriangleTest};

use crate::LineSegment;
use crate::block::Block;
use crate::bvh::{Bvh, Child, Frame, Line, Node, Ray};
use crate::finds::Finds;
use crate::instance::Instance;
use crate::simd::{bits, to_lanes};

/// A tree over a geometry's triangles, less the degenerate ones.
#[derive(Debug)]
pub(crate) struct MeshTree {
    frame: Frame,
    root: Child,
    nodes: Block<Node>,
    leaves: Block<Leaf>,
    /// Whether the leaves have every digit of the corners, so that a hit need not fetch the mesh.
    is_exact: bool,
}

impl MeshTree {
    /// The geometry's tree, which is built on first use.
    pub(crate) fn of(geometry: &Geometry) -> &Arc<Self> {
        geometry
            .cache()
            .get_or_build(|| Arc::new(Self::build(geometry)))
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.root == Child::NONE
    }
}

/// How many slacks from a triangle's box a segment may pass and still need the test.
const MARGIN_SLACKS: f64 = 4.0 * SEAM_SLACKS;

/// A segment on its way through an instance.
pub(crate) struct MeshSearch<'a> {
    instance: &'a Instance,
    world: &'a LineSegment,
    local_ends: [[f64; 4]; 2],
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
        let tree = &*instance.tree;
        let (ends, slack) = instance.frame.quick_segment(simd, world);
        let line = match Line::quick(&tree.frame, ends, MARGIN_SLACKS * slack) {
            Some(line) => line,
            None => {
                let local = local_segment(instance, world);
                Line::clipped(
                    simd,
                    &tree.frame,
                    &local.segment,
                    local.start_slack * MARGIN_SLACKS,
                )?
            }
        };
        let (local_ends, view) = ([*ends[0], *ends[1]], View::along(&line));
        Some((
            Self {
                instance,
                world,
                local_ends,
                slack,
                view,
            },
            Ray::along(&line),
        ))
    }

    #[inline(always)]
    pub(crate) fn bvh(&self) -> Bvh<'a, Leaf> {
        Bvh {
            root: self.instance.tree.root,
            nodes: &self.instance.tree.nodes,
            leaves: &self.instance.tree.leaves,
        }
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
            let primitive = leaf.primitive(lane);
            let [start, end] = self.local_ends;
            let ends = [f64x4::load_array(simd, start), f64x4::load_array(simd, end)];
            match clear::judge(ends, self.slack, self.corners(simd, leaf, lane)) {
                Verdict::Through {
                    ratio,
                    weights,
                    normal,
                } => {
                    let normal = self.instance.frame.world_normal(normal);
                    finds.add(
                        Crossing {
                            ratio,
                            primitive,
                            weights,
                            normal,
                            seam_width: None,
                        },
                        path,
                    );
                }
                Verdict::Past => {}
                Verdict::Doubtful => self.decide_with_care(simd, primitive, path, finds),
            }
        }
    }

    #[inline(always)]
    fn corners<S: Simd>(&self, simd: S, leaf: &Leaf, lane: usize) -> [f64x4<S>; 3] {
        if self.instance.tree.is_exact {
            let frame = &self.instance.tree.frame;
            [
                frame.to_items(leaf.corner(simd, lane, 0)),
                frame.to_items(leaf.corner(simd, lane, 1)),
                frame.to_items(leaf.corner(simd, lane, 2)),
            ]
        } else {
            let [a, b, c] = self.instance.geometry.corners_of(leaf.primitive(lane));
            [
                to_lanes(simd, a.coords),
                to_lanes(simd, b.coords),
                to_lanes(simd, c.coords),
            ]
        }
    }

    #[cold]
    fn decide_with_care<'p, S: Simd>(
        &self,
        simd: S,
        primitive: u32,
        path: &'p PathKey,
        finds: &mut Finds<'p>,
    ) {
        let local = local_segment(self.instance, self.world);
        if let Some(crossing) = TriangleTest::new(&local)
            .cross(&self.instance.geometry.corners_of(primitive), primitive)
        {
            let normal = self
                .instance
                .frame
                .world_normal(to_lanes(simd, crossing.normal));
            finds.add(Crossing { normal, ..crossing }, path);
        }
    }
}

fn local_segment(instance: &Instance, world: &LineSegment) -> LocalSegment {
    let bounds = instance
        .geometry
        .bounding_box()
        .expect("an instance has vertices");
    instance.frame.segment(world, &bounds)
}

/// The plain version, which says what the search must find: each triangle of a scene's root in turn.
#[cfg(test)]
pub(crate) fn plain_ratios(
    scene: &osgish_core::Scene,
    to_local: osgish_core::internal::ToLocal,
    segment: &LineSegment,
) -> Vec<(u32, f64)> {
    let (geometry, path) = (
        scene.root_node().geometry().unwrap(),
        PathKey::new(scene.root()),
    );
    let bounds = geometry.bounding_box().unwrap();
    let local = LocalFrame::new(to_local, &bounds).segment(segment, &bounds);
    let (mut finds, mut hits) = (Finds::new(scene, crate::HitLimit::All, 1.0), Vec::new());
    for primitive in 0..geometry.triangle_count() as u32 {
        let corners = geometry.corners_with_area(primitive);
        let crossing =
            corners.and_then(|corners| TriangleTest::new(&local).cross(&corners, primitive));
        crossing
            .into_iter()
            .for_each(|crossing| finds.add(crossing, &path));
    }
    finds.take_into(segment, &mut hits);
    hits.iter().map(|hit| (hit.primitive, hit.ratio)).collect()
}
