//! What one line of a table looks like: a title, a header or data.

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::columns::{Columns, Further, Naming};
use super::decimal;
use super::headerless::is_error_value;

/// A line with so many numbers is data, whatever else is wrong with it.
const NUMBERS_IN_DATA: usize = 3;

/// One of the first lines, cut up by the separator that suits it.
pub(super) struct Line {
    /// The row's index in the table, from 0.
    pub(super) index: usize,
    pub(super) separator: u8,
    pub(super) record: ByteRecord,
}

impl Line {
    pub(super) fn new(index: usize, text: &[u8], separators: &[u8], columns: &Columns) -> Self {
        let cut = |&separator| {
            let record = reader(text, separator).into_byte_records().flatten().next();
            Self {
                index,
                separator,
                record: record.unwrap_or_default(),
            }
        };
        let fit = |line: &Self| {
            let leading = line.cells().map_while(decimal::number).count();
            (
                line.numbers() + line.names(columns),
                leading,
                line.record.len(),
            )
        };
        let best = separators.iter().map(cut).max_by_key(fit);
        match best.expect("there are separators") {
            line if line.record.len() > 1 => line,
            _ => cut(&separators[0]),
        }
    }

    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.record.iter().map(<[u8]>::trim_ascii)
    }

    fn numbers(&self) -> usize {
        self.cells().filter(|cell| is_number(cell)).count()
    }

    fn names(&self, columns: &Columns) -> usize {
        let names = self.naming(columns).names;
        names
            .iter()
            .flatten()
            .flat_map(|name| self.positions_of(name))
            .count()
    }

    /// Returns the first way to name the columns whose required names it has, or else the usual one.
    pub(super) fn naming(&self, columns: &Columns) -> Naming {
        let mut namings = columns.namings();
        let complete = namings
            .iter()
            .position(|naming| self.has_all(naming, columns));
        namings.swap_remove(complete.unwrap_or(0))
    }

    fn has_all(&self, naming: &Naming, columns: &Columns) -> bool {
        columns
            .required()
            .all(|column| self.first_of(&naming.names[column]).is_some())
    }

    /// Returns the first of the names that it has.
    pub(super) fn first_of<'a>(&self, names: &'a [String]) -> Option<&'a String> {
        names
            .iter()
            .find(|name| self.positions_of(name).next().is_some())
    }

    /// A unit may follow a name, as in `x0 (m)`.
    pub(super) fn positions_of(&self, name: &str) -> impl Iterator<Item = usize> {
        self.cells().enumerate().filter_map(|(at, cell)| {
            let bare = cell.split(|byte| b"([".contains(byte)).next()?.trim_ascii();
            bare.eq_ignore_ascii_case(name.as_bytes()).then_some(at)
        })
    }

    pub(super) fn is_data(&self, columns: &Columns) -> bool {
        let filled = self.cells().filter(|cell| !cell.is_empty()).count();
        let starts_with_number = self.cells().next().is_some_and(is_number);
        self.numbers() >= NUMBERS_IN_DATA
            || (starts_with_number && filled >= columns.required().count())
    }

    pub(super) fn has_required(&self, columns: &Columns) -> bool {
        self.has_all(&self.naming(columns), columns)
    }

    /// Whether it has some of our names, or a word of its own for each column.
    pub(super) fn is_header(&self, columns: &Columns) -> bool {
        let is_word = |cell: &&[u8]| cell.first().is_some_and(|c| !b"0123456789+-.".contains(c));
        let words = self.cells().take_while(is_word).count();
        // Of more words than are needed, nobody could say which are further columns.
        let fits = match columns.further {
            Further::Skipped => words == columns.names.len(),
            Further::Kept if columns.has_two_points() => words == 4 || words == 6,
            Further::Kept => words == 2,
        };
        let is_all_words = fits && self.cells().skip(words).all(<[u8]>::is_empty);
        self.numbers() == 0 && (self.names(columns) > 0 || is_all_words)
    }
}

/// A spreadsheet's error value stands where a number should.
fn is_number(cell: &[u8]) -> bool {
    decimal::number(cell).is_some() || is_error_value(cell)
}

/// Returns whether a row starts with `Total` or `Grand Total`, alone in its cell but for a colon.
#[inline]
pub(super) fn is_total(record: &ByteRecord) -> bool {
    let mut cells = record.iter().map(<[u8]>::trim_ascii);
    let cell = cells.find(|cell| !cell.is_empty()).unwrap_or_default();
    let word = cell.strip_suffix(b":").unwrap_or(cell).trim_ascii_end();
    word.eq_ignore_ascii_case(b"total") || word.eq_ignore_ascii_case(b"grand total")
}

pub(super) fn reader<R: std::io::Read>(text: R, separator: u8) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true);
    builder.delimiter(separator).from_reader(text)
}

/// Up to the last cell that has something in it.
pub(super) fn filled_width(record: &ByteRecord) -> usize {
    let empty_tail = (record.iter().rev()).take_while(|cell| cell.trim_ascii().is_empty());
    record.len() - empty_tail.count()
}
