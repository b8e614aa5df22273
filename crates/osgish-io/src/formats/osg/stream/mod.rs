//! Decodes the numbers, strings and brackets of OSG's text and binary syntaxes.

mod binary;
mod skipped;
mod text;

pub(crate) use binary::{BinaryStream, HAS_BLOCK_SIZES};
pub(crate) use text::TextStream;

use super::objects::array::Scalar;
use crate::Place;
use crate::error::Result;

/// A source of values in one of OSG's syntaxes, like OSG's `osgDB::InputStream`.
///
/// Callers make the same calls for every syntax, and each stream ignores the calls that do not
/// apply to it. Only text has keywords. Only binary has block sizes and *presence flags*. A
/// presence flag says whether an optional field has a value.
pub(crate) trait InputStream {
    fn syntax(&self) -> Syntax;

    /// Returns the file's version, which determines the fields that each class has.
    fn version(&self) -> u32;

    /// Returns the location of the value that was read last.
    fn place(&self) -> Place;

    fn read_bool(&mut self) -> Result<bool>;

    /// Reads a number of any type. Every [`Scalar`] converts to `f64` exactly.
    fn read_number(&mut self, scalar: Scalar) -> Result<f64>;

    /// Appends `count` floats to `list`. This method must be fast, because together with
    /// [`read_indices`](Self::read_indices) it reads nearly all of a large file.
    fn read_f32s(&mut self, count: usize, list: &mut Vec<f32>) -> Result<()>;

    /// Appends `count` unsigned integers of type `scalar` to `list`.
    fn read_indices(&mut self, scalar: Scalar, count: usize, list: &mut Vec<u32>) -> Result<()>;

    /// Reads the value of an enum or an OpenGL constant.
    fn read_symbol(&mut self) -> Result<Symbol<'_>>;

    /// Reads a string, whose encoding is unknown.
    fn read_bytes(&mut self) -> Result<Vec<u8>>;

    /// In text, consumes the next token, which must be `keyword`. In binary, does nothing.
    fn expect_keyword(&mut self, keyword: &str) -> Result<()>;

    /// Returns the next token without consuming it. The result is empty at the end of the text. In
    /// binary, it is always empty.
    fn peek(&mut self) -> Result<&[u8]>;

    /// Reads whether an optional field has a value. Always true in text, which omits absent fields.
    fn read_presence_flag(&mut self) -> Result<bool>;

    fn open(&mut self, bracket: Bracket) -> Result<()>;

    fn close(&mut self, bracket: Bracket) -> Result<()>;

    /// Reads a list's length and its opening bracket. An empty list may have no brackets.
    fn open_list(&mut self, bracket: Bracket) -> Result<ListLength>;

    /// Finds out which field of an object comes next. `names` lists the fields of the object's
    /// class, and `expected` is the index of the field that would normally come next.
    fn next_field(&mut self, names: &[&str], expected: usize) -> Result<NextField>;

    /// Skips the rest of the innermost open block, and closes the block.
    fn skip_block(&mut self) -> Result<()>;

    /// Starts a [replay](skipped). Call this just after reading `id`.
    ///
    /// A shared object's definition may have been skipped, because it was inside an object of an
    /// unknown class. A *replay* goes back and reads that definition when the file refers to its
    /// `id`.
    ///
    /// Returns `None` if there is nothing to replay. Otherwise returns the replay's cost in bytes.
    /// The caller counts that cost towards the file's size limits, so that replays cannot take
    /// unbounded time.
    fn start_replay(&mut self, id: &UniqueId) -> Option<usize>;

    /// Returns to the position at which the innermost replay started.
    fn end_replay(&mut self);

    /// Returns whether the stream is in a replay, and is now at the skipped definition of `id`.
    /// Call this just after reading `id`.
    fn is_at_skipped_definition(&self, id: &UniqueId) -> bool;

    /// Returns whether the id that has just been read may refer to a skipped definition. That is
    /// the case if no fields follow the id, and the stream has already skipped something. Only
    /// binary streams can detect this.
    fn is_at_dangling_reference(&self) -> bool {
        false
    }

    /// Returns the number of open braces, which is always 0 in binary.
    fn open_braces(&self) -> usize {
        0
    }

    /// Returns a point that [`recover`](Self::recover) can go back to after an error. Returns
    /// `None` unless the stream is binary and has already skipped something.
    fn recovery_point(&self) -> Option<RecoveryPoint> {
        None
    }

    /// Abandons the blocks opened since `point`. The next [`close`](Self::close) skips their bytes.
    fn recover(&mut self, _point: RecoveryPoint) {}

    /// Returns whether any data follows the scene. A text stream returns an error instead of
    /// `true`.
    fn has_trailing_data(&mut self) -> Result<bool>;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Syntax {
    /// `.osgt`.
    Text,
    /// `.osg`.
    DotOsg,
    /// `.osgb` whose blocks state their sizes.
    Binary,
    /// `.osgb` without block sizes, in which nothing can be skipped.
    UnsizedBinary,
}

/// The value of an enum or an OpenGL constant. Text has a name or a number, and binary a number.
#[derive(Clone, Copy)]
pub(crate) enum Symbol<'a> {
    Name(&'a [u8]),
    Number(i32),
}

impl Symbol<'_> {
    /// Returns whether the symbol is `number`, or is `name` with or without the prefix `GL_`.
    pub(crate) fn matches(self, name: &str, number: i32) -> bool {
        match self {
            Self::Number(found) => found == number,
            Self::Name(found) => matches!(found.strip_suffix(name.as_bytes()), Some(b"" | b"GL_")),
        }
    }
}

/// The delimiters of a group of values in binary. In text, every kind is a pair of braces.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bracket {
    /// A block, which starts with its size if the file has block sizes.
    Block,
    /// A block around a list. The block is omitted if the list is empty.
    BlockUnlessEmpty,
    /// A pair of braces in text, with no corresponding delimiter in binary.
    Braces,
}

#[derive(Clone, Copy)]
pub(crate) enum ListLength {
    /// The list is empty and has no brackets.
    Absent,
    Counted(usize),
    /// The items continue up to a closing brace.
    UntilBrace,
}

/// The result of [`InputStream::next_field`].
pub(crate) enum NextField {
    /// The value of the field with this index comes next.
    Known(usize),
    /// An unknown field has been skipped. The string is its name, quoted for a message.
    Skipped(Place, String),
    /// The object has no more fields.
    End,
}

/// The number of blocks that were open at some earlier point of a binary stream.
#[derive(Clone, Copy)]
pub(crate) struct RecoveryPoint(usize);

/// The identifier by which a file refers to an object that it has defined earlier.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum UniqueId {
    /// The `UniqueID` of an object or an image.
    Object(u32),
    /// The `ArrayID` of an *inline array*: an array in OSG's older layout, which has no class name.
    /// These arrays are numbered separately from objects.
    Array(u32),
    /// A `UniqueID` in `.osg`, which can be any token.
    Label(Vec<u8>),
}
