//! The viewer's own commands, whose arguments are in the column `key`.

use osgish_manip::{DriveProfile, ManipulatorKind, Placement, Setting};

use super::KEY;
use super::names::{MEASURES, MODES, named};
use crate::error::Result;
use crate::limits;
use crate::table::decimal;
use crate::table::rows::Row;

pub(super) fn placement(row: &Row) -> Result<Placement> {
    const WANTED: &str = "nine numbers between spaces that make a pose: eye, point looked at, up";
    let placement = || {
        let numbers: Vec<_> = words(row).map(number).collect::<Option<_>>()?;
        let (&[eye, center, up], []) = numbers.as_chunks::<3>() else {
            return None;
        };
        Placement::new(eye, center, up).ok()
    };
    placement().ok_or_else(|| row.expected(KEY, WANTED))
}

pub(super) fn profile(row: &Row) -> Result<DriveProfile> {
    one_of(DriveProfile::ALL, DriveProfile::label, row)
}

pub(super) fn manipulator(row: &Row) -> Result<ManipulatorKind> {
    one_of(ManipulatorKind::ALL, ManipulatorKind::label, row)
}

pub(super) fn setting(row: &Row) -> Result<Setting> {
    const WANTED: &str = "height, radius, step, slope, gravity, max-speed, pitch, local-up or mask, \
        then a space and a value that the flag of that name takes";
    let setting = || {
        let [name, value] = Vec::from_iter(words(row)).try_into().ok()?;
        let name = name.strip_prefix(b"--").unwrap_or(name);
        match named(MEASURES, name) {
            Some(measure) => number(value).map(measure),
            None if name.eq_ignore_ascii_case(b"mask") => {
                str::from_utf8(value).ok()?.parse().ok().map(Setting::Mask)
            }
            None => named(MODES, &[name, value].join(&b' ')),
        }
    };
    setting().ok_or_else(|| row.expected(KEY, WANTED))
}

fn one_of<T: Copy>(all: &[T], label: fn(T) -> &'static str, row: &Row) -> Result<T> {
    let names = Vec::from_iter(all.iter().map(|&it| (label(it), it)));
    named(&names, row.text(KEY)).ok_or_else(|| {
        let labels = Vec::from_iter(names.iter().map(|it| it.0));
        row.expected(KEY, &format!("one of {}", labels.join(", ")))
    })
}

fn words(row: &Row) -> impl Iterator<Item = &[u8]> {
    (row.text(KEY).split(u8::is_ascii_whitespace)).filter(|word| !word.is_empty())
}

fn number(word: &[u8]) -> Option<f64> {
    let is_plain = !word.contains(&b',');
    decimal::number(word).filter(|number| is_plain && number.abs() <= limits::MAX_TABLE_MAGNITUDE)
}
