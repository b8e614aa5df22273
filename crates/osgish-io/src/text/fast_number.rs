//! Fast parsers for the simple numbers that make up nearly all of a large text file.
//!
//! Each function parses the number at the start of a text, and returns its value and its length in
//! bytes. `None` means that the caller must fall back to the general parser.
//!
//! Digits are converted with SWAR (SIMD within a register): eight bytes are loaded into one `u64`
//! and processed together. There is no loop over the digits, and so no branch on a number's length
//! for the processor to mispredict.

/// The number of digits that one SWAR step converts.
const SWAR_DIGITS: usize = 8;

/// The maximum number of digits after the decimal point on the fast path.
const MAX_FRACTION_DIGITS: usize = 2 * SWAR_DIGITS;

/// The mantissa bits of an `f64` that are rounded off in a conversion to `f32`.
const DISCARDED_BITS: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;

/// An upper bound on the fast path's rounding error, in ULPs of an `f64`.
const MAX_ERROR_ULPS: u64 = 8;

/// The pair `(10^n, 10^-n)` at each index `n`.
const POWERS_OF_TEN: [(i64, f64); MAX_FRACTION_DIGITS + 1] = {
    let mut powers = [(1, 1.0); MAX_FRACTION_DIGITS + 1];
    let mut exponent = 0;
    while exponent < powers.len() {
        let power = 10_i64.pow(exponent as u32);
        powers[exponent] = (power, 1.0 / power as f64);
        exponent += 1;
    }
    powers
};

/// Parses up to eight leading digits.
///
/// Returns `None` if the text does not start with a digit, or is shorter than eight bytes.
#[inline(always)]
pub(crate) fn parse_u32_prefix(text: &[u8]) -> Option<(u32, usize)> {
    /// Multiplying a byte by this constant copies it to all eight lanes.
    const SPLAT: u64 = u64::from_le_bytes([1; SWAR_DIGITS]);

    // Map the ASCII digits to the values 0 to 9. Every other byte becomes greater than 9.
    let bytes = u64::from_le_bytes(*text.first_chunk()?) ^ (SPLAT * u64::from(b'0'));

    // Find the first byte that is not a digit. A value of 16 or more has a bit set in its high
    // nibble. The values 10 to 15 gain such a bit when 6 is added.
    let non_digits = (bytes | bytes.wrapping_add(SPLAT * 6)) & (SPLAT * 0xF0);
    let length = non_digits.trailing_zeros() / 8;

    // Shift out the bytes that follow the number. The zeros that are shifted in act as leading
    // zeros. Then combine neighbouring lanes into numbers of two, four and eight digits.
    let digits = bytes.checked_shl(64 - 8 * length)?;
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    let number = fours.wrapping_mul(10_000) + (fours >> 32);
    Some((number as u32, length as usize))
}

/// Parses a leading floating-point number in any notation, and rounds it as `str::parse` does.
#[inline(always)]
pub(crate) fn parse_f32_prefix(text: &[u8]) -> Option<(f32, usize)> {
    parse_decimal_prefix(text).or_else(|| fast_float2::parse_partial(text).ok())
}

/// Parses a leading number such as `-12.375`, which has no exponent and at most about 18 digits.
#[inline(always)]
fn parse_decimal_prefix(text: &[u8]) -> Option<(f32, usize)> {
    // Read all the digits into one integer, and count the digits after the decimal point.
    let sign_length = usize::from(*text.first()? == b'-');
    let (integer_part, length) = parse_u32_prefix(&text[sign_length..])?;
    let mut significand = i64::from(integer_part);
    let mut end = sign_length + length;
    let mut fraction_digits = 0;
    if *text.get(end)? == b'.' {
        end += 1;
        while fraction_digits < MAX_FRACTION_DIGITS
            && let Some((digits, length)) = parse_u32_prefix(&text[end..])
        {
            significand = significand
                .checked_mul(POWERS_OF_TEN[length].0)?
                .checked_add(digits.into())?;
            end += length;
            fraction_digits += length;
            if length < SWAR_DIGITS {
                break;
            }
        }
    }

    // The `f64` product is wrong by at most a few ULPs. That error can change the rounding to `f32`
    // only if the product is almost halfway between two `f32` values.
    let magnitude = significand as f64 * POWERS_OF_TEN[fraction_digits].1;
    let ulps_from_tie = (magnitude.to_bits() & DISCARDED_BITS).abs_diff(DISCARDED_BITS / 2);
    let rounds_correctly = ulps_from_tie > MAX_ERROR_ULPS;
    let number = f32::from_bits((magnitude as f32).to_bits() | (sign_length as u32) << 31);

    // If a digit or an exponent follows, the number has not been read in full.
    (rounds_correctly && !text.get(end)?.is_ascii_alphanumeric()).then_some((number, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_parsers_agree_with_the_standard_library() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = b"00112233445566778899999..-e/:\xFF".map(char::from);
        let random_tokens = (0..200_000).map(|_| {
            let length = random.usize(..28);
            (0..length)
                .map(|_| random.choice(alphabet).unwrap())
                .collect::<String>()
        });
        // These numbers are halfway between two `f32` values, or almost halfway.
        let ties = [
            "16777217.00000001",
            "16777217",
            "1.0000000596046448",
            "1.0000000596046447",
        ];

        let mut parsed_count = 0;
        for token in random_tokens.chain(ties.map(String::from)) {
            // The padding lets the SWAR parser load eight bytes at any position in the token.
            let text = format!("{token}        ");
            if let Some((number, length)) = parse_u32_prefix(text.as_bytes()) {
                assert_eq!(text[..length].parse(), Ok(number), "{token}");
                assert!(
                    length == 8 || !text.as_bytes()[length].is_ascii_digit(),
                    "{token}"
                );
            }
            if let Some((number, length)) = parse_f32_prefix(text.as_bytes()) {
                assert_eq!(
                    text[..length].parse().map(f32::to_bits),
                    Ok(number.to_bits()),
                    "{token}"
                );
                parsed_count += 1;
            }
        }
        assert!(parsed_count > 100_000, "{parsed_count}");
    }
}
