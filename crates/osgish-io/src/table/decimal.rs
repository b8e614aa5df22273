//! Numbers with a decimal point or a decimal comma. Either mark is also used between thousands.

/// The mark that a table's numbers have before their fractions.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mark {
    Point,
    Comma,
}

impl Mark {
    /// What the cells show. Only a table between semicolons is taken to have commas without proof.
    pub(super) fn of<'a>(cells: impl Iterator<Item = &'a [u8]>, separator: u8) -> Self {
        let (mut has_commas, mut has_points) = (false, false);
        for cell in cells.filter(|cell| number(cell).is_some()) {
            if cell.contains(&b',') && !may_be_thousands(cell, b',') {
                return Self::Comma;
            }
            has_commas |= cell.contains(&b',');
            has_points |= cell.contains(&b'.');
        }
        match separator {
            b';' if has_commas && !has_points => Self::Comma,
            _ => Self::Point,
        }
    }

    /// Whether the cell has the other mark just where it would part thousands.
    pub(super) fn finds_ambiguous(self, cell: &[u8]) -> bool {
        match self {
            Self::Point => may_be_thousands(cell, b','),
            Self::Comma => may_be_thousands(cell, b'.'),
        }
    }
}

/// With either mark, and with the minus sign of typeset text too.
pub(super) fn number(cell: &[u8]) -> Option<f64> {
    let text = str::from_utf8(cell).ok()?;
    let plain = text.replace(',', ".").replace('−', "-");
    plain.parse().ok().filter(|_| !text.ends_with(','))
}

/// Whether a cell that is no number would be one without its marks and spaces, as `1.234,5`.
pub(super) fn is_grouped(cell: &[u8]) -> bool {
    let is_mark = |c: char| c.is_whitespace() || ".,'".contains(c);
    let bare = String::from_utf8_lossy(cell).replace(is_mark, "");
    number(bare.as_bytes()).is_some()
}

fn may_be_thousands(cell: &[u8], mark: u8) -> bool {
    let sign = cell
        .iter()
        .take_while(|byte| "+-−".as_bytes().contains(byte));
    let unsigned = &cell[sign.count()..];
    matches!(unsigned, [b'1'..=b'9', more @ .., found, a, b, c]
        if *found == mark && more.len() < 3 && more.iter().chain([a, b, c]).all(u8::is_ascii_digit))
}
