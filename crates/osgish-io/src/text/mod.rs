//! Bytes into text, and text into numbers.

pub(crate) mod fast_number;
pub(crate) mod tokenizer;
#[cfg(feature = "_xml")]
pub(crate) mod xml;

use std::io::Read;
use std::str::FromStr;

use encoding_rs::{Encoding, GBK, UTF_8, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// UTF-8 without its byte-order mark, from that or from UTF-16. Bytes with no mark pass unchanged.
pub(crate) fn decode_bom<R: Read>(source: R) -> impl Read + use<R> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(source)
}

/// Returns a file's text without the zero bytes that end it, as they do if it was saved from a C string.
pub(crate) fn trim_trailing_nuls(text: &[u8]) -> &[u8] {
    let last = text
        .iter()
        .rposition(|byte| *byte != 0 && !byte.is_ascii_whitespace());
    let tail = last.map_or(0, |last| last + 1);
    let zero = text[tail..].iter().position(|&byte| byte == 0);
    zero.map_or(text, |zero| &text[..tail + zero])
}

/// A name as text, and the encoding that was guessed for it unless it was UTF-8.
pub(crate) fn decode_name(name: &[u8]) -> (String, Option<&'static Encoding>) {
    if let Ok(name) = str::from_utf8(name) {
        return (name.into(), None);
    }
    let encoding = if looks_chinese(name) {
        GBK
    } else {
        WINDOWS_1252
    };
    let (name, _) = encoding.decode_without_bom_handling(name);
    (name.into(), Some(encoding))
}

/// All that a file's name could have become, on its way through some encoding and [`decode_name`].
pub(crate) fn misreadings(name: &[u8]) -> Vec<String> {
    let saved = match str::from_utf8(name) {
        Ok(text) if text.is_ascii() => Vec::new(),
        Ok(text) => [GBK, WINDOWS_1252].map(|it| it.encode(text).0).into(),
        Err(_) => vec![name.into()],
    };
    let readings = |bytes| {
        [UTF_8, GBK, WINDOWS_1252]
            .map(|it| it.decode_without_bom_handling_and_without_replacement(bytes))
    };
    saved
        .iter()
        .flat_map(|bytes| readings(bytes))
        .flatten()
        .map(String::from)
        .collect()
}

/// In GBK, bytes beyond ASCII come in pairs. In Latin-1 they stand alone, or two together among
/// small letters, as in "Größe". Statistical detectors need more text than a name has.
fn looks_chinese(text: &[u8]) -> bool {
    let is_small = |at: Option<usize>| {
        at.and_then(|at| text.get(at))
            .is_some_and(u8::is_ascii_lowercase)
    };
    let is_pair = |at: usize| {
        text.get(at..at + 2)
            .is_some_and(|pair| pair.iter().all(|it| !it.is_ascii()))
    };
    let stands_out =
        |at: usize| is_pair(at + 1) || !(is_small(at.checked_sub(1)) || is_small(Some(at + 2)));
    (0..text.len()).any(|at| is_pair(at) && stands_out(at))
        && GBK
            .decode_without_bom_handling_and_without_replacement(text)
            .is_some()
}

/// What a word of a file spells, if it is text and spells a `T`.
pub(crate) fn parse_token<T: FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// The same for a real number, and faster. Windows' `-1.#IND`, `1.#INF` and `nan(ind)` are NaN.
#[inline]
pub(crate) fn parse_float<T: fast_float2::FastFloat>(word: &[u8]) -> Option<T> {
    let is_nan = || {
        let size = word.strip_prefix(b"-").unwrap_or(word);
        size.starts_with(b"1.#") || size.starts_with(b"nan(")
    };
    (fast_float2::parse(word).ok()).or_else(|| fast_float2::parse("nan").ok().filter(|_| is_nan()))
}
