//! The descriptions and named values that files keep with a node.

use std::collections::BTreeMap;
use std::sync::Arc;

use nalgebra::{Matrix4, Quaternion, Vector2, Vector3, Vector4};

/// A node's descriptions and named values. Cloning is cheap, because clones share the data.
///
/// Unlike [typed user data](crate::NodeMut::set_data), metadata is read from files and written to
/// them. It is a node's user data container in OSG's formats, and its `extras` in glTF.
///
/// ```
/// # use osgish_core::{Scene, Value};
/// let mut scene = Scene::new();
/// let metadata = scene.node_mut(scene.root())?.metadata_mut();
/// metadata.add_description("Surveyed in May");
/// metadata.set_value("floors", 3);
///
/// let floors = scene.root_node().metadata().value("floors");
/// assert_eq!(floors.and_then(Value::as_f64), Some(3.0));
/// # Ok::<(), osgish_core::SceneError>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias = "UserDataContainer", alias = "extras")]
pub struct Metadata(Option<Arc<Entries>>);

#[derive(Clone, Debug, Default, PartialEq)]
struct Entries {
    descriptions: Vec<String>,
    values: BTreeMap<String, Value>,
}

static NO_ENTRIES: Entries = Entries {
    descriptions: Vec::new(),
    values: BTreeMap::new(),
};

impl Metadata {
    pub(crate) const EMPTY: &Self = &Self(None);

    /// Returns whether there are no descriptions and no values.
    pub fn is_empty(&self) -> bool {
        *self.entries() == NO_ENTRIES
    }

    /// Returns the descriptions in the order in which they were added.
    #[doc(alias = "getDescriptions")]
    pub fn descriptions(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.entries().descriptions.iter().map(String::as_str)
    }

    /// Appends a description.
    #[doc(alias = "addDescription")]
    pub fn add_description(&mut self, description: impl Into<String>) {
        self.entries_mut().descriptions.push(description.into());
    }

    /// Removes all the descriptions.
    pub fn clear_descriptions(&mut self) {
        self.entries_mut().descriptions.clear();
    }

    /// Returns the values, sorted by name.
    #[doc(alias = "getUserObject")]
    pub fn values(&self) -> impl ExactSizeIterator<Item = (&str, &Value)> + Clone {
        let values = self.entries().values.iter();
        values.map(|(name, value)| (name.as_str(), value))
    }

    /// Returns the value with the given name.
    #[doc(alias = "getUserValue")]
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.entries().values.get(name)
    }

    /// Sets a value, replacing any value with the same name.
    #[doc(alias = "setUserValue")]
    pub fn set_value(&mut self, name: impl Into<String>, value: impl Into<Value>) {
        self.entries_mut().values.insert(name.into(), value.into());
    }

    /// Removes and returns the value with the given name.
    #[doc(alias = "removeUserObject")]
    pub fn remove_value(&mut self, name: &str) -> Option<Value> {
        self.entries_mut().values.remove(name)
    }

    /// Returns a number that only the clones of this metadata share, so that a writer can store
    /// shared metadata once.
    #[doc(hidden)]
    pub fn identity(&self) -> usize {
        std::ptr::from_ref(self.entries()).addr()
    }

    fn entries(&self) -> &Entries {
        self.0.as_deref().unwrap_or(&NO_ENTRIES)
    }

    fn entries_mut(&mut self) -> &mut Entries {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl PartialEq for Metadata {
    fn eq(&self, other: &Self) -> bool {
        self.entries() == other.entries()
    }
}

/// A named value in a node's [`Metadata`]. There is a variant for each of OSG's value classes, so
/// a value keeps its class from file to file.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[doc(alias = "ValueObject")]
#[non_exhaustive]
pub enum Value {
    /// A boolean.
    Bool(bool),
    /// OSG's `Char`.
    I8(i8),
    /// OSG's `UChar`.
    U8(u8),
    /// OSG's `Short`.
    I16(i16),
    /// OSG's `UShort`.
    U16(u16),
    /// OSG's `Int`.
    I32(i32),
    /// OSG's `UInt`.
    U32(u32),
    /// OSG's `Float`.
    F32(f32),
    /// OSG's `Double`.
    F64(f64),
    /// Text.
    String(String),
    /// A vector of two `f32`.
    Vec2f(Vector2<f32>),
    /// A vector of three `f32`.
    Vec3f(Vector3<f32>),
    /// A vector of four `f32`.
    Vec4f(Vector4<f32>),
    /// A vector of two `f64`.
    Vec2d(Vector2<f64>),
    /// A vector of three `f64`.
    Vec3d(Vector3<f64>),
    /// A vector of four `f64`.
    Vec4d(Vector4<f64>),
    /// The coefficients of the plane `a x + b y + c z + d = 0`.
    Plane([f64; 4]),
    /// A quaternion.
    Quat(Quaternion<f64>),
    /// A matrix of `f32`.
    Matrixf(Box<Matrix4<f32>>),
    /// A matrix of `f64`.
    Matrixd(Box<Matrix4<f64>>),
    /// The JSON text of a value from glTF's `extras` that fits no other variant.
    Json(String),
}

impl Value {
    /// Returns the boolean, or `None` for any other value.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            _ => None,
        }
    }

    /// Returns the text of a [`String`](Self::String), or `None` for any other value.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(text) => Some(text),
            _ => None,
        }
    }

    /// Returns a single number of any type, or `None` for any other value.
    pub fn as_f64(&self) -> Option<f64> {
        Some(match *self {
            Self::I8(number) => number.into(),
            Self::U8(number) => number.into(),
            Self::I16(number) => number.into(),
            Self::U16(number) => number.into(),
            Self::I32(number) => number.into(),
            Self::U32(number) => number.into(),
            Self::F32(number) => number.into(),
            Self::F64(number) => number,
            _ => return None,
        })
    }

    /// Returns the components of a vector, plane, quaternion or matrix, or `None` for any other
    /// value. A quaternion's are x, y, z and w. A matrix's go column by column, as files have them.
    pub fn components(&self) -> Option<Vec<f64>> {
        let widen = |numbers: &[f32]| numbers.iter().copied().map(f64::from).collect();
        Some(match self {
            Self::Vec2f(vector) => widen(vector.as_slice()),
            Self::Vec3f(vector) => widen(vector.as_slice()),
            Self::Vec4f(vector) => widen(vector.as_slice()),
            Self::Matrixf(matrix) => widen(matrix.as_slice()),
            Self::Vec2d(vector) => vector.as_slice().into(),
            Self::Vec3d(vector) => vector.as_slice().into(),
            Self::Vec4d(vector) => vector.as_slice().into(),
            Self::Matrixd(matrix) => matrix.as_slice().into(),
            Self::Plane(coefficients) => coefficients.into(),
            Self::Quat(quaternion) => quaternion.coords.as_slice().into(),
            _ => return None,
        })
    }
}

/// Implements `From` for each pair of a variant and a source type.
macro_rules! value_from {
    ($($variant:ident($source:ty)),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from! {
    Bool(bool), I32(i32), U32(u32), F32(f32), F64(f64), String(String), String(&str),
    Vec2d(Vector2<f64>), Vec3d(Vector3<f64>), Vec4d(Vector4<f64>), Matrixd(Matrix4<f64>)
}
