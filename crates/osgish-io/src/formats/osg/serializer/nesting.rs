//! Reads nested objects within a bounded amount of call stack.
//!
//! Scene graphs can be thousands of levels deep, so a node's children are read with an explicit
//! stack, up to [`MAX_OBJECT_DEPTH`]. An object in any other field, such as a StateSet or a
//! callback, is read by a recursive call, up to [`MAX_FIELD_DEPTH`].

use std::mem;

use super::Reader;
use crate::error::Result;
use crate::formats::osg::objects::Object;
use crate::limits::{MAX_FIELD_DEPTH, MAX_OBJECT_DEPTH};

/// An object whose start has been read, and whose end has not. Each file syntax has its own
/// implementation.
pub(crate) trait OpenObject: Sized {
    /// Continues reading up to the start of the next child, and returns that child. Returns `None`
    /// at the end of this object.
    fn read_until_child(&mut self, reader: &mut Reader<'_>) -> Result<Option<Self>>;

    /// Receives the finished child that [`read_until_child`](Self::read_until_child) opened.
    fn add_child(&mut self, reader: &mut Reader<'_>, child: Object) -> Result<()>;

    /// Finishes the object. `outcome` is an error if the object or one of its descendants could not
    /// be read. This method then either recovers from the error or returns it.
    fn finish(self, reader: &mut Reader<'_>, outcome: Result<()>) -> Result<Object>;
}

/// The result of reading the start of an object.
pub(crate) enum Started<T> {
    /// Nothing more has to be read: the object is null, skipped, or a reference to an earlier one.
    Complete(Object),
    Open(T),
}

impl Reader<'_> {
    /// Reads the rest of an object, with all its descendants.
    pub(crate) fn read_to_end<T: OpenObject>(&mut self, started: Started<T>) -> Result<Object> {
        let mut current = match started {
            Started::Complete(object) => return Ok(object),
            Started::Open(object) => object,
        };
        let outer_depth = self.depth;
        self.recursion_depth += 1;

        let mut ancestors = Vec::new();
        let mut outcome = Ok(());
        let result = loop {
            self.depth = outer_depth + ancestors.len() + 1;
            let next_child = outcome
                .and_then(|()| self.check_depth())
                .and_then(|()| current.read_until_child(self));

            // Descend into the next child, if there is one.
            if let Ok(Some(child)) = next_child {
                ancestors.push(mem::replace(&mut current, child));
                outcome = Ok(());
                continue;
            }

            // Otherwise return to the parent. An error is passed up until an ancestor recovers from
            // it.
            let finished = current.finish(self, next_child.map(drop));
            let Some(parent) = ancestors.pop() else {
                break finished;
            };
            current = parent;
            outcome = finished.and_then(|child| current.add_child(self, child));
        };

        self.recursion_depth -= 1;
        self.depth = outer_depth;
        result
    }

    /// Calls `read` one level deeper, for nested data that is not an [`OpenObject`].
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.recursion_depth += 1;
        let result = self.check_depth().and_then(|()| read(self));
        self.recursion_depth -= 1;
        self.depth -= 1;
        result
    }

    fn check_depth(&self) -> Result<()> {
        let cause = if self.depth > MAX_OBJECT_DEPTH {
            format!("objects are nested more than {MAX_OBJECT_DEPTH} deep")
        } else if self.recursion_depth > MAX_FIELD_DEPTH {
            format!("objects other than child nodes are nested more than {MAX_FIELD_DEPTH} deep")
        } else {
            return Ok(());
        };
        Err(self.stream.place().too_large(cause))
    }
}
