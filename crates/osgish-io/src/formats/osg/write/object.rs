//! Writes what all objects have: a class, a `UniqueID` and the fields of `osg::Object`.

use osgish_core::{Geometry, LoopMode, NodeId, Texture};

use super::Writer;
use super::geometry::{BufferKind, VertexOrigin};
use super::output_stream::EnumValue;
use crate::formats::osg::stream::Bracket::{Block, Braces};

const DYNAMIC_VARIANCE: EnumValue = EnumValue::new("DYNAMIC", 0);
const UNSPECIFIED_VARIANCE: EnumValue = EnumValue::new("UNSPECIFIED", 2);

/// The identity of an object that may be shared.
///
/// The first occurrence of a shared object is written in full. Later occurrences have only the
/// object's class and `UniqueID`.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum ObjectKey {
    /// A node that has no geometry.
    Group(NodeId),
    Drawable(NodeId, VertexOrigin),
    /// A node's wrapper, by its index.
    Wrapper(NodeId, usize),
    /// One array or primitive set of a geometry.
    Buffer(Geometry, VertexOrigin, BufferKind),
    Texture(Texture),
    /// A texture's image. The key's wrap modes are reset, so that textures that differ only in
    /// those modes share an image.
    Image(Texture),
    /// A path, by the bits of all its numbers.
    Path(Vec<u64>, Option<LoopMode>),
    /// A morph target, by its address and by whether it is negated.
    MorphTarget(usize, bool),
    /// A node's metadata, by its identity.
    UserData(usize),
}

/// An object's *data variance*, which tells OSG whether the object changes while it is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variance {
    Dynamic,
    Unspecified,
}

impl Writer<'_> {
    /// Writes an object's class and `UniqueID`, and returns whether the object is new.
    ///
    /// For a new object, the caller must write the fields and close the block. For an object that
    /// has been written before, the block is already closed. An object with no `key` is always new.
    pub(super) fn begin_object(&mut self, class: &str, key: Option<ObjectKey>) -> bool {
        self.stream.new_line().word(class).open(Block);
        let is_new = self.write_unique_id(key);
        if !is_new {
            self.stream.close();
        }
        is_new
    }

    /// Writes the field `UniqueID`, and returns whether the id is new.
    pub(super) fn write_unique_id(&mut self, key: Option<ObjectKey>) -> bool {
        let new_id = self.last_id + 1;
        let id = match key {
            Some(key) => *self.ids.entry(key).or_insert(new_id),
            None => new_id,
        };
        self.last_id = self.last_id.max(id);
        self.stream.field("UniqueID", id);
        id == new_id
    }

    /// Writes the fields of `osg::Object`, for an object that has no user data.
    pub(super) fn write_object_fields(&mut self, name: Option<&str>) {
        self.write_name_and_variance(name, Variance::Unspecified);
        self.stream.absent_fields("UserDataContainer");
    }

    pub(super) fn write_name_and_variance(&mut self, name: Option<&str>, variance: Variance) {
        self.stream
            .field_unless_default("Name", name.unwrap_or_default(), "");
        match variance {
            Variance::Dynamic => self.stream.field("DataVariance", DYNAMIC_VARIANCE),
            Variance::Unspecified => self
                .stream
                .default_fields("DataVariance", UNSPECIFIED_VARIANCE),
        };
    }

    /// Writes an object that has no name, as [`write_named_object`](Self::write_named_object) does.
    pub(super) fn write_object(
        &mut self,
        class: &str,
        key: Option<ObjectKey>,
        write_fields: impl FnOnce(&mut Self),
    ) {
        self.write_named_object(class, None, key, write_fields);
    }

    /// Writes an object. If it is new, `write_fields` is called to write the fields that follow
    /// those of `osg::Object`.
    pub(super) fn write_named_object(
        &mut self,
        class: &str,
        name: Option<&str>,
        key: Option<ObjectKey>,
        write_fields: impl FnOnce(&mut Self),
    ) {
        if self.begin_object(class, key) {
            self.write_object_fields(name);
            write_fields(self);
            self.stream.close();
        }
    }

    /// Writes an optional field that holds a list, and that is absent if the list is empty.
    pub(super) fn write_list<T>(
        &mut self,
        name: &str,
        items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        mut write: impl FnMut(&mut Self, T),
    ) {
        let items = items.into_iter();
        if items.len() == 0 {
            self.stream.absent_fields(name);
            return;
        }
        self.stream.begin_list(name, items.len());
        for item in items {
            write(self, item);
        }
        self.stream.close();
    }

    /// Writes a field that holds an optional object. If there is a value, `write` is called to
    /// write it as the object.
    pub(super) fn write_object_field<T>(
        &mut self,
        name: &str,
        value: Option<T>,
        write: impl FnOnce(&mut Self, T),
    ) {
        self.stream
            .field_unless_default(name, value.is_some(), false);
        if let Some(value) = value {
            self.stream.open(Braces);
            write(self, value);
            self.stream.close();
        }
    }
}
