//! Room for text, judged without a font: the reader's is not known.

use unicode_width::UnicodeWidthChar;
use xigua_core::text::printable;

/// The usual size of text.
pub(super) const SIZE: f64 = 11.0;

/// A character's width in ems, in the widest of the common sans-serif fonts.
fn ems(c: char) -> f64 {
    match c {
        'i' | 'j' | 'l' | 'I' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 0.33,
        'f' | 'r' | 't' | '-' | '(' | ')' | '[' | ']' | '/' | '\\' | '!' => 0.41,
        'a'..='l' | 'n'..='v' | 'x'..='z' | '0'..='9' | '_' | '"' | '$' | '{' | '}' => 0.64,
        'm' | 'M' | 'W' | '%' | '@' | '…' => 1.0,
        _ if c.width() == Some(2) => 1.1,
        _ => 0.84 * c.width().unwrap_or(0) as f64,
    }
}

pub(super) fn width(text: &str, size: f64) -> f64 {
    text.chars().map(ems).sum::<f64>() * size
}

/// A user's `name`, printable and cut in the middle if it needs more than `room`.
pub(super) fn fitted(name: &str, room: f64, size: f64) -> String {
    // XML has no way to write these two.
    let name = printable(name).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    if width(&name, size) <= room {
        return name;
    }
    let half = |chars: &mut dyn Iterator<Item = char>| -> Vec<char> {
        let mut left = (room / size - 1.0) / 2.0;
        let fits = |&c: &char| {
            left -= ems(c);
            left >= 0.0
        };
        chars.take_while(fits).collect()
    };
    let (start, end) = (half(&mut name.chars()), half(&mut name.chars().rev()));
    start.into_iter().chain(['…']).chain(end.into_iter().rev()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_ends() {
        assert_eq!(fitted("tree", 60.0, 10.0), "tree");
        assert_eq!(fitted("很长很长很长的名字甲", 60.0, 10.0), "很长…字甲");
    }
}
