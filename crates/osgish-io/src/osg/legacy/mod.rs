//! The objects of the old `.osg` syntax. In one, keywords and nested objects come in any order,
//! and a nested object's class says what it is for.

mod keywords;

use std::rc::Rc;

use osgish_core::{Group, Node, NodeId};

use super::class::Class;
use super::draft::{Draft, Object};
use super::field::Field;
use super::reader::{LOST, Reader};
use super::state::StateClass;
use super::stream::Bracket::Block;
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
        match tops[..] {
            [] => Err(self
                .stream
                .place()
                .malformed("there is no node of a class that is read")),
            [root] => Ok(root),
            _ => {
                let root = scene.insert(Node::new(Group::new()).with_name("import group"));
                let linked = tops.into_iter().try_for_each(|top| scene.link(root, top));
                linked.expect("a group can hold any node");
                Ok(root)
            }
        }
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
        self.labelled
            .extend(label.map(|label| (label, object.clone())));
        Ok(Some(object))
    }

    fn legacy_class(&mut self, name: &[u8]) -> Result<Option<(Class, Rc<[Field]>)>> {
        let name: &[u8] = match name.strip_prefix(b"osg::").unwrap_or(name) {
            b"DCS" => b"MatrixTransform",
            b"Grid" => b"HeightField",
            b"Texture" => b"Texture2D",
            b"CameraNode" => b"Camera",
            // OSG itself cannot read these back.
            terrain
                if terrain.starts_with(b"osgTerrain::") && terrain != b"osgTerrain::Terrain" =>
            {
                return Ok(None);
            }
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
                return draft.state.read_mode(self);
            }
            // Its text may look like a keyword.
            [b'"' | b'\'', ..] => return self.stream.string().map(drop),
            b"{" => return self.skip_group(draft),
            _ => {}
        }
        let word = self.stream.string()?;
        match &word[..] {
            b"Use" => self.used().and_then(|object| self.adopt(draft, object)),
            b"textureUnit" => self
                .unsigned()
                .and_then(|_| self.body(draft, fields))
                .map(drop),
            _ if keywords::read(&word, self, draft, fields)? => Ok(()),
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

    fn skip_group(&mut self, draft: &Draft) -> Result<()> {
        if !matches!(draft.class, Class::Passed(_)) {
            self.warn("a list that is not understood is skipped");
        }
        self.stream.open(Block)?;
        self.stream.skip_block()
    }

    /// What the label after `Use` stands for.
    fn used(&mut self) -> Result<Object> {
        let object = self.labelled.get(&self.stream.string()?).cloned();
        if object.is_none() {
            self.warn(LOST);
        }
        Ok(object.unwrap_or(Object::Nothing))
    }

    fn adopt(&mut self, draft: &mut Draft, object: Object) -> Result<()> {
        match object {
            Object::Node(child) => draft.node.add_child(Some(child)),
            Object::State(look) => draft.node.look = (*look).clone(),
            Object::Attribute(setting) => draft.state.add(self, setting),
            Object::Ellipsoid(ellipsoid) => draft.node.planet.ellipsoid = Some(ellipsoid),
            Object::Viewport(viewport) => draft.node.camera.viewport = Some(viewport),
            Object::Hints(hints) => draft.shape.hints = hints,
            shape => return super::shape::add_members(self, draft, shape),
        }
        Ok(())
    }
}
