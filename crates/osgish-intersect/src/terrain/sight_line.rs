//! A sight line in world space, which curvature and refraction bend into a parabola.

use nalgebra::{Point3, Vector3};

use crate::segment::LineSegment;

/// An end lies on a surface if it is within this share of the line's length from it…
pub(super) const NEARNESS: f64 = 1e-8;
/// …and this share of its own coordinates.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// The most pieces that stand in for one parabola, less one.
const MAX_TANGENTS: f64 = 1024.0;

/// The curve `chord(t) + 4 t (1 - t) bulge`, from the observer at `t = 0` to the target at `t = 1`.
#[derive(Clone, Copy)]
pub(super) struct SightLine {
    pub(super) chord: LineSegment,
    /// From the middle of the chord to the middle of the curve. On a map it points down.
    pub(super) bulge: Vector3<f64>,
    /// The distance within which a point counts as lying on a surface.
    pub(super) tolerance: f64,
}

/// A straight stretch of a line, and the values of `t` at its ends.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) segment: LineSegment,
    pub(super) span: [f64; 2],
}

/// The straight pieces that stand in for a [`SightLine`] among triangles.
///
/// They are tangents of the parabola, not chords. So they leave each end in its true direction, and
/// on a map they err on the side of the ground.
#[derive(Clone, Copy)]
pub(super) struct Polyline<'a> {
    line: &'a SightLine,
    /// The parabola has a tangent at each multiple of one over this. With 0 it is straight.
    divisions: usize,
}

impl Piece {
    /// Converts a ratio along the piece to the line's `t`.
    pub(super) fn whole_ratio(&self, ratio: f64) -> f64 {
        self.span[0] + ratio * (self.span[1] - self.span[0])
    }
}

impl SightLine {
    /// `level_length` is the distance on the ground between the ends, in units of z.
    pub(super) fn new(chord: LineSegment, bulge: Vector3<f64>, level_length: f64) -> Self {
        let size = chord.start.coords.amax().max(chord.end.coords.amax());
        Self {
            chord,
            bulge,
            tolerance: NEARNESS * chord.direction().norm().max(level_length) + ROUNDING * size,
        }
    }

    /// Returns whether both ends are real places.
    pub(super) fn is_finite(&self) -> bool {
        (self.chord.direction() + self.bulge).sum().is_finite()
    }

    pub(super) fn point_at(&self, t: f64) -> Point3<f64> {
        self.chord.point_at(t) + self.bulge * (4.0 * t * (1.0 - t))
    }

    #[inline]
    pub(super) fn z_at(&self, t: f64) -> f64 {
        let rest = 1.0 - t;
        self.chord.start.z * rest + self.chord.end.z * t + self.bulge.z * (4.0 * t * rest)
    }

    /// Returns pieces that stay within `max_error` of the curve, if [`MAX_TANGENTS`] are enough.
    #[inline]
    pub(super) fn polyline(&self, max_error: f64) -> Polyline<'_> {
        // The corners of `n` divisions are `bulge / n²` off the curve.
        let errors = self.bulge.norm() / max_error;
        let divisions = if errors > 1.0 {
            errors.sqrt().ceil().min(MAX_TANGENTS) as usize
        } else {
            0
        };
        Polyline {
            line: self,
            divisions,
        }
    }
}

impl Polyline<'_> {
    pub(super) fn last_index(&self) -> usize {
        self.divisions
    }

    /// Returns how far the pieces can be from the chord.
    pub(super) fn max_offset(&self) -> f64 {
        match self.divisions {
            0 => 0.0,
            divisions => self.line.bulge.norm() * (1.0 + (divisions as f64).powi(-2)),
        }
    }

    #[inline]
    pub(super) fn piece(&self, index: usize) -> Option<Piece> {
        (index <= self.divisions).then(|| {
            let (start_t, start) = self.corner(index);
            let (end_t, end) = self.corner(index + 1);
            Piece {
                segment: LineSegment::new(start, end),
                span: [start_t, end_t],
            }
        })
    }

    /// Returns an end of the line, or the point where two neighbouring tangents meet.
    #[inline]
    pub(super) fn corner(&self, index: usize) -> (f64, Point3<f64>) {
        let chord = &self.line.chord;
        if index == 0 {
            return (0.0, chord.start);
        }
        if index > self.divisions {
            return (1.0, chord.end);
        }
        let before = (index - 1) as f64 / self.divisions as f64;
        let after = index as f64 / self.divisions as f64;
        let t = before.midpoint(after);
        (
            t,
            chord.point_at(t) + self.line.bulge * (4.0 * (t - before * after)),
        )
    }
}
