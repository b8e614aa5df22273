//! Storage for the values that an application attaches to a node.

use std::any::Any;
use std::fmt;

/// A map from types to values, which holds at most one value of each type.
#[derive(Default)]
pub(crate) struct UserData(Vec<Box<dyn Value>>);

/// A type-erased value that can be cloned.
trait Value: Any + Send + Sync {
    fn boxed_clone(&self) -> Box<dyn Value>;
}

impl<T: Any + Clone + Send + Sync> Value for T {
    fn boxed_clone(&self) -> Box<dyn Value> {
        Box::new(self.clone())
    }
}

impl UserData {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn get<T: Any>(&self) -> Option<&T> {
        self.0
            .iter()
            .find_map(|value| (&**value as &dyn Any).downcast_ref())
    }

    pub(crate) fn get_mut<T: Any>(&mut self) -> Option<&mut T> {
        self.0
            .iter_mut()
            .find_map(|value| (&mut **value as &mut dyn Any).downcast_mut())
    }

    pub(crate) fn insert<T: Any + Clone + Send + Sync>(&mut self, value: T) {
        self.remove::<T>();
        self.0.push(Box::new(value));
    }

    pub(crate) fn remove<T: Any>(&mut self) -> Option<T> {
        let index = self
            .0
            .iter()
            .position(|value| (&**value as &dyn Any).is::<T>())?;
        let value: Box<dyn Any> = self.0.swap_remove(index);
        value.downcast().ok().map(|value| *value)
    }
}

impl Clone for UserData {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|value| (**value).boxed_clone()).collect())
    }
}

impl fmt::Debug for UserData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} values", self.0.len())
    }
}
