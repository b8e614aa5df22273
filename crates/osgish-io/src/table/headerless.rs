//! Works out the columns of a table of points or sight lines from its first rows alone.

use csv::ByteRecord;

use super::decimal;
use crate::Place;
use crate::error::Result;

/// The column indices of `x0,y0,z0,x1,y1,z1` in rows that have no z.
pub(super) const WITHOUT_Z: [Option<usize>; 6] = [Some(0), Some(1), None, Some(2), Some(3), None];

/// Returns whether a cell is meant as a number. A damaged one must be an error, and not a name.
pub(super) fn is_meant_as_number(cell: &[u8]) -> bool {
    decimal::number(cell).is_some()
        || decimal::is_grouped(cell)
        || cell.starts_with("−".as_bytes())
        || is_error_value(cell)
        || may_be_error_value(cell)
}

/// Some languages' error values are a hash and a word in capitals, as `#YOK` is. A heading can look the same.
fn may_be_error_value(cell: &[u8]) -> bool {
    let is_foreign = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    matches!(cell, [b'#', word @ ..] if !word.is_empty() && !word.iter().any(is_foreign))
}

/// Returns whether a cell is a spreadsheet's error value in any language, such as `#N/A`, `#DIV/0!`,
/// `#NV` or `Err:502`, or the hashes of a column that was too narrow.
pub(super) fn is_error_value(cell: &[u8]) -> bool {
    match cell {
        [b'#', b'N', b'V' | b'B'] | [b'E', b'r', b'r', b':', b'0'..=b'9', ..] => true,
        [b'#', _, ..] if !cell.contains(&b' ') => {
            cell.ends_with(b"!")
                || cell.ends_with(b"?")
                || cell.contains(&b'/')
                || cell.ends_with(b"##")
        }
        _ => false,
    }
}

fn leading_numbers(row: &ByteRecord) -> usize {
    let cells = row.iter().map(<[u8]>::trim_ascii);
    cells.take_while(|cell| is_meant_as_number(cell)).count()
}

/// Returns whether sight lines are `x0,y0,x1,y1`: their rows start with four numbers, and not six.
pub(super) fn sight_lines_lack_z(rows: &[ByteRecord], first_line: &Place) -> Result<bool> {
    let Some(first) = rows.first() else {
        return Ok(false);
    };
    let count = leading_numbers(first);
    if count < 4 || rows.iter().any(|row| leading_numbers(row) >= 6) {
        return Ok(false);
    }
    if count == 5
        && first
            .get(5)
            .is_some_and(|cell| cell.trim_ascii().is_empty())
    {
        let cause = "five numbers and an empty cell could be x0,y0,z0,x1,y1 or x0,y0,x1,y1 and \
                     one more; add a header";
        return Err(first_line.malformed(cause));
    }
    Ok(true)
}

/// Refuses a survey point file (PNEZD or PENZ), whose first column is the point's number and whose
/// order of northing and easting cannot be known.
pub(super) fn refuse_numbered_points(rows: &[ByteRecord], first_line: &Place) -> Result<()> {
    let steps = steps_of_first_column(rows);
    let ones = steps.iter().filter(|&&step| step == 1).count();
    // Rising numbers with gaps may as well be x, if they are written as fractions are.
    let is_integer = |row: &ByteRecord| row[0].trim_ascii().iter().all(u8::is_ascii_digit);
    let rises = steps.iter().all(|&step| step > 0) && rows.iter().all(is_integer);
    let counts_up = !steps.is_empty() && (rises || 2 * ones > steps.len());
    if counts_up && rows.iter().any(|row| leading_numbers(row) >= 4) {
        let cause = "the first column counts up as point numbers do, so the order of the rest is not \
                     known; add a header, such as point,northing,easting,elevation or x,y,z";
        return Err(first_line.malformed(cause));
    }
    Ok(())
}

/// Refuses sight lines that have one number too many, and whose first column counts up by one.
pub(super) fn refuse_numbered_lines(rows: &[ByteRecord], first_line: &Place) -> Result<()> {
    let steps = steps_of_first_column(rows);
    let counts_up = !steps.is_empty() && steps.iter().all(|&step| step == 1);
    if counts_up && matches!(leading_numbers(&rows[0]), 5 | 7) {
        let cause = "the first column counts up as line numbers do; add a header, such as \
                     line,x0,y0,z0,x1,y1,z1";
        return Err(first_line.malformed(cause));
    }
    Ok(())
}

/// Returns the differences down the first column, or none unless it has only whole numbers.
fn steps_of_first_column(rows: &[ByteRecord]) -> Vec<i64> {
    let whole_number = |row: &ByteRecord| {
        let number = decimal::number(row.get(0)?.trim_ascii())?;
        (f64::from(number as u32) == number).then_some(number as i64)
    };
    let numbers: Option<Vec<i64>> = rows.iter().map(whole_number).collect();
    let numbers = numbers.unwrap_or_default();
    numbers.windows(2).map(|pair| pair[1] - pair[0]).collect()
}
