//! CommonMark, with GitHub's tables.

use std::fmt;

use super::{Block, Document, Table};

impl Document {
    /// Its figures link to files in the folder `charts`.
    pub(crate) fn markdown(&self, charts: &str) -> String {
        let folder = link(charts);
        let page = fmt::from_fn(|f| {
            writeln!(f, "# {}\n\n{}\n", escaped(&self.title), escaped(&self.summary))?;
            for answer in &self.answers {
                let (headline, detail) = (escaped(&answer.headline), escaped(&answer.detail));
                writeln!(f, "- {} **{headline}** \u{2014} {detail}", answer.question)?;
            }
            self.cautions.iter().try_for_each(|text| writeln!(f, "\n> {}", escaped(text)))?;
            for section in &self.sections {
                writeln!(f, "\n## {}", escaped(&section.title))?;
                section.blocks.iter().try_for_each(|part| block(f, part, &folder))?;
            }
            Ok(())
        });
        page.to_string()
    }
}

fn block(f: &mut fmt::Formatter<'_>, block: &Block, folder: &str) -> fmt::Result {
    match block {
        Block::Text(text) => writeln!(f, "\n{}", escaped(text)),
        Block::List(items) => {
            writeln!(f)?;
            items.iter().try_for_each(|item| writeln!(f, "- {}", escaped(item)))
        }
        Block::References(works) => {
            writeln!(f)?;
            (1..)
                .zip(works)
                .try_for_each(|(number, work)| writeln!(f, "{number}. {}", escaped(work)))
        }
        Block::Table(cells) => table(f, cells),
        Block::Figures(figures) => figures.iter().try_for_each(|figure| {
            let (number, file) = (figure.number, figure.file_name());
            writeln!(f, "\n![Figure {number}]({folder}{file})")?;
            writeln!(f, "\n**Figure {number}.** {}", escaped(&figure.caption))
        }),
    }
}

fn table(f: &mut fmt::Formatter<'_>, table: &Table) -> fmt::Result {
    writeln!(f, "\n**Table {}.** {}\n", table.number, escaped(&table.caption))?;
    let headings: Vec<_> = table.columns.iter().map(|column| escaped(&column.heading)).collect();
    let rules =
        table.columns.iter().map(|column| if column.holds_numbers { "--:" } else { ":--" }.into());
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| escaped(cell)).collect());
    let mut lines = [headings, rules.collect()].into_iter().chain(rows);
    lines.try_for_each(|cells: Vec<String>| writeln!(f, "| {} |", cells.join(" | ")))
}

/// `text` with a backslash before whatever could start markup, maths or a link where it stands.
fn escaped(text: &str) -> String {
    let text = text.trim();
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        let ends_word = after.is_empty() || after.starts_with(' ');
        let acts = match c {
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '&' | '|' | '~' | '$' | '#' => true,
            '-' => at == 0 && !after.starts_with(|next: char| next.is_ascii_digit()),
            '+' | '=' => at == 0,
            ':' => !ends_word,
            '.' | ')' => {
                let ends_marker = at > 0 && ends_word && before.bytes().all(|b| b.is_ascii_digit());
                ends_marker || before.ends_with("www")
            }
            _ => false,
        };
        out.extend(acts.then_some('\\').into_iter().chain([c]));
    }
    out
}

/// A folder's path as the start of a link.
fn link(folder: &str) -> String {
    let part = |byte: u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            char::from(byte).into()
        }
        _ => format!("%{byte:02X}"),
    };
    let link: String = folder.bytes().map(part).collect();
    if link.is_empty() || link.ends_with('/') { link } else { link + "/" }
}
