//! Everything that changes a scene as time passes.
//!
//! [`Update`] is the traversal that moves time forward. It runs each node's [`UpdateCallback`]s,
//! and three callbacks are built in:
//!
//! - [`AnimationPathCallback`] moves its node along an [`AnimationPath`].
//! - [`Spin`] turns its node at a steady rate.
//! - [`Animator`] plays and blends [`Clip`]s, whose [`Channel`]s drive the transforms and morph
//!   weights of other nodes. It serves both glTF's animations and osgAnimation.
//!
//! Paths and channels share one sampler, [`Keyframes`]. Skins and morphs need no update: they are
//! part of a drawable, which is posed when it is read (`node/drawable/deformer.rs`).

mod animator;
mod callback;
mod clip;
mod freeze;
mod jump;
mod keyframes;
mod origin;
mod path;
mod path_callback;
mod spin;
mod stack;
mod update;

pub use animator::{Animator, ClipSelector};
pub use callback::{CallbackId, UpdateCallback, UpdateContext};
pub use clip::{Channel, ChannelTarget, Clip, Curve};
pub use keyframes::{Animatable, Interpolation, Keyframes};
pub use path::AnimationPath;
pub use path_callback::AnimationPathCallback;
pub use spin::Spin;
pub use stack::TransformElement;
pub use update::Update;
