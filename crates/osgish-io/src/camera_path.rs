//! Reads and writes OSG's camera path files (`.path`).
//!
//! A file is a list of keyframes. Each has eight numbers: `time x y z qx qy qz qw`.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use osgish_core::AnimationPath;

use crate::error::Result;
use crate::export::AtomicFile;
use crate::files::{ByteCounter, Source};
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};
use crate::text::{decode_bom, parse_float};
use crate::{Place, ReadError, WriteError, limits};

/// The names of a keyframe's numbers, for error messages.
const FIELD_NAMES: [&str; 8] = ["time", "x", "y", "z", "qx", "qy", "qz", "qw"];

/// Reads a camera path in the format that OSG's viewer records.
///
/// `name` is the file name that error messages show.
///
/// ```
/// let path = osgish_io::read_camera_path(&b"0  0 0 0  0 0 0 1\n2  6 0 0  0 0 0 1"[..], "lap.path")?;
/// assert_eq!(path.pose_at(1.0).map(|pose| pose.translation.x), Some(3.0));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
///
/// # Errors
/// If the source cannot be read or has no keyframe. Also if it has an incomplete keyframe, a token
/// that is not a number, a number that is too large, or a quaternion of four zeros.
#[doc(alias = "AnimationPath::read")]
pub fn read_camera_path(
    source: impl Read,
    name: impl AsRef<Path>,
) -> Result<AnimationPath, ReadError> {
    let mut source = BufReader::new(decode_bom(ByteCounter::default().wrap(source)));
    read_keyframes(&mut source).map_err(|error| error.in_file(name.as_ref()))
}

/// Writes a camera path that `osgviewer -p` can play. The format does not store whether the path
/// loops.
///
/// # Errors
/// If the camera path has no keyframe, or the file cannot be written. An existing file is then left
/// unchanged.
#[doc(alias = "AnimationPath::write")]
pub fn write_camera_path(path: &AnimationPath, file: impl AsRef<Path>) -> Result<(), WriteError> {
    let file = file.as_ref();
    write_keyframes(path, file).map_err(|error| WriteError::new(file, error))
}

fn read_keyframes<'a>(source: &'a mut Source<'a>) -> Result<AnimationPath> {
    let mut tokens = Tokenizer::new(source, 1, length_to_whitespace);
    let mut keyframes = Vec::new();
    while !tokens.peek()?.is_empty() {
        let mut numbers = [0.0; FIELD_NAMES.len()];
        for (number, name) in numbers.iter_mut().zip(FIELD_NAMES) {
            *number = tokens.parse(&format!("a keyframe's {name}"), parse_bounded_number)?;
        }
        let [time, x, y, z, qx, qy, qz, qw] = numbers;
        let rotation = UnitQuaternion::try_new(Quaternion::new(qw, qx, qy, qz), 0.0)
            .ok_or_else(|| tokens.place().malformed("a rotation is all zeros"))?;
        keyframes.push((time, Isometry3::from_parts([x, y, z].into(), rotation)));
    }
    if keyframes.is_empty() {
        return Err(Place::File.malformed("the camera path has no keyframes"));
    }
    Ok(keyframes.into_iter().collect())
}

fn parse_bounded_number(token: &[u8]) -> Option<f64> {
    parse_float::<f64>(token).filter(|number| number.abs() <= limits::MAX_TABLE_MAGNITUDE)
}

fn write_keyframes(path: &AnimationPath, file: &Path) -> io::Result<()> {
    if path.keys().len() == 0 {
        return Err(io::Error::other("the camera path has no keyframes"));
    }
    let mut sink = BufWriter::new(AtomicFile::create(file)?);
    for (time, pose) in path.keys() {
        write!(sink, "{time:?}")?;
        for number in pose.translation.vector.iter().chain(&pose.rotation.coords) {
            write!(sink, " {number:?}")?;
        }
        writeln!(sink)?;
    }
    sink.into_inner()?.finish()
}
