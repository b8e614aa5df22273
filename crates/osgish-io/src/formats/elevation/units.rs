//! Looks up a unit of length by its EPSG code or its name.

use crate::Place;
use crate::error::quoted;
use crate::import::Import;

/// The length of the US survey foot, in metres.
pub(super) const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;

struct LengthUnit {
    epsg_code: Option<u16>,
    meters: f64,
    /// The unit's names, in lower case and with everything but letters removed.
    names: &'static [&'static str],
}

const UNITS: &[LengthUnit] = &[
    LengthUnit {
        epsg_code: Some(9001),
        meters: 1.0,
        names: &["m", "metre", "metres", "meter", "meters"],
    },
    LengthUnit {
        epsg_code: Some(9002),
        meters: 0.3048,
        names: &[
            "ft",
            "foot",
            "feet",
            "internationalfoot",
            "internationalfeet",
        ],
    },
    LengthUnit {
        epsg_code: Some(9003),
        meters: US_SURVEY_FOOT,
        names: &[
            "ussurveyfoot",
            "ussurveyfeet",
            "usft",
            "ftus",
            "footus",
            "usfeet",
        ],
    },
    LengthUnit {
        epsg_code: Some(9005),
        meters: 0.304_797_265_4,
        names: &["clarkesfoot"],
    },
    LengthUnit {
        epsg_code: Some(9014),
        meters: 1.8288,
        names: &["fathom", "fathoms"],
    },
    LengthUnit {
        epsg_code: Some(9036),
        meters: 1000.0,
        names: &["km", "kilometre", "kilometres", "kilometer", "kilometers"],
    },
    LengthUnit {
        epsg_code: Some(9096),
        meters: 0.9144,
        names: &["yd", "yard", "yards"],
    },
    LengthUnit {
        epsg_code: None,
        meters: 0.1,
        names: &["dm", "decimetre", "decimetres", "decimeter", "decimeters"],
    },
    LengthUnit {
        epsg_code: Some(1033),
        meters: 0.01,
        names: &[
            "cm",
            "centimetre",
            "centimetres",
            "centimeter",
            "centimeters",
        ],
    },
    LengthUnit {
        epsg_code: Some(1025),
        meters: 0.001,
        names: &[
            "mm",
            "millimetre",
            "millimetres",
            "millimeter",
            "millimeters",
        ],
    },
];

/// Returns the length in metres of the unit with this EPSG code.
pub(super) fn meters_by_code(code: u16) -> Option<f64> {
    let unit = UNITS.iter().find(|unit| unit.epsg_code == Some(code))?;
    Some(unit.meters)
}

/// Returns the length in metres of a named unit. Letter case, spaces and punctuation are ignored.
pub(super) fn meters_by_name(name: &str) -> Option<f64> {
    let letters = name
        .replace(|character: char| !character.is_ascii_alphabetic(), "")
        .to_ascii_lowercase();
    let unit = UNITS
        .iter()
        .find(|unit| unit.names.contains(&letters.as_str()))?;
    Some(unit.meters)
}

/// Returns the length in metres of the named unit of height. An unknown name gives a warning, but a
/// blank name does not.
pub(super) fn parse_height_unit(name: &str, import: &mut Import) -> Option<f64> {
    let meters = meters_by_name(name);
    if meters.is_none() && !name.trim().is_empty() {
        let name = quoted(name);
        let message = format!("the height unit {name} is not known, and is ignored");
        import.warn(Place::File, message);
    }
    meters
}
