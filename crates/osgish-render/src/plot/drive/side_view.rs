use std::ops::Range;

use osgish_manip::ProbeKind;
use plotters::prelude::*;

use super::section::{Column, Station, columns, unrolled};
use super::track::{Line, State};
use super::{DrivePlot, WIDTH};
use crate::Renderer;
use crate::plot::axis::Axis;
use crate::plot::figure::{Drawn, Figure, GROUND, INK, Plot, SURFACE, Symbol, ZOOM};

const HEIGHT: i32 = 250 * ZOOM;
/// The room around all that it shows, as a share of that.
const ROOM: f64 = 0.08;
/// Heights are to the scale of distances if they then fill at least this share of it.
const LEAST_FILL: f64 = 0.25;
/// Between the steps whose probes are shown, unless they differ in contact.
const PROBE_SPACING: i32 = 36 * ZOOM;

type Place = (f64, f64);

pub(super) struct Side {
    pub(super) figure: Figure,
    line: Line,
    /// One for each pixel.
    columns: Vec<Column>,
    rays: Vec<Ray>,
}

/// A probe as it is drawn.
struct Ray {
    kind: ProbeKind,
    ends: [Place; 2],
    reach: Place,
    hit: Option<Place>,
}

impl Side {
    /// One for each track, all with the same axes.
    pub(super) fn all(plot: &DrivePlot, renderer: &Renderer<'_>) -> Vec<Self> {
        let tracks = Vec::from_iter(plot.tracks.iter().map(|it| unrolled(it, &renderer.query())));
        let stations = || tracks.iter().flatten();
        // A fall probe is as long as the world.
        let rays = stations().flat_map(|it| rays(it, &plot.probes));
        let ends = rays.flat_map(|it| {
            (it.kind != ProbeKind::Fall)
                .then_some(it.ends[1])
                .or(it.hit)
        });
        let places = Vec::from_iter(stations().map(|it| it.place).chain(ends));
        let x = Axis::new(
            "distance",
            around(places.iter().map(|it| it.0)),
            WIDTH,
            90 * ZOOM,
        );

        let distances = (0..WIDTH).map(|pixel| x.at(f64::from(pixel) + 0.5));
        let cuts = Vec::from_iter(
            tracks
                .iter()
                .map(|it| columns(it, distances.clone(), renderer)),
        );
        let grounds = cuts.iter().flatten().filter_map(|column| {
            let heights = column.surfaces.iter().map(|it| it.0);
            let lowest = heights.clone().next_back();
            heights
                .into_iter()
                .find(|&it| it <= column.eye_height)
                .or(lowest)
        });
        let y = height_axis(around(places.iter().map(|it| it.1).chain(grounds)), x);

        let sides = plot.tracks.iter().zip(&tracks).zip(cuts);
        let side = |((track, stations), columns): ((&super::Track, &Vec<Station<'_>>), _)| {
            let line = [Line(
                stations
                    .iter()
                    .map(|it| (it.place, it.stop.state))
                    .collect(),
            )];
            let rays = spread_rays(stations, &plot.probes, x);
            let mut figure =
                Figure::of_heights(track.title.clone(), x, y, 1.0, Line::legend(&line));
            figure.legend.extend(legend(&plot.probes, &rays));
            let [line] = line;
            Self {
                figure,
                line,
                columns,
                rays,
            }
        };
        sides.map(side).collect()
    }

    pub(super) fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        let Figure { x, y, .. } = self.figure;
        let (shown, edge) = (y.at(0.0)..y.at(HEIGHT.into()), y.span / f64::from(HEIGHT));
        for (pixel, column) in (0..).zip(&self.columns) {
            let [left, right] = [pixel, pixel + 1].map(|it| x.at(it.into()));
            let band = |top: f64, bottom: f64, color: RGBColor| match top > shown.start
                && bottom < shown.end
            {
                true => plot.draw(&Rectangle::new(
                    [(left, top), (right, bottom)],
                    color.filled(),
                )),
                false => Ok(()),
            };
            for (index, &(top, is_solid)) in column.surfaces.iter().enumerate() {
                let next = column
                    .surfaces
                    .get(index + 1)
                    .map_or(shown.start, |it| it.0);
                if is_solid {
                    band(top, next, GROUND)?;
                }
                band(top + edge, top - edge, SURFACE)?;
            }
        }
        // A forward probe that misses lies along the path, and would hide its colour.
        let is_under = |ray: &&Ray| ray.kind == ProbeKind::Forward && ray.hit.is_none();
        let (under, over): (Vec<_>, Vec<_>) = self.rays.iter().partition(is_under);
        under.iter().try_for_each(|ray| ray.paint(plot))?;
        self.line.paint(plot)?;
        over.iter().try_for_each(|ray| ray.paint(plot))?;
        let mut hits = self.rays.iter().filter_map(|ray| ray.hit);
        hits.try_for_each(|hit| plot.draw(&Circle::new(hit, 3 * ZOOM, INK.filled())))
    }
}

impl Ray {
    /// It is faint beyond its hit.
    fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        let color = color(self.kind);
        plot.draw(&PathElement::new(
            self.ends,
            color.mix(0.45).stroke_width(ZOOM as u32),
        ))?;
        let seen = [self.ends[0], self.reach];
        plot.draw(&PathElement::new(seen, color.stroke_width(2 * ZOOM as u32)))
    }
}

fn rays(station: &Station<'_>, kinds: &[ProbeKind]) -> impl Iterator<Item = Ray> {
    let probes = station
        .stop
        .probes
        .iter()
        .filter(|it| kinds.contains(&it.kind));
    probes.map(|probe| Ray {
        kind: probe.kind,
        ends: [probe.segment.start, probe.segment.end].map(|it| station.place_of(it)),
        reach: station.place_of(probe.stop_point()),
        hit: probe.found.as_ref().map(|it| station.place_of(it.point)),
    })
}

fn spread_rays(stations: &[Station<'_>], kinds: &[ProbeKind], x: Axis) -> Vec<Ray> {
    let spacing = x.span * f64::from(PROBE_SPACING) / f64::from(WIDTH);
    let (mut distance, mut state) = (f64::MIN, State::Other);
    let shown = stations.iter().filter(|it| {
        let is_shown = it.place.0 >= distance + spacing || it.stop.state.is_new_after(state);
        if is_shown {
            (distance, state) = (it.place.0, it.stop.state);
        }
        is_shown
    });
    shown.flat_map(|station| rays(station, kinds)).collect()
}

fn color(kind: ProbeKind) -> RGBColor {
    match kind {
        ProbeKind::Forward => RGBColor(230, 140, 0),
        ProbeKind::Ground => RGBColor(0, 140, 100),
        ProbeKind::Fall => RGBColor(130, 50, 170),
        _ => RGBColor(110, 110, 110),
    }
}

fn legend(kinds: &[ProbeKind], rays: &[Ray]) -> impl Iterator<Item = (Symbol, String)> {
    let shown = kinds
        .iter()
        .filter(|&&kind| rays.iter().any(|it| it.kind == kind));
    let shown = shown.map(|&it| (Symbol::Line(color(it), 2), format!("{} probe", it.label())));
    let has_hit = rays.iter().any(|ray| ray.hit.is_some());
    shown.chain(has_hit.then(|| (Symbol::Dot, "hit".into())))
}

fn around(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let [low, high] =
        [f64::min, f64::max].map(|end| values.clone().reduce(end).unwrap_or_default());
    low - ROOM * (high - low)..high + ROOM * (high - low)
}

fn height_axis(range: Range<f64>, x: Axis) -> Axis {
    let (wanted, true_span) = (
        range.end - range.start,
        x.span * f64::from(HEIGHT) / f64::from(WIDTH),
    );
    let span = match wanted / true_span {
        LEAST_FILL..=1.0 | 0.0 => true_span,
        _ => wanted * (1.0 + 2.0 * ROOM),
    };
    // Most of the spare room goes to the sky.
    let bottom = range.start - (span - wanted) / 4.0;
    Axis::new("height", bottom..bottom + span, HEIGHT, 40 * ZOOM)
}
