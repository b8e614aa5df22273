//! The boundary of a geometry's open shells, and its part in their winding number.
//!
//! That part is a sum over the edges, of the terms in [`skirt`](super::skirt).
//!
//! A triangle soup has a huge boundary, so the edges are in a binary BVH. A node that is far
//! from the ray contributes a first-order Taylor expansion, as in Barill, Dickson, Schmidt, Levin
//! and Jacobson, "Fast Winding Numbers for Soups and Clouds", 2018.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use nalgebra::{Matrix3, Matrix4, Point3, Vector3};
use osgish_core::BoundingBox;
use osgish_core::internal::{linear_part, transform_point};
use smallvec::{SmallVec, smallvec};

use super::Shells;
use super::skirt::{edge_angle, expanded_angle};

const MAX_EDGES_PER_LEAF: usize = 6;

/// The distance within which two boundaries share a vertex, as a fraction of a boundary's radius.
/// It allows for coordinates and matrices that were rounded to `f32`.
const WELD_TOLERANCE: f64 = 1e-4;

/// The edges that a geometry's open triangles use more often in one direction than in the other.
#[derive(Debug)]
pub(super) struct Boundary {
    edges: Vec<[Point3<f64>; 2]>,
    /// The root comes first, and each inner node's first child follows it.
    nodes: Vec<BoundaryNode>,
}

#[derive(Debug)]
struct BoundaryNode {
    center: Point3<f64>,
    half_size: Vector3<f64>,
    /// The length of `half_size`.
    radius: f64,
    /// The sum of the edges' vectors.
    sum: Vector3<f64>,
    /// The sum of the outer products of each edge's offset from `center` with its vector.
    moment: Matrix3<f64>,
    edges: Range<usize>,
    /// `None` for a leaf.
    second_child: Option<usize>,
}

/// An approximate winding number.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    /// The sum of the squares of the expansions' estimated errors.
    pub(crate) variance: f64,
}

/// The boundary of one instance.
#[derive(Clone)]
pub(crate) struct WorldBoundary {
    boundary: Arc<Boundary>,
    to_world: Matrix4<f64>,
    /// A bound on the factor by which `to_world` lengthens a vector.
    scale: f64,
    /// The world-space distance within which another vertex counts as one of this boundary's.
    tolerance: f64,
}

impl Boundary {
    pub(super) fn build(edges: Vec<[Point3<f64>; 2]>) -> Self {
        let nodes = Vec::new();
        let mut boundary = Self { edges, nodes };
        boundary.add_subtree(0..boundary.edges.len());
        boundary
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    /// Adds the nodes over some edges, splitting them at the median of their longest axis.
    fn add_subtree(&mut self, range: Range<usize>) {
        let edges = &mut self.edges[range.clone()];
        let Some(bounds) = BoundingBox::around(edges.iter().flatten().copied()) else {
            return;
        };
        let mut node = BoundaryNode {
            center: bounds.center(),
            half_size: bounds.half_size(),
            radius: bounds.half_size().norm(),
            sum: Vector3::zeros(),
            moment: Matrix3::zeros(),
            edges: range.clone(),
            second_child: None,
        };
        for &[start, end] in &*edges {
            let vector = end - start;
            node.sum += vector;
            node.moment += (start - node.center + vector / 2.0) * vector.transpose();
        }
        let index = self.nodes.len();
        self.nodes.push(node);

        if edges.len() > MAX_EDGES_PER_LEAF {
            let axis = bounds.half_size().imax();
            let key = |[start, end]: &[Point3<f64>; 2]| start[axis] + end[axis];
            let half = edges.len() / 2;
            edges.select_nth_unstable_by(half, |a, b| key(a).total_cmp(&key(b)));
            self.add_subtree(range.start..range.start + half);
            self.nodes[index].second_child = Some(self.nodes.len());
            self.add_subtree(range.start + half..range.end);
        }
    }
}

impl WorldBoundary {
    /// Returns `None` if every shell is closed.
    pub(crate) fn new(shells: &Shells, to_world: &Matrix4<f64>) -> Option<Self> {
        Self::place(&shells.boundary, to_world)
    }

    fn place(boundary: &Arc<Boundary>, to_world: &Matrix4<f64>) -> Option<Self> {
        let root = boundary.nodes.first()?;
        let linear = linear_part(to_world);
        let scale = linear.tr_mul(&linear).abs().column_sum().max().sqrt();
        let magnitude = scale * root.center.coords.amax() + to_world.column(3).xyz().amax();
        Some(Self {
            boundary: boundary.clone(),
            to_world: *to_world,
            scale,
            tolerance: WELD_TOLERANCE * scale * root.radius + 64.0 * f64::EPSILON * magnitude,
        })
    }

    /// Returns the sum of some boundaries, in which their seams cancel. Returns `None` if no edge
    /// is left.
    pub(crate) fn merge(parts: &[Self]) -> Option<Self> {
        let mut excesses = BTreeMap::<_, i32>::new();
        for part in parts {
            let handedness = linear_part(&part.to_world).determinant().signum() as i32;
            for edge in part.edges(&part.boundary.nodes[0]) {
                let [start, end] = edge.map(position_bits);
                let excess = excesses.entry([start.min(end), start.max(end)]);
                *excess.or_default() += if start < end { handedness } else { -handedness };
            }
        }
        let edges = excesses.into_iter().flat_map(|(ends, excess)| {
            repeat_edge(ends.map(|bits| bits.map(f64::from_bits).into()), excess)
        });
        let boundary = Arc::new(Boundary::build(edges.collect()));
        Self::place(&boundary, &Matrix4::identity())
    }

    pub(crate) fn edge_count(&self) -> usize {
        self.boundary.edges.len()
    }

    /// Returns the boundary's part of the winding number around a point. A node is expanded if it
    /// is more than `min_radii` of its radii from the ray, so infinity gives the exact sum.
    pub(crate) fn winding_number(&self, point: Point3<f64>, min_radii: f64) -> Estimate {
        let linear = linear_part(&self.to_world);
        let mut angle = 0.0;
        let mut variance = 0.0;
        let mut stack: SmallVec<[usize; 32]> = smallvec![0];
        while let Some(index) = stack.pop() {
            let node = &self.boundary.nodes[index];
            let radius = node.radius * self.scale;
            let offset = transform_point(&self.to_world, node.center) - point;
            let distance = (offset.xy().norm_squared() + offset.z.min(0.0).powi(2)).sqrt();
            if distance > min_radii * radius {
                let sum = linear * node.sum;
                let moment = linear * node.moment * linear.transpose();
                angle += expanded_angle(offset, sum, &moment);
                let error = (moment.norm() + radius * sum.norm()) * radius / distance.powi(3);
                variance += error * error;
            } else if let Some(second_child) = node.second_child {
                stack.push(second_child);
                stack.push(index + 1);
            } else {
                let angles = self.edges(node).map(|edge| edge_angle(edge, point));
                angle += angles.sum::<f64>();
            }
        }
        Estimate {
            value: linear.determinant().signum() * angle / (4.0 * PI),
            variance: variance / (4.0 * PI).powi(2),
        }
    }

    /// Returns `false` only if no vertex of the boundary is within its tolerance of an AABB.
    pub(crate) fn may_have_vertex_in(&self, bounds: &BoundingBox) -> bool {
        // The centre of a huge AABB is imprecise.
        let tolerance = self.tolerance + 4.0 * f64::EPSILON * bounds.magnitudes().max();
        self.may_have_vertex_near(bounds.center(), bounds.half_size(), tolerance)
    }

    /// Returns whether two boundaries have a vertex in common, to within rounding error.
    pub(crate) fn shares_vertex_with(&self, other: &Self) -> bool {
        let tolerance = self.tolerance.min(other.tolerance);
        let is_near_other =
            |center, half_size| other.may_have_vertex_near(center, half_size, tolerance);
        self.any_vertex(is_near_other, 0.0)
    }

    fn may_have_vertex_near(
        &self,
        center: Point3<f64>,
        half_size: Vector3<f64>,
        tolerance: f64,
    ) -> bool {
        let reach = half_size.add_scalar(tolerance);
        let is_near = |node_center: Point3<f64>, node_half_size: Vector3<f64>| {
            (node_center - center).abs() <= reach + node_half_size
        };
        self.any_vertex(is_near, half_size.max() / 2.0)
    }

    /// Returns whether a test of a world-space AABB, given as its centre and half size, accepts a
    /// vertex and all the nodes above it. A node whose radius is less than `resolution` stands for
    /// its vertices.
    fn any_vertex(
        &self,
        accepts: impl Fn(Point3<f64>, Vector3<f64>) -> bool,
        resolution: f64,
    ) -> bool {
        let spread = linear_part(&self.to_world).abs();
        let mut stack: SmallVec<[usize; 32]> = smallvec![0];
        while let Some(index) = stack.pop() {
            let node = &self.boundary.nodes[index];
            let center = transform_point(&self.to_world, node.center);
            if !accepts(center, spread * node.half_size) {
                continue;
            }
            if node.radius * self.scale < resolution {
                return true;
            }
            if let Some(second_child) = node.second_child {
                stack.push(second_child);
                stack.push(index + 1);
                continue;
            }
            // A boundary is made of loops, so each of its vertices starts an edge.
            if self
                .edges(node)
                .any(|[start, _]| accepts(start, Vector3::zeros()))
            {
                return true;
            }
        }
        false
    }

    fn edges(&self, node: &BoundaryNode) -> impl Iterator<Item = [Point3<f64>; 2]> {
        let edges = self.boundary.edges[node.edges.clone()].iter();
        let to_world = |point| transform_point(&self.to_world, point);
        edges.map(move |&[start, end]| [to_world(start), to_world(end)])
    }
}

/// Returns a key that is equal for equal positions.
pub(super) fn position_bits(point: Point3<f64>) -> [u64; 3] {
    // Adding zero turns −0 into 0.
    [point.x, point.y, point.z].map(|coordinate| (coordinate + 0.0).to_bits())
}

/// Returns `count` copies of an edge, which are reversed if `count` is negative.
pub(super) fn repeat_edge(
    [start, end]: [Point3<f64>; 2],
    count: i32,
) -> impl Iterator<Item = [Point3<f64>; 2]> {
    let edge = if count > 0 {
        [start, end]
    } else {
        [end, start]
    };
    std::iter::repeat_n(edge, count.unsigned_abs() as usize)
}
