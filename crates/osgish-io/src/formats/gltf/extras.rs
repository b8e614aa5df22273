//! Converts between a node's metadata and glTF's `extras`.

use osgish_core::Value;
use serde_json::Value as Json;

/// An `f64` represents every integer up to this value exactly.
pub(super) const MAX_EXACT_INTEGER: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// Returns the JSON form of a named value.
///
/// A vector, plane, quaternion or matrix is a list of numbers, and a number that is not finite is
/// `null`. An `f32` gets the shortest decimal form that identifies it.
pub fn value_to_json(value: &Value) -> Json {
    let is_single_precision = matches!(
        value,
        Value::F32(_) | Value::Vec2f(_) | Value::Vec3f(_) | Value::Vec4f(_) | Value::Matrixf(_)
    );
    let to_json = |number: f64| {
        if is_single_precision {
            number_to_json((number as f32).to_string().parse().unwrap_or(number))
        } else {
            number_to_json(number)
        }
    };
    match value {
        Value::Bool(flag) => (*flag).into(),
        Value::String(text) => text.as_str().into(),
        Value::Json(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
        // Without its decimal point, this number would be read back as an `I32`.
        Value::F64(number) if number.abs() <= i32::MAX.into() => (*number).into(),
        _ => match value.components() {
            Some(components) => components.into_iter().map(to_json).collect(),
            None => value.as_f64().map_or(Json::Null, to_json),
        },
    }
}

/// Returns a number as JSON, without a decimal point if it is whole.
fn number_to_json(number: f64) -> Json {
    if number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER {
        (number as i64).into()
    } else {
        number.into()
    }
}
