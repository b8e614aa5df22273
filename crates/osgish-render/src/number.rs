//! Number formatting for labels and messages.

/// Formats a number to at most nine significant digits, with no trailing zeros.
///
/// Nine digits resolve centimetres in coordinates as large as the Earth's radius.
pub fn format_number(number: f64) -> String {
    // Adding 0.0 turns -0.0 into 0.0.
    let rounded = format!("{number:.8e}").parse().unwrap_or(number) + 0.0;
    format!("{rounded:?}").trim_end_matches(".0").into()
}
