/// For building from what a file may leave out.
pub(crate) trait WithSome: Sized {
    /// Calls the builder method `with` if there is a value.
    fn with_some<T>(self, value: Option<T>, with: impl FnOnce(Self, T) -> Self) -> Self {
        match value {
            Some(value) => with(self, value),
            None => self,
        }
    }
}

impl<T> WithSome for T {}
