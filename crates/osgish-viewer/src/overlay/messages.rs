//! The text of the head-up display (HUD).

use osgish_core::{Cull, Vector3};
use osgish_manip::{ManipulatorKind, Probe, ProbeKind};

use super::palette::{Color, PICK_COLOR};
use super::probes::RecentProbes;
use super::statistics::{FrameRate, describe_statistics};
use super::text::TextLine;
use crate::pick::Pick;
use crate::view::View;

/// The time for which a notice, such as a screenshot's name, stays on screen.
const NOTICE_SECONDS: f64 = 4.0;

const STATUS_COLOR: Color = [1.0; 3];
const STATISTICS_COLOR: Color = [0.55, 0.9, 1.0];
const HELP_COLOR: Color = [0.82; 3];

/// Returns the text of the status panel. `scene_cull` holds the draws of the main scene.
pub(crate) fn status_lines(
    view: &View<'_>,
    is_paused: bool,
    probes: Option<&RecentProbes>,
    pick: Option<&Pick>,
    scene_cull: &Cull,
) -> Vec<TextLine> {
    let mut first_line = describe_manipulator(view);
    if is_paused {
        first_line += "   paused";
    }
    if view.camera_path.is_recording() {
        first_line += "   recording a path";
    }
    let mut lines = vec![TextLine::new(first_line, STATUS_COLOR)];
    if scene_cull.draws().is_empty() {
        lines.push(TextLine::new("nothing is in view", STATUS_COLOR));
    }
    if let Some(probes) = probes {
        for (kind, color, probe) in probes.iter() {
            lines.push(TextLine::new(describe_probe(kind, probe), color));
        }
    }
    if let Some(pick) = pick {
        lines.extend(describe_pick(pick).map(|text| TextLine::new(text, PICK_COLOR)));
    }
    lines
}

/// Returns the lines that the user has asked for, which show even if the overlay is hidden: a
/// recent notice, and the statistics if `frame_rate` is given.
pub(crate) fn report_lines(
    view: &View<'_>,
    frame_rate: Option<&FrameRate>,
    scene_cull: &Cull,
) -> Vec<TextLine> {
    let mut lines = Vec::new();
    if let Some(frame_rate) = frame_rate {
        let texts = describe_statistics(frame_rate, scene_cull);
        lines.extend(texts.map(|text| TextLine::new(text, STATISTICS_COLOR)));
    }
    if let Some((text, time)) = &view.notice
        && view.event().time() - time < NOTICE_SECONDS
    {
        lines.push(TextLine::new(text, STATUS_COLOR));
    }
    lines
}

fn describe_manipulator(view: &View<'_>) -> String {
    if view.camera_path.is_playing() {
        return "playing a path".into();
    }
    if view.manipulators.selected_kind().is_none() {
        return "custom manipulator".into();
    }
    let pilot = view.pilot();
    let name = pilot.kind().label();
    let speed = pilot.speed();
    match pilot.last_step() {
        Some(step) => {
            let profile = pilot.drive().profile().label();
            let contact = step.label();
            format!("{name} {profile}   speed {speed:.1}   {contact}")
        }
        None if pilot.kind() == ManipulatorKind::Flight => format!("{name}   speed {speed:.1}"),
        None => name.into(),
    }
}

fn describe_probe(kind: ProbeKind, probe: Option<&Probe>) -> String {
    let outcome = match probe {
        None => "not cast".into(),
        Some(probe) => match &probe.found {
            Some(hit) => format!("hit at {:.2}", (hit.point - probe.segment.start).norm()),
            None => "no hit".into(),
        },
    };
    format!("{:7} probe  {outcome}", kind.label())
}

fn describe_pick(Pick { path, surface }: &Pick) -> [String; 3] {
    let path = if path.is_empty() {
        "(no node on the path has a name)"
    } else {
        path
    };
    [
        format!("path    {path}"),
        format!("point   {}", format_vector(surface.point.coords)),
        format!("normal  {}", format_vector(*surface.normal)),
    ]
}

fn format_vector(vector: Vector3<f64>) -> String {
    // Adding 0.0 turns -0.0 into 0.0.
    let [x, y, z] = vector.add_scalar(0.0).into();
    format!("{x:.3}, {y:.3}, {z:.3}")
}

/// Returns the text of the help panel, whose first lines depend on the manipulator.
pub(crate) fn help_lines(view: &View<'_>) -> Vec<TextLine> {
    const BUILT_IN_KEYS: &str =
        "WASD move   Shift run   Space home   click pick   double click drive there";
    const NUMBER_KEYS: &str = "1 trackball  2 flight  3 drive  4 terrain  5 orbit  6 first person";

    let manipulator_help: &[&str] = match view.manipulators.selected_kind() {
        _ if view.camera_path.is_playing() => {
            &["P pause   Space restart   ( slower   ) faster   Shift+Z stop"]
        }
        None => &["Space home   click pick"],
        Some(ManipulatorKind::Drive) => &[
            "pointer or ←→ steer   ↑↓ look   buttons: left faster, right slower, middle stop",
            BUILT_IN_KEYS,
        ],
        Some(ManipulatorKind::Flight) => &[
            "pointer banks and dives   buttons: left faster, right slower, middle stop",
            BUILT_IN_KEYS,
        ],
        Some(ManipulatorKind::FirstPerson) => &["left-drag look around", BUILT_IN_KEYS],
        Some(_) => &[
            "left-drag rotate   middle-drag pan   right-drag or wheel zoom",
            BUILT_IN_KEYS,
        ],
    };
    let mut texts: Vec<String> = manipulator_help.iter().map(|&text| text.into()).collect();
    texts.push(if view.manipulators.has_custom() {
        format!("{NUMBER_KEYS}  7 custom")
    } else {
        NUMBER_KEYS.into()
    });
    texts.push("Alt+W wireframe   Alt+S statistics   Alt+P pause   C screenshot   Esc quit".into());
    let mut last_line = String::from("Z record path   Shift+Z play   H hide help");
    if view.manipulators.selected_kind().is_some() && !view.camera_path.is_playing() {
        last_line += "   P next profile   O outside view";
    }
    texts.push(last_line);
    texts
        .into_iter()
        .map(|text| TextLine::new(text, HELP_COLOR))
        .collect()
}
