//! Finds the definitions of shared objects in the skipped text of an `.osgt` or `.osg` file.
//!
//! The reader skips content that it does not need, but that content may define an object that the
//! file refers to later. So the skipped text is kept, and the definition is *replayed* (read from
//! that text) when its id is used. A *region* is one run of skipped tokens. See the [parent
//! module](super).

use std::collections::HashMap;
use std::ops::Range;

use crate::formats::osg::stream::{Syntax, UniqueId};
use crate::text::parse_token;

/// The skipped tokens of a file, and the definitions among them.
#[derive(Default)]
pub(crate) struct SkippedText {
    /// The tokens, each preceded by one space.
    text: Vec<u8>,
    definitions: HashMap<UniqueId, Definition>,
    /// The definitions whose closing brace has not been seen yet, each with its brace depth.
    open_definitions: Vec<(UniqueId, usize)>,
    /// The number of open braces in the current region.
    depth: usize,
    /// The offsets in `text` of the last three tokens, latest first.
    recent_starts: [usize; 3],
    /// The offset in `text` at which the last complete definition ends.
    definitions_end: usize,
}

/// The location of a definition in the skipped text.
pub(crate) struct Definition {
    /// The bytes to replay, which end with the closing brace of the block that contains the id.
    ///
    /// In `.osgt` the range starts after the id. In `.osg` it starts at the class name, because a
    /// reference in that format does not give the class. An `.osg` array's range starts at
    /// `UniqueID`.
    pub(crate) range: Range<usize>,
    /// The line of the file that the id is on.
    pub(crate) line: u64,
}

impl SkippedText {
    /// Records the next skipped token.
    pub(crate) fn push(&mut self, token: &[u8], line: u64, syntax: Syntax) {
        let id_and_start = self.parse_id(token, syntax);
        self.recent_starts.rotate_right(1);
        self.recent_starts[0] = self.text.len();
        self.text.push(b' ');
        self.text.extend(token);

        // Only the first occurrence of an id is a definition. Later ones are references.
        if let Some((id, start)) = id_and_start
            && !self.definitions.contains_key(&id)
        {
            let range = start..self.text.len();
            self.definitions
                .insert(id.clone(), Definition { range, line });
            self.open_definitions.push((id, self.depth));
        }
        match token {
            b"{" => self.depth += 1,
            b"}" => self.close_brace(),
            _ => {}
        }
    }

    /// If `token` is an id, returns the id and the offset at which its definition starts. Call this
    /// before recording `token`.
    fn parse_id(&self, token: &[u8], syntax: Syntax) -> Option<(UniqueId, usize)> {
        let [last, second_last, third_last] = self.recent_starts;
        let token_end = self.text.len() + 1 + token.len();
        match self.text[last..].trim_ascii_start() {
            b"UniqueID" if syntax == Syntax::DotOsg => {
                // An object starts with `Class { UniqueID`, and an array with `UniqueID`.
                let is_object = self.text[second_last..last].trim_ascii_start() == b"{";
                let start = if is_object { third_last } else { last };
                Some((UniqueId::Label(token.into()), start))
            }
            b"UniqueID" => Some((UniqueId::Object(parse_token(token)?), token_end)),
            b"ArrayID" => Some((UniqueId::Array(parse_token(token)?), token_end)),
            _ => None,
        }
    }

    /// Ends a skipped region, and discards the tokens after the last definition.
    pub(crate) fn end_region(&mut self) {
        self.text.extend(b" }");
        self.close_brace();
        self.text.truncate(self.definitions_end);
        self.recent_starts = [self.definitions_end; 3];
    }

    pub(crate) fn get(&self, id: &UniqueId) -> Option<&Definition> {
        self.definitions.get(id)
    }

    pub(crate) fn text_of(&self, definition: &Definition) -> &[u8] {
        &self.text[definition.range.clone()]
    }

    /// Completes the definitions that the last recorded brace closes.
    fn close_brace(&mut self) {
        while let Some((id, _)) = self
            .open_definitions
            .pop_if(|(_, depth)| *depth == self.depth)
        {
            self.definitions_end = self.text.len();
            if let Some(definition) = self.definitions.get_mut(&id) {
                definition.range.end = self.definitions_end;
            }
        }
        self.depth = self.depth.saturating_sub(1);
    }
}
