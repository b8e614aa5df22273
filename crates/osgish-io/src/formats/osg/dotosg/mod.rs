//! Reads the old `.osg` format, which OSG calls *dotosg*.
//!
//! An object is a class name followed by braces. Inside the braces, keywords and nested objects
//! come in any order. The class of a nested object decides its role: for example, a nested node
//! becomes a child. `UniqueID` gives an object a label, and `Use` refers to an object by its label.
//!
//! This file reads that structure. The other files read the values of keywords.

mod animation;
mod geometry;
mod keywords;

use std::rc::Rc;

use osgish_core::internal::Priority;
use osgish_core::{Group, Node, NodeId};

use super::objects::Object;
use super::objects::animation::callback::{AnimationObject, extend_chain};
use super::objects::drawable::GeometryClass;
use super::objects::node::NodeClass;
use super::serializer::nesting::{OpenObject, Started};
use super::serializer::sharing::{Definition, Lookup};
use super::serializer::state::read_mode;
use super::serializer::{Class, ObjectBuilder, Reader, Wrapper};
use super::stream::Bracket::Block;
use super::stream::UniqueId;
use crate::error::{Result, quoted};

/// Reads a whole file, and returns its root. Several top-level nodes are put in a new group.
pub(super) fn read_scene(reader: &mut Reader<'_>) -> Result<NodeId> {
    let mut top_nodes = Vec::new();
    while !reader.stream.peek()?.is_empty() {
        let token = reader.stream.read_bytes()?;
        // Tokens between objects, such as the words of a comment, are ignored.
        if reader.stream.peek()? == b"{"
            && let Object::Node(node) = read_object(reader, &token)?
        {
            top_nodes.push(node);
        }
    }

    let scene = &mut reader.graph.import.scene;
    let root = match top_nodes[..] {
        [] => {
            let cause = "the file has no node of a supported class";
            return Err(reader.stream.place().malformed(cause));
        }
        [root] => root,
        _ => {
            let root = scene.insert(Node::new(Group::new()).with_name("import group"));
            for node in top_nodes {
                scene.link(root, node).expect("a group can hold any node");
            }
            root
        }
    };
    reader.graph.finish(root)?;
    Ok(root)
}

/// Reads the braces after a class name. An unknown class is skipped, and gives [`Object::Null`].
fn read_object(reader: &mut Reader<'_>, class_name: &[u8]) -> Result<Object> {
    let started = start_object(reader, class_name)?;
    reader.read_to_end(started)
}

/// Reads the opening brace after a class name, or skips the whole object if the class is unknown.
fn start_object(reader: &mut Reader<'_>, class_name: &[u8]) -> Result<Started<DotOsgObject>> {
    let Some(wrapper) = find_wrapper(reader, class_name)? else {
        reader.warn(format!(
            "{} is skipped, with everything in it",
            quoted(class_name)
        ));
        skip_braces(reader)?;
        return Ok(Started::Complete(Object::Null));
    };
    let builder = ObjectBuilder::boxed(wrapper.class, reader);
    reader.stream.open(Block)?;
    Ok(Started::Open(DotOsgObject {
        wrapper,
        builder,
        label: None,
        replay: None,
    }))
}

/// Starts the object that comes next. If no object comes next, the result is [`Object::Null`].
fn start_next_object(reader: &mut Reader<'_>) -> Result<Started<DotOsgObject>> {
    if reader.stream.peek()? == b"}" {
        return Ok(Started::Complete(Object::Null));
    }
    let class_name = reader.stream.read_bytes()?;
    if reader.stream.peek()? != b"{" {
        return Ok(Started::Complete(Object::Null));
    }
    start_object(reader, &class_name)
}

/// Reads the label after `Use`. If the labelled object was skipped earlier, starts a *replay*, in
/// which the stream goes back to read that object.
fn start_used_object(reader: &mut Reader<'_>) -> Result<Started<DotOsgObject>> {
    let label = read_label(reader)?;
    let definition = match reader.look_up_reference(label)? {
        Lookup::Found(object) => return Ok(Started::Complete(object)),
        Lookup::Unread(definition) => definition,
    };
    let result = match start_next_object(reader) {
        Ok(Started::Open(mut object)) => {
            object.replay = Some(definition);
            return Ok(Started::Open(object));
        }
        Ok(Started::Complete(object)) => Ok(object),
        Err(error) => Err(error),
    };
    reader
        .end_definition(definition, result)
        .map(Started::Complete)
}

/// Looks up a class's *wrapper*, which lists the class's fields. `class_name` may be an obsolete
/// name, or may lack a library prefix such as `osg::`.
fn find_wrapper(reader: &mut Reader<'_>, class_name: &[u8]) -> Result<Option<Rc<Wrapper>>> {
    if let Some(class) = animation::block_class(class_name) {
        let wrapper = Wrapper::without_own_fields(Class::Animation(class), reader.stream.version());
        return Ok(Some(Rc::new(wrapper)));
    }
    let current_name: &[u8] = match class_name.strip_prefix(b"osg::").unwrap_or(class_name) {
        b"DCS" => b"MatrixTransform",
        b"Grid" => b"HeightField",
        b"Texture" => b"Texture2D",
        b"CameraNode" => b"Camera",
        b"EarthSky" => b"ClearNode",
        name => name,
    };
    for prefix in ["osg::", "", "osgSim::", "osgAnimation::"] {
        if let Some(wrapper) = reader.find_wrapper(&[prefix.as_bytes(), current_name].concat())? {
            return Ok(Some(wrapper));
        }
    }
    Ok(None)
}

fn read_label(reader: &mut Reader<'_>) -> Result<UniqueId> {
    reader.stream.read_bytes().map(UniqueId::Label)
}

/// Skips a pair of braces and their contents.
fn skip_braces(reader: &mut Reader<'_>) -> Result<()> {
    reader.stream.open(Block)?;
    reader.stream.skip_block()
}

/// An object whose opening brace has been read.
struct DotOsgObject {
    wrapper: Rc<Wrapper>,
    builder: Box<ObjectBuilder>,
    /// The object's `UniqueID`, once it has been read.
    label: Option<UniqueId>,
    /// Set if a `Use` sent the stream back to read this object, which had been skipped. The stream
    /// returns to that `Use` when the object is finished.
    replay: Option<Definition>,
}

impl OpenObject for DotOsgObject {
    fn read_until_child(&mut self, reader: &mut Reader<'_>) -> Result<Option<Self>> {
        while !reader.accept_keyword("}")? {
            match self.read_entry(reader)? {
                Some(Started::Open(nested)) => return Ok(Some(nested)),
                Some(Started::Complete(nested)) => self.add_child(reader, nested)?,
                None => {}
            }
        }
        Ok(None)
    }

    /// Stores a nested object according to its class. For example, a node becomes a child.
    fn add_child(&mut self, reader: &mut Reader<'_>, nested: Object) -> Result<()> {
        let builder = &mut *self.builder;
        let is_terrain = matches!(
            builder.class,
            Class::Terrain(_) | Class::Node(NodeClass::TerrainTile)
        );
        match nested {
            _ if matches!(builder.class, Class::Animation(_)) => {
                reader.graph.use_as_part(nested.clone());
                builder.animation.add_nested(nested, &builder.place)?;
            }
            Object::Animation(AnimationObject::Chain(chain)) => {
                extend_chain(&mut builder.node.callbacks, &chain, &builder.place)?;
            }
            Object::Node(_) if matches!(builder.class, Class::Geometry(GeometryClass::Rig)) => {
                builder.rig.source = reader.graph.use_as_part(nested);
            }
            Object::Node(child) => builder.node.children.push(child),
            Object::StateSet(set) => builder.node.state_set = Some(set),
            Object::StateAttribute(attribute) => {
                builder
                    .state_set
                    .add_attribute(attribute, Priority::default());
            }
            _ if is_terrain => builder.terrain.add_nested(nested),
            Object::Ellipsoid(ellipsoid) => {
                builder.node.coordinate_system.ellipsoid = Some(ellipsoid)
            }
            Object::Viewport(viewport) => builder.node.camera.viewport = Some(viewport),
            Object::TessellationHints(hints) => builder.shape.hints = hints,
            _ => builder
                .shape
                .add_member(nested, &builder.place, reader.graph.import)?,
        }
        Ok(())
    }

    fn finish(self, reader: &mut Reader<'_>, outcome: Result<()>) -> Result<Object> {
        let result = outcome.and_then(|()| self.builder.finish(reader));
        if let (Some(label), Ok(object)) = (self.label, &result) {
            reader.define(label, object);
        }
        match self.replay {
            Some(definition) => reader.end_definition(definition, result),
            None => result,
        }
    }
}

impl DotOsgObject {
    /// Reads one entry: a keyword with its values, a token to ignore, or the start of a nested
    /// object. Returns the nested object, if there is one.
    fn read_entry(&mut self, reader: &mut Reader<'_>) -> Result<Option<Started<Self>>> {
        if self.read_special_entry(reader)? {
            return Ok(None);
        }

        let token = reader.stream.read_bytes()?;
        let is_effect = matches!(self.builder.class, Class::Node(NodeClass::Effect));
        match &token[..] {
            b"Use" => return start_used_object(reader).map(Some),
            b"textureUnit" => self.read_texture_unit(reader)?,
            b"subgraph" if is_effect => read_overlay_subgraph(reader)?,
            _ if keywords::read(&token, reader, &mut self.builder, &self.wrapper)? => {}
            [first, ..] if first.is_ascii_alphabetic() && reader.stream.peek()? == b"{" => {
                let started = start_object(reader, &token)?;
                // If an unknown name has a library prefix, such as `osgText::`, assume that it is
                // the class of a child node, and record that a child was skipped. An unknown name
                // without a prefix is probably a keyword.
                if matches!(started, Started::Complete(_)) && token.contains(&b':') {
                    self.builder.node.children.push_skipped();
                }
                return Ok(Some(started));
            }
            _ => {}
        }
        Ok(None)
    }

    /// Reads the next entry if it is a label, an OpenGL mode, a stray string or a stray list. A
    /// string or a list is stray if it was not read as a keyword's value. Returns whether an entry
    /// was read.
    fn read_special_entry(&mut self, reader: &mut Reader<'_>) -> Result<bool> {
        let class = self.builder.class;
        match reader.stream.peek()? {
            b"UniqueID" => {
                reader.stream.expect_keyword("UniqueID")?;
                self.label = Some(read_label(reader)?);
            }
            [b'G', b'L', b'_', ..] | [b'0', b'x', ..] if matches!(class, Class::StateSet) => {
                read_mode(reader, &mut self.builder)?;
            }
            // Discard a quoted string here, since its contents could be mistaken for a keyword.
            [b'"' | b'\'', ..] => {
                reader.stream.read_bytes()?;
            }
            b"{" => {
                if !matches!(class, Class::Ignored { .. }) {
                    reader.warn("a list that is not understood is skipped");
                }
                skip_braces(reader)?;
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Reads the number and the braces after `textureUnit`. The entries in the braces belong to
    /// this StateSet, and apply to that unit.
    fn read_texture_unit(&mut self, reader: &mut Reader<'_>) -> Result<()> {
        self.builder.state_set.current_unit = reader.read_u32()?;
        reader.stream.open(Block)?;

        // A `UniqueID` inside these braces does not label the StateSet.
        let label = self.label.take();
        reader.nested(|reader| {
            while let Some(nested) = self.read_until_child(reader)? {
                let nested = reader.read_to_end(Started::Open(nested))?;
                self.add_child(reader, nested)?;
            }
            Ok(())
        })?;
        self.label = label;

        self.builder.state_set.current_unit = 0;
        Ok(())
    }
}

/// Reads the subgraph that an `OverlayNode` projects onto its children as a texture. The subgraph
/// is not part of the scene, but it may define objects that the scene uses.
fn read_overlay_subgraph(reader: &mut Reader<'_>) -> Result<()> {
    let started = if reader.accept_keyword("Use")? {
        start_used_object(reader)?
    } else {
        start_next_object(reader)?
    };
    let subgraph = reader.read_to_end(started)?;
    reader.graph.use_as_part(subgraph);
    Ok(())
}
