//! Wavefront OBJ. This file takes the statements, `vertices.rs` keeps what the faces refer to,
//! and `parts.rs` sorts the faces into geodes.

mod mtl;
mod parts;
mod statements;
mod vertices;
mod write;

use osgish_core::NodeId;

use self::mtl::Library;
use self::parts::Parts;
use self::statements::Statement;
use self::vertices::{Corner, Vertices};
pub(crate) use self::write::write;
use crate::error::{Result, quoted};
use crate::files::Source;
use crate::import::Import;
use crate::import::triangulate::Triangulator;
use crate::text::parse_token;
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
    reader.add_deferred(import)?;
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
    deferred: Vec<Deferred>,
}

#[derive(Clone, Copy)]
enum Kind {
    Face,
    Line,
    Points,
}

/// A primitive that names a vertex which has not been read yet.
struct Deferred {
    kind: Kind,
    part: usize,
    place: Place,
    corners: Vec<Corner>,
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
                let number = statement.words().next().and_then(parse_token);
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
        let (kind, min_corners, too_few) = match statement.keyword {
            b"f" => (
                Kind::Face,
                3,
                "a face with fewer than three corners is skipped",
            ),
            b"l" => (
                Kind::Line,
                2,
                "a line with fewer than two vertices is skipped",
            ),
            _ => (Kind::Points, 1, "a point with no vertex is skipped"),
        };
        if self.corners.len() < min_corners {
            import.warn(place.clone(), too_few);
            return Ok(());
        }
        let part = self
            .parts
            .current(self.corners[0].attributes(), place, import)?;
        if self.has_positions() {
            return self.add(kind, part, place, import);
        }
        self.deferred.push(Deferred {
            kind,
            part,
            place: place.clone(),
            corners: self.corners.clone(),
        });
        Ok(())
    }

    /// Adds the primitives that came before their vertices, and skips those whose vertices never came.
    fn add_deferred(&mut self, import: &mut Import) -> Result<()> {
        let mut first_skipped = None;
        for primitive in std::mem::take(&mut self.deferred) {
            self.corners = primitive.corners;
            if self.has_positions() {
                self.add(primitive.kind, primitive.part, &primitive.place, import)?;
            } else {
                let message = "a face, line or point with a vertex index out of range is skipped";
                import.warn(primitive.place.clone(), message);
                first_skipped.get_or_insert(primitive.place);
            }
        }
        match first_skipped {
            Some(place) if self.parts.are_empty() => {
                Err(place.malformed("every face, line and point has a vertex index out of range"))
            }
            _ => Ok(()),
        }
    }

    fn has_positions(&self) -> bool {
        self.corners
            .iter()
            .all(|&corner| self.vertices.has_position(corner))
    }

    /// Adds the corners at hand to a part.
    #[inline]
    fn add(&mut self, kind: Kind, part: usize, place: &Place, import: &mut Import) -> Result<()> {
        let attributes = self.corners[0].attributes();
        let vertex = |&corner| self.vertices.index(corner, attributes);
        self.outline.clear();
        self.outline.extend(self.corners.iter().map(vertex));

        let part = self.parts.get_mut(part);
        match kind {
            Kind::Face => {
                let positions = self.corners.iter().map(|&at| self.vertices.position(at));
                let corners = self.triangulator.triangulate(positions, place, import)?;
                part.triangles
                    .extend(corners.iter().map(|&at| self.outline[at as usize]));
            }
            Kind::Line => part
                .lines
                .extend(self.outline.array_windows::<2>().flatten()),
            Kind::Points => part.points.extend(&self.outline),
        }
        Ok(())
    }
}
