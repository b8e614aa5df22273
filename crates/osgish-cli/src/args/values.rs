//! How the values of flags are parsed.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use osgish::NodeMask;
use osgish::nalgebra::Point;
use osgish::terrain::Position;

pub(crate) fn parse_mask(text: &str) -> Result<NodeMask, &'static str> {
    text.parse()
        .map_err(|_| "expected 32 bits, such as 5 or 0x80000001")
}

pub(crate) fn parse_point<const N: usize>(text: &str) -> Result<Point<f64, N>, String> {
    let finite = |number: &str| number.trim().parse().ok().filter(|x: &f64| x.is_finite());
    let numbers: Option<Vec<_>> = text.split(',').map(finite).collect();
    let point = numbers.and_then(|all| <[f64; N]>::try_from(all).ok());
    point.map(Point::from).ok_or_else(|| {
        let example = ["-1", "2.5", "3"][..N].join(",");
        format!("expected {N} finite numbers, such as {example}")
    })
}

/// Parses `x,y` or `x,y,z`.
pub(crate) fn parse_position(text: &str) -> Result<Position, &'static str> {
    let position = match parse_point::<2>(text) {
        Ok(place) => Ok(place.into()),
        Err(_) => parse_point::<3>(text).map(Position::from),
    };
    position.map_err(|_| "expected 2 or 3 finite numbers, such as -1,2.5 or -1,2.5,3")
}

/// Asked before the scene is read, which can take minutes.
pub(crate) fn path_with_extension(
    known: &'static [&str],
) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        if known.iter().any(|known| has_extension(&path, known)) {
            return Ok(path);
        }
        Err(match known {
            [others @ .., last] if !others.is_empty() => {
                format!("only .{} and .{last} files are written", others.join(", ."))
            }
            _ => format!("only .{} files are written", known.concat()),
        })
    })
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

pub(crate) fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    label: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let named = move |name: String| all.iter().copied().find(|&it| label(it) == name);
    PossibleValuesParser::new(all.iter().map(|&it| label(it)))
        .map(move |name| named(name).expect("it is one of them"))
}

pub(crate) fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let size = || {
        let (width, height) = text.split_once(['x', 'X', '×'])?;
        Some([width.trim().parse().ok()?, height.trim().parse().ok()?])
    };
    size().ok_or("expected a width and a height, such as 800x600")
}
