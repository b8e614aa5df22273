//! Bytes into text, and text into numbers.

pub(crate) mod fast_number;
pub(crate) mod tokenizer;
#[cfg(feature = "_xml")]
pub(crate) mod xml;

use std::io::Read;
use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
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

/// Returns a name as text. If the name is not UTF-8, also returns the encoding that chardetng guessed.
pub(crate) fn decode_name(name: &[u8]) -> (String, Option<&'static Encoding>) {
    if let Ok(name) = str::from_utf8(name) {
        return (name.into(), None);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(name, true);
    // No country hint is given. The hint "cn" corrects short GBK names, but it also makes GBK of
    // most Latin-1 names.
    let encoding = detector.guess(None, Utf8Detection::Deny);
    let (name, _) = encoding.decode_without_bom_handling(name);
    (name.into(), Some(encoding))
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
