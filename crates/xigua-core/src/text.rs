//! Pieces of the messages that every crate writes.

use std::borrow::Borrow;
use std::fmt::Display;

/// `text` with its control characters escaped, so that a terminal shows them and obeys none.
///
/// ```
/// assert_eq!(xigua_core::text::printable("西瓜\x1b[2J"), "西瓜\\u{1b}[2J");
/// ```
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_control() || reorders {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// A `message` as a command line shows it. A remedy names its setting as a key with `=` in
/// backticks, and that becomes the setting's flag.
///
/// ```
/// use xigua_core::text::with_flags;
///
/// assert_eq!(with_flags("give `date_order=dmy`"), "give --date-order dmy");
/// assert_eq!(with_flags("name it in `drop=`, or raise `l2`"), "name it in --drop, or raise `l2`");
/// ```
pub fn with_flags(message: &str) -> String {
    let flag = |key: &str, value: &str| format!("--{} {value}", key.replace('_', "-"));
    respelled(message, |key, value| flag(key, value).trim_end().to_owned())
}

/// The same `message` as Python shows it, where a setting is a keyword argument.
///
/// ```
/// use xigua_core::text::with_keywords;
///
/// assert_eq!(with_keywords("give `date_order=dmy` or `skip=2`"), "give date_order=\"dmy\" or skip=2");
/// assert_eq!(with_keywords("name it in `drop=`, or give `header=false`"), "name it in drop=, or give header=False");
/// ```
pub fn with_keywords(message: &str) -> String {
    respelled(message, |key, value| match value {
        "true" => format!("{key}=True"),
        "false" => format!("{key}=False"),
        _ if value.starts_with('"') || value.bytes().all(|byte| byte.is_ascii_digit()) => {
            format!("{key}={value}")
        }
        _ => format!("{key}={value:?}"),
    })
}

fn respelled(message: &str, spell: impl Fn(&str, &str) -> String) -> String {
    fn setting(text: &str) -> Option<(&str, &str, &str)> {
        let (key, rest) = text.strip_prefix('`')?.split_once('=')?;
        let is_key = !key.is_empty() && key.chars().all(|c| c.is_ascii_lowercase() || c == '_');
        rest.split_once('`').filter(|_| is_key).map(|(value, rest)| (key, value, rest))
    }
    let (mut shown, mut rest) = (String::new(), message);
    while let Some(start) = rest.find('`') {
        shown += &rest[..start];
        match setting(&rest[start..]) {
            Some((key, value, after)) => {
                shown += &spell(key, value);
                rest = after;
            }
            None => (shown, rest) = (shown + "`", &rest[start + 1..]),
        }
    }
    shown + rest
}

/// A cell in quotes, cut short if it is long.
pub fn quoted(cell: &str) -> String {
    match cell.char_indices().nth(40) {
        Some((end, _)) => format!("\"{}...\"", &cell[..end]),
        None => format!("\"{cell}\""),
    }
}

/// A column's name for a sentence, where a bare number would not be understood.
pub fn column_name(name: &str) -> String {
    let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
    if is_number { format!("Column {name}") } else { name.to_owned() }
}

/// A whole number with thousands separators.
pub fn grouped(number: usize) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `1 row` or `2,000 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// The first `most` items between commas, and the number of the others.
pub fn list(items: impl IntoIterator<Item = impl Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        others => format!("{} and {} more", shown.join(", "), grouped(others)),
    }
}

/// Items as in a sentence: `a`, `a and b`, `a, b and c`.
pub fn listed(items: &[impl Borrow<str>]) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => {
            format!("{} and {}", most.join(", "), last.borrow())
        }
        _ => items.concat(),
    }
}

/// `value` to this many significant digits. Large numbers keep all their whole digits.
pub fn significant(value: f64, digits: i32) -> String {
    let magnitude = if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 };
    if !(-4..6).contains(&magnitude) {
        return format!("{value:.*e}", (digits - 1) as usize);
    }
    let decimals = (digits - 1 - magnitude).max(0) as usize;
    format!("{:.decimals$}", value + 0.0)
}
