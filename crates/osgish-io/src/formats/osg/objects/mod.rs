//! Builders for OSG's objects, independent of any file syntax.
//!
//! A reader fills a builder's fields in any order, and then finishes the builder. Node builders
//! add their nodes to the scene through a [`GraphBuilder`], which wraps the
//! [`Import`](crate::import::Import) (the state of the scene being read). The other builders return
//! values that later objects use.
//!
//! The [`EnumTable`] of each OSG enum is beside the builder that uses the enum.

pub(crate) mod animation;
pub(crate) mod array;
mod binding;
pub(crate) mod drawable;
pub(crate) mod geometry;
mod graph;
pub(crate) mod image;
pub(crate) mod node;
pub(crate) mod primitive_set;
pub(crate) mod shape;
pub(crate) mod state;
pub(crate) mod terrain;
pub(crate) mod user_data;
pub(crate) mod vertex_attribute;

use std::rc::Rc;

use osgish_core::{Ellipsoid, NodeId, Texture, Viewport};

use animation::callback::AnimationObject;
use array::OsgArray;
pub(crate) use graph::GraphBuilder;
use primitive_set::PrimitiveSet;
use shape::{LeafShape, TessellationHints};
use state::{StateAttribute, StateSet};
use terrain::{HeightFieldLayer, ImageLayer, Locator};
use user_data::{NamedValue, UserData};

/// A finished OSG object. Cloning is cheap, since a file can use one object many times.
#[derive(Clone)]
pub(crate) enum Object {
    Node(NodeId),
    Array(OsgArray),
    PrimitiveSet(Rc<PrimitiveSet>),
    StateSet(Rc<StateSet>),
    StateAttribute(StateAttribute),
    Image(Texture),
    Ellipsoid(Ellipsoid),
    UserData(Rc<UserData>),
    UserValue(Rc<NamedValue>),
    Animation(AnimationObject),
    Viewport(Viewport),
    /// One shape, or all the shapes of a `CompositeShape`.
    Shapes(Rc<[Rc<LeafShape>]>),
    TessellationHints(TessellationHints),
    Locator(Rc<Locator>),
    HeightFieldLayer(Rc<HeightFieldLayer>),
    ImageLayer(ImageLayer),
    /// A null reference, a skipped object, or an object that has no effect on the scene.
    Null,
}

impl Object {
    pub(crate) fn into_array(self) -> Option<OsgArray> {
        match self {
            Self::Array(array) => Some(array),
            _ => None,
        }
    }
}

/// The variants of an OSG enum. Each row holds a variant's name in text files, its number in
/// binary files, and the value that it is read as.
///
/// If several rows have the same value, the writer uses the first.
pub(crate) type EnumTable<T> = [(&'static str, i32, T)];
