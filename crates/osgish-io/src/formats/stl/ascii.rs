//! Parses ASCII STL. Keywords are case-insensitive.
//!
//! ```text
//! solid name
//!   facet normal 0 0 1
//!     outer loop
//!       vertex 0 0 0
//!       vertex 1 0 0
//!       vertex 0 1 0
//!     endloop
//!   endfacet
//! endsolid name
//! ```

use osgish_core::{Geode, Node};

use super::Solid;
use crate::error::Result;
use crate::import::Import;
use crate::import::mesh::{Array, Mesh};
use crate::text::parse_float;
use crate::text::tokenizer::Tokenizer;

/// Reads one block from `solid` to `endsolid`.
pub(super) fn read_solid(tokens: &mut Tokenizer, import: &mut Import) -> Result<Solid> {
    expect_keyword(tokens, "solid")?;
    let name = import.decode_name(tokens.place(), tokens.rest_of_line()?);

    let mut positions = Vec::new();
    while accept_keyword(tokens, "facet")? {
        read_facet(tokens, &mut positions)?;
    }

    expect_end(tokens, "solid", "facet or endsolid")?;
    // The rest of the line may repeat the solid's name.
    tokens.rest_of_line()?;

    Ok(Solid {
        geode: Node::new(Geode::new()).with_name(name),
        mesh: Mesh {
            vertices: Array::from_f64(3, positions.into_flattened()),
            ..Mesh::default()
        },
    })
}

/// Reads the rest of a facet after the keyword `facet`, and appends three positions for each of
/// its triangles.
fn read_facet(tokens: &mut Tokenizer, positions: &mut Vec<[f64; 3]>) -> Result<()> {
    if accept_keyword(tokens, "normal")? {
        // The components are not parsed, because degenerate facets often have `-1.#IND` here (NaN,
        // as Microsoft's C runtime prints it).
        for _ in 0..3 {
            tokens.take("a normal")?;
        }
    }
    expect_keyword(tokens, "outer")?;
    expect_keyword(tokens, "loop")?;

    let mut triangle = [[0.0; 3]; 3];
    for position in &mut triangle {
        expect_keyword(tokens, "vertex")?;
        *position = read_position(tokens)?;
    }
    positions.extend(triangle);

    // A facet with more than three vertices is read as a triangle fan, as OSG does.
    while accept_keyword(tokens, "vertex")? {
        triangle = [triangle[0], triangle[2], read_position(tokens)?];
        positions.extend(triangle);
    }

    expect_end(tokens, "loop", "endloop")?;
    expect_end(tokens, "facet", "endfacet")
}

fn read_position(tokens: &mut Tokenizer) -> Result<[f64; 3]> {
    let x = tokens.parse("a number", parse_float)?;
    let y = tokens.parse("a number", parse_float)?;
    let z = tokens.parse("a number", parse_float)?;
    Ok([x, y, z])
}

/// Consumes the next token if it is `keyword`, and returns whether it was.
fn accept_keyword(tokens: &mut Tokenizer, keyword: &str) -> Result<bool> {
    let is_next = is_keyword(tokens.peek()?, keyword);
    if is_next {
        tokens.take(keyword)?;
    }
    Ok(is_next)
}

/// Consumes the next token, which must be `keyword`.
fn expect_keyword(tokens: &mut Tokenizer, keyword: &str) -> Result<()> {
    tokens.parse(keyword, |token| is_keyword(token, keyword).then_some(()))
}

/// Consumes the end of a block, which may be one token (`endsolid`) or two (`end solid`).
///
/// `expected` describes the valid tokens for the error message.
fn expect_end(tokens: &mut Tokenizer, block: &str, expected: &str) -> Result<()> {
    if accept_keyword(tokens, "end")? {
        return expect_keyword(tokens, block);
    }
    tokens.parse(expected, |token| {
        let (prefix, rest) = token.split_at_checked("end".len())?;
        (is_keyword(prefix, "end") && is_keyword(rest, block)).then_some(())
    })
}

fn is_keyword(token: &[u8], keyword: &str) -> bool {
    token.eq_ignore_ascii_case(keyword.as_bytes())
}
