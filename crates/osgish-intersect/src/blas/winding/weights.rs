//! Decides whether each triangle belongs to a closed shell, and which way it faces.
//!
//! A shell is closed if each of its edges is used equally often in both directions. It also counts
//! as closed if it becomes so when its doubled triangles are merged, and its flipped triangles are
//! turned to agree with their neighbours. Sheets that are attached to a closed shell stay open.

use osgish_core::Geometry;

use super::half_edges::{HalfEdge, edges, faces, net_uses};
use super::two_sided::one_side;

/// The factors by which a triangle counts in the closed shells and in the open ones. A factor is −1
/// for a flipped triangle, and both are 0 for a redundant one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Weight {
    pub(crate) closed: i8,
    pub(crate) open: i8,
}

impl Weight {
    pub(super) const PLAIN: Self = Self { closed: 1, open: 0 };
}

pub(super) fn choose_weights(geometry: &Geometry, half_edges: &[HalfEdge]) -> Vec<Weight> {
    weigh(geometry, half_edges, false)
}

/// If `is_two_sided`, each triangle stands for both sides, so its winding is ignored.
fn weigh(geometry: &Geometry, half_edges: &[HalfEdge], is_two_sided: bool) -> Vec<Weight> {
    let count = geometry.triangle_count();

    // Let the first triangle of each face stand for the face. Opposite triangles cancel in
    // `merged`. Join the faces into *patches* across each edge that has exactly two.
    let mut is_first = vec![false; count];
    let mut merged = vec![0; count];
    let mut sets = OrientedSets::new(count);
    let mut on_free_edge = Vec::new();
    let mut has_junction = false;
    for edge in edges(half_edges) {
        for face in faces(edge) {
            let first = &face[0];
            is_first[first.triangle as usize] = true;
            merged[first.triangle as usize] = net_uses(face, |_| first.direction).signum() as i8;
        }
        let mut firsts = faces(edge).map(|face| &face[0]);
        match (firsts.next(), firsts.next(), firsts.next()) {
            (Some(a), None, _) => on_free_edge.push(a.triangle),
            (Some(a), Some(b), None) => {
                sets.join(a.triangle, b.triangle, -a.direction * b.direction);
            }
            _ => has_junction = true,
        }
    }
    if is_two_sided {
        merged.fill(0);
    }
    let turned = orient_patches(geometry, &mut sets, &is_first, &merged);
    let patch_of = has_junction.then(|| sets.roots());

    // Join the patches into shells.
    for edge in edges(half_edges) {
        for other in &edge[1..] {
            sets.join(edge[0].triangle, other.triangle, 1);
        }
    }
    let shells = sets.roots();
    let shell_of = |triangle: usize| shells[triangle];

    // As it is written, a wholly two-sided shell cancels itself. Its weights there are zero.
    let mut has_one_sided_face = vec![false; count];
    for triangle in 0..count {
        has_one_sided_face[shell_of(triangle)] |= merged[triangle] != 0;
    }
    let as_written: Vec<i8> = (0..count)
        .map(|triangle| has_one_sided_face[shell_of(triangle)].into())
        .collect();

    // Returns the triangles of the shells that a set of weights closes.
    let closed_by = |candidate: &[i8]| {
        let mut closes = vec![false; count];
        for triangle in 0..count {
            closes[shell_of(triangle)] |= candidate[triangle] != 0;
        }
        for edge in edges(half_edges) {
            if net_uses(edge, |triangle| candidate[triangle]) != 0 {
                closes[shell_of(edge[0].triangle as usize)] = false;
            }
        }
        (0..count).filter(move |&triangle| closes[shell_of(triangle)])
    };
    let mut weights: Vec<Weight> = merged
        .iter()
        .map(|&open| Weight { closed: 0, open })
        .collect();

    let mut single_sided = None;
    if let Some(patch_of) = &patch_of {
        // A shell may close without its sheets, which are the patches that have a free edge.
        let mut is_sheet = vec![false; count];
        for triangle in on_free_edge {
            is_sheet[patch_of[triangle as usize]] = true;
        }
        let without_sheets: Vec<i8> = (0..count)
            .map(|triangle| merged[triangle] * i8::from(!is_sheet[patch_of[triangle]]))
            .collect();
        for triangle in closed_by(&without_sheets) {
            weights[triangle].closed = without_sheets[triangle];
            weights[triangle].open -= without_sheets[triangle];
        }

        if !is_two_sided {
            let side = one_side(geometry, half_edges, patch_of, &shells, &merged);
            single_sided = (!side.is_empty()).then(|| {
                let weights = weigh(geometry, &side, true);
                weights.iter().map(|weight| weight.closed).collect()
            });
        }
    }

    // Give each shell the last of these sets of weights that closes it.
    for candidate in [turned, merged, as_written].into_iter().chain(single_sided) {
        for triangle in closed_by(&candidate) {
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

    /// Returns the root of each triangle's set.
    fn roots(&mut self) -> Vec<usize> {
        let triangles = 0..self.0.len() as u32;
        triangles.map(|index| self.find(index).0 as usize).collect()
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
