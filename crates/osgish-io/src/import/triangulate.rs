//! Triangulates polygons, which may be concave, non-planar or self-intersecting.
//!
//! A polygon becomes a triangle fan if the fan does not fold over. Otherwise the polygon is
//! projected to a plane and triangulated by ear clipping, with the `earcut` crate.

use std::collections::BTreeMap;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use nalgebra::Vector3;

use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// The number of ear-clipping steps that count as one vertex or index in a file's budget.
///
/// Ear clipping can take one step for each pair of corners, so a small file could take very long to
/// read. The steps are therefore counted against the file's budget of vertices and indices
/// ([`Import::charge_elements`]).
const STEPS_PER_ELEMENT: usize = 16;

/// A polygon triangulator that reuses its buffers from one polygon to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    /// The position of each corner, relative to the first corner.
    offsets: Vec<[f64; 3]>,
    /// The corners, projected to the polygon's plane.
    projected: Vec<[f64; 2]>,
    earcut: Earcut<f64>,
    /// The result, with three corner indices for each triangle.
    indices: Vec<u32>,
}

impl Triangulator {
    /// Returns triangles that cover a polygon and have its winding, as indices into `corners`.
    ///
    /// The boundary of the triangles is exactly the polygon's edges, however twisted the polygon
    /// is. A closed mesh therefore stays watertight.
    #[inline]
    pub(crate) fn triangulate(
        &mut self,
        corners: impl ExactSizeIterator<Item = [f64; 3]>,
        place: &Place,
        import: &mut Import,
    ) -> Result<&[u32]> {
        let count = corners.len();
        if count == 3 {
            return Ok(&[0, 1, 2]);
        }

        let mut first = None;
        let offset = |corner| Vector3::from(corner) - Vector3::from(*first.get_or_insert(corner));
        self.offsets.clear();
        self.offsets
            .extend(corners.map(offset).map(<[f64; 3]>::from));
        self.indices.clear();

        // Use a fan from the first corner if that fan does not fold over, or if the polygon is too
        // degenerate to project.
        if !self.fan_folds_over() || !self.project_to_plane() {
            let fan = (2..count as u32).flat_map(|last| [0, last - 1, last]);
            self.indices.extend(fan);
            return Ok(&self.indices);
        }

        // Otherwise use ear clipping.
        let cost = count.saturating_mul(count) / STEPS_PER_ELEMENT;
        import.charge_elements(place, cost).map_err(|_| {
            place.too_large("concave faces have too many corners for a file of this size")
        })?;
        self.earcut
            .earcut(self.projected.iter().copied(), &[], &mut self.indices);
        fill_gaps(count as u32, &mut self.indices);
        Ok(&self.indices)
    }

    /// Returns whether any triangle of the fan faces away from the polygon's normal.
    fn fan_folds_over(&self) -> bool {
        let cross = |&[a, b]: &[[f64; 3]; 2]| Vector3::from(a).cross(&Vector3::from(b));
        let mut triangle_normals = self.offsets.array_windows().map(cross);
        let polygon_normal: Vector3<f64> = triangle_normals.clone().sum();
        triangle_normals.any(|normal| normal.dot(&polygon_normal) < 0.0)
    }

    /// Fills `projected`. Returns `false` if the polygon is too degenerate to have a plane.
    fn project_to_plane(&mut self) -> bool {
        // Scale to unit size, because `project3d_to_2d` treats a small polygon as degenerate.
        let coordinates = self.offsets.as_flattened_mut();
        let size = coordinates.iter().fold(0.0, |size, x| x.abs().max(size));
        for coordinate in coordinates {
            *coordinate /= size;
        }
        self.projected.clear();
        project3d_to_2d(&self.offsets, self.offsets.len(), &mut self.projected)
    }
}

/// Adds the triangles that ear clipping has left out.
///
/// Ear clipping drops corners that are coincident or collinear in the projection, and gives up
/// where the projected polygon crosses itself.
fn fill_gaps(corner_count: u32, triangles: &mut Vec<u32>) {
    // Find the boundary of the gaps: the polygon's edges minus the triangles' edges. The map's key
    // is an edge's two corner indices, with the lower index first. An edge adds 1 to its entry if
    // it runs from the lower index to the higher, and subtracts 1 otherwise.
    let mut edges: BTreeMap<(u32, u32), i32> = BTreeMap::new();
    let mut add_edge = |from: u32, to: u32| {
        *edges.entry((from.min(to), from.max(to))).or_default() += if from < to { 1 } else { -1 };
    };
    for corner in 0..corner_count {
        add_edge(corner, (corner + 1) % corner_count);
    }
    for &[a, b, c] in triangles.as_chunks().0 {
        add_edge(b, a);
        add_edge(c, b);
        add_edge(a, c);
    }
    let mut successors = vec![Vec::new(); corner_count as usize];
    for ((low, high), count) in edges {
        let (from, to) = if count > 0 { (low, high) } else { (high, low) };
        successors[from as usize].extend((0..count.abs()).map(|_| to));
    }

    // Every corner has equal numbers of outgoing and incoming edges, so the boundary splits into
    // cycles. Walk along the edges, and fill each cycle with a fan as soon as the walk closes it.
    let mut walk: Vec<u32> = Vec::new();
    let mut index_in_walk = vec![None; corner_count as usize];
    for start in 0..corner_count {
        let mut corner = start;
        while let Some(next) = successors[corner as usize].pop() {
            index_in_walk[corner as usize] = Some(walk.len());
            walk.push(corner);
            if let Some(first) = index_in_walk[next as usize] {
                for &[b, c] in walk[first + 1..].array_windows() {
                    triangles.extend([next, b, c]);
                }
                for closed in walk.drain(first..) {
                    index_in_walk[closed as usize] = None;
                }
            }
            corner = next;
        }
    }
}
