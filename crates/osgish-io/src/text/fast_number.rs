//! Short cuts for the plain numbers that make up nearly all of a large text file.
//! Each gives the value that some text starts with, and its length, or leaves it to the full parser.

/// The powers of ten, each with its reciprocal.
const POWERS: [(i64, f64); 17] = {
    let (mut powers, mut at) = ([(1, 1.0); 17], 0);
    while at < powers.len() {
        let power = 10_i64.pow(at as u32);
        (powers[at], at) = ((power, 1.0 / power as f64), at + 1);
    }
    powers
};

/// One to eight digits. They are taken all at once, as the bytes of one number, so that the
/// processor has no length to guess.
#[inline(always)]
pub(crate) fn parse_u32_prefix(text: &[u8]) -> Option<(u32, usize)> {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let bytes = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH * u64::from(b'0'));
    // Adding 6 carries into the high half of a byte that is past 9.
    let not_digits = (bytes | bytes.wrapping_add(EACH * 6)) & (EACH * 0xF0);
    let length = not_digits.trailing_zeros() / 8;
    let digits = bytes.checked_shl(64 - 8 * length)?;
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    let number = fours.wrapping_mul(10_000) + (fours >> 32);
    Some((number as u32, length as usize))
}

/// Any real number, rounded as `str::parse` would.
#[inline(always)]
pub(crate) fn parse_f32_prefix(text: &[u8]) -> Option<(f32, usize)> {
    leading_decimal(text).or_else(|| fast_float2::parse_partial(text).ok())
}

/// One such as `-12.375`, of about 18 digits at most.
#[inline(always)]
fn leading_decimal(text: &[u8]) -> Option<(f32, usize)> {
    /// The bits of an `f64` that an `f32` lacks.
    const LOST: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let sign = usize::from(*text.first()? == b'-');
    let (whole, length) = parse_u32_prefix(&text[sign..])?;
    let (mut digits, mut end, mut places) = (i64::from(whole), sign + length, 0);
    if *text.get(end)? == b'.' {
        end += 1;
        while places < 16
            && let Some((more, length)) = parse_u32_prefix(&text[end..])
        {
            digits = digits
                .checked_mul(POWERS[length].0)?
                .checked_add(more.into())?;
            (end, places) = (end + length, places + length);
            if length < 8 {
                break;
            }
        }
    }
    // This is off by a few of its last bits at most, which matters only next to a tie.
    let size = digits as f64 * POWERS[places].1;
    let is_sure = (size.to_bits() & LOST).abs_diff(LOST / 2) > 8;
    let number = f32::from_bits((size as f32).to_bits() | (sign as u32) << 31);
    (is_sure && !text.get(end)?.is_ascii_alphanumeric()).then_some((number, end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_cut_gives_what_the_full_parser_gives() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(1), 0);
        let ties = [
            "16777217.00000001",
            "16777217",
            "1.0000000596046448",
            "1.0000000596046447",
        ];
        let word = |_| {
            String::from_iter((0..random.usize(..28)).map(|_| {
                random
                    .choice(b"00112233445566778899999..-e/:\xFF".map(char::from))
                    .unwrap()
            }))
        };
        for word in (0..200_000).map(word).chain(ties.map(String::from)) {
            let text = format!("{word}        ");
            if let Some((number, length)) = parse_u32_prefix(text.as_bytes()) {
                assert_eq!(text[..length].parse(), Ok(number), "{word}");
                assert!(
                    length == 8 || !text.as_bytes()[length].is_ascii_digit(),
                    "{word}"
                );
            }
            if let Some((number, length)) = parse_f32_prefix(text.as_bytes()) {
                assert_eq!(
                    text[..length].parse().map(f32::to_bits),
                    Ok(number.to_bits()),
                    "{word}"
                );
                taken += 1;
            }
        }
        assert!(taken > 100_000, "{taken}");
    }
}
