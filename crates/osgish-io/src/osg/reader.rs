//! Objects, their sharing, and the layouts that fields are made of.

use std::collections::HashMap;
use std::rc::Rc;

use nalgebra::Matrix4;
use osgish_core::{Ellipsoid, NodeId, Viewport};

use super::array::Array;
use super::class::{Class, Draft};
use super::geometry::PrimitiveSet;
use super::shape::{Hints, Simple};
use super::stream::{Bracket, Id, NextField, Scalar, Stream, Symbol};
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::limits;

const NEWEST_VERSION: u32 = 202;

pub(super) struct Reader<'a> {
    pub(super) stream: &'a mut dyn Stream,
    pub(super) import: &'a mut Import,
    /// `None` while an object is being read.
    known: HashMap<Id, Option<Object>>,
    depth: usize,
}

/// What an object of the file has become.
#[derive(Clone)]
pub(super) enum Object {
    Node(NodeId),
    Array(Rc<Array>),
    PrimitiveSet(Rc<PrimitiveSet>),
    Ellipsoid(Ellipsoid),
    Viewport(Viewport),
    Shapes(Rc<[Rc<Simple>]>),
    Hints(Hints),
    /// `NULL`, or something that was skipped or means nothing to us.
    Nothing,
}

impl Object {
    pub(super) fn into_array(self) -> Option<Rc<Array>> {
        if let Self::Array(array) = self {
            Some(array)
        } else {
            None
        }
    }
}

impl<'a> Reader<'a> {
    pub(super) fn new(stream: &'a mut dyn Stream, import: &'a mut Import) -> Self {
        Self {
            stream,
            import,
            known: HashMap::new(),
            depth: 0,
        }
    }

    /// Reads the root.
    pub(super) fn scene(mut self) -> Result<NodeId> {
        let version = self.stream.version();
        if version > NEWEST_VERSION {
            self.warn(format!(
                "version {version} is unknown, and is read as {NEWEST_VERSION}"
            ));
        }
        let (class, place) = (self.stream.string()?, self.stream.place());
        let Object::Node(root) = self.object_of(&class)? else {
            let class = quoted(class);
            return Err(place.unsupported(format!(
                "the root is of class {class}, which is not read as a node"
            )));
        };
        self.stream.finish()?;
        Ok(root)
    }

    pub(super) fn warn(&mut self, message: impl AsRef<str>) {
        self.import.warn(self.stream.place(), message);
    }

    pub(super) fn object(&mut self) -> Result<Object> {
        let class = self.stream.string()?;
        self.object_of(&class)
    }

    /// An object that may be absent.
    pub(super) fn reference(&mut self) -> Result<Object> {
        if self.stream.boolean()? {
            self.within(Bracket::Braces, Self::object)
        } else {
            Ok(Object::Nothing)
        }
    }

    fn object_of(&mut self, class_name: &str) -> Result<Object> {
        if class_name == "NULL" {
            return Ok(Object::Nothing);
        }
        self.stream.open(Bracket::Block)?;
        let Some(class) = Class::named(class_name) else {
            self.warn(format!(
                "an object of class {} is skipped, with all in it",
                quoted(class_name)
            ));
            self.stream.skip_block()?;
            return Ok(Object::Nothing);
        };
        self.stream.keyword("UniqueID")?;
        let id = Id::Object(self.unsigned()?);
        let object = self.shared(id, |reader| reader.fields(class))?;
        self.stream.close(Bracket::Block)?;
        Ok(object)
    }

    /// What has this id: read now if it is new, and otherwise the same again.
    pub(super) fn shared(
        &mut self,
        id: Id,
        read: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Object> {
        match self.known.get(&id) {
            Some(Some(object)) => return Ok(object.clone()),
            Some(None) => return Err(self.stream.place().malformed("an object contains itself")),
            None if self.stream.was_skipped(id) => {
                self.warn("an object that was defined inside a skipped one is left out");
                return Ok(Object::Nothing);
            }
            None => self.known.insert(id, None),
        };
        let object = read(self)?;
        self.known.insert(id, Some(object.clone()));
        Ok(object)
    }

    fn fields(&mut self, class: Class) -> Result<Object> {
        let place = self.stream.place();
        if self.depth == limits::NESTING {
            return Err(
                place.too_large(format!("objects are nested more than {} deep", self.depth))
            );
        }
        self.depth += 1;
        let fields = class.fields(self.stream.version());
        let mut draft = Draft::boxed(class, place);
        let mut next = 0;
        loop {
            match self.stream.next_field(&fields, next)? {
                NextField::Known(index) => {
                    if !fields[index].is_optional || self.stream.is_present()? {
                        (fields[index].read)(self, &mut draft)?;
                    }
                    next = index + 1;
                }
                NextField::Skipped(name) => self.warn(format!("the field {name} is skipped")),
                NextField::End => break,
            }
        }
        self.depth -= 1;
        draft.finish(self.import)
    }

    pub(super) fn within<T>(
        &mut self,
        bracket: Bracket,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.stream.open(bracket)?;
        let value = read(self)?;
        self.stream.close(bracket)?;
        Ok(value)
    }

    /// A count, and that many items. The list grows only as items really come.
    pub(super) fn list<T>(
        &mut self,
        bracket: Bracket,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let count = self.unsigned()?;
        if count == 0 && !self.stream.opens_empty_list(bracket) {
            return Ok(Vec::new());
        }
        self.within(bracket, |reader| (0..count).map(|_| item(reader)).collect())
    }

    pub(super) fn unsigned(&mut self) -> Result<u32> {
        Ok(self.stream.number(Scalar::U32)? as u32)
    }

    pub(super) fn numbers<const N: usize>(&mut self, scalar: Scalar) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.stream.number(scalar)?;
        }
        Ok(numbers)
    }

    /// Numbers that text puts a word in front of.
    pub(super) fn named<const N: usize>(&mut self, word: &str, scalar: Scalar) -> Result<[f64; N]> {
        self.stream.keyword(word)?;
        self.numbers(scalar)
    }

    pub(super) fn matrix(&mut self) -> Result<Matrix4<f64>> {
        let numbers = self.within(Bracket::Block, |reader| reader.numbers::<16>(Scalar::F64))?;
        Ok(Matrix4::from_column_slice(&numbers))
    }

    /// An enum, given each one's name, value and meaning.
    pub(super) fn choice<T: Copy>(&mut self, choices: &[(&str, i32, T)]) -> Result<T> {
        let (found, spelling) = match self.stream.symbol()? {
            Symbol::Value(value) => (choices.iter().find(|c| c.1 == value), Err(value)),
            Symbol::Name(name) => {
                let bare = name.strip_prefix(b"GL_").unwrap_or(name);
                (choices.iter().find(|c| c.0.as_bytes() == bare), Ok(name))
            }
        };
        if let Some(&(_, _, meaning)) = found {
            return Ok(meaning);
        }
        let found = spelling.map_or_else(|value| value.to_string(), quoted);
        let example = choices[0].0;
        Err(self
            .stream
            .place()
            .malformed(format!("expected a name such as {example}, found {found}")))
    }
}
