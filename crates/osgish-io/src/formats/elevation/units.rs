//! Units of length, as grids name them.

use crate::Place;
use crate::error::quoted;
use crate::import::Import;

pub(super) const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// Each unit's EPSG code, its length in metres, and its names in lower case with only their letters.
const UNITS: &[(u16, f64, &[&str])] = &[
    (9001, 1.0, &["m", "metre", "metres", "meter", "meters"]),
    (
        9002,
        0.3048,
        &[
            "ft",
            "foot",
            "feet",
            "internationalfoot",
            "internationalfeet",
        ],
    ),
    (
        9003,
        US_SURVEY_FOOT,
        &[
            "ussurveyfoot",
            "ussurveyfeet",
            "usft",
            "ftus",
            "footus",
            "usfeet",
        ],
    ),
    (9005, 0.304_797_265_4, &["clarkesfoot"]),
    (9014, 1.8288, &["fathom", "fathoms"]),
    (
        9036,
        1000.0,
        &["km", "kilometre", "kilometres", "kilometer", "kilometers"],
    ),
    (9096, 0.9144, &["yd", "yard", "yards"]),
    (
        0,
        0.1,
        &["dm", "decimetre", "decimetres", "decimeter", "decimeters"],
    ),
    (
        1033,
        0.01,
        &[
            "cm",
            "centimetre",
            "centimetres",
            "centimeter",
            "centimeters",
        ],
    ),
    (
        1025,
        0.001,
        &[
            "mm",
            "millimetre",
            "millimetres",
            "millimeter",
            "millimeters",
        ],
    ),
];

/// Returns the length in metres of the unit with an EPSG code.
pub(super) fn by_code(code: u16) -> Option<f64> {
    let unit = UNITS.iter().find(|unit| unit.0 == code && code != 0)?;
    Some(unit.1)
}

/// Returns the length in metres of the unit with a name.
pub(super) fn by_name(name: &str) -> Option<f64> {
    let letters = name.replace(|letter: char| !letter.is_ascii_alphabetic(), "");
    let letters = letters.to_ascii_lowercase();
    let unit = UNITS
        .iter()
        .find(|unit| unit.2.contains(&letters.as_str()))?;
    Some(unit.1)
}

/// Returns the length in metres of the unit that a file gives for its heights, or warns of it.
pub(super) fn height_unit(name: &str, import: &mut Import) -> Option<f64> {
    let metres = by_name(name);
    if metres.is_none() && !name.trim().is_empty() {
        let message = format!(
            "the unit {} of the heights is not known, and is ignored",
            quoted(name)
        );
        import.warn(Place::File, message);
    }
    metres
}
