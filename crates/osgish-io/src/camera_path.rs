//! OSG's `.path` files: eight numbers to a key, `time x y z qx qy qz qw`.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};
use osgish_manip::AnimationPath;

use crate::error::Result;
use crate::export::AtomicFile;
use crate::files::{ByteCounter, Source};
use crate::text::tokenizer::{Tokenizer, length_to_whitespace};
use crate::text::{decode_bom, parse_float};
use crate::{Place, ReadError, WriteError, limits};

const NUMBERS: [&str; 8] = ["time", "x", "y", "z", "qx", "qy", "qz", "qw"];

/// Reads a camera path as OSG's viewer records it. Errors call the source `name`.
///
/// ```
/// let path = osgish_io::read_camera_path(&b"0  0 0 0  0 0 0 1\n2  6 0 0  0 0 0 1"[..], "lap.path")?;
/// assert_eq!(path.pose_at(1.0).map(|pose| pose.translation.x), Some(3.0));
/// # Ok::<(), osgish_io::ReadError>(())
/// ```
///
/// # Errors
/// If it has no key, half a key, a word that is no number, or a rotation of four zeros.
#[doc(alias = "AnimationPath::read")]
pub fn read_camera_path(
    source: impl Read,
    name: impl AsRef<Path>,
) -> Result<AnimationPath, ReadError> {
    let mut source = BufReader::new(decode_bom(ByteCounter::default().wrap(source)));
    keys(&mut source).map_err(|error| error.in_file(name.as_ref()))
}

/// Writes a camera path that `osgviewer -p` plays. The file has no place for its loop mode.
///
/// # Errors
/// If it has no key, or the file cannot be written. One that was there is then left as it was.
#[doc(alias = "AnimationPath::write")]
pub fn write_camera_path(path: &AnimationPath, file: impl AsRef<Path>) -> Result<(), WriteError> {
    let write = || {
        if path.keys().len() == 0 {
            return Err(io::Error::other("there is no frame to make a path of"));
        }
        let mut sink = BufWriter::new(AtomicFile::create(file.as_ref())?);
        for (time, pose) in path.keys() {
            write!(sink, "{time:?}")?;
            let mut numbers = pose.translation.vector.iter().chain(&pose.rotation.coords);
            numbers.try_for_each(|number| write!(sink, " {number:?}"))?;
            writeln!(sink)?;
        }
        sink.into_inner()?.finish()
    };
    write().map_err(|error| WriteError::new(file.as_ref(), error))
}

fn keys<'a>(source: &'a mut Source<'a>) -> Result<AnimationPath> {
    let (mut words, mut keys) = (Tokenizer::new(source, 1, length_to_whitespace), Vec::new());
    while !words.peek()?.is_empty() {
        let mut numbers = [0.0; NUMBERS.len()];
        for (number, name) in numbers.iter_mut().zip(NUMBERS) {
            let sound = |word: &[u8]| {
                parse_float::<f64>(word).filter(|it| it.abs() <= limits::MAX_TABLE_MAGNITUDE)
            };
            *number = words.parse(&format!("a key's {name}"), sound)?;
        }
        let [time, x, y, z, i, j, k, w] = numbers;
        let rotation = UnitQuaternion::try_new(Quaternion::new(w, i, j, k), 0.0);
        let rotation =
            rotation.ok_or_else(|| words.place().malformed("a rotation is all zeros"))?;
        keys.push((time, Isometry3::from_parts([x, y, z].into(), rotation)));
    }
    if keys.is_empty() {
        return Err(Place::File.malformed("there is no key"));
    }
    Ok(keys.into_iter().collect())
}
