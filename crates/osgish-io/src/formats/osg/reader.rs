//! Objects and their sharing.

use std::collections::HashMap;
use std::mem;
use std::rc::Rc;

use osgish_core::{Geometry, NodeId};

use super::class::{Class, is_read_in_part};
use super::draft::{Draft, Object};
use super::field::Field;
use super::geometry::Identity;
use super::state::TextureUnits;
use super::stream::{Bracket, Id, NextField, Spelling, Stream};
use super::terrain::Tile;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::{ReadErrorKind, limits};

const NEWEST_VERSION: u32 = 202;
pub(super) const LOST: &str = "an object is left out, since its definition cannot be found or read";

pub(super) struct Reader<'a> {
    pub(super) stream: &'a mut dyn Stream,
    pub(super) import: &'a mut Import,
    /// Those that wait for the vertical scale of the terrain around them.
    pub(super) tiles: Vec<Tile>,
    pub(super) geometries: HashMap<Identity, Geometry>,
    pub(super) texture_units: TextureUnits,
    /// The nodes that were read, but may have ended up with no parent.
    pub(super) unused: Vec<NodeId>,
    /// The shared objects; `None` while one is being read.
    pub(super) known: HashMap<Id, Option<Object>>,
    classes: HashMap<Vec<u8>, (Class, Rc<[Field]>)>,
    depth: usize,
    /// Whether the object being read took an image or an old array for new. Binary does not show it.
    pub(super) has_guessed: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(stream: &'a mut dyn Stream, import: &'a mut Import) -> Self {
        let (tiles, geometries, known, classes) = Default::default();
        Self {
            stream,
            import,
            tiles,
            geometries,
            texture_units: TextureUnits::default(),
            unused: Vec::new(),
            known,
            classes,
            depth: 0,
            has_guessed: false,
        }
    }

    pub(super) fn scene(mut self) -> Result<NodeId> {
        let version = self.stream.version();
        if version <= NEWEST_VERSION {
            return self.root();
        }
        let doubt = format!("version {version} is unknown, and is read as {NEWEST_VERSION}");
        self.warn(&doubt);
        self.root()
            .map_err(|fault| fault.with_possible_cause(&doubt))
    }

    fn root(&mut self) -> Result<NodeId> {
        let (class, place) = (self.stream.string()?, self.stream.place());
        let Object::Node(root) = self.object_of(&class)? else {
            let class = quoted(class);
            return Err(place.unsupported(format!(
                "the root is of class {class}, which is not read as a node"
            )));
        };
        if self.stream.has_more()? {
            self.warn("the bytes after the scene are skipped");
        }
        self.finish(root)
    }

    /// Does all that has to wait for the whole graph.
    pub(super) fn finish(&mut self, root: NodeId) -> Result<NodeId> {
        self.build_tiles(0, self.import.terrain)?;
        self.resolve_texture_units(root)?;
        let scene = &mut self.import.scene;
        for id in self.unused.drain(..) {
            if id != root && scene.node(id).is_ok_and(|node| node.parents().len() == 0) {
                scene
                    .remove(id)
                    .expect("the node is in the scene, and is not its root");
            }
        }
        self.import
            .external_refs
            .retain(|&(external, _)| scene.node(external).is_ok());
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

    fn object_of(&mut self, name: &[u8]) -> Result<Object> {
        if name == b"NULL" {
            return Ok(Object::Nothing);
        }
        self.stream.open(Bracket::Block)?;
        let Some((class, fields)) = self.class(name)? else {
            let name = quoted(name);
            self.warn(format!(
                "an object of class {name} is skipped, with all in it"
            ));
            return self.stream.skip_block().map(|()| Object::Nothing);
        };
        self.stream.keyword("UniqueID")?;
        let id = Id::Object(self.unsigned()?);
        let object = self.shared(id, |reader| reader.fields_or_way_out(class, &fields))?;
        self.stream.close(Bracket::Block)?;
        Ok(object)
    }

    /// `None` for a class that is to be skipped.
    pub(super) fn class(&mut self, name: &[u8]) -> Result<Option<(Class, Rc<[Field]>)>> {
        if let Some(known) = self.classes.get(name) {
            return Ok(Some(known.clone()));
        }
        let text = String::from_utf8_lossy(name);
        let class = Class::named(&text);
        if self.stream.spelling() == Spelling::Unsized
            && (class.is_none() || is_read_in_part(&text))
        {
            return Err(self.stream.place().unsupported(format!(
                "the class {} is not read, and this file has no block sizes to skip it by; \
                 a current `osgconv FILE NEW.osgb` adds them",
                quoted(name)
            )));
        }
        let class = class.map(|class| (class, class.fields(self.stream.version())));
        self.classes
            .extend(class.clone().map(|class| (name.into(), class)));
        Ok(class)
    }

    /// What has this id: read now if it is new, and otherwise the same again.
    pub(super) fn shared(
        &mut self,
        id: Id,
        read: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Object> {
        let is_at_definition = self.stream.is_at_skipped_definition(&id);
        match self.known.get(&id).cloned() {
            Some(None) => return Err(self.stream.place().malformed("an object contains itself")),
            // It has been replayed on its own, and now what holds it is.
            Some(Some(object)) if is_at_definition => {
                if let Object::Node(copy) = read(self)? {
                    self.unused.push(copy);
                }
                return Ok(object);
            }
            Some(Some(object)) => return Ok(object),
            None => {}
        }
        if !is_at_definition && let Some(bytes) = self.stream.start_replay(&id) {
            return self.replay(id, bytes, read);
        }
        if self.stream.is_lost_reference() {
            self.warn(LOST);
            return Ok(Object::Nothing);
        }
        self.known.insert(id.clone(), None);
        let object = read(self);
        match &object {
            Ok(object) => self.known.insert(id, Some(object.clone())),
            Err(_) => self.known.remove(&id),
        };
        object
    }

    /// Reads the skipped definition that the stream has turned to, and turns back.
    /// Damage in it costs only that object.
    pub(super) fn replay(
        &mut self,
        id: Id,
        bytes: usize,
        read: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Object> {
        self.known.insert(id.clone(), None);
        let outer_guess = self.has_guessed;
        // Nested definitions can be replayed once for each level, so the bytes count toward the limit.
        let outcome = self
            .import
            .charge_elements(&self.stream.place(), bytes)
            .and_then(|()| read(self));
        self.stream.end_replay();
        self.has_guessed = outer_guess;
        let object = match outcome {
            Err(fault) if matches!(fault.kind(), ReadErrorKind::Malformed { .. }) => {
                self.warn(LOST);
                Object::Nothing
            }
            outcome => outcome?,
        };
        self.known.insert(id, Some(object.clone()));
        Ok(object)
    }

    /// A wrong guess shows as damage in the object that made it, which is then given up.
    fn fields_or_way_out(&mut self, class: Class, fields: &[Field]) -> Result<Object> {
        let (way_out, outer_guess) = (self.stream.way_out(), mem::take(&mut self.has_guessed));
        let object = self.fields(class, fields);
        match (mem::replace(&mut self.has_guessed, outer_guess), way_out) {
            (true, Some(open_blocks)) if object.is_err() => {
                self.stream.take_way_out(open_blocks);
                self.warn("an object that uses an array or image from a skipped one is left out");
                Ok(Object::Nothing)
            }
            _ => object,
        }
    }

    pub(super) fn fields(&mut self, class: Class, fields: &[Field]) -> Result<Object> {
        let mut draft = Draft::boxed(class, self);
        self.nested(|reader| {
            let mut next = 0;
            loop {
                match reader.stream.next_field(fields, next)? {
                    NextField::Known(index) => {
                        if !fields[index].is_optional || reader.stream.is_present()? {
                            (fields[index].read)(reader, &mut draft)?;
                        }
                        next = index + 1;
                    }
                    NextField::Skipped(place, name) => {
                        (reader.import).warn(place, format!("the field {name} is skipped"));
                    }
                    NextField::End => return Ok(()),
                }
            }
        })?;
        draft.finish(self)
    }

    /// Goes one level deeper, within the limit.
    pub(super) fn nested(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.depth == limits::MAX_OBJECT_DEPTH {
            let cause = format!("objects are nested more than {} deep", self.depth);
            return Err(self.stream.place().too_large(cause));
        }
        self.depth += 1;
        let outcome = read(self);
        self.depth -= 1;
        outcome
    }
}
