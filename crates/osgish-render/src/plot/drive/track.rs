use nalgebra::{Isometry3, Point3, Vector3};
use osgish_manip::{Contact, Probe, StepRecord};
use plotters::prelude::*;

use crate::plot::figure::{Drawn, Plot, Symbol, ZOOM};

/// With so many, every other one is dropped.
const MOST_STOPS: usize = 1 << 16;

/// Where a camera went and what it probed, for a [`DrivePlot`](crate::DrivePlot).
/// Of a very long drive it keeps evenly spread steps.
#[derive(Clone, Debug)]
pub struct Track {
    pub(super) title: String,
    pub(super) stops: Vec<Stop>,
    offered: u64,
    /// It keeps one in so many.
    spacing: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Stop {
    pub(super) eye: Point3<f64>,
    pub(super) forward: Vector3<f64>,
    pub(super) state: State,
    pub(super) probes: Vec<Probe>,
}

/// How the camera came to a stop.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    Ground,
    Fall,
    Air,
    Blocked,
    Other,
}

impl Track {
    /// An empty one, with the title of its side view.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            stops: Vec::new(),
            offered: 0,
            spacing: 1,
        }
    }

    /// Adds a camera's pose and, if it is driving, the step that took it there.
    pub fn record(&mut self, pose: Isometry3<f64>, step: Option<&StepRecord>) {
        let stop = Stop {
            eye: pose * Point3::origin(),
            forward: pose * -Vector3::z(),
            state: step.map_or(State::Other, State::of),
            probes: step
                .into_iter()
                .flat_map(StepRecord::probes)
                .cloned()
                .collect(),
        };
        let is_news = |last: &Stop| last.eye != stop.eye || stop.state.is_new_after(last.state);
        if !(self.stops.last().is_none_or(is_news) && stop.eye.coords.norm().is_finite()) {
            return;
        }
        if self.offered.is_multiple_of(self.spacing) {
            self.stops.push(stop);
        }
        self.offered += 1;
        if self.stops.len() == MOST_STOPS {
            self.stops = self.stops.drain(..).step_by(2).collect();
            self.spacing *= 2;
        }
    }
}

impl State {
    /// Okabe and Ito's colours, which are told apart with any colour vision.
    const ALL: [(Self, &str, RGBColor); 5] = [
        (Self::Ground, "on the ground", RGBColor(0, 90, 170)),
        (Self::Fall, "fell", RGBColor(204, 90, 167)),
        (Self::Air, "in the air", RGBColor(86, 180, 233)),
        (Self::Blocked, "blocked", RGBColor(213, 60, 0)),
        (Self::Other, "not driven", RGBColor(60, 60, 60)),
    ];

    fn of(step: &StepRecord) -> Self {
        match step.contact() {
            _ if step.is_blocked() => Self::Blocked,
            Contact::Ground => Self::Ground,
            Contact::Fall => Self::Fall,
            Contact::Air => Self::Air,
            _ => Self::Other,
        }
    }

    pub(super) fn is_new_after(self, last: Self) -> bool {
        self != last && self != Self::Other
    }

    fn color(self) -> RGBColor {
        Self::ALL[self as usize].2
    }
}

/// A track as it is drawn.
pub(super) struct Line(pub(super) Vec<((f64, f64), State)>);

impl Line {
    pub(super) fn legend(lines: &[Self]) -> Vec<(Symbol, String)> {
        let has = |state| (lines.iter().flat_map(|it| it.0.iter().skip(1))).any(|it| it.1 == state);
        let states = State::ALL.into_iter().filter(|it| has(it.0));
        let states = states.map(|(_, name, color)| (Symbol::Line(color, 4), name.into()));
        Vec::from_iter(
            [(Symbol::Observer, "start".into())]
                .into_iter()
                .chain(states),
        )
    }

    pub(super) fn paint<B: DrawingBackend>(&self, plot: &Plot<B>) -> Drawn<B> {
        let area = plot.strip_coord_spec();
        let (left, top) = area.get_base_pixel();
        let pixels = self.0.iter().map(|(place, state)| {
            let (x, y) = plot.map_coordinate(place);
            ((x - left, y - top), *state)
        });
        let mut pixels = Vec::from_iter(pixels);
        // A thick line of tiny pieces is ragged.
        pixels.dedup_by(|((x, y), state), ((last_x, last_y), last)| {
            state == last && (*x - *last_x).abs().max((*y - *last_y).abs()) < 3 * ZOOM
        });
        for (edge, width) in [(Some(WHITE), 3 * ZOOM), (None, 2 * ZOOM)] {
            for &[(from, _), (to, state)] in pixels.array_windows() {
                let color = edge.unwrap_or(state.color());
                area.draw(&PathElement::new(
                    [from, to],
                    color.stroke_width(2 * width as u32),
                ))?;
                area.draw(&Circle::new(to, width - 1, color.filled()))?;
            }
        }
        // It may last for one step only.
        for &[(_, before), (at, state)] in pixels.array_windows() {
            if state != before && matches!(state, State::Blocked | State::Fall) {
                area.draw(&Circle::new(at, 5 * ZOOM, state.color().filled()))?;
            }
        }
        (pixels.first()).map_or(Ok(()), |&(start, _)| Symbol::Observer.draw(&area, start))
    }
}
