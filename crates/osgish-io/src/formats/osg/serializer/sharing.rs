//! Resolves UniqueIDs, so that each object is built only once, however often the file uses it.
//!
//! A file defines an object at its first use, so an id that has not been seen yet normally starts a
//! definition. However, the first use may have been inside an object that the reader skipped. In
//! that case the input stream *replays* the definition: it goes back to read the skipped data.

use super::Reader;
use crate::ReadErrorKind;
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::formats::osg::stream::UniqueId;

const MISSING_DEFINITION_WARNING: &str =
    "an object is left out, since its definition cannot be found or read";

/// The result of looking up a UniqueID.
pub(crate) enum Lookup {
    /// The object needs no reading. It is [`Object::Null`] if its definition is missing.
    Found(Object),
    /// The stream is at the object's definition. The caller must read the object, and pass the
    /// result to [`Reader::end_definition`] even if it is an error.
    Unread(Definition),
}

/// A definition that is being read.
pub(crate) enum Definition {
    /// An ordinary definition, at the object's first use.
    New(UniqueId),
    /// A skipped definition that the stream is replaying.
    Replayed {
        id: UniqueId,
        /// The value of `Reader::has_assumed_definition` before the replay, which is restored when
        /// the replay ends. That flag is set when the reader guesses that an unknown id starts a
        /// definition.
        outer_assumption: bool,
    },
    /// A definition that is met for a second time. This happens when a skipped object is replayed
    /// on its own, and an object that encloses it is replayed later. The variant holds the object
    /// from the first replay. The second copy is read and discarded.
    Repeated(Object),
}

impl Reader<'_> {
    /// Returns the object for an id that has just been read. Calls `read` if the object is new.
    pub(super) fn read_shared(
        &mut self,
        id: UniqueId,
        read: impl FnOnce(&mut Self) -> Result<Object>,
    ) -> Result<Object> {
        match self.look_up_id(id)? {
            Lookup::Found(object) => Ok(object),
            Lookup::Unread(definition) => {
                let result = read(self);
                self.end_definition(definition, result)
            }
        }
    }

    /// Looks up an id that has just been read from `.osgt` or `.osgb`, where a definition and a
    /// reference start in the same way.
    pub(super) fn look_up_id(&mut self, id: UniqueId) -> Result<Lookup> {
        let is_at_definition = self.stream.is_at_skipped_definition(&id);
        match self.shared_objects.get(&id).cloned() {
            Some(None) => return Err(self.stream.place().malformed("an object contains itself")),
            Some(Some(object)) if is_at_definition => {
                return Ok(Lookup::Unread(Definition::Repeated(object)));
            }
            Some(Some(object)) => return Ok(Lookup::Found(object)),
            None => {}
        }

        if !is_at_definition && let Some(bytes) = self.stream.start_replay(&id) {
            return self.begin_replayed_definition(id, bytes);
        }
        if self.stream.is_at_dangling_reference() {
            self.warn(MISSING_DEFINITION_WARNING);
            return Ok(Lookup::Found(Object::Null));
        }
        self.shared_objects.insert(id.clone(), None);
        Ok(Lookup::Unread(Definition::New(id)))
    }

    /// Looks up an id that is known to be a reference, as after `Use` in `.osg`.
    pub(crate) fn look_up_reference(&mut self, id: UniqueId) -> Result<Lookup> {
        match self.shared_objects.get(&id) {
            Some(Some(object)) => Ok(Lookup::Found(object.clone())),
            None if let Some(bytes) = self.stream.start_replay(&id) => {
                self.begin_replayed_definition(id, bytes)
            }
            _ => {
                self.warn(MISSING_DEFINITION_WARNING);
                Ok(Lookup::Found(Object::Null))
            }
        }
    }

    /// Records `object` under `id`, so that later references can find it.
    pub(crate) fn define(&mut self, id: UniqueId, object: &Object) {
        self.shared_objects.insert(id, Some(object.clone()));
    }

    /// Begins a definition that the stream has just started to replay. `bytes` is its size.
    fn begin_replayed_definition(&mut self, id: UniqueId, bytes: usize) -> Result<Lookup> {
        self.shared_objects.insert(id.clone(), None);
        // A nested definition can be replayed once for each object around it, which takes quadratic
        // time. To bound that time, each replayed byte counts towards the limit on the number of
        // vertices and indices in a file.
        if let Err(error) = self
            .graph
            .import
            .charge_elements(&self.stream.place(), bytes)
        {
            self.stream.end_replay();
            return Err(error);
        }
        Ok(Lookup::Unread(Definition::Replayed {
            id,
            outer_assumption: self.has_assumed_definition,
        }))
    }

    /// Records the result of reading a definition, and returns the object to use.
    ///
    /// A malformed definition in a replay is not an error: that object is left out, with a warning.
    pub(crate) fn end_definition(
        &mut self,
        definition: Definition,
        result: Result<Object>,
    ) -> Result<Object> {
        match definition {
            Definition::New(id) => {
                match &result {
                    Ok(object) => self.define(id, object),
                    Err(_) => {
                        self.shared_objects.remove(&id);
                    }
                }
                result
            }
            Definition::Replayed {
                id,
                outer_assumption,
            } => {
                self.stream.end_replay();
                self.has_assumed_definition = outer_assumption;
                let object = match result {
                    Err(error) if matches!(error.kind(), ReadErrorKind::Malformed { .. }) => {
                        self.warn(MISSING_DEFINITION_WARNING);
                        Object::Null
                    }
                    result => result?,
                };
                self.define(id, &object);
                Ok(object)
            }
            Definition::Repeated(original) => {
                if let Object::Node(copy) = result? {
                    self.graph.possible_orphans.push(copy);
                }
                Ok(original)
            }
        }
    }
}
