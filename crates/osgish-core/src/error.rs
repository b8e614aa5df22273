use thiserror::Error;

use crate::id::NodeId;

/// Why a [`Scene`](crate::Scene) refused a request. A refused edit changes nothing.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum SceneError {
    /// The id's node has been removed, or belongs to another scene.
    #[error("{id} has been removed or belongs to another scene")]
    #[non_exhaustive]
    UnknownNode {
        /// The id that was given.
        id: NodeId,
    },
    /// The link would make a node its own ancestor.
    #[error("linking {child} under {parent} would make a cycle")]
    #[non_exhaustive]
    Cycle {
        /// The would-be parent.
        parent: NodeId,
        /// The would-be child, which is that parent or lies above it.
        child: NodeId,
    },
    /// Drawables take no children, and geodes and billboards take only drawables.
    #[error("{parent} cannot take that child: a drawable takes none, and a geode only drawables")]
    #[non_exhaustive]
    UnfitChild {
        /// The would-be parent.
        parent: NodeId,
    },
    /// There is no such link to undo.
    #[error("{child} is not a child of {parent}")]
    #[non_exhaustive]
    NotLinked {
        /// The supposed parent.
        parent: NodeId,
        /// The supposed child.
        child: NodeId,
    },
    /// The node is not of the kind that the request needs.
    #[error("{id}: expected {wanted}, found {found}")]
    #[non_exhaustive]
    WrongKind {
        /// The node.
        id: NodeId,
        /// The kind that was needed.
        wanted: &'static str,
        /// Its kind, as [`NodeKind::label`](crate::NodeKind::label) gives it.
        found: &'static str,
    },
    /// A scene always has a root.
    #[error("the root cannot be removed; set another root first")]
    #[non_exhaustive]
    RootRemoval,
    /// An editing visitor could not make a geometry.
    #[error(transparent)]
    Geometry(#[from] GeometryError),
}

/// Why a [`Geometry`](crate::Geometry) could not be made.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum GeometryError {
    /// A primitive refers to a vertex that is not there.
    #[error("index {index} is past the last of {vertex_count} vertices")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The index, counted from 0.
        index: u32,
        /// How many vertices there are.
        vertex_count: usize,
    },
    /// A coordinate is NaN, infinite or beyond the range of an `f32`.
    #[error("vertex {index} is not a finite point within ±3.4e38")]
    #[non_exhaustive]
    BadVertex {
        /// The vertex, counted from 0.
        index: usize,
    },
    /// Normals, UVs and colours must be finite, and one for each vertex.
    #[error("the {attribute} are not one finite value for each vertex, from number {index} on")]
    #[non_exhaustive]
    BadAttribute {
        /// Which of them, for people to read.
        attribute: &'static str,
        /// The first that is bad, missing or spare, counted from 0.
        index: usize,
    },
    /// A height field needs whole rows, and at least two by two heights.
    #[error("{count} heights in {columns} columns are not whole rows of a grid of 2 by 2 or more")]
    #[non_exhaustive]
    BadGrid {
        /// How many columns it was to have.
        columns: usize,
        /// How many heights were given.
        count: usize,
    },
    /// A shape would have far too many triangles.
    #[error("a shape's detail is at most 100")]
    #[non_exhaustive]
    TooMuchDetail,
    /// Primitives are numbered in 32 bits.
    #[error("a geometry holds at most {} primitives", u32::MAX)]
    #[non_exhaustive]
    TooManyPrimitives,
}
