//! STL, as text or binary. A facet's normal is not kept: the order of its corners gives its front.

use std::io::{self, Read};

use osgish_core::{Geode, Group, Material, Node, NodeId, PrimitiveMode};

use crate::Place;
use crate::error::{ParseError, Result};
use crate::files::Source;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh, Primitives};
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};
use crate::text::{parse_float, trim_trailing_nuls};

const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const FACET_BYTES: usize = 50;

pub(crate) fn read<'a>(source: &'a mut Source<'a>, import: &mut Import) -> Result<NodeId> {
    let root = import.scene.insert(Group::new());
    // A binary file may start with `solid` too, but text has no zero byte before its end.
    let head = source.fill_buf()?;
    let text = trim_trailing_nuls(head);
    if text.contains(&0) || (text.len() < head.len() && head.len() <= HEADER_BYTES) {
        let (geode, mesh) = binary_solid(source, import)?;
        add(root, geode, mesh, import)?;
        return Ok(root);
    }
    let mut words = Tokenizer::new(source, 1, length_to_whitespace);
    while !words.peek()?.is_empty() {
        let (geode, mesh) = text_solid(&mut words, import)?;
        add(root, geode, mesh, import)?;
    }
    Ok(root)
}

/// Each three of the mesh's vertices make a triangle.
fn add(root: NodeId, geode: Node, mut mesh: Mesh, import: &mut Import) -> Result<()> {
    let corners = Vec::from_iter(0..mesh.vertices.len() as u32);
    mesh.primitives = Primitives::from_indices(PrimitiveMode::Triangles, corners);
    let geometry = mesh.build(&Place::File, import)?;
    let geode = import.scene.add(root, geode);
    let added = geode.and_then(|geode| import.scene.add(geode, geometry));
    added.expect("a group holds geodes, and those drawables");
    Ok(())
}

fn text_solid(words: &mut Tokenizer, import: &mut Import) -> Result<(Node, Mesh)> {
    expect(words, &["solid"])?;
    let name = import.decode_name(words.place(), words.rest_of_line()?);
    let mut numbers = Vec::new();
    while accept(words, "facet")? {
        text_facet(words, &mut numbers)?;
    }
    expect_end(words, "solid", "facet or endsolid")?;
    words.rest_of_line()?;
    let mesh = Mesh {
        vertices: Array::from_f64(3, numbers),
        ..Mesh::default()
    };
    Ok((Node::new(Geode::new()).with_name(name), mesh))
}

fn text_facet(words: &mut Tokenizer, numbers: &mut Vec<f64>) -> Result<()> {
    if words.peek()?.eq_ignore_ascii_case(b"normal") {
        // These need not be numbers: a facet with no area often has `-1.#IND`.
        (0..4).try_for_each(|_| words.take("a normal").map(drop))?;
    }
    expect(words, &["outer", "loop"])?;
    let mut corners = [[0.0; 3]; 3];
    for corner in &mut corners {
        expect(words, &["vertex"])?;
        *corner = position(words)?;
    }
    numbers.extend(corners.as_flattened());
    // A facet with more corners is a fan, as in OSG.
    while accept(words, "vertex")? {
        corners = [corners[0], corners[2], position(words)?];
        numbers.extend(corners.as_flattened());
    }
    expect_end(words, "loop", "endloop")?;
    expect_end(words, "facet", "endfacet")
}

fn position(words: &mut Tokenizer) -> Result<[f64; 3]> {
    let mut coordinate = || words.parse("a number", parse_float);
    Ok([coordinate()?, coordinate()?, coordinate()?])
}

/// Takes the next word if it is this keyword.
fn accept(words: &mut Tokenizer, keyword: &str) -> Result<bool> {
    let is_next = words.peek()?.eq_ignore_ascii_case(keyword.as_bytes());
    if is_next {
        words.take(keyword)?;
    }
    Ok(is_next)
}

/// Takes the end of a block, in one word or two: `endsolid` or `end solid`.
fn expect_end(words: &mut Tokenizer, block: &str, wanted: &str) -> Result<()> {
    if accept(words, "end")? {
        return expect(words, &[block]);
    }
    words.parse(wanted, |word| {
        let (start, rest) = word.split_at_checked("end".len())?;
        (start.eq_ignore_ascii_case(b"end") && rest.eq_ignore_ascii_case(block.as_bytes()))
            .then_some(())
    })
}

fn expect(words: &mut Tokenizer, keywords: &[&str]) -> Result<()> {
    keywords.iter().try_for_each(|keyword| {
        let is_it = |word: &[u8]| word.eq_ignore_ascii_case(keyword.as_bytes());
        words.parse(keyword, |word| is_it(word).then_some(()))
    })
}

fn binary_solid(source: &mut Source<'_>, import: &mut Import) -> Result<(Node, Mesh)> {
    let header: [u8; HEADER_BYTES] = bytes(source, &Place::Byte(0), || "its header".into())?;
    let [title @ .., a, b, c, d] = header;
    let (count, palette) = (u32::from_le_bytes([a, b, c, d]), Palette::of(&title));
    let start_of = |facet| Place::Byte(HEADER_BYTES as u64 + FACET_BYTES as u64 * u64::from(facet));
    let (mut numbers, mut colors) = (Vec::new(), Vec::new());
    for index in 0..count {
        let (place, what) = (start_of(index), || {
            format!("facet {} of {count}", index + 1)
        });
        let [facet @ .., low, high]: [u8; FACET_BYTES] = bytes(source, &place, what)?;
        let after_normal = facet.as_chunks().0[3..].iter();
        let corners = after_normal.map(|&number| f32::from_le_bytes(number));
        if let Some(color) = palette.color(u16::from_le_bytes([low, high])) {
            colors.resize(numbers.len() / 3, palette.usual_color());
            colors.extend([color; 3]);
        }
        numbers.extend(corners);
    }
    if !source.fill_buf()?.is_empty() {
        let message = format!("what follows the {count} facets that the header counts is skipped");
        import.warn(start_of(count), message);
    }
    let mut geode = Node::new(Geode::new());
    if !colors.is_empty() {
        colors.resize(numbers.len() / 3, palette.usual_color());
    } else if let Palette::Materialise(color) = palette {
        geode = geode.with_material(Material::new().with_color(color.map(f64::from)));
    }
    let mesh = Mesh {
        vertices: Array::from_f32(3, numbers),
        colors: (!colors.is_empty()).then(|| Array::from_f32(4, colors.into_flattened())),
        ..Mesh::default()
    };
    Ok((geode, mesh))
}

fn bytes<const N: usize>(
    source: &mut Source<'_>,
    place: &Place,
    what: impl Fn() -> String,
) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    let fault = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => place.malformed(format!("the file ends in {}", what())),
        _ => ParseError::from(error),
    };
    Read::read_exact(source, &mut bytes).map_err(fault)?;
    Ok(bytes)
}

/// How the last two bytes of a facet give its colour, with five bits for each part.
#[derive(Clone, Copy)]
enum Palette {
    /// Blue is lowest, and the top bit is set if there is a colour.
    VisCam,
    /// Red is lowest, and the top bit is set for this colour, which is in the title.
    Materialise([f32; 4]),
}

impl Palette {
    fn of(title: &[u8; TITLE_BYTES]) -> Self {
        let palette = title.array_windows().find_map(|window| match *window {
            [b'C', b'O', b'L', b'O', b'R', b'=', red, green, blue, alpha] => {
                Some([red, green, blue, alpha].map(|part| f32::from(part) / 255.0))
            }
            _ => None,
        });
        palette.map_or(Self::VisCam, Self::Materialise)
    }

    fn usual_color(self) -> [f32; 4] {
        match self {
            Self::VisCam => [1.0; 4],
            Self::Materialise(color) => color,
        }
    }

    fn color(self, bits: u16) -> Option<[f32; 4]> {
        let part = |shift: u16| f32::from(bits >> shift & 31) / 31.0;
        match (self, bits >> 15) {
            (Self::VisCam, 1) => Some([part(10), part(5), part(0), 1.0]),
            (Self::Materialise(_), 0) => Some([part(0), part(5), part(10), 1.0]),
            _ => None,
        }
    }
}
