//! Faces of any outline, as triangles.

use std::collections::BTreeMap;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use nalgebra::Vector3;

use crate::Place;
use crate::error::Result;
use crate::import::Import;

/// Cutting a concave face can take a step for each pair of corners. So many count as one element.
const STEPS_PER_ELEMENT: usize = 16;

/// Keeps its memory from one face to the next.
#[derive(Default)]
pub(crate) struct Triangulator {
    /// From the first corner to each.
    spokes: Vec<[f64; 3]>,
    flat: Vec<[f64; 2]>,
    earcut: Earcut<f64>,
    corners: Vec<u32>,
}

impl Triangulator {
    /// Triangles that cover an outline and face its way, as numbers of its corners.
    /// They are a fan from the first corner, unless that would spill out. However the outline is
    /// twisted, their boundary is exactly its edges, so a closed mesh stays closed.
    #[inline]
    pub(crate) fn triangulate(
        &mut self,
        outline: impl ExactSizeIterator<Item = [f64; 3]>,
        place: &Place,
        import: &mut Import,
    ) -> Result<&[u32]> {
        let count = outline.len();
        if count == 3 {
            return Ok(&[0, 1, 2]);
        }
        let mut first = None;
        let spoke = |corner| Vector3::from(corner) - Vector3::from(*first.get_or_insert(corner));
        self.spokes.clear();
        (self.spokes).extend(outline.map(spoke).map(<[f64; 3]>::from));
        self.corners.clear();
        if !self.fan_spills() || !self.flatten() {
            (self.corners).extend((2..count as u32).flat_map(|last| [0, last - 1, last]));
            return Ok(&self.corners);
        }
        let spent = import.charge_elements(place, count.saturating_mul(count) / STEPS_PER_ELEMENT);
        spent.map_err(|_| {
            place.too_large("concave faces have too many corners for a file of this size")
        })?;
        (self.earcut).earcut(self.flat.iter().copied(), &[], &mut self.corners);
        fill_gaps(count as u32, &mut self.corners);
        Ok(&self.corners)
    }

    fn fan_spills(&self) -> bool {
        let blade = |&[a, b]: &[[f64; 3]; 2]| Vector3::from(a).cross(&Vector3::from(b));
        let mut blades = self.spokes.array_windows().map(blade);
        let normal: Vector3<f64> = blades.clone().sum();
        blades.any(|blade| blade.dot(&normal) < 0.0)
    }

    /// Whether the outline has a plane.
    fn flatten(&mut self) -> bool {
        // At unit size, since the projection takes a small outline for no outline.
        let numbers = self.spokes.as_flattened_mut();
        let size = numbers.iter().fold(0.0, |size, x| x.abs().max(size));
        numbers.iter_mut().for_each(|x| *x /= size);
        self.flat.clear();
        project3d_to_2d(&self.spokes, self.spokes.len(), &mut self.flat)
    }
}

/// Adds the triangles that ear clipping has left out. It drops corners that coincide or line up in
/// the projection, and gives up where the projected outline crosses itself.
fn fill_gaps(corner_count: u32, triangles: &mut Vec<u32>) {
    // The outline minus the triangles' edges is the boundary of the gaps. An edge is stored once,
    // from its lower corner, and counts negative the other way.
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

    // As many edges leave each corner as arrive, so a walk along them falls into loops. Each loop
    // is filled with a fan as soon as it closes.
    let mut walk: Vec<u32> = Vec::new();
    let mut place_in_walk = vec![None; corner_count as usize];
    for start in 0..corner_count {
        let mut corner = start;
        while let Some(next) = successors[corner as usize].pop() {
            place_in_walk[corner as usize] = Some(walk.len());
            walk.push(corner);
            if let Some(first) = place_in_walk[next as usize] {
                for &[b, c] in walk[first + 1..].array_windows() {
                    triangles.extend([next, b, c]);
                }
                for closed in walk.drain(first..) {
                    place_in_walk[closed as usize] = None;
                }
            }
            corner = next;
        }
    }
}
