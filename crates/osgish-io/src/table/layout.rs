//! Detects a CSV table's layout from its first chunk of rows. The layout is the delimiter, any
//! title lines, the header row, the order of the columns and the decimal separator.

use csv::ByteRecord;
use osgish_intersect::terrain::Coordinates;

use super::cells::{csv_reader, is_total_row, used_width};
use super::decimal::DecimalSeparator;
use super::headerless;
use super::leading_line::LeadingLine;
use super::quotes::{count_line_feeds, row_spans};
use super::schema::{ExtraColumns, Schema, guess_axes, is_kept_z_name};
use super::spaces;
use crate::Place;
use crate::error::Result;
use crate::limits::MAX_EXTRA_COLUMNS;

/// The delimiters that are detected. If two fit a line equally well, the later one is used.
const DELIMITERS: [u8; 3] = *b",\t;";

/// The number of non-blank lines that are searched for a header row.
const MAX_LEADING_LINES: usize = 50;

/// The value of [`Layout::cell_indices`] for a table whose rows are `x0,y0,x1,y1`, with no `z0` or
/// `z1`.
const CELL_INDICES_WITHOUT_Z: [Option<usize>; 6] = [Some(0), Some(1), None, Some(2), Some(3), None];

const UTF8_BOM: &[u8] = "\u{feff}".as_bytes();

/// The CSV dialect of one table, and the position of each column that the reader expects. A
/// [`Schema`] lists those columns.
#[derive(Clone)]
pub(super) struct Layout {
    pub(super) schema: &'static Schema,
    /// For each column of the schema, the index of its cell in a row. `None` if the table omits
    /// the column.
    pub(super) cell_indices: Vec<Option<usize>>,
    /// For each column of the schema, its name in the header, or else its default name.
    pub(super) names: Vec<String>,
    /// The kind of coordinates that the header's names imply, such as longitude and latitude.
    pub(super) coordinates: Coordinates,
    pub(super) extra_columns: Vec<ExtraColumn>,
    /// The number of cells that a row may use. Any cells beyond this must be empty.
    pub(super) width: usize,
    pub(super) delimiter: u8,
    /// Whether the file has spaces between its cells. Each chunk is then rewritten with tabs.
    pub(super) is_space_separated: bool,
    pub(super) decimal_separator: DecimalSeparator,
    /// Whether [`detect`](Self::detect) has found a non-blank line. Until then, the other fields
    /// hold defaults.
    pub(super) is_detected: bool,
}

/// A column, such as an id or a name, whose cells are returned unparsed with each row.
#[derive(Clone)]
pub(super) struct ExtraColumn {
    pub(super) cell_index: usize,
    /// The column's name, in the table's own encoding.
    pub(super) name: Vec<u8>,
}

impl Layout {
    /// Returns the default layout: the schema's columns in order, with commas and decimal points.
    pub(super) fn new(schema: &'static Schema) -> Self {
        Self {
            schema,
            cell_indices: (0..schema.names.len()).map(Some).collect(),
            names: schema.names.iter().map(|&name| name.into()).collect(),
            coordinates: Coordinates::Scene,
            extra_columns: Vec::new(),
            width: schema.names.len(),
            delimiter: b',',
            is_space_separated: false,
            decimal_separator: DecimalSeparator::Point,
            is_detected: false,
        }
    }

    /// Returns the table's delimiter, or every candidate if the layout has not been detected yet.
    pub(super) fn possible_delimiters(&self) -> &[u8] {
        if self.is_detected {
            std::slice::from_ref(&self.delimiter)
        } else {
            &DELIMITERS
        }
    }

    /// Detects the layout from the table's first chunk, and returns the chunk's data rows.
    ///
    /// The lines above the data are returned as empty lines, which preserves the line numbers. If
    /// the chunk is entirely blank, the layout stays undetected.
    pub(super) fn detect(&mut self, mut text: &[u8]) -> Result<Vec<u8>> {
        // Some programs add another byte-order mark (BOM) each time they save. Remove every leading
        // BOM, because if the `csv` crate's input holds only a BOM, the crate assumes that the file
        // has ended.
        while let Some(rest) = text.strip_prefix(UTF8_BOM) {
            text = rest;
        }
        let with_tabs = spaces::first_chunk_with_tabs(text);
        self.is_space_separated = with_tabs.is_some();
        let text = with_tabs.as_deref().unwrap_or(text);
        let lines: Vec<&[u8]> = row_spans(text, &DELIMITERS)
            .map(|row| &text[row.bytes])
            .collect();
        let line_feeds_before = |index: usize| {
            let inside_cells = lines[..index].iter().map(|line| count_line_feeds(line));
            index + inside_cells.sum::<usize>()
        };
        let place_of = |index| Place::Line(line_feeds_before(index) as u64 + 1);

        // Find the header row and the delimiter.
        let leading_lines = split_leading_lines(&lines, self.schema);
        let Some(first_line) = leading_lines.first() else {
            return Ok(vec![b'\n'; count_line_feeds(text)]);
        };
        let header = find_header(&leading_lines, self.schema);
        self.delimiter = header.unwrap_or(first_line).delimiter;
        self.is_detected = true;
        if let Some(header) = header {
            self.apply_header(header, &place_of(header.index))?;
        }

        // Blank out the lines above the data. A table with no header is assumed to have no title
        // lines, so that a damaged first row is never skipped as a title.
        let data_start = header.map_or(first_line.index, |header| header.index + 1);
        let mut data = vec![b'\n'; line_feeds_before(data_start).min(count_line_feeds(text))];
        data.extend(lines[data_start..].join(&b'\n'));

        // Infer the rest of the layout from the data.
        if self.schema.extra_columns == ExtraColumns::Keep {
            let rows = self.sample_rows(&data);
            if header.is_none() {
                self.infer_z_columns(&rows, &place_of(data_start))?;
            }
            self.find_extra_columns(header, &rows)?;
        }
        self.decimal_separator = self.detect_decimal_separator(&data);
        Ok(data)
    }

    /// Maps the schema's columns to a header's cells. Columns with standard names, such as `x` or
    /// `lon`, may be in any order, and among other columns.
    fn apply_header(&mut self, header: &LeadingLine, place: &Place) -> Result<()> {
        let name_set = header.name_set(self.schema);
        let found_names: Vec<Option<&String>> = name_set
            .names
            .iter()
            .map(|names| header.find_name(names))
            .collect();

        if found_names.iter().all(Option::is_none) {
            self.apply_nonstandard_header(header, place)?;
        } else {
            for (column, found_name) in found_names.into_iter().enumerate() {
                let name = found_name.unwrap_or(&name_set.names[column][0]);
                let count = header.indices_of(name).count();
                if count > 1 || (count == 0 && !self.schema.optional.contains(&column)) {
                    let cause = format!("the header must have one column named {name}");
                    return Err(place.malformed(cause));
                }
                self.cell_indices[column] = header.indices_of(name).next();
                self.names[column].clone_from(name);
            }
            self.coordinates = name_set.coordinates;
            self.width = header.record.len();
        }

        // Reject segments in longitude and latitude. `ExtraColumns::Skip` identifies a table of
        // segments here, because every other kind of table with coordinates keeps its extra
        // columns.
        let holds_segments = self.schema.extra_columns == ExtraColumns::Skip;
        if holds_segments && self.coordinates == Coordinates::LonLat {
            let cause =
                "segments must be in the scene's own coordinates, not in longitude and latitude";
            return Err(place.unsupported(cause));
        }
        Ok(())
    }

    /// Maps the columns of a header that has no standard names.
    ///
    /// The columns are taken in the default order. But keywords in the names can change that:
    /// `lat_dd,lon_dd` puts y before x, and selects longitude and latitude.
    fn apply_nonstandard_header(&mut self, header: &LeadingLine, place: &Place) -> Result<()> {
        if self.schema.has_two_points() && used_width(&header.record) == 4 {
            self.cell_indices = CELL_INDICES_WITHOUT_Z.into();
        }
        let point_count = self.schema.point_suffixes.len();
        for xyz_indices in self.cell_indices.chunks_mut(3).take(point_count) {
            let names = [0, 1, 2].map(|axis| {
                xyz_indices[axis]
                    .and_then(|index| header.record.get(index))
                    .unwrap_or_default()
            });
            let Some(guess) = guess_axes(names) else {
                continue;
            };
            if guess.is_third_horizontal {
                let default_order = self.schema.names.join(",");
                return Err(place.malformed(format!(
                    "the header's columns are not in the order {default_order}; use those names, \
                     or names such as lon0,lat0,lon1,lat1"
                )));
            }
            self.coordinates = guess.coordinates;
            if guess.is_y_first {
                xyz_indices.swap(0, 1);
            }
        }
        Ok(())
    }

    /// Infers whether a table with no header has z columns.
    fn infer_z_columns(&mut self, rows: &[ByteRecord], first_line: &Place) -> Result<()> {
        if self.schema.has_two_points() {
            headerless::reject_numbered_lines(rows, first_line)?;
            if headerless::sight_lines_lack_z(rows, first_line)? {
                self.cell_indices = CELL_INDICES_WITHOUT_Z.into();
                self.width = 4;
            }
        } else {
            headerless::reject_numbered_points(rows, first_line)?;
            if headerless::points_lack_z(rows) {
                self.cell_indices[2] = None;
            }
        }
        Ok(())
    }

    /// Sets the table's width from the header and the sample rows, and lists the extra columns.
    fn find_extra_columns(
        &mut self,
        header: Option<&LeadingLine>,
        rows: &[ByteRecord],
    ) -> Result<()> {
        let header = header.map(|line| &line.record);
        let widest_row = rows.iter().map(used_width).max().unwrap_or(0);
        self.width = match header {
            // A header may end with empty cells. Each counts as a column only if the data rows
            // reach it.
            Some(header) => widest_row.clamp(used_width(header), header.len()),
            None => self.width.max(widest_row),
        };
        if self.width > self.schema.names.len() + MAX_EXTRA_COLUMNS {
            let cause = format!("more than {MAX_EXTRA_COLUMNS} extra columns");
            return Err(Place::File.too_large(cause));
        }

        self.extra_columns = (0..self.width)
            .filter(|&cell_index| self.is_extra_column(cell_index))
            .map(|cell_index| {
                let name = match header.map(|header| header[cell_index].trim_ascii()) {
                    None | Some([]) => format!("column{}", cell_index + 1).into_bytes(),
                    Some(name) => name.to_vec(),
                };
                ExtraColumn { cell_index, name }
            })
            .collect();
        Ok(())
    }

    fn is_extra_column(&self, cell_index: usize) -> bool {
        let schema_column = self
            .cell_indices
            .iter()
            .position(|&index| index == Some(cell_index));
        schema_column.is_none_or(|column| is_kept_z_name(&self.names[column]))
    }

    fn detect_decimal_separator(&self, data: &[u8]) -> DecimalSeparator {
        // In a comma-delimited table, a decimal comma can only appear inside quotes.
        if self.delimiter == b',' && !data.contains(&b'"') {
            return DecimalSeparator::Point;
        }
        let rows = self.sample_rows(data);
        let schema_cells = rows.iter().flat_map(|row| {
            self.cell_indices
                .iter()
                .flatten()
                .filter_map(|&index| row.get(index))
        });
        DecimalSeparator::detect(schema_cells.map(<[u8]>::trim_ascii), self.delimiter)
    }

    /// Returns the rows that the layout is inferred from. Blank rows and a final row of totals are
    /// left out.
    fn sample_rows(&self, data: &[u8]) -> Vec<ByteRecord> {
        let mut rows: Vec<ByteRecord> = csv_reader(data, self.delimiter)
            .into_byte_records()
            .flatten()
            .filter(|row| used_width(row) > 0)
            .collect();
        rows.pop_if(|row| is_total_row(row));
        rows
    }
}

/// Splits the first non-blank lines into cells. Stops after a row of data, or after a header that
/// names all the required columns.
fn split_leading_lines(lines: &[&[u8]], schema: &Schema) -> Vec<LeadingLine> {
    let mut start = 0;
    let mut delimiters = DELIMITERS.to_vec();
    if let Some(index) = lines.iter().position(|line| !line.trim_ascii().is_empty())
        && let Some(delimiter) = declared_delimiter(lines[index])
    {
        start = index + 1;
        delimiters = vec![delimiter];
    }

    let is_blank = |line: &[u8]| line.iter().all(|byte| b" \t,;\"".contains(byte));
    let non_blank_indices = (start..lines.len()).filter(|&index| !is_blank(lines[index]));
    let mut leading_lines = Vec::new();
    for index in non_blank_indices.take(MAX_LEADING_LINES) {
        let line = LeadingLine::new(index, lines[index], &delimiters, schema);
        let is_last = line.is_data(schema) || line.names_required_columns(schema);
        leading_lines.push(line);
        if is_last {
            break;
        }
    }
    leading_lines
}

/// Returns the delimiter that a line such as `sep=;` declares, by Excel's convention.
fn declared_delimiter(line: &[u8]) -> Option<u8> {
    match line.strip_prefix(b"\"").unwrap_or(line) {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] => Some(*delimiter),
        _ => None,
    }
}

/// Returns the line that names all the required columns, or else the first line that looks like a
/// header.
fn find_header<'a>(lines: &'a [LeadingLine], schema: &Schema) -> Option<&'a LeadingLine> {
    lines
        .iter()
        .find(|line| line.names_required_columns(schema))
        .or_else(|| lines.iter().find(|line| line.looks_like_header(schema)))
}
