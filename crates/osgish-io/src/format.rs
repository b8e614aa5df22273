use std::path::Path;
use std::str::FromStr;

use crate::Place;
use crate::error::Result;

/// How much of a file is enough to tell its format.
pub(crate) const HEAD_BYTES: u64 = 1 << 16;

const OSGB_MAGIC: [u8; 8] = [0xA1, 0x0E, 0x91, 0x6C, 0x45, 0x45, 0xFB, 0x1A];

#[derive(Clone, Copy, Debug)]
pub(crate) enum Format {
    OsgText,
    Obj,
    Gltf,
}

impl Format {
    /// Goes by the content, and by the extension only where the content has no mark.
    pub(crate) fn detect(head: &[u8], file: &Path) -> Result<Self> {
        let has_extension = |wanted| {
            file.extension()
                .is_some_and(|e| e.eq_ignore_ascii_case(wanted))
        };
        let text = without_byte_order_mark(head)?.trim_ascii_start();
        let is_text = !head.contains(&0);
        let has_vertex = || {
            text.split(|byte| b"\r\n".contains(byte))
                .any(|line| matches!(line, [b'v', b' ' | b'\t', ..]))
        };
        if text.is_empty() {
            Err(Place::File.malformed("the file is empty"))
        } else if text.starts_with(b"#Ascii") {
            Ok(Self::OsgText)
        } else if text.starts_with(b"glTF") || text.starts_with(b"{") {
            Ok(Self::Gltf)
        } else if is_text && (has_extension("obj") || has_vertex()) {
            Ok(Self::Obj)
        } else if head.starts_with(&OSGB_MAGIC)
            || ["osg", "ive", "osgx"].into_iter().any(has_extension)
        {
            Err(Place::File.unsupported(
                "of OSG's formats only .osgt is read; convert this file with `osgconv FILE NEW.osgt`",
            ))
        } else {
            Err(Place::File.unsupported("unknown format: this is not an .osgt, OBJ or glTF file"))
        }
    }
}

/// Text without the mark that Windows programs put in front of UTF-8.
pub(crate) fn without_byte_order_mark(text: &[u8]) -> Result<&[u8]> {
    match text {
        [0xEF, 0xBB, 0xBF, rest @ ..] => Ok(rest),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            Err(Place::File.unsupported("the text is UTF-16; save it as UTF-8"))
        }
        _ => Ok(text),
    }
}

/// What a word of a file spells, if it is text and spells a `T`.
pub(crate) fn parsed<T: FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}
