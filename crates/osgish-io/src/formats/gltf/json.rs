//! Parses a glTF file's JSON.

use serde_json::Value;

use super::document::Document;
use super::extras::MAX_EXACT_INTEGER;
use crate::Place;
use crate::error::{ParseError, Result};
use crate::import::Import;
use crate::text::trim_trailing_nuls;

/// Parses the JSON. glTF requires UTF-8, but if the text is not valid UTF-8, its encoding is
/// guessed.
pub(super) fn parse(json: &[u8], import: &mut Import) -> Result<Document> {
    let json = trim_trailing_nuls(json);
    match str::from_utf8(json) {
        Ok(json) => parse_text(json),
        Err(_) => parse_text(&import.decode_name(Place::File, json)),
    }
}

/// Parses JSON text directly if possible, and otherwise through a [`Value`] tree.
///
/// glTF allows two things that serde's derived structs reject: integers written as `3.0` or `3e0`,
/// and duplicate keys (the last value wins). A `Value` tree accepts both, but it is several times
/// larger and slower, so it is only a fallback.
fn parse_text(json: &str) -> Result<Document> {
    if let Ok(document) = serde_json::from_str(json) {
        return Ok(document);
    }
    let mut tree: Value = serde_json::from_str(json)
        .map_err(|error| invalid_json(Place::Line(error.line() as u64), &error))?;
    normalize(&mut tree);
    serde_path_to_error::deserialize(tree).map_err(|error| invalid_json(Place::File, &error))
}

/// Converts non-negative whole numbers to integers, and removes object members that are `null`.
/// `extras` are left as they are.
///
/// The recursion cannot overflow the stack, because serde_json limits nesting to 128 levels.
fn normalize(value: &mut Value) {
    match value {
        Value::Number(number) => {
            let float = number.as_f64().unwrap_or(f64::NAN);
            if float.fract() == 0.0 && (0.0..=MAX_EXACT_INTEGER).contains(&float) {
                *number = (float as u64).into();
            }
        }
        Value::Array(items) => {
            for item in items {
                normalize(item);
            }
        }
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null());
            for (name, member) in members {
                if name != "extras" {
                    normalize(member);
                }
            }
        }
        _ => {}
    }
}

fn invalid_json(place: Place, error: &impl ToString) -> ParseError {
    place.malformed(format!(
        "not valid glTF 2: {}",
        error.to_string().escape_debug()
    ))
}
