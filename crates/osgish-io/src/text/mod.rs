//! Decodes text and parses numbers, for all the text formats.

pub(crate) mod fast_number;
pub(crate) mod tokenizer;
#[cfg(feature = "_xml")]
pub(crate) mod xml;

use std::io::Read;
use std::str::FromStr;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Returns a reader that removes a byte-order mark (BOM), and transcodes UTF-16 text to
/// UTF-8. A source with no BOM passes through unchanged.
pub(crate) fn decode_bom<R: Read>(source: R) -> impl Read + use<R> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.utf8_passthru(true).strip_bom(true).build(source)
}

/// Removes trailing NUL bytes, which appear in text that was saved from a C string.
///
/// The trailing NULs may be mixed with white space. The text is cut at the first trailing NUL.
pub(crate) fn trim_trailing_nuls(text: &[u8]) -> &[u8] {
    let content_length = text
        .iter()
        .rposition(|byte| *byte != 0 && !byte.is_ascii_whitespace())
        .map_or(0, |last| last + 1);
    match text[content_length..].iter().position(|&byte| byte == 0) {
        Some(nul_offset) => &text[..content_length + nul_offset],
        None => text,
    }
}

/// Decodes a name from a file. If the name is not UTF-8, the `chardetng` crate guesses its
/// encoding, and the guess is returned too.
pub(crate) fn decode_name(name: &[u8]) -> (String, Option<&'static Encoding>) {
    if let Ok(name) = str::from_utf8(name) {
        return (name.into(), None);
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(name, true);
    // The detector deliberately gets no country hint. The hint "cn" (China) would help with short
    // Chinese (GBK) names, but most Latin-1 names would then be misread as GBK.
    let encoding = detector.guess(None, Utf8Detection::Deny);
    let (name, _) = encoding.decode_without_bom_handling(name);
    (name.into(), Some(encoding))
}

/// Parses a token with [`FromStr`]. Returns `None` if the token is not UTF-8 or not a valid `T`.
pub(crate) fn parse_token<T: FromStr>(token: &[u8]) -> Option<T> {
    str::from_utf8(token).ok()?.parse().ok()
}

/// Parses a floating-point token, faster than [`parse_token`] does.
///
/// Microsoft's C runtime prints non-finite numbers as `-1.#IND`, `1.#INF`, `nan(ind)` and so on.
/// All of these give NaN.
#[inline]
pub(crate) fn parse_float<T: fast_float2::FastFloat>(token: &[u8]) -> Option<T> {
    if let Ok(number) = fast_float2::parse(token) {
        return Some(number);
    }
    let unsigned = token.strip_prefix(b"-").unwrap_or(token);
    if unsigned.starts_with(b"1.#") || unsigned.starts_with(b"nan(") {
        // `FastFloat` has no public NaN constant, so the NaN is parsed.
        return fast_float2::parse("nan").ok();
    }
    None
}
