//! Numbers in the `with` of a rule: `<1>` is the number in group 1, in decimal, and
//! `<1 minus 1024>` or `<1 log2>` is worked out from it.

/// `template` with its numbers filled in. `None` if a group holds no number that fits.
pub fn filled<'t>(template: &str, group: impl Fn(usize) -> &'t str) -> Option<String> {
    let (mut text, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once('<') {
        let (formula, after) = after.split_once('>')?;
        let mut words = formula.split_whitespace();
        let operand = group(words.next()?.parse().ok()?);
        text += before;
        text += &evaluated(operand, words.next(), words.next().and_then(integer))?;
        rest = after;
    }
    Some(text + rest)
}

fn evaluated(operand: &str, operation: Option<&str>, argument: Option<i128>) -> Option<String> {
    if operation == Some("half") {
        return Some(format!("{:04x}", half_bits(operand.parse().ok()?)?));
    }
    if operation == Some("sum") {
        let sum: i128 = operand.split_whitespace().filter_map(integer).sum();
        return Some((sum + argument?).to_string());
    }
    let number = integer(operand)?;
    Some(match operation {
        None => number.to_string(),
        Some("minus") => (number - argument?).to_string(),
        Some("over") => number.checked_div(argument?)?.to_string(),
        Some("times") => number.checked_mul(argument?)?.to_string(),
        Some("word") => {
            let signed = i32::try_from(number).map(|signed| signed as u32);
            format!("{:#010x}", signed.or(u32::try_from(number)).ok()?)
        }
        Some("log2") => {
            let power = u32::try_from(number).ok().filter(|power| power.is_power_of_two())?;
            format!("{:#x}", power.ilog2())
        }
        Some(_) => return None,
    })
}

/// Decimal or hexadecimal, of at most 64 bits and a sign.
fn integer(text: &str) -> Option<i128> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let (radix, digits) = digits.strip_prefix("0x").map_or((10, digits), |digits| (16, digits));
    Some(sign * i128::from(u64::from_str_radix(digits, radix).ok()?))
}

/// The bits of the finite 16-bit float that is exactly `value`.
fn half_bits(value: f64) -> Option<u16> {
    // The least exponent is -14, and ten bits follow the point.
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(-14);
    let significand = value.abs() * 2f64.powi(10 - exponent);
    let sign = u16::from(value.is_sign_negative()) << 15;
    (exponent <= 15 && significand.fract() == 0.0)
        .then(|| sign | ((((exponent + 14) as u16) << 10) + significand as u16))
}
