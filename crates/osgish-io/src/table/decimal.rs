//! Parses numbers that have a decimal point or a decimal comma.
//!
//! Both characters are also used as thousands separators, so a cell such as `1,234` is ambiguous.

/// The character between the whole part and the fraction in a table's numbers.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum DecimalSeparator {
    Point,
    Comma,
}

impl DecimalSeparator {
    /// Detects the decimal separator from a sample of a table's cells.
    ///
    /// One unambiguous cell, such as `0,5`, is enough to select the comma. Ambiguous cells such as
    /// `1,234` select it only if the delimiter is a semicolon and no number contains a point. In
    /// every other case, the result is the point.
    pub(super) fn detect<'a>(cells: impl Iterator<Item = &'a [u8]>, delimiter: u8) -> Self {
        let mut has_commas = false;
        let mut has_points = false;
        for cell in cells.filter(|cell| parse(cell).is_some()) {
            if cell.contains(&b',') && !may_be_thousands(cell, b',') {
                return Self::Comma;
            }
            has_commas |= cell.contains(&b',');
            has_points |= cell.contains(&b'.');
        }
        if delimiter == b';' && has_commas && !has_points {
            Self::Comma
        } else {
            Self::Point
        }
    }

    /// Returns whether a cell is ambiguous in a table that uses this decimal separator.
    ///
    /// A cell's decimal separator may differ from the table's. Such a cell is ambiguous if its
    /// separator could also be a thousands separator. For example, `1,234` is ambiguous if the
    /// table uses decimal points, and `1.234` is ambiguous if the table uses decimal commas.
    pub(super) fn is_ambiguous(self, cell: &[u8]) -> bool {
        match self {
            Self::Point => may_be_thousands(cell, b','),
            Self::Comma => may_be_thousands(cell, b'.'),
        }
    }
}

/// Parses a number with either decimal separator. The Unicode minus sign (U+2212) is accepted.
pub(super) fn parse(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    if text.ends_with(',') {
        return None;
    }
    text.replace(',', ".").replace('−', "-").parse().ok()
}

/// Returns whether a cell becomes a number once its points, commas, apostrophes and spaces are
/// removed. This identifies a number with thousands separators, such as `1.234,5`.
pub(super) fn parses_without_separators(cell: &[u8]) -> bool {
    let is_separator = |character: char| character.is_whitespace() || ".,'".contains(character);
    let digits = String::from_utf8_lossy(cell).replace(is_separator, "");
    parse(digits.as_bytes()).is_some()
}

/// Returns whether `separator` could be a thousands separator in a cell. That needs one to three
/// digits, with no leading zero, before the separator, and exactly three digits after it.
fn may_be_thousands(cell: &[u8], separator: u8) -> bool {
    let sign_length = cell
        .iter()
        .take_while(|byte| "+-−".as_bytes().contains(byte))
        .count();
    let [b'1'..=b'9', thousands @ .., found, hundreds, tens, ones] = &cell[sign_length..] else {
        return false;
    };
    let mut digits = thousands.iter().chain([hundreds, tens, ones]);
    *found == separator && thousands.len() < 3 && digits.all(u8::is_ascii_digit)
}
