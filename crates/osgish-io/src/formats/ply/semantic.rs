//! Maps the conventional names of PLY elements and properties to their meanings.

use super::header::Element;
use crate::error::{Result, quoted};
use crate::import::Import;

/// The meaning of a property. A `usize` is the index of a component, such as 1 for y or green.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Semantic {
    Position(usize),
    Normal(usize),
    Uv(usize),
    Color(usize),
    /// A list of the vertex indices of a face.
    FaceIndices,
    /// A list with a u and a v for each corner of a face.
    FaceUvs,
    /// A list of the vertex indices of one or more triangle strips.
    StripIndices,
    /// The vertex index of one end of an edge.
    EdgeVertex(usize),
    /// A property that is read and discarded.
    Skipped,
}

/// Returns the meaning of each of an element's properties, and warns about any that are skipped.
///
/// # Errors
/// If a known element lacks a property that it needs.
pub(super) fn property_semantics(element: &Element, import: &mut Import) -> Result<Vec<Semantic>> {
    let element_name = quoted(&element.name);
    let required: &[_] = match &element.name[..] {
        b"vertex" => &[
            (Semantic::Position(0), "x"),
            (Semantic::Position(1), "y"),
            (Semantic::Position(2), "z"),
        ],
        b"face" => &[(Semantic::FaceIndices, "vertex_indices")],
        b"tristrips" => &[(Semantic::StripIndices, "vertex_indices")],
        b"edge" => &[
            (Semantic::EdgeVertex(0), "vertex1"),
            (Semantic::EdgeVertex(1), "vertex2"),
        ],
        _ => {
            let message = format!("the element {element_name} is skipped");
            import.warn(element.place.clone(), message);
            return Ok(vec![Semantic::Skipped; element.properties.len()]);
        }
    };

    // If two properties have the same meaning, only the first is used.
    let mut semantics = Vec::new();
    let mut found = Vec::new();
    for property in &element.properties {
        let semantic = match property.length_type {
            Some(_) => Semantic::from_list_name(&element.name, &property.name),
            None => Semantic::from_scalar_name(&element.name, &property.name),
        };
        if let Some(semantic) = semantic
            && !found.contains(&semantic)
        {
            found.push(semantic);
            semantics.push(semantic);
        } else {
            let property_name = quoted(&property.name);
            let message = format!("the property {property_name} of {element_name} is skipped");
            import.warn(property.place.clone(), message);
            semantics.push(Semantic::Skipped);
        }
    }

    for (semantic, property_name) in required {
        if !found.contains(semantic) {
            let cause = format!("the element {element_name} has no property {property_name}");
            return Err(element.place.malformed(cause));
        }
    }
    Ok(semantics)
}

impl Semantic {
    fn from_list_name(element: &[u8], property: &[u8]) -> Option<Self> {
        match (element, property) {
            (b"face", b"vertex_indices" | b"vertex_index") => Some(Self::FaceIndices),
            (b"face", b"texcoord") => Some(Self::FaceUvs),
            (b"tristrips", b"vertex_indices" | b"vertex_index") => Some(Self::StripIndices),
            _ => None,
        }
    }

    fn from_scalar_name(element: &[u8], property: &[u8]) -> Option<Self> {
        Some(match (element, property) {
            (b"vertex", &[axis @ b'x'..=b'z']) => Self::Position((axis - b'x').into()),
            (b"vertex", &[b'n', axis @ b'x'..=b'z']) => Self::Normal((axis - b'x').into()),
            (b"vertex", b"s" | b"u" | b"texture_u" | b"texture_s") => Self::Uv(0),
            (b"vertex", b"t" | b"v" | b"texture_v" | b"texture_t") => Self::Uv(1),
            (b"vertex", b"red" | b"r" | b"diffuse_red") => Self::Color(0),
            (b"vertex", b"green" | b"g" | b"diffuse_green") => Self::Color(1),
            (b"vertex", b"blue" | b"b" | b"diffuse_blue") => Self::Color(2),
            (b"vertex", b"alpha" | b"a" | b"diffuse_alpha") => Self::Color(3),
            (b"edge", b"vertex1") => Self::EdgeVertex(0),
            (b"edge", b"vertex2") => Self::EdgeVertex(1),
            _ => return None,
        })
    }
}
