//! The errors from building and playing animations.

use thiserror::Error;

/// An error from building keyframes, a skin or a morph, or from choosing a clip.
#[derive(Clone, Debug, Error, PartialEq)]
#[non_exhaustive]
pub enum AnimationError {
    /// A list of keyframes is empty.
    #[error("there are no keyframes")]
    #[non_exhaustive]
    NoKeyframes,
    /// A keyframe is not finite, or is earlier than the keyframe before it.
    #[error("keyframe {index} is not finite, or is earlier than the keyframe before it")]
    #[non_exhaustive]
    BadKeyframe {
        /// The keyframe's index, counted from 0.
        index: usize,
    },
    /// A vertex refers to a joint that its skin does not have.
    #[error("vertex {vertex} refers to joint {joint}, but the skin has {joint_count} joints")]
    #[non_exhaustive]
    JointOutOfRange {
        /// The vertex's index, counted from 0.
        vertex: usize,
        /// The joint's index, counted from 0.
        joint: usize,
        /// The number of joints in the skin.
        joint_count: usize,
    },
    /// A vertex has a skin weight that is negative or not finite.
    #[error("vertex {vertex} has a skin weight that is negative or not finite")]
    #[non_exhaustive]
    BadWeight {
        /// The vertex's index, counted from 0.
        vertex: usize,
    },
    /// A morph target's offset is not finite.
    #[error("the morph target's offset for vertex {vertex} is not finite")]
    #[non_exhaustive]
    BadOffset {
        /// The vertex's index, counted from 0.
        vertex: usize,
    },
    /// A skin or a morph target does not have one entry for each vertex of its geometry.
    #[error("the {part} has {found} vertices, but the geometry has {vertex_count}")]
    #[non_exhaustive]
    VertexCount {
        /// `skin` or `morph target`.
        part: &'static str,
        /// The number of entries in that part.
        found: usize,
        /// The number of vertices in the geometry.
        vertex_count: usize,
    },
    /// An animator has no clip with the given name or index.
    #[error("there is no clip {wanted}; the clips are {names:?}")]
    #[non_exhaustive]
    UnknownClip {
        /// The name, in quotes, or the index that was given.
        wanted: String,
        /// The names of all the animator's clips, in order.
        names: Vec<String>,
    },
}
