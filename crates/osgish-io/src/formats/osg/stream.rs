pub(super) use super::binary::HAS_BLOCK_SIZES;
use super::field::Field;
use crate::Place;
use crate::error::Result;

/// The words of the format, in one of its spellings.
///
/// It is told all that either spelling needs: text has names and braces, and binary has flags
/// and block sizes. Each ignores what is the other's.
pub(super) trait Stream {
    fn spelling(&self) -> Spelling;

    /// Decides which fields there are.
    fn version(&self) -> u32;

    /// Of what was read last.
    fn place(&self) -> Place;

    fn boolean(&mut self) -> Result<bool>;

    /// Every scalar of the format fits an `f64` exactly.
    fn number(&mut self, scalar: Scalar) -> Result<f64>;

    /// Adds many `f32` to a list. With [`Self::indices`], this is nearly all of a large file.
    fn singles(&mut self, count: usize, list: &mut Vec<f32>) -> Result<()>;

    /// Adds many of an unsigned scalar to a list.
    fn indices(&mut self, scalar: Scalar, count: usize, list: &mut Vec<u32>) -> Result<()>;

    /// The value of an enum or an OpenGL constant.
    fn symbol(&mut self) -> Result<Symbol<'_>>;

    fn string(&mut self) -> Result<Vec<u8>>;

    /// A fixed word, which only text has.
    fn keyword(&mut self, word: &str) -> Result<()>;

    /// The next word, without taking it. In binary there is none.
    fn peek(&mut self) -> Result<&[u8]>;

    /// Whether an optional field has a value. In text its name has already shown that.
    fn is_present(&mut self) -> Result<bool>;

    fn open(&mut self, bracket: Bracket) -> Result<()>;

    fn close(&mut self, bracket: Bracket) -> Result<()>;

    /// Reads a list's count and, unless it is absent, opens it.
    fn open_list(&mut self, bracket: Bracket) -> Result<Length>;

    /// Which of an object's fields comes next, those before `next` being done.
    fn next_field(&mut self, fields: &[Field], next: usize) -> Result<NextField>;

    /// Passes over the rest of the open block, and closes it.
    fn skip_block(&mut self) -> Result<()>;

    /// Turns to the [skipped definition](super::skipped) that an id, which was just read, refers
    /// to. Returns the most bytes that this replays, or `None` if there is no such definition.
    fn start_replay(&mut self, id: &Id) -> Option<usize>;

    /// Goes back to where the last replay started.
    fn end_replay(&mut self);

    /// Returns whether a replay has come to the definition of an id, which was just read.
    fn is_at_skipped_definition(&self, id: &Id) -> bool;

    /// Returns whether the id that was just read is a reference, to something skipped and not found.
    fn is_lost_reference(&self) -> bool {
        false
    }

    /// Returns how many braces are open. In binary there are none.
    fn open_braces(&self) -> usize {
        0
    }

    /// How many blocks are open, if they have sizes and something has been skipped before.
    fn way_out(&self) -> Option<usize> {
        None
    }

    /// Leaves only so many open, so that closing the innermost of those passes over the others.
    fn take_way_out(&mut self, _open_blocks: usize) {}

    /// Whether anything is left.
    fn has_more(&mut self) -> Result<bool>;
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Text,
    Legacy,
    Binary,
    /// Binary whose blocks have no size, so that nothing can be skipped.
    Unsized,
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

#[derive(Clone, Copy)]
pub(super) enum Symbol<'a> {
    Name(&'a [u8]),
    Value(i32),
}

impl Symbol<'_> {
    /// Text may put `GL_` in front of a name.
    pub(super) fn is(self, name: &str, value: i32) -> bool {
        match self {
            Self::Value(found) => found == value,
            Self::Name(found) => matches!(found.strip_suffix(name.as_bytes()), Some(b"" | b"GL_")),
        }
    }
}

/// All are braces in text.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Bracket {
    /// In binary, a block that may carry its size.
    Block,
    /// The same, around a list that has none when it is empty.
    BlockUnlessEmpty,
    /// In binary, nothing.
    Braces,
}

pub(super) enum Length {
    /// There are no items, and no brackets.
    Absent,
    Counted(usize),
    UpToBrace,
}

pub(super) enum NextField {
    /// The field at this index.
    Known(usize),
    /// One by this name, which has been passed over.
    Skipped(Place, String),
    End,
}

/// Objects and the arrays of old files are numbered apart. `.osg` has words in place of numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Id {
    Object(u32),
    Array(u32),
    Label(Vec<u8>),
}
