//! From what the user does to events: `keys.rs` and `pointer.rs`.

mod keys;
mod pointer;

pub(crate) use keys::{Keys, Showing};
pub(crate) use pointer::{Click, Pointer};
