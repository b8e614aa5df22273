//! Wavefront OBJ. Each `o` becomes a group, and each `g` a geode within it.

use std::mem;

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;
use nalgebra::{Point3, Vector3};
use osgish_core::{Geode, Group, Node, NodeId, PrimitiveMode};

use crate::Place;
use crate::error::{Result, quoted};
use crate::import::{ATTRIBUTES_SKIPPED, Import, Primitives};

pub(crate) fn read(text: &[u8], import: &mut Import<'_>) -> Result<NodeId> {
    let root = import.scene.insert(Group::new());
    let mut reader = Reader {
        import,
        place: Place::File,
        root,
        object: root,
        group_name: String::new(),
        vertices: Vec::new(),
        primitives: Primitives::default(),
    };
    let newline = if text.contains(&b'\n') { b'\n' } else { b'\r' };
    let mut statement = Vec::new();
    for (number, line) in (1..).zip(text.split(|&byte| byte == newline).chain([&b""[..]])) {
        reader.place = Place::Line(number);
        let mut words = line
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty());
        statement.extend(words.by_ref().take_while(|word| !word.starts_with(b"#")));
        if statement.pop_if(|last| *last == b"\\").is_none() {
            reader.take(&statement)?;
            statement.clear();
        }
    }
    if reader.vertices.is_empty() {
        return Err(Place::File.malformed("there are no vertices, so this is not an OBJ model"));
    }
    reader.end_group()?;
    if reader
        .import
        .scene
        .node(root)
        .is_ok_and(|root| root.bounding_box().is_none())
    {
        reader
            .import
            .warn(Place::File, "no face, line or point uses the vertices");
    }
    Ok(root)
}

struct Reader<'a, 'b> {
    import: &'a mut Import<'b>,
    place: Place,
    root: NodeId,
    object: NodeId,
    group_name: String,
    vertices: Vec<Point3<f64>>,
    primitives: Primitives,
}

impl Reader<'_, '_> {
    fn take(&mut self, statement: &[&[u8]]) -> Result<()> {
        let &[keyword, ref words @ ..] = statement else {
            return Ok(());
        };
        let name = || String::from_utf8_lossy(&words.join(&b' ')).into_owned();
        match keyword {
            b"v" => self.vertex(words)?,
            b"f" => self.face(words)?,
            b"l" => self.run(PrimitiveMode::LineStrip, words)?,
            b"p" => self.run(PrimitiveMode::Points, words)?,
            b"g" => {
                self.end_group()?;
                self.group_name = name();
            }
            b"o" => {
                self.end_group()?;
                let object = self
                    .import
                    .scene
                    .add(self.root, Node::new(Group::new()).with_name(name()));
                self.object = object.expect("the root is a group");
            }
            b"vn" | b"vt" | b"s" => self.warn(ATTRIBUTES_SKIPPED),
            b"mtllib" | b"usemtl" => self.warn("materials are skipped"),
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
            let number = str::from_utf8(word)
                .ok()
                .and_then(|word| word.parse::<f64>().ok());
            number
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

    fn run(&mut self, mode: PrimitiveMode, words: &[&[u8]]) -> Result<()> {
        let indices = self.indices(words)?;
        self.primitives.push(mode, indices);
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
            3 => self.primitives.push(PrimitiveMode::Triangles, outline),
            _ => {
                let corners: Vec<_> = outline.iter().map(|&i| self.vertices[i as usize]).collect();
                match concave_triangles(&corners) {
                    Some(triangles) => {
                        let triangles = triangles.into_iter().map(|corner| outline[corner]);
                        self.primitives.push(PrimitiveMode::Triangles, triangles);
                    }
                    None => self.primitives.push(PrimitiveMode::TriangleFan, outline),
                }
            }
        }
        Ok(())
    }

    /// The vertices of words such as `7`, `7/2/5` or `-1`, counted from 0.
    fn indices(&self, words: &[&[u8]]) -> Result<Vec<u32>> {
        let count = self.vertices.len() as i64;
        let index = |word: &&[u8]| {
            let digits = word.split(|&byte| byte == b'/').next().unwrap_or_default();
            let number = str::from_utf8(digits)
                .ok()
                .and_then(|digits| digits.parse::<i64>().ok());
            let index = number.map(|number| {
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

    fn end_group(&mut self) -> Result<()> {
        let (name, primitives) = (
            mem::take(&mut self.group_name),
            mem::take(&mut self.primitives),
        );
        if !primitives.is_empty() {
            let vertex = |index| self.vertices[index];
            let geometry =
                self.import
                    .geometry(&self.place, self.vertices.len(), vertex, primitives)?;
            let scene = &mut self.import.scene;
            let geode = scene.add(self.object, Node::new(Geode::new()).with_name(name));
            geode
                .and_then(|geode| scene.add(geode, geometry))
                .expect("an object is a group");
        }
        Ok(())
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
