//! Infers the columns of a CSV table that has no header row. Each row holds a point, or the two
//! ends of a sight line.
//!
//! The functions examine `rows`, the first few rows of the table. They report errors at
//! `first_line`, the place where the table starts.

use csv::ByteRecord;

use super::cells::{is_error_value, may_be_error_value, trimmed_cells};
use super::decimal;
use crate::Place;
use crate::error::Result;

/// Returns whether the points have no z. That is so if the third column holds text, judging by its
/// first non-empty cell.
pub(super) fn points_lack_z(rows: &[ByteRecord]) -> bool {
    rows.iter()
        .filter_map(|row| row.get(2))
        .map(<[u8]>::trim_ascii)
        .find(|cell| !cell.is_empty())
        .is_some_and(|cell| !is_meant_as_number(cell))
}

/// Returns whether the sight lines have no z, so that their columns are `x0,y0,x1,y1`. That is so
/// if the first row starts with at least four numbers, and no row starts with six.
pub(super) fn sight_lines_lack_z(rows: &[ByteRecord], first_line: &Place) -> Result<bool> {
    let Some(first_row) = rows.first() else {
        return Ok(false);
    };
    let number_count = count_leading_numbers(first_row);
    if number_count < 4 || rows.iter().any(|row| count_leading_numbers(row) >= 6) {
        return Ok(false);
    }

    let is_sixth_cell_empty = trimmed_cells(first_row)
        .nth(5)
        .is_some_and(<[u8]>::is_empty);
    if number_count == 5 && is_sixth_cell_empty {
        let cause = "five numbers and an empty cell are ambiguous: they could be x0,y0,z0,x1,y1 \
                     with no z1, or x0,y0,x1,y1 with an extra column; add a header";
        return Err(first_line.malformed(cause));
    }
    Ok(true)
}

/// Fails if the table looks like a surveyor's point file, in the column order PNEZD (point,
/// northing, easting, z, description) or PENZ.
///
/// The first column of such a file numbers the points. Either the northing or the easting may come
/// next, and nothing in the file shows which, so the user must add a header.
pub(super) fn reject_numbered_points(rows: &[ByteRecord], first_line: &Place) -> Result<()> {
    let increments = first_column_increments(rows);
    let increments_of_one = increments.iter().filter(|&&step| step == 1).count();
    let is_mostly_consecutive = 2 * increments_of_one > increments.len();

    // Point numbers may also rise with gaps. Such a column counts as point numbers only if its
    // cells are plain digits, such as `10` and `25`. With a decimal point, the values are just as
    // likely to be x coordinates.
    let starts_with_digits = |row: &ByteRecord| row[0].trim_ascii().iter().all(u8::is_ascii_digit);
    let is_rising = increments.iter().all(|&step| step > 0) && rows.iter().all(starts_with_digits);

    let counts_up = !increments.is_empty() && (is_rising || is_mostly_consecutive);
    if counts_up && rows.iter().any(|row| count_leading_numbers(row) >= 4) {
        let cause = "the first column looks like point numbers, so the order of the other columns \
                     is not known; add a header, such as point,northing,easting,elevation or x,y,z";
        return Err(first_line.malformed(cause));
    }
    Ok(())
}

/// Fails if the first column appears to number the sight lines: it counts up by one, and the first
/// row has one more number than a sight line needs.
pub(super) fn reject_numbered_lines(rows: &[ByteRecord], first_line: &Place) -> Result<()> {
    let increments = first_column_increments(rows);
    let counts_up = !increments.is_empty() && increments.iter().all(|&step| step == 1);
    if counts_up && matches!(count_leading_numbers(&rows[0]), 5 | 7) {
        let cause = "the first column looks like row numbers, not coordinates; add a header, such \
                     as line,x0,y0,z0,x1,y1,z1";
        return Err(first_line.malformed(cause));
    }
    Ok(())
}

/// Returns the differences between consecutive values in the first column. The result is empty
/// unless every value is a whole number that fits in a `u32`.
fn first_column_increments(rows: &[ByteRecord]) -> Vec<i64> {
    let whole_number = |row: &ByteRecord| {
        let number = decimal::parse(row.get(0)?.trim_ascii())?;
        (f64::from(number as u32) == number).then_some(number as i64)
    };
    let numbers: Option<Vec<i64>> = rows.iter().map(whole_number).collect();
    let numbers = numbers.unwrap_or_default();
    numbers.windows(2).map(|pair| pair[1] - pair[0]).collect()
}

fn count_leading_numbers(row: &ByteRecord) -> usize {
    trimmed_cells(row)
        .take_while(|cell| is_meant_as_number(cell))
        .count()
}

/// Returns whether a cell is a number, or a failed attempt at one, such as `1.234,5` or `#N/A`.
///
/// An invalid number must be reported as an error. If it counted as text, its whole column would
/// silently be taken for labels rather than coordinates.
fn is_meant_as_number(cell: &[u8]) -> bool {
    decimal::parse(cell).is_some()
        || decimal::parses_without_separators(cell)
        || cell.starts_with("−".as_bytes())
        || is_error_value(cell)
        || may_be_error_value(cell)
}
