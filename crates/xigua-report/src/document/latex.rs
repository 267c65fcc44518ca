//! One file for XeLaTeX, with its charts in TikZ.

use std::fmt;

use unicode_width::UnicodeWidthStr;

use super::{Block, Document, Figure, Table};

/// About this many characters of a table fit on a line.
const LINE: f64 = 100.0;
/// A word of more bytes than this may break anywhere.
const LONG_WORD: usize = 20;

impl Document {
    pub(crate) fn latex(&self) -> String {
        let page = fmt::from_fn(|f| {
            writeln!(f, "{}\n\\begin{{document}}", include_str!("../../templates/preamble.tex"))?;
            writeln!(f, "{{\\LARGE\\bfseries\\raggedright {}\\par}}\n", escaped(&self.title))?;
            writeln!(f, "{}\n\n\\begin{{description}}", escaped(&self.summary))?;
            for answer in &self.answers {
                let (headline, detail) = (escaped(&answer.headline), escaped(&answer.detail));
                writeln!(f, "\\item[{}] \\emph{{{headline}}}\\\\{{}}{detail}", answer.question)?;
            }
            writeln!(f, "\\end{{description}}")?;
            self.cautions
                .iter()
                .try_for_each(|text| writeln!(f, "\n\\textbf{{{}}}", escaped(text)))?;
            for section in &self.sections {
                writeln!(f, "\n\\section{{{}}}", escaped(&section.title))?;
                section.blocks.iter().try_for_each(|part| block(f, part))?;
            }
            writeln!(f, "\n\\end{{document}}")
        });
        page.to_string()
    }
}

fn block(f: &mut fmt::Formatter<'_>, block: &Block) -> fmt::Result {
    match block {
        Block::Text(text) => writeln!(f, "\n{}", escaped(text)),
        Block::List(items) => {
            writeln!(f, "\n\\begin{{itemize}}\\setlength{{\\itemsep}}{{0pt}}")?;
            items.iter().try_for_each(|item| writeln!(f, "\\item {}", escaped(item)))?;
            writeln!(f, "\\end{{itemize}}")
        }
        Block::References(works) => (1..).zip(works).try_for_each(|(number, work)| {
            writeln!(f, "\n{{\\small\\hangindent=2em [{number}] {}\\par}}", escaped(work))
        }),
        Block::Table(cells) => table(f, cells),
        Block::Figures(figures) => figures.chunks(2).try_for_each(|pair| {
            let pair: Vec<String> = pair.iter().map(figure).collect();
            writeln!(f, "\n\\medskip{}\\medskip", pair.join("\\hfill\n"))
        }),
    }
}

fn figure(figure: &Figure) -> String {
    format!(
        "\\begin{{minipage}}[t]{{0.48\\linewidth}}\\vspace{{0pt}}\n{}\n\n\
         \\smallskip\\legend{{Figure {}}}{{{}}}\n\\end{{minipage}}",
        figure.plot.tikz(),
        figure.number,
        escaped(&figure.caption)
    )
}

fn table(f: &mut fmt::Formatter<'_>, table: &Table) -> fmt::Result {
    let wanted = |at: usize| {
        let words = table.columns[at].heading.split(' ').map(UnicodeWidthStr::width);
        let widest = table.rows.iter().map(|row| row[at].width()).chain(words).max();
        widest.unwrap_or(0) as f64 + 3.0
    };
    let mut widths: Vec<f64> = (0..table.columns.len()).map(wanted).collect();
    // The widest column gives way, so that numbers stay whole.
    while widths.iter().sum::<f64>() > LINE {
        let narrower = widths.iter().copied().fold(0.0, f64::max) * 0.95;
        widths.iter_mut().for_each(|width| *width = width.min(narrower));
    }
    let total: f64 = widths.iter().sum();
    let mut layout = String::new();
    for (column, width) in table.columns.iter().zip(widths) {
        let side = if column.holds_numbers { 'R' } else { 'L' };
        layout += &format!("{side}{{{:.3}}}", 0.99 * width / total);
    }
    let line = |cells: Vec<String>| cells.join(" & ") + " \\\\";
    let headings = line(table.columns.iter().map(|column| escaped(&column.heading)).collect());
    let (count, caption) = (table.columns.len(), escaped(&table.caption));
    writeln!(f, "\n{{\\small\\begin{{longtable}}{{{layout}}}")?;
    let legend = format!("\\legend{{Table {}}}{{{caption}}}", table.number);
    writeln!(f, "\\multicolumn{{{count}}}{{L{{0.98}}}}{{{legend}}} \\\\")?;
    let head = format!("\\toprule\n{headings}\n\\midrule");
    writeln!(f, "{head}\\endfirsthead\n{head}\\endhead")?;
    let mut rows =
        table.rows.iter().map(|row| line(row.iter().map(|cell| escaped(cell)).collect()));
    rows.try_for_each(|row| writeln!(f, "{row}"))?;
    writeln!(f, "\\bottomrule\n\\end{{longtable}}}}")
}

/// Printable `text` as LaTeX that sets just those characters.
pub(crate) fn escaped(text: &str) -> String {
    text.split(' ').map(escaped_word).collect::<Vec<_>>().join(" ")
}

fn escaped_word(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if at > 0 && text.len() > LONG_WORD {
            out += "\\tear ";
        }
        match c {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => out.extend(['\\', c]),
            '\\' => out += "\\textbackslash{}",
            '^' => out += "\\textasciicircum{}",
            '~' => out += "\\textasciitilde{}",
            '"' => out += "\\textquotedbl{}",
            '\'' => out += "\\textquotesingle{}",
            '`' => out += "\\textasciigrave{}",
            // These would be read as an option of the command before them.
            '[' | ']' | '*' => out.extend(['{', c, '}']),
            // Two of these would become one dash or quotation mark.
            '-' | ',' | '<' | '>' if text[..at].ends_with(c) => out += &format!("\\kern0pt{c}"),
            _ if c.is_ascii() => out.push(c),
            _ => out += &format!("\\glyph{{{c}}}{{{:04X}}}", u32::from(c)),
        }
    }
    out
}
