//! Numbers as people write them.

use super::spelling::plain_form;
use crate::Decimal;

const CURRENCIES: &[&str] = &["$", "€", "£", "¥", "₹", "₩", "USD", "EUR", "GBP", "元"];
const UNITS: &[&str] = &[
    "%", "kg", "mg", "g", "lbs", "lb", "km/h", "m/s", "km", "cm", "mm", "ms", "min", "ml", "mL",
    "m", "s", "h", "l", "°C", "°F", "Hz", "hz", "kWh", "kwh", "MB", "mb", "GB", "gb",
];

pub(crate) fn is_currency(text: &str) -> bool {
    CURRENCIES.contains(&text)
}

/// The usual spelling of the unit or currency that `text` names.
pub(crate) fn unit(text: &str) -> Option<&'static str> {
    CURRENCIES.iter().chain(UNITS).find(|&&unit| unit == text).map(|unit| usual_spelling(unit))
}

fn usual_spelling(unit: &'static str) -> &'static str {
    match unit {
        "USD" => "$",
        "EUR" => "€",
        "GBP" => "£",
        "元" => "¥",
        "lbs" => "lb",
        "mL" => "ml",
        "hz" => "Hz",
        "kwh" => "kWh",
        "mb" => "MB",
        "gb" => "GB",
        _ => unit,
    }
}

/// Whether `cell` is digits that start with a zero, as a postcode may. `07` is more often a month.
#[inline]
pub(crate) fn is_zero_padded(cell: &str) -> bool {
    cell.len() >= 3 && cell.starts_with('0') && cell.bytes().all(|byte| byte.is_ascii_digit())
}

pub(crate) fn is_infinite(cell: &str) -> bool {
    let size = cell.trim_start_matches(['-', '+']);
    ["inf", "infinity", "∞"].iter().any(|word| word.eq_ignore_ascii_case(size))
}

/// `value` with its decimal point so many `places` to the right. Multiplying would make 0.07 into
/// 7.000000000000001.
pub(crate) fn shifted(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}

/// The whole number at the start of `bytes` and its length, if Rust would print it just so.
#[inline]
pub(crate) fn leading_integer(bytes: &[u8]) -> Option<(f64, usize)> {
    let sign = usize::from(*bytes.first()? == b'-');
    let (mut value, mut digits) = (0_i64, 0);
    for byte in bytes[sign..].iter().take(15).take_while(|byte| byte.is_ascii_digit()) {
        value = value * 10 + i64::from(byte - b'0');
        digits += 1;
    }
    let canonical = digits > 0 && (bytes[sign] != b'0' || sign + digits == 1);
    canonical.then(|| ((if sign == 1 { -value } else { value }) as f64, sign + digits))
}

/// A finite number with nothing but a sign, digits, the `decimal` mark and an exponent.
pub(crate) fn plain(cell: &str, decimal: Decimal) -> Option<f64> {
    let mut buffer = [0; 64];
    let bytes = match decimal {
        Decimal::Point => cell.as_bytes(),
        Decimal::Comma if cell.ends_with(',') => return None,
        Decimal::Comma => {
            let swapped = buffer.get_mut(..cell.len())?;
            for (to, from) in swapped.iter_mut().zip(cell.bytes()) {
                // The two marks differ in one bit.
                *to = if from | 2 == b'.' { from ^ 2 } else { from };
            }
            swapped
        }
    };
    fast_float2::parse::<f64, _>(bytes).ok().filter(|value| value.is_finite())
}

/// Whether the mark in a plain number might separate thousands, as in `1.234` but not `0.234`.
pub(crate) fn could_be_thousands(cell: &str) -> bool {
    is_grouped(cell.trim_start_matches(['-', '+']), &['.', ','])
}

/// Whether `digits` are in groups of three, or in the Indian manner.
fn is_grouped(digits: &str, separators: &[char]) -> bool {
    let Some((first, rest)) = digits.split_once(separators) else { return false };
    let mut groups = rest.rsplit(separators).map(str::len);
    digits.chars().all(|c| c.is_ascii_digit() || separators.contains(&c))
        && (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && groups.next() == Some(3)
        && (groups.clone().all(|n| n == 3) || (digits.contains(',') && groups.all(|n| n == 2)))
}

/// A number with any thousands separators, sign or accountant's brackets, and its unit or `""`.
pub(crate) fn written(cell: &str, decimal: Decimal) -> Option<(f64, &'static str)> {
    if let Some(value) = plain(cell, decimal) {
        return Some((value, ""));
    }
    let cell = plain_form(cell);
    // Most text fails here: no currency starts with these letters.
    if cell.starts_with(|c: char| c.is_ascii_alphabetic() && !"UEG".contains(c))
        || !cell.bytes().any(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let (outer_minus, text) = strip_minus(&cell);
    let (unit, text) = strip_unit(text);
    let (inner_minus, text) = strip_minus(text);
    if (outer_minus && inner_minus) || text.starts_with('-') {
        return None;
    }
    let size = plain(text, decimal).or_else(|| without_separators(text, decimal))?;
    Some((if outer_minus || inner_minus { -size } else { size }, usual_spelling(unit)))
}

/// A number by either decimal mark.
pub(crate) fn any(cell: &str) -> Option<f64> {
    with_unit(cell).map(|(value, _)| value)
}

/// A number by either decimal mark, and its unit or `""`.
pub(crate) fn with_unit(cell: &str) -> Option<(f64, &'static str)> {
    written(cell, Decimal::Point).or_else(|| written(cell, Decimal::Comma))
}

fn strip_minus(text: &str) -> (bool, &str) {
    let size = (text.strip_prefix(['-', '−', '–']))
        .or_else(|| text.strip_suffix('-'))
        .or_else(|| text.strip_circumfix('(', ')'));
    (size.is_some(), size.unwrap_or(text))
}

fn strip_unit(text: &str) -> (&'static str, &str) {
    let before = |&unit| Some((unit, text.strip_prefix(unit)?.trim_start()));
    let after = |&unit| Some((unit, text.strip_suffix(unit)?.trim_end()));
    (CURRENCIES.iter().find_map(before))
        .or_else(|| CURRENCIES.iter().chain(UNITS).find_map(after))
        .unwrap_or(("", text))
}

fn without_separators(text: &str, decimal: Decimal) -> Option<f64> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (whole, fraction) = text.split_at(text.find(decimal as u8 as char).unwrap_or(text.len()));
    let separator = [',', '.', ' ', '\'', '’'].into_iter().find(|&c| is_grouped(whole, &[c]))?;
    plain(&(whole.replace(separator, "") + fraction), decimal)
}
