//! Classifies a line at the top of a table as a title, a header row or data.
//!
//! A *standard name* is a column name that the table's [`Schema`] accepts, such as `x` or `lon`. A
//! *name set* is a group of standard names that belong together, such as `lon,lat,height`.

use csv::ByteRecord;

use super::cells::{csv_reader, is_error_value, trimmed_cells};
use super::decimal;
use super::schema::{ExtraColumns, NameSet, Schema};

/// A line with at least this many numbers is data, even if its other cells are invalid.
const MIN_NUMBERS_IN_DATA: usize = 3;

/// One of a table's first lines, split into cells.
pub(super) struct LeadingLine {
    /// The index of this line in the chunk of text that it came from, counted from 0.
    pub(super) index: usize,
    pub(super) delimiter: u8,
    pub(super) record: ByteRecord,
}

impl LeadingLine {
    /// Splits a line with the delimiter that fits it best.
    ///
    /// The best delimiter gives the most cells that are numbers or standard names. If two tie, the
    /// one with more numbers at the start of the line wins, and then the one with more cells. If
    /// they still tie, the later entry in `delimiters` wins.
    ///
    /// If the best delimiter leaves the line as a single cell, the first of `delimiters` is used.
    pub(super) fn new(index: usize, text: &[u8], delimiters: &[u8], schema: &Schema) -> Self {
        let split_with = |&delimiter| {
            let mut records = csv_reader(text, delimiter).into_byte_records().flatten();
            Self {
                index,
                delimiter,
                record: records.next().unwrap_or_default(),
            }
        };
        let score = |line: &Self| {
            let recognized_cells = line.number_count() + line.standard_name_count(schema);
            let leading_numbers = line.cells().map_while(decimal::parse).count();
            (recognized_cells, leading_numbers, line.record.len())
        };
        let best = delimiters
            .iter()
            .map(split_with)
            .max_by_key(score)
            .expect("there is at least one candidate delimiter");
        if best.record.len() > 1 {
            best
        } else {
            split_with(&delimiters[0])
        }
    }

    /// Returns whether the line looks like a row of data.
    pub(super) fn is_data(&self, schema: &Schema) -> bool {
        let non_empty_count = self.cells().filter(|cell| !cell.is_empty()).count();
        let starts_with_number = self.cells().next().is_some_and(is_numeric);
        self.number_count() >= MIN_NUMBERS_IN_DATA
            || (starts_with_number && non_empty_count >= schema.required_columns().count())
    }

    /// Returns whether the line has a standard name for every required column.
    pub(super) fn names_required_columns(&self, schema: &Schema) -> bool {
        self.matches_name_set(&self.name_set(schema), schema)
    }

    /// Returns whether the line looks like a header row. A header has no numbers. It must also pass
    /// one of two tests: it contains a standard name, or its number of names equals the schema's
    /// number of columns.
    pub(super) fn looks_like_header(&self, schema: &Schema) -> bool {
        let is_name = |cell: &&[u8]| {
            cell.first()
                .is_some_and(|byte| !b"0123456789+-.".contains(byte))
        };
        let name_count = self.cells().take_while(is_name).count();
        // Non-standard names are matched to columns by position, so their count must be exact. If
        // there were more names than columns, there would be no way to know which to use.
        let is_expected_count = match schema.extra_columns {
            ExtraColumns::Skip => name_count == schema.names.len(),
            ExtraColumns::Keep if schema.has_two_points() => name_count == 4 || name_count == 6,
            ExtraColumns::Keep => name_count == 2,
        };
        let has_one_name_per_column =
            is_expected_count && self.cells().skip(name_count).all(<[u8]>::is_empty);
        self.number_count() == 0
            && (self.standard_name_count(schema) > 0 || has_one_name_per_column)
    }

    /// Returns the first of the schema's name sets whose required columns are all in this line. If
    /// there is no such set, returns the default names.
    pub(super) fn name_set(&self, schema: &Schema) -> NameSet {
        let mut name_sets = schema.name_sets();
        let matching = name_sets
            .iter()
            .position(|name_set| self.matches_name_set(name_set, schema));
        name_sets.swap_remove(matching.unwrap_or(0))
    }

    /// Returns the first of `names` that appears in this line.
    pub(super) fn find_name<'a>(&self, names: &'a [String]) -> Option<&'a String> {
        names
            .iter()
            .find(|name| self.indices_of(name).next().is_some())
    }

    /// Returns the indices of the cells that hold `name`. Letter case is ignored, and so is a unit
    /// in brackets after the name, as in `x0 (m)`.
    pub(super) fn indices_of(&self, name: &str) -> impl Iterator<Item = usize> {
        self.cells().enumerate().filter_map(|(index, cell)| {
            let without_unit = cell.split(|byte| b"([".contains(byte)).next()?.trim_ascii();
            let is_match = without_unit.eq_ignore_ascii_case(name.as_bytes());
            is_match.then_some(index)
        })
    }

    fn matches_name_set(&self, name_set: &NameSet, schema: &Schema) -> bool {
        schema
            .required_columns()
            .all(|column| self.find_name(&name_set.names[column]).is_some())
    }

    fn standard_name_count(&self, schema: &Schema) -> usize {
        self.name_set(schema)
            .names
            .iter()
            .flatten()
            .flat_map(|name| self.indices_of(name))
            .count()
    }

    fn number_count(&self) -> usize {
        self.cells().filter(|cell| is_numeric(cell)).count()
    }

    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        trimmed_cells(&self.record)
    }
}

/// Returns whether a cell is a number, or a spreadsheet's error value in place of a number.
fn is_numeric(cell: &[u8]) -> bool {
    decimal::parse(cell).is_some() || is_error_value(cell)
}
