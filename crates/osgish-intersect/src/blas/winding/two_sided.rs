//! Finds the shells in which each polygon is written twice, back to back. The two sides may be
//! split along different diagonals, so that none of their triangles coincide.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::Vector3;
use osgish_core::Geometry;

use super::half_edges::HalfEdge;

/// Returns the half-edges of one side of each such shell. The sides of a polygon are two patches
/// that have the same vertices and face opposite ways.
pub(super) fn one_side(
    geometry: &Geometry,
    half_edges: &[HalfEdge],
    patch_of: &[usize],
    shell_of: &[usize],
    weights: &[i8],
) -> Vec<HalfEdge> {
    let mut patches: BTreeMap<usize, (BTreeSet<u32>, Vector3<f64>)> = BTreeMap::new();
    for half in half_edges {
        let triangle = half.triangle as usize;
        if weights[triangle] != 0 {
            let (vertices, normal) = patches.entry(patch_of[triangle]).or_default();
            let [a, b, c] = geometry.corners_of(half.triangle);
            vertices.extend(half.ends);
            *normal += (b - a).cross(&(c - a)) * f64::from(weights[triangle]);
        }
    }
    let mut polygons: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (patch, (vertices, normal)) in patches {
        polygons.entry(vertices).or_default().push((patch, normal));
    }

    let mut is_back = vec![false; patch_of.len()];
    let mut is_one_sided = vec![false; shell_of.len()];
    for sides in polygons.values() {
        if let [(_, front_normal), (back, back_normal)] = sides[..]
            && front_normal.dot(&back_normal) < 0.0
        {
            is_back[back] = true;
        } else {
            for &(patch, _) in sides {
                is_one_sided[shell_of[patch]] = true;
            }
        }
    }
    let is_kept = |half: &HalfEdge| {
        let triangle = half.triangle as usize;
        !is_one_sided[shell_of[triangle]] && !is_back[patch_of[triangle]]
    };
    half_edges.iter().copied().filter(is_kept).collect()
}
