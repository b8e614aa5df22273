//! The objects of the old `.osg` syntax. In one, keywords and nested objects come in any order,
//! and a nested object's class says what it is for.

mod keywords;

use std::rc::Rc;

use osgish_core::internal::Priority;
use osgish_core::{Group, Node, NodeId};

use super::class::{Class, NodeClass};
use super::draft::{Draft, Object};
use super::field::Field;
use super::reader::{LOST, Reader};
use super::state::{self, StateClass};
use super::stream::Bracket::Block;
use super::stream::Id;
use crate::ReadErrorKind;
use crate::error::{Result, quoted};

impl Reader<'_> {
    pub(super) fn legacy_scene(mut self) -> Result<NodeId> {
        let mut tops = Vec::new();
        while !self.stream.peek()?.is_empty() {
            let name = self.stream.string()?;
            // Words between objects, such as a comment, are passed over.
            if self.stream.peek()? == b"{"
                && let Some(Object::Node(node)) = self.legacy_object(&name)?
            {
                tops.push(node);
            }
        }
        let scene = &mut self.import.scene;
        let root = match tops[..] {
            [] => {
                return Err(self
                    .stream
                    .place()
                    .malformed("there is no node of a class that is read"));
            }
            [root] => root,
            _ => {
                let root = scene.insert(Node::new(Group::new()).with_name("import group"));
                let linked = tops.into_iter().try_for_each(|top| scene.link(root, top));
                linked.expect("a group can hold any node");
                root
            }
        };
        self.finish(root)
    }

    /// The braces after `name`. `None` if that is not a class that is read.
    fn legacy_object(&mut self, name: &[u8]) -> Result<Option<Object>> {
        let Some((class, fields)) = self.legacy_class(name)? else {
            self.warn(format!("{} is skipped, with all in it", quoted(name)));
            self.stream.open(Block)?;
            return self.stream.skip_block().map(|()| None);
        };
        let mut draft = Draft::boxed(class, self);
        let label = self.body(&mut draft, &fields)?;
        let object = draft.finish(self)?;
        self.define(label, &object);
        Ok(Some(object))
    }

    fn legacy_class(&mut self, name: &[u8]) -> Result<Option<(Class, Rc<[Field]>)>> {
        let name: &[u8] = match name.strip_prefix(b"osg::").unwrap_or(name) {
            b"DCS" => b"MatrixTransform",
            b"Grid" => b"HeightField",
            b"Texture" => b"Texture2D",
            b"CameraNode" => b"Camera",
            b"EarthSky" => b"ClearNode",
            name => name,
        };
        for library in ["osg::", "", "osgSim::"] {
            if let Some(class) = self.class(&[library.as_bytes(), name].concat())? {
                return Ok(Some(class));
            }
        }
        Ok(None)
    }

    /// Reads from brace to brace, and returns the object's label if it has one.
    fn body(&mut self, draft: &mut Draft, fields: &[Field]) -> Result<Option<Vec<u8>>> {
        let mut label = None;
        self.stream.open(Block)?;
        self.nested(|reader| {
            while !reader.accept("}")? {
                if reader.accept("UniqueID")? {
                    label = Some(reader.stream.string()?);
                } else {
                    reader.entry(draft, fields)?;
                }
            }
            Ok(())
        })?;
        Ok(label)
    }

    /// A keyword with its values, a nested object, or a word that is passed over.
    fn entry(&mut self, draft: &mut Draft, fields: &[Field]) -> Result<()> {
        let is_state = matches!(draft.class, Class::State(StateClass::StateSet));
        match self.stream.peek()? {
            [b'G', b'L', b'_', ..] | [b'0', b'x', ..] if is_state => {
                return state::mode(self, draft);
            }
            // Its text may look like a keyword.
            [b'"' | b'\'', ..] => return self.stream.string().map(drop),
            b"{" => return self.skip_group(draft),
            _ => {}
        }
        let word = self.stream.string()?;
        match &word[..] {
            b"Use" => {
                let object = self.used(Self::next_object)?;
                self.adopt(draft, object)
            }
            b"textureUnit" => {
                draft.state.unit = self.unsigned()?;
                self.body(draft, fields)?;
                draft.state.unit = 0;
                Ok(())
            }
            // An overlay node only projects this on its children. It is read for its labels.
            b"subgraph" if matches!(draft.class, Class::Node(NodeClass::Effect)) => {
                if let Object::Node(subgraph) = self.next_object()? {
                    self.unused.push(subgraph);
                }
                Ok(())
            }
            _ if self.keyword(&word, draft, fields)? => Ok(()),
            [first, ..] if first.is_ascii_alphabetic() && self.stream.peek()? == b"{" => {
                let object = self.legacy_object(&word)?;
                // What has a library in its name is a class, and so one of the children.
                if object.is_none() && word.contains(&b':') {
                    draft.node.add_child(None);
                }
                self.adopt(draft, object.unwrap_or(Object::Nothing))
            }
            _ => Ok(()),
        }
    }

    /// Reads a keyword's values, if the draft's class has that keyword. As in OSG, a single value
    /// that makes no sense is passed over. Damage within a list is an error.
    fn keyword(&mut self, word: &[u8], draft: &mut Draft, fields: &[Field]) -> Result<bool> {
        let open_braces = self.stream.open_braces();
        match keywords::read(word, self, draft, fields) {
            Err(fault)
                if matches!(fault.kind(), ReadErrorKind::Malformed { .. })
                    && self.stream.open_braces() == open_braces
                    && !self.stream.peek()?.is_empty() =>
            {
                self.warn(format!("{} is skipped: {}", quoted(word), fault.kind()));
                Ok(true)
            }
            outcome => outcome,
        }
    }

    /// Reads an object, or a reference to one, if that comes next.
    fn next_object(&mut self) -> Result<Object> {
        if self.stream.peek()? == b"}" {
            return Ok(Object::Nothing);
        }
        let name = self.stream.string()?;
        if name == b"Use" {
            return self.used(Self::next_object);
        }
        if self.stream.peek()? != b"{" {
            return Ok(Object::Nothing);
        }
        Ok(self.legacy_object(&name)?.unwrap_or(Object::Nothing))
    }

    fn skip_group(&mut self, draft: &Draft) -> Result<()> {
        if !matches!(draft.class, Class::Passed(_)) {
            self.warn("a list that is not understood is skipped");
        }
        self.stream.open(Block)?;
        self.stream.skip_block()
    }

    fn define(&mut self, label: Option<Vec<u8>>, object: &Object) {
        if let Some(label) = label {
            self.known.insert(Id::Label(label), Some(object.clone()));
        }
    }

    /// Returns the object that the label after `Use` stands for. If its definition was skipped,
    /// `read` reads that now.
    fn used(&mut self, read: fn(&mut Self) -> Result<Object>) -> Result<Object> {
        let id = Id::Label(self.stream.string()?);
        match self.known.get(&id) {
            Some(Some(object)) => return Ok(object.clone()),
            None if let Some(bytes) = self.stream.start_replay(&id) => {
                return self.replay(id, bytes, |reader| {
                    let mut object = Object::Nothing;
                    reader.nested(|reader| read(reader).map(|read| object = read))?;
                    Ok(object)
                });
            }
            _ => self.warn(LOST),
        }
        Ok(Object::Nothing)
    }

    fn adopt(&mut self, draft: &mut Draft, object: Object) -> Result<()> {
        match object {
            Object::Node(child) => draft.node.add_child(Some(child)),
            Object::State(set) => draft.node.state_set = Some(set),
            Object::Attribute(attribute) => draft.state.add(attribute, Priority::default()),
            _ if matches!(
                draft.class,
                Class::Terrain(_) | Class::Node(NodeClass::TerrainTile)
            ) =>
            {
                draft.terrain.adopt(object);
            }
            Object::Ellipsoid(ellipsoid) => {
                draft.node.coordinate_system.ellipsoid = Some(ellipsoid)
            }
            Object::Viewport(viewport) => draft.node.camera.viewport = Some(viewport),
            Object::Hints(hints) => draft.shape.hints = hints,
            shape => return super::shape::add_members(self, draft, shape),
        }
        Ok(())
    }
}
