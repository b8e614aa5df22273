//! Faces of any outline, as triangles.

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
    /// They are a fan from the first corner, unless that would spill out.
    #[inline]
    pub(crate) fn split(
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
        let spent = import.spend(place, count.saturating_mul(count) / STEPS_PER_ELEMENT);
        spent.map_err(|_| {
            place.too_large("concave faces have too many corners for a file of this size")
        })?;
        (self.earcut).earcut(self.flat.iter().copied(), &[], &mut self.corners);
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
