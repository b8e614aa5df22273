//! How a table was saved, as its first lines show: separator, titles, header and decimal mark.

use csv::ByteRecord;
use osgish_intersect::terrain::Coordinates;

use super::columns::{self, Columns, Further};
use super::decimal::Mark;
use super::headerless::{self, WITHOUT_Z, is_meant_as_number};
use super::line::{Line, filled_width, is_total, reader};
use super::quotes::{self, count_line_feeds};
use crate::error::Result;
use crate::{Place, limits};

/// Of two that fit a line equally well, the later is taken.
const SEPARATORS: [u8; 3] = *b",\t;";

/// How many filled lines are searched for a header.
const MOST_TITLES: usize = 50;

#[derive(Clone)]
pub(super) struct Layout {
    pub(super) columns: &'static Columns,
    /// Where the table has each column.
    pub(super) positions: Vec<Option<usize>>,
    /// Each column's name in the header, or else its default name.
    pub(super) names: Vec<String>,
    /// The coordinate frame that the header's names imply.
    pub(super) coordinates: Coordinates,
    /// The index and the raw name of each further column that is kept.
    pub(super) further: Vec<(usize, Vec<u8>)>,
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
            names: columns.names.iter().map(|&name| name.into()).collect(),
            coordinates: Coordinates::Scene,
            further: Vec::new(),
            width: columns.names.len(),
            separator: b',',
            mark: Mark::Point,
            is_settled: false,
        }
    }

    /// Returns the separator, or those that it may turn out to be.
    pub(super) fn separators(&self) -> &[u8] {
        if self.is_settled {
            std::slice::from_ref(&self.separator)
        } else {
            &SEPARATORS
        }
    }

    /// Learns from the start of the table, and returns it with the lines above the data blank.
    pub(super) fn settle(&mut self, mut text: &[u8]) -> Result<Vec<u8>> {
        // Some programs add a mark at each save, and `csv` would take a lone one for the end.
        while let Some(rest) = text.strip_prefix("\u{feff}".as_bytes()) {
            text = rest;
        }
        let rows = quotes::rows(text, &SEPARATORS);
        let lines: Vec<&[u8]> = rows.map(|row| &text[row.bytes]).collect();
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
            return Ok(vec![b'\n'; count_line_feeds(text)]);
        };
        // Only what is above a header is a title, so that a damaged first row is never dropped.
        let named = leading.iter().find(|line| line.has_required(self.columns));
        let header = named.or_else(|| leading.iter().find(|line| line.is_header(self.columns)));
        (self.separator, self.is_settled) = (header.unwrap_or(first).separator, true);
        let data_start = header.map_or(first.index, |header| header.index + 1);
        let breaks_before = |index: usize| {
            let within: usize = lines[..index]
                .iter()
                .map(|line| count_line_feeds(line))
                .sum();
            index + within
        };
        let place_of = |index| Place::Line(breaks_before(index) as u64 + 1);
        if let Some(header) = header {
            self.take_header(header, &place_of(header.index))?;
        }

        let mut data = vec![b'\n'; breaks_before(data_start).min(count_line_feeds(text))];
        data.extend(lines[data_start..].join(&b'\n'));
        if self.columns.further == Further::Kept {
            let rows = self.rows_in(&data);
            if header.is_none() {
                self.infer_columns(&rows, &place_of(data_start))?;
            }
            self.find_further(header, &rows)?;
        }
        self.mark = self.mark_in(&data);
        Ok(data)
    }

    /// Maps a header's columns. Recognised names may come in any order, among others.
    fn take_header(&mut self, header: &Line, place: &Place) -> Result<()> {
        let naming = header.naming(self.columns);
        let found: Vec<Option<&String>> = naming
            .names
            .iter()
            .map(|names| header.first_of(names))
            .collect();
        if found.iter().all(Option::is_none) {
            self.take_foreign_header(header, place)?;
        } else {
            for (column, found) in found.into_iter().enumerate() {
                let name = found.unwrap_or(&naming.names[column][0]);
                let count = header.positions_of(name).count();
                if count > 1 || (count == 0 && !self.columns.optional.contains(&column)) {
                    let cause = format!("the header must have one column named {name}");
                    return Err(place.malformed(cause));
                }
                self.positions[column] = header.positions_of(name).next();
                self.names[column].clone_from(name);
            }
            self.coordinates = naming.coordinates;
            self.width = header.record.len();
        }
        if self.coordinates == Coordinates::LonLat && self.columns.further == Further::Skipped {
            let cause =
                "segments are in the scene's own coordinates, and not in longitude and latitude";
            return Err(place.unsupported(cause));
        }
        Ok(())
    }

    /// The columns under a header of other words go by position, but for a pair such as `lat_dd,lon_dd`.
    fn take_foreign_header(&mut self, header: &Line, place: &Place) -> Result<()> {
        if self.columns.has_two_points() && filled_width(&header.record) == 4 {
            self.positions = WITHOUT_Z.into();
        }
        for point in self
            .positions
            .chunks_mut(3)
            .take(self.columns.suffixes.len())
        {
            let heading = |column: usize| header.record.get(point[column]?);
            let Some(guess) =
                columns::guess([0, 1, 2].map(|column| heading(column).unwrap_or_default()))
            else {
                continue;
            };
            if guess.is_z_doubtful {
                let names = self.columns.names.join(",");
                return Err(place.malformed(format!(
                    "the header's columns are not in the order {names}; name them so, or as in lon0,lat0,lon1,lat1"
                )));
            }
            self.coordinates = guess.coordinates;
            if guess.is_y_first {
                point.swap(0, 1);
            }
        }
        Ok(())
    }

    /// Finds from the rows alone whether they have a z.
    fn infer_columns(&mut self, rows: &[ByteRecord], first_line: &Place) -> Result<()> {
        if self.columns.has_two_points() {
            headerless::refuse_numbered_lines(rows, first_line)?;
            if headerless::sight_lines_lack_z(rows, first_line)? {
                self.positions = WITHOUT_Z.into();
                self.width = 4;
            }
            return Ok(());
        }
        headerless::refuse_numbered_points(rows, first_line)?;
        // A third column that starts with a word is not z.
        let mut cells = rows
            .iter()
            .filter_map(|row| row.get(2))
            .map(<[u8]>::trim_ascii);
        if cells
            .find(|cell| !cell.is_empty())
            .is_some_and(|cell| !is_meant_as_number(cell))
        {
            self.positions[2] = None;
        }
        Ok(())
    }

    /// The first rows say how many there are, where no header does.
    fn find_further(&mut self, header: Option<&Line>, rows: &[ByteRecord]) -> Result<()> {
        let widest = rows.iter().map(filled_width).max().unwrap_or(0);
        self.width = match header {
            Some(Line { record, .. }) => widest.clamp(filled_width(record), record.len()),
            None => self.width.max(widest),
        };
        if self.width > self.columns.names.len() + limits::MAX_EXTRA_COLUMNS {
            let cause = format!("more than {} further columns", limits::MAX_EXTRA_COLUMNS);
            return Err(Place::File.too_large(cause));
        }
        let named = |at: usize| match header.map(|header| header.record[at].trim_ascii()) {
            None | Some([]) => (at, format!("column{}", at + 1).into_bytes()),
            Some(name) => (at, name.to_vec()),
        };
        let is_further = |&at: &usize| {
            let column = self
                .positions
                .iter()
                .position(|&position| position == Some(at));
            column.is_none_or(|column| columns::is_copied(&self.names[column]))
        };
        self.further = (0..self.width).filter(is_further).map(named).collect();
        Ok(())
    }

    /// Returns the rows that say something about the columns: neither blank ones nor totals.
    fn rows_in(&self, data: &[u8]) -> Vec<ByteRecord> {
        let rows = reader(data, self.separator).into_byte_records().flatten();
        let mut rows: Vec<ByteRecord> = rows.filter(|row| filled_width(row) > 0).collect();
        rows.pop_if(|row| is_total(row));
        rows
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

/// Returns the separator that a line such as `sep=;` declares to a spreadsheet.
fn stated_separator(line: &[u8]) -> Option<u8> {
    match line.strip_prefix(b"\"").unwrap_or(line) {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', separator, ..] => Some(*separator),
        _ => None,
    }
}
