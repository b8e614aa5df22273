//! Parses XML metadata, such as a photogrammetry survey's `metadata.xml` or an elevation grid's
//! `.aux.xml`.

use roxmltree::Document;

use crate::Place;
use crate::error::Result;

/// Parses an XML document, ignoring any NUL characters at its end.
pub(crate) fn parse(text: &str) -> Result<Document<'_>> {
    Document::parse(text.trim_end_matches('\0')).map_err(|error| {
        let cause = format!("not valid XML: {}", error.to_string().escape_debug());
        Place::Line(error.pos().row.into()).malformed(cause)
    })
}
