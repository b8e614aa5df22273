//! Parses the XML of photogrammetry metadata and of side files.

use roxmltree::Document;

use crate::Place;
use crate::error::Result;

/// Parses an XML document, ignoring any NUL characters at its end.
pub(crate) fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse(text.trim_end_matches('\0')).map_err(|error| {
        let cause = format!("not sound XML: {}", error.to_string().escape_debug());
        Place::Line(error.pos().row.into()).malformed(cause)
    })
}
