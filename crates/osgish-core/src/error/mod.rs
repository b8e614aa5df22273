//! The errors from editing a scene, and from building a geometry or an animation.

mod animation;

use thiserror::Error;

pub use animation::AnimationError;

use crate::id::NodeId;

/// An error from reading or editing a [`Scene`](crate::Scene). A failed edit changes nothing.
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
    /// Adding the child to the parent would make a node its own ancestor.
    #[error("linking {child} under {parent} would make a cycle")]
    #[non_exhaustive]
    Cycle {
        /// The requested parent.
        parent: NodeId,
        /// The requested child, which is `parent` itself or one of its ancestors.
        child: NodeId,
    },
    /// The parent cannot have a child of this kind. Drawables have no children, and the children of
    /// geodes and billboards must be drawables.
    #[error(
        "{parent} cannot take that child: a drawable has no children, and the children of a geode \
         or a billboard must be drawables"
    )]
    #[non_exhaustive]
    UnfitChild {
        /// The requested parent.
        parent: NodeId,
    },
    /// The two nodes are not parent and child.
    #[error("{child} is not a child of {parent}")]
    #[non_exhaustive]
    NotLinked {
        /// The node that was given as the parent.
        parent: NodeId,
        /// The node that was given as the child.
        child: NodeId,
    },
    /// The operation needs a node of another kind.
    #[error("{id}: expected {wanted}, found {found}")]
    #[non_exhaustive]
    WrongKind {
        /// The node.
        id: NodeId,
        /// The kind that was needed.
        wanted: &'static str,
        /// The node's actual kind, as returned by [`NodeKind::label`](crate::NodeKind::label).
        found: &'static str,
    },
    /// The root cannot be removed, because a scene must always have a root.
    #[error("the root cannot be removed; set another root first")]
    #[non_exhaustive]
    RootRemoval,
    /// A geometry could not be built. This variant lets an editing visitor use `?` on a
    /// [`GeometryError`].
    #[error(transparent)]
    Geometry(#[from] GeometryError),
    /// An animation could not be built or played. This variant lets an update callback use `?` on
    /// an [`AnimationError`].
    #[error(transparent)]
    Animation(#[from] AnimationError),
}

/// An error from building or editing a [`Geometry`](crate::Geometry).
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum GeometryError {
    /// A primitive or an edit refers to a vertex that does not exist.
    #[error("index {index} is out of range for {vertex_count} vertices")]
    #[non_exhaustive]
    IndexOutOfRange {
        /// The index, counted from 0.
        index: u32,
        /// The number of vertices.
        vertex_count: usize,
    },
    /// A coordinate is NaN, infinite or beyond the range of an `f32`.
    #[error("vertex {index} is not a finite point within ±3.4e38")]
    #[non_exhaustive]
    BadVertex {
        /// The vertex's index, counted from 0.
        index: usize,
    },
    /// An edit of all the vertices did not give exactly one position for each vertex.
    #[error("the geometry needs exactly one position for each of its {expected} vertices")]
    #[non_exhaustive]
    WrongVertexCount {
        /// The number of vertices.
        expected: usize,
    },
    /// An array of normals, UVs or colours does not have exactly one finite value for each vertex.
    #[error(
        "the {attribute} need one finite value per vertex; the first error is at index {index}"
    )]
    #[non_exhaustive]
    BadAttribute {
        /// The name of the array: `normals`, `UVs` or `colours`.
        attribute: &'static str,
        /// The index of the first bad value, counted from 0. If the array has the wrong length,
        /// this is the index of the first missing or surplus value.
        index: usize,
    },
    /// The heights of a height field do not form whole rows of a grid of at least 2 by 2.
    #[error("{count} heights in {columns} columns do not form a complete grid of at least 2 by 2")]
    #[non_exhaustive]
    BadGrid {
        /// The requested number of columns.
        columns: usize,
        /// The number of heights that were given.
        count: usize,
    },
    /// A shape's [detail](crate::Shape::with_detail) is above 100, which would produce too many
    /// triangles.
    #[error("a shape's detail must be at most 100")]
    #[non_exhaustive]
    TooMuchDetail,
    /// The geometry has too many primitives for 32-bit indices.
    #[error("a geometry holds at most {} primitives", u32::MAX)]
    #[non_exhaustive]
    TooManyPrimitives,
}
