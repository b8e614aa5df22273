//! Bytes into text, and text into numbers.

use std::io::Read;
use std::str::FromStr;

use chardetng::EncodingDetector;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// UTF-8 without its byte-order mark, from that or from UTF-16. Bytes with no mark pass unchanged.
pub(crate) fn without_mark<R: Read>(source: R) -> impl Read + use<R> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(source)
}

/// A name as text, and the encoding that was guessed for it unless it was UTF-8.
pub(crate) fn decoded(name: &[u8]) -> (String, Option<&'static Encoding>) {
    if let Ok(name) = str::from_utf8(name) {
        return (name.into(), None);
    }
    let mut detector = EncodingDetector::new();
    detector.feed(name, true);
    let encoding = detector.guess(None, false);
    let (name, _) = encoding.decode_without_bom_handling(name);
    (name.into(), Some(encoding))
}

/// What a word of a file spells, if it is text and spells a `T`.
pub(crate) fn parsed<T: FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}

/// The same for a real number, and faster.
#[inline]
pub(crate) fn real<T: fast_float2::FastFloat>(word: &[u8]) -> Option<T> {
    fast_float2::parse(word).ok()
}
