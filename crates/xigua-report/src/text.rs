//! Names and numbers as people read them.

use std::borrow::Borrow;

use xigua_core::text::{count, listed, printable};

/// As [`printable`], but leaves the `kept` characters as they are.
pub(crate) fn printable_except(text: &str, kept: &[char]) -> String {
    let shown = |part: &str| {
        let body = part.trim_end_matches(kept);
        printable(body) + &part[body.len()..]
    };
    text.split_inclusive(kept).map(shown).collect()
}

pub(crate) fn thousands(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// A p-value.
pub(crate) fn p_value(p: f64) -> String {
    match p {
        ..0.001 => "<.001".to_owned(),
        ..0.1 => format!("{p:.3}"),
        _ => format!("{p:.2}"),
    }
}

/// As [`listed`], but of many items it names only the first three.
pub(crate) fn some_of(items: &[impl Borrow<str>]) -> String {
    match items.split_at_checked(3) {
        Some((named, others @ [_, _, _, ..])) => {
            format!("{} and {}", named.join(", "), count(others.len(), "other"))
        }
        _ => listed(items),
    }
}

#[cfg(test)]
mod tests {
    use xigua_core::text::{grouped, significant};

    use super::*;

    #[test]
    fn only_the_kept_control_characters_stay() {
        assert_eq!(
            printable_except("a\r\n\nb\u{202e}\u{9b}", &['\n']),
            "a\\r\n\nb\\u{202e}\\u{9b}"
        );
    }

    #[test]
    fn numbers_are_short_at_any_size() {
        let shown = [0.0, -0.012_345_6, 1.5, 69_012.7, 4.8e9, 3e-7].map(|x| significant(x, 4));
        assert_eq!(shown, ["0.000", "-0.01235", "1.500", "69013", "4.800e9", "3.000e-7"]);
        assert_eq!([1, 999, 1_234_567].map(grouped), ["1", "999", "1,234,567"]);
        assert_eq!([0.0004, 0.0474, 0.34].map(p_value), ["<.001", "0.047", "0.34"]);
    }
}
