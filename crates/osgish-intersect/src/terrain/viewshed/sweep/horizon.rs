//! A horizon: the upper envelope of line segments, as a piecewise linear function from direction to
//! slope.

use crate::simd::{fast_max, fast_min};

/// The highest slope of the ground so far, over an interval of directions.
pub(super) struct Horizon {
    /// The first direction of the interval.
    start: f64,
    /// The pieces in order. Each starts where the one before it ends.
    pieces: Vec<Piece>,
    /// Scratch space for the pieces that replace a part of `pieces`.
    replacement: Vec<Piece>,
}

#[derive(Clone, Copy)]
struct Piece {
    end: f64,
    line: Line,
}

/// An edge of the ground as the eye sees it: a linear function from direction to slope.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Line {
    /// The direction of one point of the edge.
    pub(super) direction: f64,
    /// The slope of that point.
    pub(super) slope: f64,
    /// The change in slope for each unit of direction.
    pub(super) gradient: f64,
    /// The distance by which a target's slope must be below the line to be certainly hidden.
    pub(super) margin: f64,
}

impl Line {
    pub(super) fn level(slope: f64) -> Self {
        Self {
            direction: 0.0,
            slope,
            gradient: 0.0,
            margin: 0.0,
        }
    }

    #[inline]
    pub(super) fn slope_at(&self, direction: f64) -> f64 {
        self.slope + self.gradient * (direction - self.direction)
    }
}

impl Horizon {
    /// Creates a horizon that hides nothing.
    pub(super) fn new([start, end]: [f64; 2]) -> Self {
        let line = Line::level(f64::NEG_INFINITY);
        Self {
            start,
            pieces: vec![Piece { end, line }],
            replacement: Vec::new(),
        }
    }

    /// Returns the highest line in a direction.
    #[inline]
    pub(super) fn line_at(&self, direction: f64) -> &Line {
        &self.pieces[self.piece_at(direction)].line
    }

    /// Returns the highest line in a direction, for directions that come in ascending order.
    /// `cursor` starts at 0, and keeps the place between the calls.
    #[inline]
    pub(super) fn next_line(&self, cursor: &mut usize, direction: f64) -> &Line {
        while *cursor + 1 < self.pieces.len() && self.pieces[*cursor].end <= direction {
            *cursor += 1;
        }
        &self.pieces[*cursor].line
    }

    /// Returns a slope below which a target is certainly hidden, whatever its direction.
    pub(super) fn floor(&self) -> f64 {
        let mut start = self.start;
        let mut floor = f64::INFINITY;
        for Piece { end, line } in &self.pieces {
            let lowest = fast_min(line.slope_at(start), line.slope_at(*end));
            floor = fast_min(floor, lowest - line.margin);
            start = *end;
        }
        floor
    }

    /// Raises the horizon to a line, wherever the line is higher between two directions.
    pub(super) fn raise(&mut self, [start, end]: [f64; 2], line: Line) {
        let start = fast_max(start, self.start);
        let end = fast_min(end, self.pieces[self.pieces.len() - 1].end);
        if start >= end {
            return;
        }

        // Skip the pieces that stay above the line. For most lines, that is all of them.
        let rise = |old: &Line, direction| line.slope_at(direction) - old.slope_at(direction);
        let mut first = self.piece_at(start);
        let mut from = start;
        loop {
            let old = &self.pieces[first];
            if rise(&old.line, from) > 0.0 || rise(&old.line, fast_min(old.end, end)) > 0.0 {
                break;
            }
            if old.end >= end {
                return;
            }
            from = old.end;
            first += 1;
        }

        // Replace each further piece by the higher of the two lines, or by both if they cross.
        let mut covered = match first {
            0 => self.start,
            _ => self.pieces[first - 1].end,
        };
        let mut extend = |line: Line, end: f64| {
            if end > covered {
                covered = end;
                match self.replacement.last_mut() {
                    Some(last) if last.line == line => last.end = end,
                    _ => self.replacement.push(Piece { end, line }),
                }
            }
        };
        extend(self.pieces[first].line, from);
        let mut last = first;
        loop {
            let old = self.pieces[last];
            let to = fast_min(old.end, end);
            let rises = [rise(&old.line, from), rise(&old.line, to)];
            let higher = |rise: f64| if rise > 0.0 { line } else { old.line };
            if (rises[0] > 0.0) != (rises[1] > 0.0) {
                let crossing = from + (to - from) * (rises[0] / (rises[0] - rises[1]));
                extend(higher(rises[0]), fast_min(crossing, to));
            }
            extend(higher(rises[1]), to);
            if old.end >= end {
                extend(old.line, old.end);
                break;
            }
            from = to;
            last += 1;
        }
        self.pieces.splice(first..=last, self.replacement.drain(..));
    }

    #[inline]
    fn piece_at(&self, direction: f64) -> usize {
        let all_but_last = &self.pieces[..self.pieces.len() - 1];
        all_but_last.partition_point(|piece| piece.end <= direction)
    }
}
