//! A report in no particular format. Its text is printable, and each format escapes it further.

mod html;
pub(crate) mod latex;
mod markdown;

use xigua_core::text::printable;

use crate::chart::Plot;
use crate::grid::Grid;

pub(crate) struct Document {
    title: String,
    summary: String,
    answers: Vec<Answer>,
    /// What must be read together with the answers.
    cautions: Vec<String>,
    sections: Vec<Section>,
    figures: usize,
    tables: usize,
}

struct Answer {
    question: &'static str,
    headline: String,
    detail: String,
}

struct Section {
    title: String,
    blocks: Vec<Block>,
}

enum Block {
    Text(String),
    List(Vec<String>),
    /// A numbered list, which text cites as `[1]`.
    References(Vec<String>),
    Table(Table),
    /// Figures that may stand side by side.
    Figures(Vec<Figure>),
}

struct Table {
    number: usize,
    caption: String,
    columns: Vec<Column>,
    rows: Vec<Vec<String>>,
}

struct Column {
    heading: String,
    holds_numbers: bool,
}

pub(crate) struct Figure {
    number: usize,
    /// What it shows, for a file name. It holds nothing of a user's.
    kind: &'static str,
    caption: String,
    pub(crate) plot: Plot,
}

impl Figure {
    pub(crate) fn file_name(&self) -> String {
        format!("{:02}-{}.svg", self.number, self.kind)
    }
}

impl Document {
    pub(crate) fn new(title: &str, summary: &str) -> Self {
        let (answers, cautions, sections) = Default::default();
        let (title, summary) = (printable(title), printable(summary));
        Self { title, summary, answers, cautions, sections, figures: 0, tables: 0 }
    }

    pub(crate) fn answer(&mut self, question: &'static str, headline: &str, detail: &str) {
        let (headline, detail) = (printable(headline), printable(detail));
        self.answers.push(Answer { question, headline, detail });
    }

    pub(crate) fn caution(&mut self, text: &str) {
        self.cautions.push(printable(text));
    }

    /// Adds what `fill` writes as a section, unless it writes nothing.
    pub(crate) fn section(&mut self, title: &str, fill: impl FnOnce(&mut Writer<'_>)) {
        let mut writer = Writer { document: self, blocks: Vec::new() };
        fill(&mut writer);
        let blocks = writer.blocks;
        if !blocks.is_empty() {
            self.sections.push(Section { title: printable(title), blocks });
        }
    }

    pub(crate) fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.blocks).flat_map(|block| match block {
            Block::Figures(figures) => &figures[..],
            _ => &[],
        })
    }
}

/// Fills one section.
pub(crate) struct Writer<'a> {
    document: &'a mut Document,
    blocks: Vec<Block>,
}

impl Writer<'_> {
    pub(crate) fn text(&mut self, paragraph: &str) {
        self.blocks.push(Block::Text(printable(paragraph)));
    }

    pub(crate) fn list(&mut self, items: impl IntoIterator<Item = impl AsRef<str>>) {
        let items: Vec<String> = items.into_iter().map(|item| printable(item.as_ref())).collect();
        if !items.is_empty() {
            self.blocks.push(Block::List(items));
        }
    }

    pub(crate) fn references(&mut self, works: &[&str]) {
        self.blocks.push(Block::References(works.iter().map(|&work| work.to_owned()).collect()));
    }

    /// Adds a table, unless it has no rows.
    pub(crate) fn table(&mut self, caption: &str, grid: Grid) {
        let (headings, rows) = grid.into_cells();
        if rows.is_empty() {
            return;
        }
        let column = |(at, heading): (usize, _)| {
            let holds_numbers = at > 0 && rows.iter().all(|row| is_figure(&row[at]));
            Column { heading, holds_numbers }
        };
        let columns = headings.into_iter().enumerate().map(column).collect();
        self.document.tables += 1;
        let (number, caption) = (self.document.tables, printable(caption));
        self.blocks.push(Block::Table(Table { number, caption, columns, rows }));
    }

    pub(crate) fn figure(&mut self, kind: &'static str, caption: &str, plot: Plot) {
        self.document.figures += 1;
        let figure =
            Figure { number: self.document.figures, kind, caption: printable(caption), plot };
        match self.blocks.last_mut() {
            Some(Block::Figures(beside)) => beside.push(figure),
            _ => self.blocks.push(Block::Figures(vec![figure])),
        }
    }
}

/// Whether a cell is empty or holds only a number or a range, and so is set on the right.
fn is_figure(cell: &str) -> bool {
    cell.split(" to ").all(|end| end.chars().all(|c| c.is_ascii_digit() || ".,-<%e".contains(c)))
}
