//! The side view of a drive plot. It shows one [`Track`] (a recorded camera path) and its collision
//! probes over a cross section of the scene.
//!
//! A *probe* is a ray cast or shape cast that the camera made in one movement *step*.
//!
//! The track is *unrolled*: the x axis is the distance along the track, even where the track turns.

use std::ops::Range;
use std::slice;

use osgish_manip::ProbeKind;
use plotters::prelude::*;

use super::PLOT_WIDTH;
use super::path_line::PathLine;
use super::section::{Column, UnrolledSample, cast_columns, unroll};
use super::track::{StepOutcome, Track};
use crate::plot::axis::{Axis, value_range};
use crate::plot::figure::{
    Chart, DrawResult, Figure, GROUND_COLOR, INK_COLOR, PlotArea, SUPERSAMPLING, SURFACE_COLOR,
    Symbol,
};
use crate::renderer::Renderer;

const PLOT_HEIGHT: i32 = 250 * SUPERSAMPLING;
const MIN_X_TICK_SPACING: i32 = 90 * SUPERSAMPLING;
const MIN_Y_TICK_SPACING: i32 = 40 * SUPERSAMPLING;
const HIT_DOT_RADIUS: i32 = 3 * SUPERSAMPLING;

/// The space on each side of the data, as a fraction of the data's range.
const PADDING_FRACTION: f64 = 0.08;
/// Heights are exaggerated if, at true scale, they would fill less than this fraction of the plot.
const MIN_FILL_FRACTION: f64 = 0.25;
/// The least distance, in canvas pixels, between steps whose probes are drawn. It avoids clutter. A
/// step is exempt if its [`StepOutcome`] differs from the previous one, as when a fall begins.
const MIN_PROBE_SPACING: i32 = 36 * SUPERSAMPLING;

/// A `(distance, height)` position in the side view.
type Position = (f64, f64);

/// A chart of one track from the side.
pub(super) struct SideViewChart {
    figure: Figure,
    path: PathLine,
    /// The cross section, with one column for each canvas pixel along the x axis.
    columns: Vec<Column>,
    probes: Vec<ProjectedProbe>,
}

/// A probe, projected into the side view.
struct ProjectedProbe {
    kind: ProbeKind,
    start: Position,
    end: Position,
    /// The point between `start` and `end` at which the probe stopped. It is `end` if the probe hit
    /// nothing.
    stop: Position,
    /// The point that the probe hit. For a shape cast, it may lie to one side of the probe's line.
    hit: Option<Position>,
}

impl SideViewChart {
    /// Builds a side view for each track. All the views have the same axes.
    pub(super) fn build_all(
        tracks: &[Track],
        probe_kinds: &[ProbeKind],
        renderer: &Renderer<'_>,
    ) -> Vec<Self> {
        let unrolled_tracks: Vec<Vec<UnrolledSample<'_>>> = tracks
            .iter()
            .map(|track| unroll(track, &renderer.query()))
            .collect();

        // Fit the distance axis to the paths and the probes.
        let samples = || unrolled_tracks.iter().flatten();
        let probe_ends = samples()
            .flat_map(|sample| project_probes(sample, probe_kinds))
            .filter_map(|probe| probe.end_to_show());
        let positions: Vec<Position> = samples()
            .map(UnrolledSample::position)
            .chain(probe_ends)
            .collect();
        let distance_range = padded_range(positions.iter().map(|&(distance, _)| distance));
        let x = Axis::new("distance", distance_range, PLOT_WIDTH, MIN_X_TICK_SPACING);

        // Cut the scene along each track. The height axis must also show the ground.
        let pixel_distances = (0..PLOT_WIDTH).map(|pixel| x.value_at(f64::from(pixel) + 0.5));
        let sections: Vec<Vec<Column>> = unrolled_tracks
            .iter()
            .map(|track| cast_columns(track, pixel_distances.clone(), renderer))
            .collect();
        let ground_heights = sections.iter().flatten().filter_map(ground_height);
        let heights = positions.iter().map(|&(_, height)| height);
        let y = height_axis(padded_range(heights.chain(ground_heights)), x);

        let mut charts = Vec::new();
        for ((track, samples), columns) in tracks.iter().zip(&unrolled_tracks).zip(sections) {
            let points = samples
                .iter()
                .map(|unrolled| (unrolled.position(), unrolled.sample.outcome))
                .collect();
            let path = PathLine { points };
            let probes = select_probes(samples, probe_kinds, x);
            let mut legend = PathLine::legend(slice::from_ref(&path));
            legend.extend(probe_legend(probe_kinds, &probes));
            charts.push(Self {
                figure: Figure::cross_section(track.title.clone(), x, y, 1.0, legend),
                path,
                columns,
                probes,
            });
        }
        charts
    }

    /// Draws the cross section, one column of pixels at a time.
    fn draw_section<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        let Figure { x, y, .. } = self.figure;
        let plot_bottom = y.value_at(0.0);
        let plot_top = y.value_at(PLOT_HEIGHT.into());
        let half_outline = y.units_per_pixel();

        for (pixel, column) in (0..).zip(&self.columns) {
            let left = x.value_at(f64::from(pixel));
            let right = x.value_at(f64::from(pixel + 1));
            let fill = |top: f64, bottom: f64, color: RGBColor| -> DrawResult<B> {
                if top > plot_bottom && bottom < plot_top {
                    let corners = [(left, top), (right, bottom)];
                    plot.draw(&Rectangle::new(corners, color.filled()))?;
                }
                Ok(())
            };
            for (index, surface) in column.surfaces.iter().enumerate() {
                let height = surface.height;
                if surface.is_solid_below {
                    let next_surface = column.surfaces.get(index + 1);
                    let bottom = next_surface.map_or(plot_bottom, |next| next.height);
                    fill(height, bottom, GROUND_COLOR)?;
                }
                fill(height + half_outline, height - half_outline, SURFACE_COLOR)?;
            }
        }
        Ok(())
    }
}

impl Chart for SideViewChart {
    fn figure(&self) -> &Figure {
        &self.figure
    }

    fn draw_data<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        self.draw_section(plot)?;

        // The forward probes that hit nothing are drawn before the path. They run along the path,
        // and would otherwise hide its colour.
        let (under_path, over_path): (Vec<_>, Vec<_>) = self
            .probes
            .iter()
            .partition(|probe| probe.kind == ProbeKind::Forward && probe.hit.is_none());
        for probe in under_path {
            probe.draw(plot)?;
        }
        self.path.draw(plot)?;
        for probe in over_path {
            probe.draw(plot)?;
        }

        for hit in self.probes.iter().filter_map(|probe| probe.hit) {
            plot.draw(&Circle::new(hit, HIT_DOT_RADIUS, INK_COLOR.filled()))?;
        }
        Ok(())
    }
}

impl ProjectedProbe {
    /// Returns the farthest point of the probe that the axes must cover.
    ///
    /// A fall probe is long enough to cross the whole world, so the axes cover only its hit.
    fn end_to_show(&self) -> Option<Position> {
        match self.kind {
            ProbeKind::Fall => self.hit,
            _ => Some(self.end),
        }
    }

    /// Draws the probe as a line that is bold up to its hit and faint beyond it.
    fn draw<B: DrawingBackend>(&self, plot: &PlotArea<B>) -> DrawResult<B> {
        let color = probe_color(self.kind);
        let faint = color.mix(0.45).stroke_width(SUPERSAMPLING as u32);
        plot.draw(&PathElement::new([self.start, self.end], faint))?;
        let bold = color.stroke_width(2 * SUPERSAMPLING as u32);
        plot.draw(&PathElement::new([self.start, self.stop], bold))
    }
}

/// Projects the probes of one sample into the side view, keeping only the given kinds.
fn project_probes(
    unrolled: &UnrolledSample<'_>,
    kinds: &[ProbeKind],
) -> impl Iterator<Item = ProjectedProbe> {
    let probes = unrolled.sample.probes.iter();
    probes
        .filter(|probe| kinds.contains(&probe.kind))
        .map(|probe| ProjectedProbe {
            kind: probe.kind,
            start: unrolled.project(probe.segment.start),
            end: unrolled.project(probe.segment.end),
            stop: unrolled.project(probe.stop_point()),
            hit: probe.found.as_ref().map(|hit| unrolled.project(hit.point)),
        })
}

/// Returns the probes to draw. It leaves out the steps that are too close together (see
/// [`MIN_PROBE_SPACING`]).
fn select_probes(
    track: &[UnrolledSample<'_>],
    kinds: &[ProbeKind],
    x: Axis,
) -> Vec<ProjectedProbe> {
    let min_spacing = x.span * f64::from(MIN_PROBE_SPACING) / f64::from(PLOT_WIDTH);
    let mut probes = Vec::new();
    let mut last_distance = f64::MIN;
    let mut last_outcome = StepOutcome::NotDriven;
    for unrolled in track {
        let outcome = unrolled.sample.outcome;
        if unrolled.distance >= last_distance + min_spacing || outcome.is_change_from(last_outcome)
        {
            probes.extend(project_probes(unrolled, kinds));
            last_distance = unrolled.distance;
            last_outcome = outcome;
        }
    }
    probes
}

fn probe_color(kind: ProbeKind) -> RGBColor {
    match kind {
        ProbeKind::Forward => RGBColor(230, 140, 0),
        ProbeKind::Ground => RGBColor(0, 140, 100),
        ProbeKind::Fall => RGBColor(130, 50, 170),
        _ => RGBColor(110, 110, 110),
    }
}

/// Returns the legend's entries for the kinds of probe that are drawn, and for their hits.
fn probe_legend(kinds: &[ProbeKind], probes: &[ProjectedProbe]) -> Vec<(Symbol, String)> {
    let mut legend = Vec::new();
    for &kind in kinds {
        if probes.iter().any(|probe| probe.kind == kind) {
            let label = format!("{} probe", kind.label());
            legend.push((Symbol::Line(probe_color(kind), 2), label));
        }
    }
    if probes.iter().any(|probe| probe.hit.is_some()) {
        legend.push((Symbol::Dot, "hit".into()));
    }
    legend
}

/// Returns the height of the first surface below the eye or, if there is none, of the lowest
/// surface.
fn ground_height(column: &Column) -> Option<f64> {
    column
        .surfaces
        .iter()
        .find(|surface| surface.height <= column.eye_height)
        .or(column.surfaces.last())
        .map(|surface| surface.height)
}

/// Returns the range of the values, with padding at both ends.
fn padded_range(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let Range { start, end } = value_range(values);
    let padding = PADDING_FRACTION * (end - start);
    start - padding..end + padding
}

/// Returns a height axis that covers `range`.
///
/// The axis has the same scale as `x`, unless the heights would then overflow the plot or fill too
/// little of it.
fn height_axis(range: Range<f64>, x: Axis) -> Axis {
    let data_span = range.end - range.start;
    let true_scale_span = x.span * f64::from(PLOT_HEIGHT) / f64::from(PLOT_WIDTH);
    let fill_fraction = data_span / true_scale_span;
    let span = if fill_fraction == 0.0 || (MIN_FILL_FRACTION..=1.0).contains(&fill_fraction) {
        true_scale_span
    } else {
        data_span * (1.0 + 2.0 * PADDING_FRACTION)
    };
    // Put a quarter of the spare room below the data, and the rest above it.
    let bottom = range.start - (span - data_span) / 4.0;
    let range = bottom..bottom + span;
    Axis::new("height", range, PLOT_HEIGHT, MIN_Y_TICK_SPACING)
}
