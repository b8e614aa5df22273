//! The layouts that fields are made of: brackets, lists, numbers and enums.

use nalgebra::Matrix4;

use super::reader::Reader;
use super::stream::{Bracket, Length, Scalar, Symbol};
use crate::error::{Result, quoted};

impl Reader<'_> {
    pub(super) fn within<T>(
        &mut self,
        bracket: Bracket,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.stream.open(bracket)?;
        let value = read(self)?;
        self.stream.close(bracket)?;
        Ok(value)
    }

    /// A count, and that many items. The list grows only as items really come.
    pub(super) fn list<T>(
        &mut self,
        bracket: Bracket,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.batches(bracket, |reader, count, list| {
            (0..count).try_for_each(|_| item(reader).map(|item| list.push(item)))
        })
    }

    /// The same, for a reader that adds many items at a time.
    pub(super) fn batches<T>(
        &mut self,
        bracket: Bracket,
        mut add: impl FnMut(&mut Self, usize, &mut Vec<T>) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut list = Vec::new();
        match self.stream.open_list(bracket)? {
            Length::Absent => return Ok(list),
            Length::Counted(count) => add(self, count, &mut list)?,
            Length::UpToBrace => {
                while self.stream.peek()? != b"}" {
                    add(self, 1, &mut list)?;
                }
            }
        }
        list.shrink_to_fit();
        self.stream.close(bracket).map(|()| list)
    }

    /// Takes a word that text may have next, if it does.
    pub(super) fn accept(&mut self, word: &str) -> Result<bool> {
        let is_next = self.stream.peek()? == word.as_bytes();
        is_next.then(|| self.stream.keyword(word)).transpose()?;
        Ok(is_next)
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let bytes = self.stream.string()?;
        Ok(self.import.decode_name(self.stream.place(), &bytes))
    }

    pub(super) fn unsigned(&mut self) -> Result<u32> {
        Ok(self.stream.number(Scalar::U32)? as u32)
    }

    pub(super) fn numbers<const N: usize>(&mut self, scalar: Scalar) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.stream.number(scalar)?;
        }
        Ok(numbers)
    }

    /// Numbers that text puts a word in front of.
    pub(super) fn named<const N: usize>(&mut self, word: &str, scalar: Scalar) -> Result<[f64; N]> {
        self.stream.keyword(word)?;
        self.numbers(scalar)
    }

    pub(super) fn matrix(&mut self) -> Result<Matrix4<f64>> {
        self.within(Bracket::Block, |reader| {
            let mut matrix = Matrix4::zeros();
            for number in &mut matrix {
                // Early `.osg` files have this among the numbers.
                if reader.accept("DataVariance")? {
                    reader.stream.symbol()?;
                }
                *number = reader.stream.number(Scalar::F64)?;
            }
            Ok(matrix)
        })
    }

    /// Reads an enum that the layout of what follows depends on.
    pub(super) fn choice<T: Copy>(&mut self, choices: &EnumTable<T>) -> Result<T> {
        let outcome = self.look_up(choices)?;
        outcome.map_err(|cause| self.stream.place().malformed(cause))
    }

    /// Reads an enum and gives it to `set`. An unknown value leaves the default, with a warning.
    pub(super) fn setting<T: Copy>(
        &mut self,
        choices: &EnumTable<T>,
        set: impl FnOnce(T),
    ) -> Result<()> {
        match self.look_up(choices)? {
            Ok(meaning) => set(meaning),
            Err(cause) => self.warn(format!("a setting is skipped: {cause}")),
        }
        Ok(())
    }

    /// Returns the meaning of the next symbol, or why it has none.
    pub(super) fn look_up<T: Copy>(&mut self, choices: &EnumTable<T>) -> Result<Result<T, String>> {
        let symbol = self.stream.symbol()?;
        let found = match (choices.iter().find(|c| symbol.is(c.0, c.1)), symbol) {
            (Some(&(_, _, meaning)), _) => return Ok(Ok(meaning)),
            (None, Symbol::Value(value)) => value.to_string(),
            (None, Symbol::Name(name)) => quoted(name),
        };
        Ok(Err(format!(
            "expected a name such as {}, found {found}",
            choices[0].0
        )))
    }
}

/// The names, values and meanings of an enum. The writer takes the first that has a meaning.
pub(super) type EnumTable<T> = [(&'static str, i32, T)];
