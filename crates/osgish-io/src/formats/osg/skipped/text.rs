//! Finds the definitions in skipped words.

use std::collections::HashMap;
use std::ops::Range;

use crate::formats::osg::stream::{Id, Spelling};
use crate::text::parse_token;

/// The skipped words of an `.osgt` or `.osg` file, and the definitions among them.
#[derive(Default)]
pub(crate) struct SkippedText {
    /// Each word follows one space.
    text: Vec<u8>,
    definitions: HashMap<Id, Definition>,
    /// The definitions whose closing brace has not come yet, each with the depth that it is at.
    open: Vec<(Id, usize)>,
    depth: usize,
    /// The starts of the last three words in `text`, the latest first.
    recent: [usize; 3],
    /// The length of `text` up to the end of the last definition.
    kept: usize,
}

pub(crate) struct Definition {
    /// It runs to the end of the braces that the id is in. It starts after the id in `.osgt`.
    /// In `.osg`, whose references name no class, it starts with the class or the array's `UniqueID`.
    pub(crate) words: Range<usize>,
    pub(crate) line: u64,
}

impl SkippedText {
    /// Takes the next word that is skipped.
    pub(crate) fn push(&mut self, word: &[u8], line: u64, spelling: Spelling) {
        let [previous, second_last, third_last] = self.recent;
        let word_at = |start: usize, end: usize| self.text[start..end].trim_ascii_start();
        let end = self.text.len() + 1 + word.len();
        let definition = match (word_at(previous, self.text.len()), spelling) {
            (b"UniqueID", Spelling::Legacy) => {
                let is_object = word_at(second_last, previous) == b"{";
                Some((
                    Id::Label(word.into()),
                    if is_object { third_last } else { previous },
                ))
            }
            (b"UniqueID", _) => parse_token(word).map(|number| (Id::Object(number), end)),
            (b"ArrayID", _) => parse_token(word).map(|number| (Id::Array(number), end)),
            _ => None,
        };
        self.recent = [self.text.len(), previous, second_last];
        self.text.push(b' ');
        self.text.extend(word);

        // Any later one is a reference.
        if let Some((id, start)) = definition.filter(|(id, _)| !self.definitions.contains_key(id)) {
            self.definitions.insert(
                id.clone(),
                Definition {
                    words: start..end,
                    line,
                },
            );
            self.open.push((id, self.depth));
        }
        match word {
            b"{" => self.depth += 1,
            b"}" => self.close_brace(),
            _ => {}
        }
    }

    /// Ends a skipped part, and drops the words that belong to no definition.
    pub(crate) fn end(&mut self) {
        self.text.extend(b" }");
        self.close_brace();
        self.text.truncate(self.kept);
        self.recent = [self.kept; 3];
    }

    pub(crate) fn get(&self, id: &Id) -> Option<&Definition> {
        self.definitions.get(id)
    }

    pub(crate) fn words(&self, definition: &Definition) -> &[u8] {
        &self.text[definition.words.clone()]
    }

    fn close_brace(&mut self) {
        while let Some((id, _)) = self.open.pop_if(|(_, depth)| *depth == self.depth) {
            self.kept = self.text.len();
            self.definitions
                .entry(id)
                .and_modify(|definition| definition.words.end = self.kept);
        }
        self.depth = self.depth.saturating_sub(1);
    }
}
