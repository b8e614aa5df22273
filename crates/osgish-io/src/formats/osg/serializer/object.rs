//! Reads one object of an `.osgt` or `.osgb` file: its class name, its UniqueID and its fields.

use std::mem;
use std::rc::Rc;

use super::field::Serializer;
use super::nesting::{OpenObject, Started};
use super::sharing::{Definition, Lookup};
use super::{Class, ObjectBuilder, Reader, Wrapper};
use crate::error::{Result, quoted};
use crate::formats::osg::objects::Object;
use crate::formats::osg::stream::{Bracket, ListLength, NextField, RecoveryPoint, UniqueId};

impl Reader<'_> {
    /// Reads an object, starting at its class name.
    pub(super) fn read_object(&mut self) -> Result<Object> {
        let class_name = self.stream.read_bytes()?;
        self.read_object_of_class(&class_name)
    }

    /// Reads a flag and, if the flag is set, an object.
    pub(super) fn read_optional_object(&mut self) -> Result<Object> {
        if self.stream.read_bool()? {
            self.bracketed(Bracket::Braces, Self::read_object)
        } else {
            Ok(Object::Null)
        }
    }

    /// Reads an object whose class name has just been read.
    pub(super) fn read_object_of_class(&mut self, class_name: &[u8]) -> Result<Object> {
        let started = self.start_object(class_name)?;
        self.read_to_end(started)
    }

    /// Reads and discards the fields of the base class `osg::Object`. An image stores these after
    /// its own fields.
    pub(super) fn skip_base_object_fields(&mut self) -> Result<()> {
        let class = Class::Ignored { warning: None };
        let wrapper = Rc::new(Wrapper::without_own_fields(class, self.stream.version()));
        let mut fields = FieldCursor::new(wrapper, self);
        // `osg::Object` has no list of children, so one call reads all its fields.
        self.nested(|reader| fields.read_until_children(reader))?;
        Ok(())
    }

    /// Reads the part of an object between its class name and its first field.
    fn start_object(&mut self, class_name: &[u8]) -> Result<Started<SerializedObject>> {
        if class_name == b"NULL" {
            return Ok(Started::Complete(Object::Null));
        }
        self.stream.open(Bracket::Block)?;
        let Some(wrapper) = self.find_wrapper(class_name)? else {
            let class_name = quoted(class_name);
            self.warn(format!(
                "an object of class {class_name} is skipped, with everything in it"
            ));
            self.stream.skip_block()?;
            return Ok(Started::Complete(Object::Null));
        };

        self.stream.expect_keyword("UniqueID")?;
        let id = UniqueId::Object(self.read_u32()?);
        match self.look_up_id(id)? {
            Lookup::Found(object) => {
                self.stream.close(Bracket::Block)?;
                Ok(Started::Complete(object))
            }
            Lookup::Unread(definition) => Ok(Started::Open(SerializedObject {
                fields: FieldCursor::new(wrapper, self),
                children: None,
                definition,
                recovery_point: self.stream.recovery_point(),
                outer_assumption: mem::take(&mut self.has_assumed_definition),
            })),
        }
    }
}

/// An object whose fields are being read.
struct SerializedObject {
    fields: FieldCursor,
    /// The list of children that is being read, if any.
    children: Option<OpenList>,
    definition: Definition,
    recovery_point: Option<RecoveryPoint>,
    /// The enclosing object's value of `Reader::has_assumed_definition`, which is restored when
    /// this object ends.
    ///
    /// That flag is set when the reader guesses that an unknown id starts the definition of an
    /// array or image. This is only a guess, because the id may instead refer to a definition that
    /// was skipped.
    outer_assumption: bool,
}

impl OpenObject for SerializedObject {
    fn read_until_child(&mut self, reader: &mut Reader<'_>) -> Result<Option<Self>> {
        loop {
            let Some(children) = &mut self.children else {
                let Some(bracket) = self.fields.read_until_children(reader)? else {
                    return Ok(None);
                };
                let remaining = reader.stream.open_list(bracket)?;
                self.children = Some(OpenList { bracket, remaining });
                continue;
            };
            if !children.advance(reader)? {
                self.children = None;
                continue;
            }

            let class_name = reader.stream.read_bytes()?;
            match reader.start_object(&class_name)? {
                Started::Complete(child) => self.add_child(reader, child)?,
                Started::Open(child) => return Ok(Some(child)),
            }
        }
    }

    fn add_child(&mut self, reader: &mut Reader<'_>, child: Object) -> Result<()> {
        let children = &mut self.fields.builder.node.children;
        match child {
            Object::Node(node) => children.push(node),
            Object::Null => children.push_skipped(),
            _ => {
                reader.warn("a child that is not a node is skipped");
                children.push_skipped();
            }
        }
        Ok(())
    }

    fn finish(self, reader: &mut Reader<'_>, outcome: Result<()>) -> Result<Object> {
        let mut result = outcome.and_then(|()| self.fields.builder.finish(reader));

        // The file may refer to an array or image whose definition was skipped. The reader can
        // mistake that reference for a new definition, and the following bytes then look corrupt
        // although the file is valid. If that may have caused the error, leave this object out and
        // continue after its block.
        let has_assumed = mem::replace(&mut reader.has_assumed_definition, self.outer_assumption);
        if result.is_err()
            && has_assumed
            && let Some(point) = self.recovery_point
        {
            reader.stream.recover(point);
            reader.warn(
                "an object is left out, since it uses an array or image that is defined in a \
                 skipped object",
            );
            result = Ok(Object::Null);
        }

        let object = reader.end_definition(self.definition, result)?;
        reader.stream.close(Bracket::Block)?;
        Ok(object)
    }
}

/// A position among an object's fields, with the values read so far.
struct FieldCursor {
    wrapper: Rc<Wrapper>,
    builder: Box<ObjectBuilder>,
    /// The index after the field that was read last.
    next_index: usize,
}

impl FieldCursor {
    fn new(wrapper: Rc<Wrapper>, reader: &Reader<'_>) -> Self {
        Self {
            builder: ObjectBuilder::boxed(wrapper.class, reader),
            wrapper,
            next_index: 0,
        }
    }

    /// Reads fields up to a list of children, and returns the kind of bracket that the list has.
    /// Returns `None` after the last field.
    fn read_until_children(&mut self, reader: &mut Reader<'_>) -> Result<Option<Bracket>> {
        loop {
            let index = match reader
                .stream
                .next_field(&self.wrapper.names, self.next_index)?
            {
                NextField::Known(index) => index,
                NextField::Skipped(place, name) => {
                    reader
                        .graph
                        .import
                        .warn(place, format!("the field {name} is skipped"));
                    continue;
                }
                NextField::End => return Ok(None),
            };
            self.next_index = index + 1;

            let field = &self.wrapper.fields[index];
            if field.is_optional && !reader.stream.read_presence_flag()? {
                continue;
            }
            match field.serializer {
                Serializer::Value(read) => read(reader, &mut self.builder)?,
                Serializer::Children(bracket) => return Ok(Some(bracket)),
            }
        }
    }
}

/// A list that is read one item at a time.
struct OpenList {
    bracket: Bracket,
    remaining: ListLength,
}

impl OpenList {
    /// Returns whether another item follows. If none does, closes the list.
    fn advance(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        let has_item = match &mut self.remaining {
            ListLength::Absent => return Ok(false),
            ListLength::Counted(0) => false,
            ListLength::Counted(count) => {
                *count -= 1;
                true
            }
            ListLength::UntilBrace => reader.stream.peek()? != b"}",
        };
        if !has_item {
            reader.stream.close(self.bracket)?;
        }
        Ok(has_item)
    }
}
