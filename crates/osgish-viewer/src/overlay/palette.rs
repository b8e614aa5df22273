//! The colours that are shared by the 3D markers and the text of the head-up display (HUD).

use osgish_manip::ProbeKind;

/// An sRGB colour, with channels from 0 to 1.
pub(crate) type Color = [f64; 3];

/// The colour of the picked point's marker and of its text.
pub(super) const PICK_COLOR: Color = [1.0, 0.9, 0.2];

/// The colour of the marker and text for each kind of probe that the viewer shows. A *probe* is a
/// collision test that the drive manipulator makes.
pub(super) const PROBE_COLORS: [(ProbeKind, Color); 3] = [
    (ProbeKind::Forward, [1.0, 0.6, 0.1]),
    (ProbeKind::Ground, [0.1, 0.9, 0.55]),
    (ProbeKind::Fall, [0.85, 0.5, 1.0]),
];
