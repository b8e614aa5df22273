//! Converts between a node's metadata and glTF's `extras`.

use nalgebra::{Matrix4, Vector2, Vector3, Vector4};
use osgish_core::{Metadata, Node, NodeMask, NodeRef, Value};
use serde_json::{Map, Value as Json};

use crate::export::Export;

/// The key under which osgish stores the node mask.
const MASK_KEY: &str = "nodeMask";

/// The key under which osgish stores the descriptions.
const DESCRIPTIONS_KEY: &str = "descriptions";

/// The name of the value that holds `extras` that are not an object.
const BARE_VALUE_NAME: &str = "extras";

/// An `f64` represents every integer up to this value exactly.
pub(super) const MAX_EXACT_INTEGER: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

/// The kind of glTF object that a node's `extras` came from. The reader keeps this in the node's
/// typed user data, so that the writer can put them back in the same place.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ExtrasOwner {
    Mesh,
    Scene,
}

impl ExtrasOwner {
    /// Gives `extras` to the node that was made for an object of this kind.
    pub(super) fn apply(self, node: Node, extras: &Json) -> Node {
        match extras {
            Json::Null => node,
            _ => with_extras(node, extras).with_data(self),
        }
    }
}

/// Gives a node the mask, descriptions and values in `extras`.
pub(super) fn with_extras(mut node: Node, extras: &Json) -> Node {
    let mut metadata = Metadata::default();
    match extras {
        Json::Null => {}
        Json::Object(members) => {
            for (name, member) in members {
                if name == MASK_KEY
                    && let Some(mask) = as_mask(member)
                {
                    node = node.with_mask(mask);
                } else if name == DESCRIPTIONS_KEY
                    && let Some(descriptions) = as_list(member, Json::as_str)
                    && !descriptions.is_empty()
                {
                    for description in descriptions {
                        metadata.add_description(description);
                    }
                } else {
                    metadata.set_value(name, value_from_json(member));
                }
            }
        }
        bare => metadata.set_value(BARE_VALUE_NAME, value_from_json(bare)),
    }
    node.with_metadata(metadata)
}

fn value_from_json(json: &Json) -> Value {
    let value = match json {
        Json::Bool(flag) => Some((*flag).into()),
        Json::String(text) => Some(text.as_str().into()),
        Json::Number(number) => match number.as_i64().map(i32::try_from) {
            Some(Ok(integer)) => Some(integer.into()),
            _ => as_exact_f64(json).map(Value::from),
        },
        _ => as_list(json, as_exact_f64).and_then(|numbers| match numbers.len() {
            2 => Some(Vector2::from_vec(numbers).into()),
            3 => Some(Vector3::from_vec(numbers).into()),
            4 => Some(Vector4::from_vec(numbers).into()),
            16 => Some(Matrix4::from_vec(numbers).into()),
            _ => None,
        }),
    };
    value.unwrap_or_else(|| Value::Json(json.to_string()))
}

/// Returns the items of a list, if `convert` accepts them all.
fn as_list<'a, T>(json: &'a Json, convert: fn(&'a Json) -> Option<T>) -> Option<Vec<T>> {
    json.as_array()?.iter().map(convert).collect()
}

/// Returns a number, unless it is an integer too large for an `f64` to hold exactly.
fn as_exact_f64(json: &Json) -> Option<f64> {
    json.as_f64()
        .filter(|number| json.is_f64() || number.abs() < MAX_EXACT_INTEGER)
}

/// Returns a number that is a valid mask, even if it is written with a decimal point.
fn as_mask(json: &Json) -> Option<u32> {
    number_to_json(json.as_f64()?).as_u64()?.try_into().ok()
}

/// Returns the `extras` that hold a node's mask, descriptions and values, if it has any.
pub(super) fn extras_of(node: NodeRef<'_>, export: &mut Export) -> Option<Json> {
    let metadata = node.metadata();
    let mut members = Map::new();
    if node.mask() != NodeMask::ALL {
        members.insert(MASK_KEY.into(), node.mask().bits().into());
    }
    if metadata.descriptions().len() > 0 {
        members.insert(DESCRIPTIONS_KEY.into(), metadata.descriptions().collect());
    }
    for (name, value) in metadata.values() {
        let json = value_to_json(value);
        if members.contains_key(name) || (name == MASK_KEY && as_mask(&json).is_some()) {
            export.warn(format!(
                "a value called {name} is left out, because that key has another meaning"
            ));
        } else {
            members.insert(name.into(), json);
        }
    }

    match members.get(BARE_VALUE_NAME) {
        Some(bare) if members.len() == 1 && !bare.is_object() && !bare.is_null() => {
            members.remove(BARE_VALUE_NAME)
        }
        _ => (!members.is_empty()).then_some(Json::Object(members)),
    }
}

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
