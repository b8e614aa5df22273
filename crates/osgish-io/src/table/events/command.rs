//! Parses the arguments of commands, such as `place` and `set`, in a CSV table of input events. A
//! command's argument is in the `key` column.

use osgish_manip::{DriveProfile, ManipulatorKind, Placement, Setting};

use super::KEY_COLUMN;
use super::names::{MODE_SETTINGS, NUMERIC_SETTINGS, find_value};
use crate::error::Result;
use crate::limits::MAX_TABLE_MAGNITUDE;
use crate::table::decimal;
use crate::table::row::Row;

/// Parses the argument of `place`: the eye, the point to look at and the up vector.
pub(super) fn parse_placement(row: &Row) -> Result<Placement> {
    const EXPECTED: &str =
        "nine numbers that make a pose (eye, point looked at, up), separated by spaces";
    placement_from_words(&argument_words(row)).ok_or_else(|| row.cell_error(KEY_COLUMN, EXPECTED))
}

fn placement_from_words(words: &[&[u8]]) -> Option<Placement> {
    let numbers: Vec<f64> = words
        .iter()
        .map(|word| parse_number(word))
        .collect::<Option<_>>()?;
    let (&[eye, center, up], []) = numbers.as_chunks::<3>() else {
        return None;
    };
    Placement::new(eye, center, up).ok()
}

/// Parses the argument of `set`: a setting's name and its value, such as `height 1.8`.
pub(super) fn parse_setting(row: &Row) -> Result<Setting> {
    const EXPECTED: &str = "height, radius, step, slope, gravity, max-speed, pitch, local-up or \
                            mask, followed by a space and a valid value for that setting";
    setting_from_words(&argument_words(row)).ok_or_else(|| row.cell_error(KEY_COLUMN, EXPECTED))
}

fn setting_from_words(words: &[&[u8]]) -> Option<Setting> {
    let &[name, value] = words else {
        return None;
    };
    // The name may be written like the command-line flag, as in `--height`.
    let name = name.strip_prefix(b"--").unwrap_or(name);
    if let Some(make_setting) = find_value(NUMERIC_SETTINGS, name) {
        return parse_number(value).map(make_setting);
    }
    if name.eq_ignore_ascii_case(b"mask") {
        return str::from_utf8(value).ok()?.parse().ok().map(Setting::Mask);
    }
    find_value(MODE_SETTINGS, &[name, value].join(&b' '))
}

pub(super) fn parse_profile(row: &Row) -> Result<DriveProfile> {
    parse_choice(DriveProfile::ALL, DriveProfile::label, row)
}

pub(super) fn parse_manipulator(row: &Row) -> Result<ManipulatorKind> {
    parse_choice(ManipulatorKind::ALL, ManipulatorKind::label, row)
}

/// Returns the choice whose label is in the `key` column.
fn parse_choice<T: Copy>(choices: &[T], label: fn(T) -> &'static str, row: &Row) -> Result<T> {
    let names: Vec<(&str, T)> = choices
        .iter()
        .map(|&choice| (label(choice), choice))
        .collect();
    find_value(&names, row.text(KEY_COLUMN)).ok_or_else(|| {
        let labels: Vec<&str> = choices.iter().copied().map(label).collect();
        row.cell_error(KEY_COLUMN, &format!("one of {}", labels.join(", ")))
    })
}

fn argument_words(row: &Row) -> Vec<&[u8]> {
    row.text(KEY_COLUMN)
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .collect()
}

/// Parses a finite number. A command's argument may not use a decimal comma.
fn parse_number(word: &[u8]) -> Option<f64> {
    if word.contains(&b',') {
        return None;
    }
    decimal::parse(word).filter(|number| number.abs() <= MAX_TABLE_MAGNITUDE)
}
