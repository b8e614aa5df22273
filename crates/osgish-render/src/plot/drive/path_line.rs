//! Draws a camera's path as a thick line. The colour shows how each step of the drive ended, such
//! as on the ground or blocked.

use plotters::prelude::*;

use super::track::StepOutcome;
use crate::plot::figure::{DrawResult, PlotArea, SUPERSAMPLING, Symbol};

const LINE_HALF_WIDTH: i32 = 2 * SUPERSAMPLING;
/// Half the width of the white line that is drawn first, as an outline.
const OUTLINE_HALF_WIDTH: i32 = 3 * SUPERSAMPLING;
/// The length of the shortest segment that is drawn. Shorter segments are merged, because a thick
/// line made of tiny segments looks ragged.
const MIN_SEGMENT_PIXELS: i32 = 3 * SUPERSAMPLING;
/// The radius of the dot that marks the start of a fall or of a blocked stretch.
const EVENT_DOT_RADIUS: i32 = 5 * SUPERSAMPLING;

/// The label of each outcome, in the order of the legend.
const OUTCOME_LABELS: [(StepOutcome, &str); 5] = [
    (StepOutcome::OnGround, "on the ground"),
    (StepOutcome::Fell, "fell"),
    (StepOutcome::InAir, "in the air"),
    (StepOutcome::Blocked, "blocked"),
    (StepOutcome::NotDriven, "not driven"),
];

/// A camera's path, in a chart's data coordinates.
pub(super) struct PathLine {
    /// Each point, with the outcome of the step that ended there.
    pub(super) points: Vec<((f64, f64), StepOutcome)>,
}

impl PathLine {
    /// Returns the legend's entries for the start marker and for each outcome that the lines show.
    pub(super) fn legend(lines: &[Self]) -> Vec<(Symbol, String)> {
        let mut legend = vec![(Symbol::Bullseye, "start".into())];
        for (outcome, label) in OUTCOME_LABELS {
            if lines.iter().any(|line| line.shows(outcome)) {
                legend.push((Symbol::Line(outcome_color(outcome), 4), label.into()));
            }
        }
        legend
    }

    /// Returns whether any segment has the given outcome. The first point is skipped, because no
    /// segment ends there.
    fn shows(&self, wanted: StepOutcome) -> bool {
        self.points
            .iter()
            .skip(1)
            .any(|&(_, outcome)| outcome == wanted)
    }

    pub(super) fn draw<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        // Convert the points to pixels within the plot area.
        let area = plot.strip_coord_spec();
        let (left, top) = area.get_base_pixel();
        let mut pixels: Vec<((i32, i32), StepOutcome)> = self
            .points
            .iter()
            .map(|(point, outcome)| {
                let (x, y) = plot.map_coordinate(point);
                ((x - left, y - top), *outcome)
            })
            .collect();
        pixels.dedup_by(|&mut ((x, y), outcome), &mut ((last_x, last_y), last)| {
            outcome == last && (x - last_x).abs().max((y - last_y).abs()) < MIN_SEGMENT_PIXELS
        });

        // Draw the white outline and then the coloured line. A circle rounds off each joint.
        let passes = [(Some(WHITE), OUTLINE_HALF_WIDTH), (None, LINE_HALF_WIDTH)];
        for (fixed_color, half_width) in passes {
            for &[(start, _), (end, outcome)] in pixels.array_windows() {
                let color = fixed_color.unwrap_or(outcome_color(outcome));
                let stroke = color.stroke_width(2 * half_width as u32);
                area.draw(&PathElement::new([start, end], stroke))?;
                area.draw(&Circle::new(end, half_width - 1, color.filled()))?;
            }
        }

        // A fall or a collision may last for only one step, so a dot makes it visible.
        for &[(_, previous), (pixel, outcome)] in pixels.array_windows() {
            if outcome != previous && matches!(outcome, StepOutcome::Blocked | StepOutcome::Fell) {
                let fill = outcome_color(outcome).filled();
                area.draw(&Circle::new(pixel, EVENT_DOT_RADIUS, fill))?;
            }
        }

        if let Some(&(start, _)) = pixels.first() {
            Symbol::Bullseye.draw(&area, start)?;
        }
        Ok(())
    }
}

/// Returns an outcome's colour. The colours are based on Okabe and Ito's colour-blind-safe palette.
fn outcome_color(outcome: StepOutcome) -> RGBColor {
    match outcome {
        StepOutcome::OnGround => RGBColor(0, 90, 170),
        StepOutcome::Fell => RGBColor(204, 90, 167),
        StepOutcome::InAir => RGBColor(86, 180, 233),
        StepOutcome::Blocked => RGBColor(213, 60, 0),
        StepOutcome::NotDriven => RGBColor(60, 60, 60),
    }
}
