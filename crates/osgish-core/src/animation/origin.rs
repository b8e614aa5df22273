//! The record that makes the pose of a sequence or a joint depend on the time alone.

/// The state from which a sequence or a joint is posed at any time. It is kept in the node's typed
/// user data.
#[derive(Clone)]
pub(super) struct Origin<T> {
    /// The scene's time at which the node had `state`.
    pub(super) time: f64,
    pub(super) state: T,
    /// The state that the latest update left. If the node's state differs from this, the
    /// application has edited it, and it becomes the new origin.
    pub(super) latest: T,
}
