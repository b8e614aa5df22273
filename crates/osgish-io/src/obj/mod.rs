//! Wavefront OBJ. This file takes the statements, `vertices.rs` keeps what the faces refer to,
//! and `parts.rs` sorts the faces into geodes.

mod mtl;
mod parts;
mod statements;
mod vertices;
mod write;

use osgish_core::NodeId;

use self::mtl::Library;
use self::parts::{Part, Parts};
use self::statements::Statement;
use self::vertices::{Corner, Vertices};
pub(crate) use self::write::write;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::polygon::Triangulator;
use crate::source::Source;
use crate::text::parsed;
use crate::{Place, UpAxis};

/// The alpha below which `map_d` cuts a surface out.
const CUTOUT_ALPHA: f64 = 0.5;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let mut reader = Reader::default();
    let up = std::mem::replace(&mut import.up, UpAxis::Z);
    statements::for_each(source, |statement| reader.take(statement, up, import))?;
    if reader.vertices.is_empty() {
        return Err(Place::File.malformed("there are no vertices, so this is not an OBJ model"));
    }
    (reader.parts).into_geodes(reader.vertices, &reader.library, import)
}

#[derive(Default)]
struct Reader {
    vertices: Vertices,
    parts: Parts,
    library: Library,
    triangulator: Triangulator,
    /// The corners of the face, line or points at hand, and the vertex of each.
    corners: Vec<Corner>,
    outline: Vec<u32>,
}

impl Reader {
    fn take(&mut self, statement: &Statement, up: UpAxis, import: &mut Import) -> Result<()> {
        match statement.keyword {
            b"v" => self.vertices.add_position(statement, up)?,
            b"vt" => self.vertices.add_uv(statement),
            b"vn" => self.vertices.add_normal(statement, up),
            b"f" | b"l" | b"p" => self.primitive(statement, import)?,
            b"o" => self.parts.state().object = statement.name(import),
            b"g" => self.parts.state().group = statement.name(import),
            b"s" => {
                let number = statement.words().next().and_then(parsed);
                self.parts.state().smoothing_group = number.unwrap_or(0);
            }
            b"usemtl" => {
                let name = statement.name(import);
                self.library.note_use(&name, &statement.place);
                self.parts.state().material = name;
            }
            b"mtllib" => self.library.load_all(statement, import),
            keyword => {
                let message = format!("the statement {} is skipped", quoted(keyword));
                import.warn(statement.place.clone(), message);
            }
        }
        Ok(())
    }

    fn primitive(&mut self, statement: &Statement, import: &mut Import) -> Result<()> {
        let place = &statement.place;
        self.corners.clear();
        for word in statement.words() {
            self.corners.push(self.vertices.corner(word, statement)?);
        }
        let (least, wanted) = match statement.keyword {
            b"f" => (3, "three vertices for a face"),
            b"l" => (2, "two vertices for a line"),
            _ => (1, "one vertex for a point"),
        };
        if self.corners.len() < least {
            return Err(place.malformed(format!("expected at least {wanted}")));
        }
        let attributes = self.corners[0].attributes();
        let vertex = |&corner| self.vertices.index(corner, attributes);
        self.outline.clear();
        self.outline.extend(self.corners.iter().map(vertex));

        let Part {
            triangles,
            lines,
            points,
            ..
        } = self.parts.current(attributes, place, import)?;
        match statement.keyword {
            b"f" => {
                let positions = self.corners.iter().map(|&at| self.vertices.position(at));
                let corners = self.triangulator.split(positions, place, import)?;
                triangles.extend(corners.iter().map(|&at| self.outline[at as usize]));
            }
            b"l" => lines.extend(self.outline.array_windows::<2>().flatten()),
            _ => points.extend(&self.outline),
        }
        Ok(())
    }
}
