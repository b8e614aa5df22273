use std::cmp::Ordering;

use osgish_core::Geometry;
use smallvec::SmallVec;

use super::triangle::Crossing;
use crate::HitLimit;

/// Keeps those crossings of one geometry that a [`HitLimit`] wants.
#[derive(Debug)]
pub(crate) struct Crossings {
    limit: HitLimit,
    list: SmallVec<[Crossing; 4]>,
}

impl Crossings {
    #[inline]
    pub(crate) fn new(limit: HitLimit) -> Self {
        Self {
            limit,
            list: SmallVec::new(),
        }
    }

    #[inline]
    pub(crate) fn as_slice(&self) -> &[Crossing] {
        &self.list
    }

    #[inline]
    pub(super) fn add(&mut self, crossing: Crossing) {
        match self.list.first_mut() {
            Some(best) if self.limit != HitLimit::All => {
                if order(&crossing, best).is_lt() {
                    *best = crossing;
                }
            }
            _ => self.list.push(crossing),
        }
    }

    #[inline]
    pub(super) fn reach(&self) -> Option<f64> {
        self.limit.reach(self.list.first().map(|best| best.ratio))
    }

    /// Sorts them, and keeps only the first of those that are one point on a seam.
    #[inline]
    pub(super) fn finish(&mut self, geometry: &Geometry) {
        if self.list.len() < 2 {
            return;
        }
        self.list.sort_unstable_by(order);
        let widest = self
            .list
            .iter()
            .filter_map(|c| c.seam_width)
            .fold(0.0, f64::max);
        let mut on_seams: Vec<(Crossing, f64)> = Vec::new();
        self.list.retain(|this| {
            let Some(width) = this.seam_width else {
                return true;
            };
            let gap = |earlier: &Crossing| this.ratio - earlier.ratio;
            let earlier = on_seams.iter().rev();
            let mut close = earlier.take_while(|(earlier, _)| gap(earlier) <= width + widest);
            // A grazing crossing is vague, and must not swallow one on some other surface.
            let is_repeat = close.any(|(earlier, its_width)| {
                gap(earlier) <= 2.0 * width.min(*its_width)
                    || (gap(earlier) <= width + its_width
                        && share_a_corner(geometry, this, earlier))
            });
            on_seams.push((*this, width));
            !is_repeat
        });
    }
}

fn order(a: &Crossing, b: &Crossing) -> Ordering {
    a.ratio
        .total_cmp(&b.ratio)
        .then(a.primitive.cmp(&b.primitive))
}

/// By position, since many meshes repeat a vertex for each face.
fn share_a_corner(geometry: &Geometry, a: &Crossing, b: &Crossing) -> bool {
    let [a, b] = [a, b].map(|crossing| {
        let triangle = geometry.triangle(crossing.primitive as usize);
        geometry.corners(triangle.expect("it was crossed"))
    });
    a.iter().any(|corner| b.contains(corner))
}
