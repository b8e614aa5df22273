//! Reads the values that fields consist of: lists, strings, numbers, matrices and enums.

use nalgebra::{Matrix4, UnitQuaternion};
use osgish_core::Texture;

use super::Reader;
use crate::error::{Result, quoted};
use crate::formats::osg::objects::EnumTable;
use crate::formats::osg::objects::array::Scalar;
use crate::formats::osg::stream::{Bracket, ListLength, Symbol};
use crate::import::rotation_from_xyzw;

impl Reader<'_> {
    /// Calls `read` between an opening and a closing bracket.
    pub(super) fn bracketed<T>(
        &mut self,
        bracket: Bracket,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.stream.open(bracket)?;
        let value = read(self)?;
        self.stream.close(bracket)?;
        Ok(value)
    }

    /// Reads a list, and calls `read_item` once for each item.
    pub(crate) fn for_each_item(
        &mut self,
        bracket: Bracket,
        read_item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.read_list(bracket, read_item)?;
        Ok(())
    }

    /// Reads a list of items. The count in the file may be corrupt, so it is not used to reserve
    /// memory.
    pub(crate) fn read_list<T>(
        &mut self,
        bracket: Bracket,
        mut read_item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.read_list_in_batches(bracket, |reader, count, list| {
            for _ in 0..count {
                list.push(read_item(reader)?);
            }
            Ok(())
        })
    }

    /// Reads a list with `read_batch`, which appends a given number of items to a vector.
    pub(super) fn read_list_in_batches<T>(
        &mut self,
        bracket: Bracket,
        mut read_batch: impl FnMut(&mut Self, usize, &mut Vec<T>) -> Result<()>,
    ) -> Result<Vec<T>> {
        let mut list = Vec::new();
        match self.stream.open_list(bracket)? {
            ListLength::Absent => return Ok(list),
            ListLength::Counted(count) => read_batch(self, count, &mut list)?,
            ListLength::UntilBrace => {
                while self.stream.peek()? != b"}" {
                    read_batch(self, 1, &mut list)?;
                }
            }
        }
        list.shrink_to_fit();
        self.stream.close(bracket)?;
        Ok(list)
    }

    /// Consumes the next token if it is `keyword`, and returns whether it was.
    pub(crate) fn accept_keyword(&mut self, keyword: &str) -> Result<bool> {
        let is_next = self.stream.peek()? == keyword.as_bytes();
        if is_next {
            self.stream.expect_keyword(keyword)?;
        }
        Ok(is_next)
    }

    /// Returns whether the next token starts with a digit. Always false in a binary file.
    pub(crate) fn is_digit_next(&mut self) -> Result<bool> {
        Ok(self.stream.peek()?.first().is_some_and(u8::is_ascii_digit))
    }

    /// Reads a string, and guesses its encoding if it is not UTF-8.
    pub(crate) fn read_string(&mut self) -> Result<String> {
        let bytes = self.stream.read_bytes()?;
        Ok(self.graph.import.decode_name(self.stream.place(), &bytes))
    }

    pub(crate) fn read_strings(&mut self) -> Result<Vec<String>> {
        self.read_list(Bracket::Block, Self::read_string)
    }

    /// Reads the name of an image file, and returns a texture that refers to the file.
    pub(crate) fn read_texture_file(&mut self) -> Result<Texture> {
        let name = self.read_string()?;
        Ok(self.graph.import.named_texture(self.stream.place(), &name))
    }

    pub(crate) fn read_bool(&mut self) -> Result<bool> {
        self.stream.read_bool()
    }

    pub(crate) fn read_u32(&mut self) -> Result<u32> {
        Ok(self.stream.read_number(Scalar::U32)? as u32)
    }

    pub(super) fn read_i32(&mut self) -> Result<i32> {
        Ok(self.stream.read_number(Scalar::I32)? as i32)
    }

    /// Reads an `f32`, and widens it.
    pub(crate) fn read_f32(&mut self) -> Result<f64> {
        self.stream.read_number(Scalar::F32)
    }

    pub(crate) fn read_f64(&mut self) -> Result<f64> {
        self.stream.read_number(Scalar::F64)
    }

    pub(super) fn read_vec3f(&mut self) -> Result<[f64; 3]> {
        self.read_numbers(Scalar::F32)
    }

    pub(crate) fn read_vec4f(&mut self) -> Result<[f64; 4]> {
        self.read_numbers(Scalar::F32)
    }

    pub(crate) fn read_vec3d(&mut self) -> Result<[f64; 3]> {
        self.read_numbers(Scalar::F64)
    }

    pub(super) fn read_quaternion(&mut self) -> Result<UnitQuaternion<f64>> {
        self.read_numbers(Scalar::F64).map(rotation_from_xyzw)
    }

    pub(crate) fn read_numbers<const N: usize>(&mut self, scalar: Scalar) -> Result<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.stream.read_number(scalar)?;
        }
        Ok(numbers)
    }

    /// Reads `N` numbers. In a text file, `keyword` must precede them.
    pub(crate) fn read_numbers_after<const N: usize>(
        &mut self,
        keyword: &str,
        scalar: Scalar,
    ) -> Result<[f64; N]> {
        self.stream.expect_keyword(keyword)?;
        self.read_numbers(scalar)
    }

    /// Skips one number of each of the given types.
    pub(super) fn skip_numbers(&mut self, scalars: &[Scalar]) -> Result<()> {
        for &scalar in scalars {
            self.stream.read_number(scalar)?;
        }
        Ok(())
    }

    /// Reads a matrix. OSG uses row vectors and osgish uses column vectors, so each row in the file
    /// becomes a column.
    pub(super) fn read_matrix(&mut self) -> Result<Matrix4<f64>> {
        self.bracketed(Bracket::Block, |reader| {
            let mut matrix = Matrix4::zeros();
            for element in &mut matrix {
                // Early `.osg` files have a `DataVariance` inside the matrix's braces.
                if reader.accept_keyword("DataVariance")? {
                    reader.stream.read_symbol()?;
                }
                *element = reader.read_f64()?;
            }
            Ok(matrix)
        })
    }

    /// Reads an enum, and fails on an unknown value. Use this when the enum decides the layout of
    /// the data that follows.
    pub(crate) fn read_enum<T: Copy>(&mut self, table: &EnumTable<T>) -> Result<T> {
        self.try_read_enum(table)?
            .map_err(|cause| self.stream.place().malformed(cause))
    }

    /// Reads an enum. An unknown value causes a warning, and gives `None`.
    pub(crate) fn read_enum_or_warn<T: Copy>(&mut self, table: &EnumTable<T>) -> Result<Option<T>> {
        let value = self.try_read_enum(table)?;
        if let Err(cause) = &value {
            self.warn(format!("a setting is skipped: {cause}"));
        }
        Ok(value.ok())
    }

    /// Reads an enum. If the value is not in `table`, the inner result is a message that says so.
    pub(super) fn try_read_enum<T: Copy>(
        &mut self,
        table: &EnumTable<T>,
    ) -> Result<Result<T, String>> {
        let symbol = self.stream.read_symbol()?;
        for &(name, number, value) in table {
            if symbol.matches(name, number) {
                return Ok(Ok(value));
            }
        }

        let found = match symbol {
            Symbol::Number(number) => number.to_string(),
            Symbol::Name(name) => quoted(name),
        };
        let (example, ..) = table[0];
        Ok(Err(format!(
            "expected a name such as {example}, found {found}"
        )))
    }
}
