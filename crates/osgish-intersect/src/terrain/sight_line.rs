//! A sight line in world space. The Earth's curvature and atmospheric refraction bend it into a
//! parabola.

use nalgebra::{Point3, Vector3};

use crate::segment::LineSegment;

/// The part of a line's [tolerance](SightLine::tolerance) that grows with the line's length, as a
/// fraction of that length.
pub(super) const RELATIVE_TOLERANCE: f64 = 1e-8;

/// The part of a line's tolerance that allows for rounding, as a fraction of the endpoints' largest
/// coordinate.
const ROUNDING_TOLERANCE: f64 = 64.0 * f64::EPSILON;

/// The maximum value of [`Polyline::divisions`].
const MAX_DIVISIONS: f64 = 1024.0;

/// The curve `chord(t) + 4 t (1 - t) bulge`, from the observer at `t = 0` to the target at `t = 1`.
#[derive(Clone, Copy)]
pub(super) struct SightLine {
    pub(super) chord: LineSegment,
    /// The vector from the midpoint of the chord to the midpoint of the curve. On a flat map it
    /// normally points down. The Earth's curvature raises the real ground between the endpoints. A
    /// flat map lacks that rise, so the line is lowered to make up for it. Its height above the
    /// ground is then the same as in reality.
    pub(super) bulge: Vector3<f64>,
    /// The distance within which a point counts as lying on a surface.
    pub(super) tolerance: f64,
}

/// A straight piece of a line.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    pub(super) segment: LineSegment,
    /// The values of the line's `t` at the start and the end of the piece.
    pub(super) span: [f64; 2],
}

/// The straight pieces that approximate a [`SightLine`] when it is cast against meshes.
///
/// The pieces are tangents of the parabola, not chords. So the polyline leaves each endpoint in the
/// curve's true direction. Another result is that the polyline lies below a sagging curve, whereas
/// chords would lie above it.
#[derive(Clone, Copy)]
pub(super) struct Polyline<'a> {
    line: &'a SightLine,
    /// The number of equal intervals into which `t` is divided. There is one tangent piece for each
    /// interval boundary, including `t = 0` and `t = 1`, which makes `divisions + 1` pieces. If
    /// `divisions` is 0, the only piece is the chord.
    divisions: usize,
}

impl Piece {
    /// Converts a ratio along the piece to the line's `t`.
    pub(super) fn line_ratio(&self, ratio: f64) -> f64 {
        self.span[0] + ratio * (self.span[1] - self.span[0])
    }
}

impl SightLine {
    /// Creates a sight line.
    ///
    /// `ground_length` is the line's horizontal length on the ground, in the same unit as heights.
    /// It is used only for the tolerance, which grows with the greater of `ground_length` and the
    /// chord's length.
    pub(super) fn new(chord: LineSegment, bulge: Vector3<f64>, ground_length: f64) -> Self {
        let magnitude = chord.start.coords.amax().max(chord.end.coords.amax());
        Self {
            chord,
            bulge,
            tolerance: RELATIVE_TOLERANCE * chord.direction().norm().max(ground_length)
                + ROUNDING_TOLERANCE * magnitude,
        }
    }

    /// Returns whether the endpoints and the bulge are finite.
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

    /// Returns a polyline that stays within `max_error` of the curve, unless that would need more
    /// than [`MAX_DIVISIONS`] divisions.
    #[inline]
    pub(super) fn polyline(&self, max_error: f64) -> Polyline<'_> {
        // With `n` divisions, the corners are `bulge / n²` away from the curve.
        let relative_bulge = self.bulge.norm() / max_error;
        let divisions = if relative_bulge > 1.0 {
            relative_bulge.sqrt().ceil().min(MAX_DIVISIONS) as usize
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

    /// Returns the maximum distance of the pieces from the chord.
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

    /// Returns the `t` and the position of a corner: an endpoint of the line, or the point where
    /// two consecutive tangents meet.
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
        let offset = self.line.bulge * (4.0 * (t - before * after));
        (t, chord.point_at(t) + offset)
    }
}
