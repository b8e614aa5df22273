//! Parsers for the values of flags.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use osgish::NodeMask;
use osgish::nalgebra::Point;
use osgish::terrain::Position;

/// The extensions that `--plot` accepts.
pub(crate) const PLOT_EXTENSIONS: &[&str] = &["png", "svg"];

/// Parses a node mask, in decimal or in hexadecimal after `0x`.
pub(crate) fn parse_mask(text: &str) -> Result<NodeMask, &'static str> {
    text.parse()
        .map_err(|_| "expected 32 bits, such as 5 or 0x80000001")
}

/// Parses a finite number.
pub(crate) fn parse_finite(text: &str) -> Result<f64, &'static str> {
    let number = text.trim().parse().ok().filter(|x: &f64| x.is_finite());
    number.ok_or("expected a finite number, such as 2.5")
}

/// Parses `N` finite numbers separated by commas. `N` must be at most 3, because the example in the
/// error message has only three numbers.
pub(crate) fn parse_point<const N: usize>(text: &str) -> Result<Point<f64, N>, String> {
    let numbers: Result<Vec<f64>, _> = text.split(',').map(parse_finite).collect();
    let coordinates = numbers
        .ok()
        .and_then(|numbers| <[f64; N]>::try_from(numbers).ok());
    coordinates.map(Point::from).ok_or_else(|| {
        let example = ["-1", "2.5", "3"][..N].join(",");
        format!("expected {N} finite numbers, such as {example}")
    })
}

/// Parses `x,y` or `x,y,z`.
pub(crate) fn parse_position(text: &str) -> Result<Position, &'static str> {
    parse_point::<2>(text)
        .map(Position::from)
        .or_else(|_| parse_point::<3>(text).map(Position::from))
        .map_err(|_| "expected 2 or 3 finite numbers, such as -1,2.5 or -1,2.5,3")
}

/// Parses a picture's width and height, such as `800x600`.
pub(crate) fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    const EXPECTED: &str = "expected a width and a height, such as 800x600";

    let (width, height) = text.split_once(['x', 'X', '×']).ok_or(EXPECTED)?;
    let width = width.trim().parse().map_err(|_| EXPECTED)?;
    let height = height.trim().parse().map_err(|_| EXPECTED)?;
    Ok([width, height])
}

/// Returns a parser that accepts the label of one of `choices`, and gives that choice.
pub(crate) fn one_of<T: Copy + Send + Sync>(
    choices: &'static [T],
    label: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    let labels = choices.iter().copied().map(label);
    PossibleValuesParser::new(labels).map(move |name| {
        *choices
            .iter()
            .find(|&&choice| label(choice) == name)
            .expect("clap accepts only the labels of the choices")
    })
}

/// Returns a parser that accepts an output path only if it has one of `extensions`.
///
/// Reading a scene can take minutes, so it is better to report a wrong extension beforehand.
pub(crate) fn path_with_extension(
    extensions: &[&'static str],
) -> impl TypedValueParser<Value = PathBuf> + use<> {
    let extensions = extensions.to_vec();
    PathBufValueParser::new()
        .try_map(move |path| check_extension(&path, &extensions).map(|()| path))
}

/// Returns an error unless an output's `path` has one of `extensions`.
pub(crate) fn check_extension(path: &Path, extensions: &[&str]) -> Result<(), String> {
    if extensions
        .iter()
        .any(|extension| has_extension(path, extension))
    {
        return Ok(());
    }
    let list = list_extensions(extensions, "and");
    Err(format!("only {list} files can be written"))
}

/// Joins `extensions` into a phrase. For example, the conjunction "or" gives `.tif, .asc or .png`.
pub(crate) fn list_extensions(extensions: &[&str], conjunction: &str) -> String {
    match extensions {
        [others @ .., last] if !others.is_empty() => {
            format!(".{} {conjunction} .{last}", others.join(", ."))
        }
        _ => format!(".{}", extensions.concat()),
    }
}

/// Returns whether `path` has the given extension, ignoring case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
