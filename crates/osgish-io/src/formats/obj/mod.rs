//! Reads and writes Wavefront OBJ.
//!
//! In OBJ, an *element* is a face, a line or a set of points. Each corner of an element is a
//! reference such as `7/2/5`, which names a position and optionally a UV and a normal.
//!
//! - `statements.rs` splits the text into statements, and this file interprets them.
//! - `vertices.rs` stores the positions, UVs and normals.
//! - `face_groups.rs` sorts the elements into *face groups*, and builds geodes from those.
//! - `mtl.rs` reads material libraries.

mod face_groups;
mod mtl;
mod statements;
mod vertices;
mod write;

use osgish_core::NodeId;

use self::face_groups::FaceGroups;
use self::mtl::MaterialLibrary;
use self::statements::{Statement, for_each_statement};
use self::vertices::{Corner, Vertices};
pub(crate) use self::write::write;
use crate::error::{Result, quoted};
use crate::files::Source;
use crate::import::Import;
use crate::import::triangulate::Triangulator;
use crate::text::parse_token;
use crate::{Place, UpAxis};

/// The alpha-test threshold of a material with an opacity texture (`map_d`). A material library
/// cannot specify a threshold.
const CUTOUT_ALPHA: f64 = 0.5;

/// Reads an OBJ file into the import's scene, and returns the file's root node.
pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    // This reader rotates the vertices so that z is up. Mark the import as z-up, so that it does
    // not add a second rotation.
    let up = std::mem::replace(&mut import.up, UpAxis::Z);

    let mut reader = Reader::default();
    for_each_statement(source, |statement| {
        reader.read_statement(statement, up, import)
    })?;
    if reader.vertices.is_empty() {
        return Err(Place::File.malformed("there are no vertices, so this is not an OBJ model"));
    }
    reader.add_deferred_elements(import)?;
    reader
        .groups
        .into_geodes(reader.vertices, &reader.materials, import)
}

/// The state of the parser.
#[derive(Default)]
struct Reader {
    vertices: Vertices,
    groups: FaceGroups,
    materials: MaterialLibrary,
    triangulator: Triangulator,
    /// The corners of the current element.
    corners: Vec<Corner>,
    /// The [vertex index](Vertices::vertex_index) of each entry of `corners`.
    corner_vertices: Vec<u32>,
    deferred: Vec<DeferredElement>,
}

#[derive(Clone, Copy)]
enum ElementKind {
    Face,
    Line,
    Points,
}

/// An element that refers to a position that has not been read yet.
struct DeferredElement {
    kind: ElementKind,
    /// The index of the element's face group.
    group: usize,
    place: Place,
    corners: Vec<Corner>,
}

impl Reader {
    fn read_statement(
        &mut self,
        statement: &Statement,
        up: UpAxis,
        import: &mut Import,
    ) -> Result<()> {
        match statement.keyword {
            b"v" => self.vertices.add_position(statement, up)?,
            b"vt" => self.vertices.add_uv(statement),
            b"vn" => self.vertices.add_normal(statement, up),
            b"f" => self.read_element(ElementKind::Face, statement, import)?,
            b"l" => self.read_element(ElementKind::Line, statement, import)?,
            b"p" => self.read_element(ElementKind::Points, statement, import)?,
            b"o" => self.groups.state_mut().object = statement.name(import),
            b"g" => self.groups.state_mut().group = statement.name(import),
            b"s" => {
                let number = statement.arguments().next().and_then(parse_token);
                self.groups.state_mut().smoothing_group = number.unwrap_or(0);
            }
            b"usemtl" => {
                let name = statement.name(import);
                self.materials.record_use(&name, &statement.place);
                self.groups.state_mut().material = name;
            }
            b"mtllib" => self.materials.load_files(statement, import),
            keyword => {
                let message = format!("the statement {} is skipped", quoted(keyword));
                import.warn(statement.place.clone(), message);
            }
        }
        Ok(())
    }

    /// Parses an `f`, `l` or `p` statement, and either adds the element or defers it.
    fn read_element(
        &mut self,
        kind: ElementKind,
        statement: &Statement,
        import: &mut Import,
    ) -> Result<()> {
        let place = &statement.place;
        self.corners.clear();
        for token in statement.arguments() {
            self.corners
                .push(self.vertices.parse_corner(token, statement)?);
        }

        let (min_corners, too_few_warning) = match kind {
            ElementKind::Face => (3, "a face with fewer than three corners is skipped"),
            ElementKind::Line => (2, "a line with fewer than two vertices is skipped"),
            ElementKind::Points => (1, "a point with no vertex is skipped"),
        };
        if self.corners.len() < min_corners {
            import.warn(place.clone(), too_few_warning);
            return Ok(());
        }

        let attributes = self.corners[0].attributes();
        let group = self.groups.current_index(attributes, place, import)?;
        if self.has_all_positions() {
            return self.add_element(kind, group, place, import);
        }
        self.deferred.push(DeferredElement {
            kind,
            group,
            place: place.clone(),
            corners: self.corners.clone(),
        });
        Ok(())
    }

    /// Adds the elements that were deferred because they refer to vertices that had not been read
    /// yet. An element whose positions are still missing is skipped with a warning.
    ///
    /// Fails if this skips every element of the file.
    fn add_deferred_elements(&mut self, import: &mut Import) -> Result<()> {
        let mut first_skipped = None;
        for element in std::mem::take(&mut self.deferred) {
            self.corners = element.corners;
            if self.has_all_positions() {
                self.add_element(element.kind, element.group, &element.place, import)?;
            } else {
                let message = "a face, line or point with a vertex index out of range is skipped";
                import.warn(element.place.clone(), message);
                first_skipped.get_or_insert(element.place);
            }
        }
        match first_skipped {
            Some(place) if self.groups.are_all_empty() => {
                Err(place.malformed("every face, line and point has a vertex index out of range"))
            }
            _ => Ok(()),
        }
    }

    /// Returns whether every position that the current element refers to has been read.
    fn has_all_positions(&self) -> bool {
        self.corners
            .iter()
            .all(|&corner| self.vertices.has_position(corner))
    }

    /// Adds the current element to a face group. A face is triangulated first.
    #[inline]
    fn add_element(
        &mut self,
        kind: ElementKind,
        group: usize,
        place: &Place,
        import: &mut Import,
    ) -> Result<()> {
        let attributes = self.corners[0].attributes();
        let vertex_index = |&corner| self.vertices.vertex_index(corner, attributes);
        self.corner_vertices.clear();
        self.corner_vertices
            .extend(self.corners.iter().map(vertex_index));

        let vertices = &self.corner_vertices;
        let group = self.groups.get_mut(group);
        match kind {
            ElementKind::Face => {
                let outline = self
                    .corners
                    .iter()
                    .map(|&corner| self.vertices.position(corner));
                let corners = self.triangulator.triangulate(outline, place, import)?;
                group
                    .triangles
                    .extend(corners.iter().map(|&corner| vertices[corner as usize]));
            }
            ElementKind::Line => group.lines.extend(vertices.array_windows::<2>().flatten()),
            ElementKind::Points => group.points.extend(vertices),
        }
        Ok(())
    }
}
