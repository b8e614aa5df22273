//! Parses a glTF file's JSON.

use serde_json::Value;

use super::document::Document;
use crate::Place;
use crate::error::{ParseError, Result};
use crate::import::Import;
use crate::text::trim_trailing_nuls;

pub(super) fn parse(json: &[u8], import: &mut Import) -> Result<Document> {
    let json = trim_trailing_nuls(json);
    match str::from_utf8(json) {
        Ok(json) => parse_text(json),
        Err(_) => parse_text(&import.decode_name(Place::File, json)),
    }
}

/// glTF allows two things that serde's derived structs refuse: integers such as `3.0` or `3e0`, and
/// repeated keys, of which the last counts. A tree of values takes both, but is several times larger
/// and slower, so it is built only for a file that needs it.
fn parse_text(json: &str) -> Result<Document> {
    if let Ok(document) = serde_json::from_str(json) {
        return Ok(document);
    }
    let mut tree: Value = serde_json::from_str(json)
        .map_err(|error| unsound(Place::Line(error.line() as u64), &error))?;
    normalize(&mut tree);
    serde_path_to_error::deserialize(tree).map_err(|error| unsound(Place::File, &error))
}

/// Makes integers of whole numbers, and drops the members that are `null`.
/// The recursion is as deep as the JSON, which serde_json limits to 128 levels.
fn normalize(value: &mut Value) {
    /// Above this, an `f64` no longer says which integer was written.
    const MAX_EXACT_INTEGER: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Number(number) => {
            let real = number.as_f64().unwrap_or(f64::NAN);
            if real.fract() == 0.0 && (0.0..=MAX_EXACT_INTEGER).contains(&real) {
                *number = (real as u64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            members.values_mut().for_each(normalize);
        }
        _ => {}
    }
}

fn unsound(place: Place, error: &impl ToString) -> ParseError {
    place.malformed(format!(
        "not sound glTF 2: {}",
        error.to_string().escape_debug()
    ))
}
