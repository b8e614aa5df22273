use super::class::Field;
use crate::Place;
use crate::error::Result;

/// The words of the format, in one of its spellings.
///
/// It is told all that either spelling needs: text has names and braces, and binary has flags
/// and block sizes. Each ignores what is the other's.
pub(super) trait Stream {
    /// Decides which fields there are.
    fn version(&self) -> u32;

    /// Of what was read last.
    fn place(&self) -> Place;

    fn boolean(&mut self) -> Result<bool>;

    /// Every scalar of the format fits an `f64` exactly.
    fn number(&mut self, scalar: Scalar) -> Result<f64>;

    /// The value of an enum or an OpenGL constant.
    fn symbol(&mut self) -> Result<Symbol<'_>>;

    fn string(&mut self) -> Result<String>;

    /// A fixed word, which only text has.
    fn keyword(&mut self, word: &str) -> Result<()>;

    /// Whether that fixed word comes next. In binary none does.
    fn is_next(&self, word: &str) -> bool;

    /// Whether an optional field has a value. In text its name has already shown that.
    fn is_present(&mut self) -> Result<bool>;

    fn open(&mut self, bracket: Bracket) -> Result<()>;

    fn close(&mut self, bracket: Bracket) -> Result<()>;

    /// Whether a list whose count was 0 is followed by its brackets all the same.
    fn opens_empty_list(&mut self, bracket: Bracket) -> bool;

    /// Which of an object's fields comes next, those before `next` being done.
    fn next_field(&mut self, fields: &[&Field], next: usize) -> Result<NextField>;

    /// Passes over the rest of the open block, and closes it.
    fn skip_block(&mut self) -> Result<()>;

    /// Whether what has this id was defined in something that was skipped.
    fn was_skipped(&self, id: Id) -> bool;

    /// Checks that nothing follows the scene.
    fn finish(&mut self) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
    F64,
}

pub(super) enum Symbol<'a> {
    Name(&'a [u8]),
    Value(i32),
}

/// Both are braces in text.
#[derive(Clone, Copy)]
pub(super) enum Bracket {
    /// In binary, a block that may carry its size.
    Block,
    /// In binary, nothing.
    Braces,
}

pub(super) enum NextField {
    /// The field at this index.
    Known(usize),
    /// One by this name, which has been passed over.
    Skipped(String),
    End,
}

/// Objects and the arrays of old files are numbered apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Id {
    Object(u32),
    Array(u32),
}
