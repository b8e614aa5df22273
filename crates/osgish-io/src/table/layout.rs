//! How a table was saved, as its first lines show: separator, titles, header and decimal mark.

use csv::ByteRecord;

use super::decimal::{self, Mark};
use super::line::{Line, filled_width, reader};
use crate::error::Result;
use crate::text::decoded;
use crate::{Place, limits};

/// Of two that fit a line equally well, the later is taken.
const SEPARATORS: [u8; 3] = *b",\t;";

/// How many filled lines are searched for a header.
const MOST_TITLES: usize = 50;

/// The columns of a kind of table, in their order when there is no header.
pub(super) struct Columns {
    pub(super) names: &'static [&'static str],
    /// What else a header may call them all.
    pub(super) other_names: &'static [&'static [&'static str]],
    /// The later ones may be left out.
    pub(super) required: usize,
    pub(super) further: Further,
}

/// What becomes of other columns.
#[derive(PartialEq)]
pub(super) enum Further {
    /// There may be such only under a header.
    Skipped,
    Kept,
}

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) columns: &'static Columns,
    /// Where the table has each column.
    pub(super) positions: Vec<Option<usize>>,
    /// Where it has each further one that is kept, and its name.
    pub(super) further: Vec<(usize, String)>,
    pub(super) width: usize,
    pub(super) separator: u8,
    pub(super) mark: Mark,
    /// Whether the first row, which may be a header, has gone by.
    pub(super) is_settled: bool,
}

impl Layout {
    pub(super) fn new(columns: &'static Columns) -> Self {
        Self {
            columns,
            positions: (0..columns.names.len()).map(Some).collect(),
            further: Vec::new(),
            width: columns.names.len(),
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
        if self.columns.further == Further::Kept {
            self.find_further(header, &self.rows_in(&data))?;
        }
        self.mark = self.mark_in(&data);
        Ok(data)
    }

    /// One that has our names may have them in any order, among others.
    fn take_header(&mut self, header: &Line) -> Result<()> {
        let names = header.names_for(self.columns);
        let positions = Vec::from_iter(names.iter().map(|name| header.positions_of(name).next()));
        if positions.iter().all(Option::is_none) {
            return Ok(());
        }
        for (column, name) in names.iter().enumerate() {
            let count = header.positions_of(name).count();
            if count > 1 || (count == 0 && column < self.columns.required) {
                let cause = format!("the header must have one column named {name}");
                return Err(Place::Line(header.index as u64 + 1).malformed(cause));
            }
        }
        (self.positions, self.width) = (positions, header.record.len());
        Ok(())
    }

    /// The first rows say how many there are, where no header does.
    fn find_further(&mut self, header: Option<&Line>, rows: &[ByteRecord]) -> Result<()> {
        let widest = rows.iter().map(filled_width).max().unwrap_or(0);
        if let Some(Line { record, .. }) = header {
            self.width = widest.clamp(filled_width(record), record.len());
        } else {
            self.width = self.width.max(widest);
            // A column that may be left out is another if it starts with a word.
            for position in &mut self.positions[self.columns.required..] {
                let cells = rows.iter().filter_map(|row| row.get((*position)?));
                let first = cells.map(<[u8]>::trim_ascii).find(|cell| !cell.is_empty());
                position.take_if(|_| first.is_some_and(|cell| !looks_like_a_number(cell)));
            }
        }
        if self.width > self.columns.names.len() + limits::FURTHER_COLUMNS {
            let cause = format!("more than {} further columns", limits::FURTHER_COLUMNS);
            return Err(Place::File.too_large(cause));
        }
        let named = |at: usize| match header.map(|header| header.record[at].trim_ascii()) {
            None | Some([]) => (at, format!("column{}", at + 1)),
            Some(name) => (at, decoded(name).0),
        };
        let further = (0..self.width).filter(|&at| !self.positions.contains(&Some(at)));
        self.further = further.map(named).collect();
        Ok(())
    }

    fn rows_in(&self, data: &[u8]) -> Vec<ByteRecord> {
        Vec::from_iter(reader(data, self.separator).into_byte_records().flatten())
    }

    fn mark_in(&self, data: &[u8]) -> Mark {
        if self.separator == b',' && !data.contains(&b'"') {
            return Mark::Point;
        }
        let rows = self.rows_in(data);
        let cells = rows.iter().flat_map(|row| {
            (self.positions.iter()).filter_map(|&at| Some(row.get(at?)?.trim_ascii()))
        });
        Mark::of(cells, self.separator)
    }
}

/// A damaged number must be an error, and not a name.
fn looks_like_a_number(cell: &[u8]) -> bool {
    decimal::number(cell).is_some() || decimal::is_grouped(cell) || cell.starts_with("−".as_bytes())
}

/// That of a line such as `sep=;`, which spreadsheets take as an order.
fn stated_separator(line: &[u8]) -> Option<u8> {
    match line.strip_prefix(b"\"").unwrap_or(line) {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] => Some(*separator),
        _ => None,
    }
}
