//! Remembers the drive manipulator's latest collision probes, so that the overlays can show them.

use osgish_manip::{Probe, ProbeKind, StepRecord};

use super::palette::{Color, PROBE_COLORS};

/// The time for which a probe stays on screen. Some probes, such as the fall probe, are cast for
/// only one step (one update of the manipulator), and would otherwise vanish too quickly to be
/// seen.
const LINGER_SECONDS: f64 = 1.5;

/// The latest probe of each kind.
#[derive(Default)]
pub(crate) struct RecentProbes {
    /// Each probe with the time at which it was cast, in the order of [`PROBE_COLORS`].
    latest: [Option<(Probe, f64)>; PROBE_COLORS.len()],
}

impl RecentProbes {
    /// Records a step's probes, and forgets old probes. `step` is `None` if the camera is not
    /// driving.
    pub(crate) fn update(&mut self, step: Option<&StepRecord>, time: f64) {
        let Some(step) = step else {
            *self = Self::default();
            return;
        };
        // The manipulator casts no probes while it stands still. Its last probes stay on screen.
        if step.probes().len() == 0 {
            return;
        }
        for (latest, (kind, _)) in self.latest.iter_mut().zip(PROBE_COLORS) {
            if let Some(probe) = step.probes().rfind(|probe| probe.kind == kind) {
                *latest = Some((probe.clone(), time));
            } else if let Some((_, cast_time)) = latest
                && time - *cast_time > LINGER_SECONDS
            {
                *latest = None;
            }
        }
    }

    /// Returns each kind of probe, its colour, and the latest probe of that kind if there is a
    /// recent one.
    pub(super) fn iter(&self) -> impl Iterator<Item = (ProbeKind, Color, Option<&Probe>)> {
        self.latest
            .iter()
            .zip(PROBE_COLORS)
            .map(|(latest, (kind, color))| (kind, color, latest.as_ref().map(|(probe, _)| probe)))
    }
}
