//! How a table was saved, as its first lines show: separator, titles, header and decimal mark.

use csv::{ByteRecord, Reader, ReaderBuilder};

use super::decimal::{self, Mark};
use crate::Place;
use crate::error::Result;

/// Of two that fit a line equally well, the later is taken.
const SEPARATORS: [u8; 3] = *b",\t;";

/// How many filled lines are searched for a header.
const MOST_TITLES: usize = 50;

/// A line with so many numbers is data, whatever else is wrong with it.
const NUMBERS_IN_DATA: usize = 3;

/// The columns of a kind of table, in their order when there is no header.
pub(super) struct Columns {
    pub(super) names: [&'static str; 6],
    /// The later ones may be left out.
    pub(super) required: usize,
}

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) columns: &'static Columns,
    /// Where the table has each column.
    pub(super) positions: [Option<usize>; 6],
    pub(super) width: usize,
    pub(super) separator: u8,
    pub(super) mark: Mark,
    /// Whether the first row, which may be a header, has gone by.
    pub(super) is_settled: bool,
}

/// One of the first lines, cut up by the separator that suits it.
struct Line {
    /// From 0.
    index: usize,
    separator: u8,
    record: ByteRecord,
}

impl Layout {
    pub(super) fn new(columns: &'static Columns) -> Self {
        Self {
            columns,
            positions: [0, 1, 2, 3, 4, 5].map(Some),
            width: 6,
            separator: b',',
            mark: Mark::Point,
            is_settled: false,
        }
    }

    /// Learns from the start of the table, and returns it with the lines above the data blank.
    pub(super) fn settle(&mut self, mut text: &[u8]) -> Result<Vec<u8>> {
        // Some programs add a mark at each save, and `csv` would take a lone one for the end.
        while let Some(rest) = text.strip_prefix("\u{feff}".as_bytes()) {
            text = rest;
        }
        let lines = Vec::from_iter(text.split(|&byte| byte == b'\n'));
        let first = lines.iter().position(|line| !line.trim_ascii().is_empty());
        let stated = first.and_then(|index| Some((index, stated_separator(lines[index])?)));
        let start = stated.map_or(0, |(index, _)| index + 1);
        let separators = stated.map_or(SEPARATORS.into(), |(_, separator)| vec![separator]);

        let filled = (start..lines.len())
            .filter(|&index| !lines[index].iter().all(|byte| b" \t,;\"".contains(byte)))
            .map(|index| Line::new(index, lines[index], &separators, self.columns));
        let mut leading = Vec::new();
        for line in filled.take(MOST_TITLES) {
            let is_last = line.is_data(self.columns) || line.has_required(self.columns);
            leading.push(line);
            if is_last {
                break;
            }
        }
        let Some(first) = leading.first() else {
            return Ok(vec![b'\n'; lines.len() - 1]);
        };
        // Only what is above a header is a title, so that a damaged first row is never dropped.
        let named = leading.iter().find(|line| line.has_required(self.columns));
        let header = named.or_else(|| leading.iter().find(|line| line.is_header(self.columns)));
        (self.separator, self.is_settled) = (header.unwrap_or(first).separator, true);
        let data_start = header.map_or(first.index, |header| header.index + 1);
        header.map_or(Ok(()), |header| self.take_header(header))?;

        let blanked = (0..)
            .zip(lines)
            .map(|(at, line)| if at < data_start { &[] } else { line });
        let data = Vec::from_iter(blanked).join(&b'\n');
        self.mark = self.mark_in(&data);
        Ok(data)
    }

    /// One that has our names may have them in any order, among others.
    fn take_header(&mut self, header: &Line) -> Result<()> {
        let names = self.columns.names;
        let positions = names.map(|name| header.positions_of(name).next());
        if positions.iter().all(Option::is_none) {
            return Ok(());
        }
        for (column, name) in names.into_iter().enumerate() {
            let count = header.positions_of(name).count();
            if count > 1 || (count == 0 && column < self.columns.required) {
                let cause = format!("the header must have one column named {name}");
                return Err(Place::Line(header.index as u64 + 1).malformed(cause));
            }
        }
        (self.positions, self.width) = (positions, header.record.len());
        Ok(())
    }

    fn mark_in(&self, data: &[u8]) -> Mark {
        if self.separator == b',' && !data.contains(&b'"') {
            return Mark::Point;
        }
        let rows = Vec::from_iter(reader(data, self.separator).into_byte_records().flatten());
        let cells = rows.iter().flat_map(|row| {
            (self.positions.into_iter()).filter_map(|at| Some(row.get(at?)?.trim_ascii()))
        });
        Mark::of(cells, self.separator)
    }
}

pub(super) fn reader<R: std::io::Read>(text: R, separator: u8) -> Reader<R> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true);
    builder.delimiter(separator).from_reader(text)
}

/// That of a line such as `sep=;`, which spreadsheets take as an order.
fn stated_separator(line: &[u8]) -> Option<u8> {
    match line.strip_prefix(b"\"").unwrap_or(line) {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] => Some(*separator),
        _ => None,
    }
}

impl Line {
    fn new(index: usize, text: &[u8], separators: &[u8], columns: &Columns) -> Self {
        let cut = |&separator| {
            let record = reader(text, separator).into_byte_records().flatten().next();
            Self {
                index,
                separator,
                record: record.unwrap_or_default(),
            }
        };
        let fit = |line: &Self| (line.numbers() + line.names(columns), line.record.len());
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
        self.cells().filter_map(decimal::number).count()
    }

    fn names(&self, columns: &Columns) -> usize {
        let names = columns.names.iter();
        names.flat_map(|name| self.positions_of(name)).count()
    }

    /// A unit may follow a name, as in `x0 (m)`.
    fn positions_of(&self, name: &str) -> impl Iterator<Item = usize> {
        self.cells().enumerate().filter_map(|(at, cell)| {
            let bare = cell.split(|byte| b"([".contains(byte)).next()?.trim_ascii();
            bare.eq_ignore_ascii_case(name.as_bytes()).then_some(at)
        })
    }

    fn is_data(&self, columns: &Columns) -> bool {
        let filled = self.cells().filter(|cell| !cell.is_empty()).count();
        let starts_with_number = self.cells().next().and_then(decimal::number).is_some();
        self.numbers() >= NUMBERS_IN_DATA || (starts_with_number && filled >= columns.required)
    }

    fn has_required(&self, columns: &Columns) -> bool {
        let mut required = columns.names[..columns.required].iter();
        required.all(|name| self.positions_of(name).next().is_some())
    }

    /// Whether it has some of our names, or a word of its own for each column.
    fn is_header(&self, columns: &Columns) -> bool {
        let is_word = |cell: &&[u8]| cell.first().is_some_and(|c| !b"0123456789+-.".contains(c));
        let words = self.cells().take_while(is_word).count();
        let is_all_words =
            words == columns.names.len() && self.cells().skip(words).all(<[u8]>::is_empty);
        self.numbers() == 0 && (self.names(columns) > 0 || is_all_words)
    }
}
