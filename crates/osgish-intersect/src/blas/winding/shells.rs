//! Sorts a geometry's triangles into closed and open shells.
//!
//! A *shell* is a set of triangles that are connected by edges. Vertices are matched by position,
//! so a triangle soup can be closed. A shell is closed if each of its edges is used equally often
//! in both directions. It also counts as closed if it becomes so when its doubled triangles are
//! merged, and its flipped triangles are turned to agree with their neighbours.

use std::collections::HashMap;

use nalgebra::{Matrix3, Vector3};
use osgish_core::Geometry;

use super::boundary::Boundary;
use crate::bvh::OutlierBvh;
use crate::parallel::BuildPool;
use crate::triangle::plucker::padded_triangle_aabb;

/// The data that a geometry needs for winding numbers.
#[derive(Debug)]
pub(crate) struct Shells {
    /// Each triangle's weight. The list is empty if every weight is [`Weight::PLAIN`].
    weights: Vec<Weight>,
    pub(super) boundary: Boundary,
    /// The triangles with three distinct corners on one line, which the BLAS leaves out. Rounding
    /// can give them an area in world space, and a ray would leak through it.
    pub(super) collinear: OutlierBvh,
    /// The sum of the open triangles' area vectors.
    net_area: Vector3<f64>,
    /// The same sum with each component taken as positive.
    gross_area: Vector3<f64>,
}

/// The factors by which a triangle counts in the closed shells and in the open ones. A factor is −1
/// for a flipped triangle, and both are 0 for a redundant one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Weight {
    pub(crate) closed: i8,
    pub(crate) open: i8,
}

impl Weight {
    const PLAIN: Self = Self { closed: 1, open: 0 };
}

/// One triangle's use of an edge.
struct HalfEdge {
    /// The edge's two vertices, in ascending order.
    ends: [u32; 2],
    /// The triangle's other vertex.
    apex: u32,
    triangle: u32,
    /// 1 if the triangle runs along the edge in the order of `ends`, and otherwise −1.
    direction: i8,
}

impl Shells {
    pub(in crate::blas) fn build(geometry: &Geometry) -> Self {
        let half_edges = sorted_half_edges(geometry);
        let mut weights = choose_weights(geometry, &half_edges);

        let mut boundary_edges = Vec::new();
        for edge in edges(&half_edges) {
            let excess = net_uses(edge, |triangle| weights[triangle].open);
            let [low, high] = edge[0].ends;
            let ends = if excess > 0 { [low, high] } else { [high, low] };
            for _ in 0..excess.abs() {
                boundary_edges.push(ends.map(|end| geometry.vertex(end).unwrap_or_default()));
            }
        }

        let mut collinear = Vec::new();
        let mut net_area = Vector3::zeros();
        let mut gross_area = Vector3::zeros();
        for (triangle, weight) in (0..).zip(&mut weights) {
            let corners @ [a, b, c] = geometry.corners_of(triangle);
            if a == b || b == c || c == a {
                // No ray crosses this triangle, so it need not spoil a list of plain weights.
                *weight = Weight::PLAIN;
            } else if geometry.corners_with_area(triangle).is_none() {
                collinear.push((triangle, padded_triangle_aabb(corners)));
            }
            let area = (b - a).cross(&(c - a)) * f64::from(weight.open);
            net_area += area;
            gross_area += area.abs();
        }
        if weights.iter().all(|&weight| weight == Weight::PLAIN) {
            weights = Vec::new();
        }

        Self {
            weights,
            boundary: Boundary::build(boundary_edges),
            collinear: BuildPool::install(collinear.len(), |pool| {
                OutlierBvh::build(&collinear, pool)
            }),
            net_area,
            gross_area,
        }
    }

    #[inline(always)]
    pub(crate) fn is_closed(&self) -> bool {
        self.boundary.is_empty()
    }

    /// Returns whether every triangle counts once, as it is wound, in a closed shell.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.weights.is_empty()
    }

    #[inline(always)]
    pub(crate) fn weight(&self, triangle: u32) -> Weight {
        let weight = self.weights.get(triangle as usize);
        weight.copied().unwrap_or(Weight::PLAIN)
    }

    /// Returns the sum of the open triangles' area vectors under a linear map, and an estimate of
    /// their total area. The sum is zero if the triangles have no holes.
    pub(crate) fn open_areas(&self, linear: &Matrix3<f64>) -> (Vector3<f64>, f64) {
        let [x, y, z] = linear.data.0.map(Vector3::from);
        let cofactors = Matrix3::from_columns(&[y.cross(&z), z.cross(&x), x.cross(&y)]);
        let net_area = cofactors * self.net_area * linear.determinant().signum();
        let gross_area = (cofactors * Matrix3::from_diagonal(&self.gross_area)).norm();
        (net_area, gross_area)
    }
}

/// Returns the half-edges of the triangles that have three distinct corners. Those of one edge are
/// adjacent, and among them so are those of coincident triangles.
fn sorted_half_edges(geometry: &Geometry) -> Vec<HalfEdge> {
    let mut first_at_position = HashMap::new();
    let welded: Vec<u32> = (0..)
        .zip(geometry.vertices())
        .map(|(index, vertex)| {
            // Adding zero turns −0 into 0.
            let position = [vertex.x, vertex.y, vertex.z].map(|x| (x + 0.0).to_bits());
            *first_at_position.entry(position).or_insert(index)
        })
        .collect();
    drop(first_at_position);

    let mut half_edges = Vec::with_capacity(3 * geometry.triangle_count());
    for (triangle, indices) in (0..).zip(geometry.triangles()) {
        let [a, b, c] = indices.map(|index| welded[index as usize]);
        if a != b && b != c && c != a {
            let turns = [[a, b, c], [b, c, a], [c, a, b]];
            half_edges.extend(turns.map(|[start, end, apex]| HalfEdge {
                ends: [start.min(end), start.max(end)],
                apex,
                triangle,
                direction: if start < end { 1 } else { -1 },
            }));
        }
    }
    half_edges.sort_unstable_by_key(|half| {
        let fields = [half.ends[0], half.ends[1], half.apex, half.triangle];
        let append = |key: u128, field| key << u32::BITS | u128::from(field);
        fields.into_iter().fold(0, append)
    });
    half_edges
}

/// Groups sorted half-edges by their edges.
fn edges(half_edges: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    half_edges.chunk_by(|a, b| a.ends == b.ends)
}

/// Groups the half-edges of one edge by their faces. A *face* is a set of coincident triangles.
fn faces(edge: &[HalfEdge]) -> impl Iterator<Item = &[HalfEdge]> {
    edge.chunk_by(|a, b| a.apex == b.apex)
}

/// Returns the weighted uses of an edge in one direction, minus those in the other.
fn net_uses(edge: &[HalfEdge], weight: impl Fn(usize) -> i8) -> i32 {
    let uses = edge.iter();
    uses.map(|half| i32::from(half.direction * weight(half.triangle as usize)))
        .sum()
}

fn choose_weights(geometry: &Geometry, half_edges: &[HalfEdge]) -> Vec<Weight> {
    let count = geometry.triangle_count();

    // Let the first triangle of each face stand for the face. Opposite triangles cancel in
    // `merged`. Join the faces into *patches* across each edge that has exactly two.
    let mut is_first = vec![false; count];
    let mut merged = vec![0; count];
    let mut sets = OrientedSets::new(count);
    for edge in edges(half_edges) {
        for face in faces(edge) {
            let first = &face[0];
            is_first[first.triangle as usize] = true;
            merged[first.triangle as usize] = net_uses(face, |_| first.direction).signum() as i8;
        }
        let mut firsts = faces(edge).map(|face| &face[0]);
        if let (Some(a), Some(b), None) = (firsts.next(), firsts.next(), firsts.next()) {
            sets.join(a.triangle, b.triangle, -a.direction * b.direction);
        }
    }
    let turned = orient_patches(geometry, &mut sets, &is_first, &merged);

    // Join the patches into shells.
    for edge in edges(half_edges) {
        for other in &edge[1..] {
            sets.join(edge[0].triangle, other.triangle, 1);
        }
    }
    let shell_of: Vec<u32> = (0..count as u32).map(|index| sets.find(index).0).collect();
    let shell_of = |triangle: usize| shell_of[triangle] as usize;

    // As it is written, a wholly two-sided shell cancels itself. Its weights there are zero.
    let mut has_one_sided_face = vec![false; count];
    for triangle in 0..count {
        has_one_sided_face[shell_of(triangle)] |= merged[triangle] != 0;
    }
    let as_written: Vec<i8> = (0..count)
        .map(|triangle| has_one_sided_face[shell_of(triangle)].into())
        .collect();

    // Give each shell the last of these sets of weights that closes it.
    let mut weights: Vec<Weight> = merged
        .iter()
        .map(|&open| Weight { closed: 0, open })
        .collect();
    for candidate in [&turned, &merged, &as_written] {
        let mut closes = vec![false; count];
        for triangle in 0..count {
            closes[shell_of(triangle)] |= candidate[triangle] != 0;
        }
        for edge in edges(half_edges) {
            if net_uses(edge, |triangle| candidate[triangle]) != 0 {
                closes[shell_of(edge[0].triangle as usize)] = false;
            }
        }
        for triangle in (0..count).filter(|&triangle| closes[shell_of(triangle)]) {
            weights[triangle] = Weight {
                closed: candidate[triangle],
                open: 0,
            };
        }
    }
    weights
}

/// Returns weights under which each patch is wound consistently.
///
/// A patch follows a clear majority of its area, so that a cavity still faces inward. Without such
/// a majority, it faces outward.
fn orient_patches(
    geometry: &Geometry,
    patches: &mut OrientedSets,
    is_first: &[bool],
    merged: &[i8],
) -> Vec<i8> {
    let faces = || (0..is_first.len()).filter(|&triangle| is_first[triangle]);
    let mut sums = vec![[0.0; 3]; is_first.len()];
    for triangle in faces() {
        let (patch, sign) = patches.find(triangle as u32);
        let [a, b, c] = geometry.corners_of(triangle as u32);
        let normal = (b - a).cross(&(c - a));
        let [area, vote, volume] = &mut sums[patch as usize];
        *area += normal.norm();
        *vote += normal.norm() * f64::from(sign * merged[triangle]);
        *volume += normal.dot(&(a - geometry.corners_of(patch)[0])) * f64::from(sign);
    }

    let mut weights = vec![0; is_first.len()];
    for triangle in faces() {
        let (patch, sign) = patches.find(triangle as u32);
        let [area, vote, volume] = sums[patch as usize];
        let verdict = if 2.0 * vote.abs() > area {
            vote
        } else {
            volume
        };
        weights[triangle] = if verdict < 0.0 { -sign } else { sign };
    }
    weights
}

/// Disjoint sets of triangles (union-find), in which each triangle has a sign relative to its
/// parent: 1 if they are wound alike, and otherwise −1.
struct OrientedSets(Vec<(u32, i8)>);

impl OrientedSets {
    fn new(count: usize) -> Self {
        Self((0..count as u32).map(|triangle| (triangle, 1)).collect())
    }

    /// Returns the root of a triangle's set, and the triangle's sign relative to that root.
    fn find(&mut self, mut triangle: u32) -> (u32, i8) {
        let mut sign = 1;
        loop {
            let (parent, to_parent) = self.0[triangle as usize];
            if parent == triangle {
                return (triangle, sign);
            }
            // Halve the path.
            let (grandparent, to_grandparent) = self.0[parent as usize];
            self.0[triangle as usize] = (grandparent, to_parent * to_grandparent);
            sign *= to_parent * to_grandparent;
            triangle = grandparent;
        }
    }

    /// Joins the sets of two triangles, given the sign of one relative to the other.
    fn join(&mut self, a: u32, b: u32, sign: i8) {
        let (root_a, sign_a) = self.find(a);
        let (root_b, sign_b) = self.find(b);
        if root_a != root_b {
            self.0[root_a.max(root_b) as usize] = (root_a.min(root_b), sign * sign_a * sign_b);
        }
    }
}
