//! What the properties of a file mean.

use super::header::Element;
use crate::error::{Result, quoted};
use crate::import::Import;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// One part of what a vertex has.
    Position(usize),
    Normal(usize),
    Uv(usize),
    Color(usize),
    FaceCorners,
    FaceUvs,
    Strips,
    EdgeEnd(usize),
    Skipped,
}

/// That of each property, with a warning for what is skipped.
pub(super) fn roles(element: &Element, import: &mut Import) -> Result<Vec<Role>> {
    let name = quoted(&element.name);
    let required: &[_] = match &element.name[..] {
        b"vertex" => &[
            (Role::Position(0), "x"),
            (Role::Position(1), "y"),
            (Role::Position(2), "z"),
        ],
        b"face" => &[(Role::FaceCorners, "vertex_indices")],
        b"tristrips" => &[(Role::Strips, "vertex_indices")],
        b"edge" => &[(Role::EdgeEnd(0), "vertex1"), (Role::EdgeEnd(1), "vertex2")],
        _ => {
            import.warn(
                element.place.clone(),
                format!("the element {name} is skipped"),
            );
            return Ok(vec![Role::Skipped; element.properties.len()]);
        }
    };
    let (mut roles, mut taken) = (Vec::new(), Vec::new());
    for property in &element.properties {
        let role = match property.length {
            Some(_) => Role::of_list(&element.name, &property.name),
            None => Role::of_number(&element.name, &property.name),
        };
        let role = role.filter(|role| !taken.contains(role));
        if role.is_none() {
            let message = format!(
                "the property {} of {name} is skipped",
                quoted(&property.name)
            );
            import.warn(property.place.clone(), message);
        }
        taken.extend(role);
        roles.push(role.unwrap_or(Role::Skipped));
    }
    match required.iter().find(|(role, _)| !taken.contains(role)) {
        Some((_, missing)) => {
            Err((element.place).malformed(format!("the element {name} has no property {missing}")))
        }
        None => Ok(roles),
    }
}

impl Role {
    fn of_list(element: &[u8], property: &[u8]) -> Option<Self> {
        match (element, property) {
            (b"face", b"vertex_indices" | b"vertex_index") => Some(Self::FaceCorners),
            (b"face", b"texcoord") => Some(Self::FaceUvs),
            (b"tristrips", b"vertex_indices" | b"vertex_index") => Some(Self::Strips),
            _ => None,
        }
    }

    fn of_number(element: &[u8], property: &[u8]) -> Option<Self> {
        Some(match (element, property) {
            (b"vertex", &[axis @ b'x'..=b'z']) => Self::Position((axis - b'x').into()),
            (b"vertex", &[b'n', axis @ b'x'..=b'z']) => Self::Normal((axis - b'x').into()),
            (b"vertex", b"s" | b"u" | b"texture_u" | b"texture_s") => Self::Uv(0),
            (b"vertex", b"t" | b"v" | b"texture_v" | b"texture_t") => Self::Uv(1),
            (b"vertex", b"red" | b"r" | b"diffuse_red") => Self::Color(0),
            (b"vertex", b"green" | b"g" | b"diffuse_green") => Self::Color(1),
            (b"vertex", b"blue" | b"b" | b"diffuse_blue") => Self::Color(2),
            (b"vertex", b"alpha" | b"a" | b"diffuse_alpha") => Self::Color(3),
            (b"edge", b"vertex1") => Self::EdgeEnd(0),
            (b"edge", b"vertex2") => Self::EdgeEnd(1),
            _ => return None,
        })
    }
}
