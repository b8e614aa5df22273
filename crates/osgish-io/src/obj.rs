//! Wavefront OBJ.
//!
//! The faces are sorted into geodes under one group just as OSG sorts them, because the scene's
//! bounding sphere, and so the drive's home, depends on it.

use std::collections::BTreeMap;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use nalgebra::{Point3, Vector3};
use osgish_core::{Geode, Group, Node, NodeId, PrimitiveMode};

use crate::Place;
use crate::error::{Result, quoted};
use crate::import::Import;
use crate::mesh::{Array, Mesh, Primitives};
use crate::source::{Source, read_whole};
use crate::text::parsed;

const ATTRIBUTES_SKIPPED: &str = "normals, colours and texture coordinates are skipped";

const MATERIALS_SKIPPED: &str = "materials are skipped";

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let text = read_whole(source)?;
    import.up = crate::UpAxis::Z;
    let (vertices, state, geodes) = Default::default();
    let mut reader = Reader {
        import,
        place: Place::File,
        vertices,
        state,
        geodes,
    };
    let newline = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut statement: Vec<&[u8]> = Vec::new();
    for (number, line) in (1..).zip(text.split(|&byte| byte == newline).chain([&b""[..]])) {
        reader.place = Place::Line(number);
        let continued = line.trim_ascii_end().strip_suffix(b"\\");
        let words = continued.unwrap_or(line).split(u8::is_ascii_whitespace);
        let mut is_comment = false;
        for word in words.filter(|word| !word.is_empty()) {
            // A name may start with `#`, as in `g #12`.
            let is_name = matches!(statement[..], [b"g" | b"o" | b"usemtl"]);
            is_comment |= word.starts_with(b"#") && !is_name;
            statement.extend((!is_comment).then_some(word));
        }
        if continued.is_none() || is_comment {
            reader.take(&statement)?;
            statement.clear();
        }
    }
    reader.finish()
}

struct Reader<'a> {
    import: &'a mut Import,
    place: Place,
    vertices: Vec<Point3<f64>>,
    state: State,
    geodes: BTreeMap<State, Primitives>,
}

/// What the faces of one geode have in common.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    material: String,
    object: String,
    group: String,
    has_texture_coordinates: bool,
    has_normals: bool,
    smoothing_group: u32,
}

impl Reader<'_> {
    fn take(&mut self, statement: &[&[u8]]) -> Result<()> {
        let &[keyword, ref words @ ..] = statement else {
            return Ok(());
        };
        let name = || String::from_utf8_lossy(&words.join(&b' ')).into_owned();
        match keyword {
            b"v" => self.vertex(words)?,
            b"f" => self.face(words)?,
            b"l" => self.add(PrimitiveMode::LineStrip, words, self.indices(words)?),
            b"p" => self.add(PrimitiveMode::Points, words, self.indices(words)?),
            b"o" => self.state.object = name(),
            b"g" => self.state.group = name(),
            b"s" => self.state.smoothing_group = name().parse().unwrap_or(0),
            b"usemtl" => {
                self.state.material = name();
                self.warn(MATERIALS_SKIPPED);
            }
            b"mtllib" => self.warn(MATERIALS_SKIPPED),
            b"vn" | b"vt" => self.warn(ATTRIBUTES_SKIPPED),
            _ => self.warn(&format!("the statement {} is skipped", quoted(keyword))),
        }
        Ok(())
    }

    fn warn(&mut self, message: &str) {
        self.import.warn(self.place.clone(), message);
    }

    fn vertex(&mut self, words: &[&[u8]]) -> Result<()> {
        let &[x, y, z, ref more @ ..] = words else {
            return Err(self.place.malformed("expected three numbers for a vertex"));
        };
        let coordinate = |word: &[u8]| {
            parsed::<f64>(word)
                .filter(|number| number.abs() <= f32::MAX.into())
                .ok_or_else(|| {
                    let found = quoted(word);
                    self.place.malformed(format!(
                        "expected a finite number within ±3.4e38, found {found}"
                    ))
                })
        };
        let y_up = [coordinate(x)?, coordinate(y)?, coordinate(z)?];
        self.vertices
            .push(Point3::new(y_up[0], 0.0 - y_up[2], y_up[1]));
        // One more number is a weight for curves; three are a colour.
        if more.len() > 1 {
            self.warn(ATTRIBUTES_SKIPPED);
        }
        Ok(())
    }

    fn face(&mut self, words: &[&[u8]]) -> Result<()> {
        let outline = self.indices(words)?;
        match outline.len() {
            ..3 => {
                return Err(self
                    .place
                    .malformed("expected at least three vertices for a face"));
            }
            3 => self.add(PrimitiveMode::Triangles, words, outline),
            _ => {
                let corners: Vec<_> = outline.iter().map(|&i| self.vertices[i as usize]).collect();
                match concave_triangles(&corners) {
                    Some(triangles) => {
                        let triangles = triangles.into_iter().map(|corner| outline[corner]);
                        self.add(PrimitiveMode::Triangles, words, triangles.collect());
                    }
                    None => self.add(PrimitiveMode::TriangleFan, words, outline),
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, mode: PrimitiveMode, words: &[&[u8]], indices: Vec<u32>) {
        let parts = words
            .iter()
            .take(1)
            .flat_map(|word| word.split(|&byte| byte == b'/'));
        let has = |index| {
            parts
                .clone()
                .nth(index)
                .is_some_and(|part| !part.is_empty())
        };
        (self.state.has_texture_coordinates, self.state.has_normals) = (has(1), has(2));
        // Looked up first, so that the state is not copied for every face.
        match self.geodes.get_mut(&self.state) {
            Some(primitives) => primitives.push(mode, indices),
            None => self
                .geodes
                .entry(self.state.clone())
                .or_default()
                .push(mode, indices),
        }
    }

    /// The vertices of words such as `7`, `7/2/5` or `-1`, counted from 0.
    fn indices(&self, words: &[&[u8]]) -> Result<Vec<u32>> {
        let count = self.vertices.len() as i64;
        let index = |word: &&[u8]| {
            let digits = word.split(|&byte| byte == b'/').next().unwrap_or_default();
            let index = parsed::<i64>(digits).map(|number| {
                if number < 0 {
                    number + count
                } else {
                    number - 1
                }
            });
            index
                .filter(|&index| index < count)
                .and_then(|index| index.try_into().ok())
                .ok_or_else(|| {
                    let found = quoted(word);
                    self.place.malformed(format!(
                        "expected a vertex index in the range 1 to {count}, found {found}"
                    ))
                })
        };
        words.iter().map(index).collect()
    }

    fn finish(self) -> Result<NodeId> {
        let Self {
            import,
            vertices,
            geodes,
            ..
        } = self;
        if vertices.is_empty() {
            return Err(Place::File.malformed("there are no vertices, so this is not an OBJ model"));
        }
        if geodes.is_empty() {
            import.warn(Place::File, "no face, line or point uses the vertices");
        }
        let vertices = Array::doubles(3, vertices.iter().flat_map(|v| [v.x, v.y, v.z]).collect());
        let root = import.scene.insert(Group::new());
        for (State { object, group, .. }, primitives) in geodes {
            let geometry = Mesh {
                vertices: vertices.clone(),
                primitives,
                ..Mesh::default()
            }
            .build(&Place::File, import)?;
            let separator = if object.is_empty() || group.is_empty() {
                ""
            } else {
                ":"
            };
            let geode = Node::new(Geode::new()).with_name(group + separator + &object);
            let geode = import.scene.add(root, geode);
            geode
                .and_then(|geode| import.scene.add(geode, geometry))
                .expect("the root is a group");
        }
        Ok(root)
    }
}

/// Triangles for an outline that a fan from its first corner would spill out of, as corner numbers.
fn concave_triangles(corners: &[Point3<f64>]) -> Option<Vec<usize>> {
    let spokes: Vec<Vector3<f64>> = corners.iter().map(|corner| corner - corners[0]).collect();
    let blades = || spokes.array_windows().map(|[a, b]| a.cross(b));
    let normal: Vector3<f64> = blades().sum();
    if blades().all(|blade| blade.dot(&normal) >= 0.0) {
        return None;
    }
    // At unit size, since the flattening takes a small outline for no outline.
    let size = spokes.iter().map(Vector3::amax).fold(0.0, f64::max);
    let outline: Vec<[f64; 3]> = spokes.iter().map(|spoke| (spoke / size).into()).collect();
    let (mut flat, mut triangles) = (Vec::new(), Vec::new());
    project3d_to_2d(&outline, outline.len(), &mut flat).then(|| {
        Earcut::new().earcut(flat, &[], &mut triangles);
        triangles
    })
}

pub(crate) fn write(
    _: &osgish_core::Scene,
    _: &mut dyn std::io::Write,
    _: &mut crate::write::Export,
) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}
