//! Text in columns that line up in a terminal.

use std::fmt;

use unicode_width::UnicodeWidthStr;
use xigua_core::text::printable;

/// Rows of cells. Every cell is made [`printable`], and a column with nothing under its heading is
/// left out.
pub(crate) struct Grid {
    rows: Vec<Vec<String>>,
    right_aligned: Vec<bool>,
}

impl Grid {
    pub(crate) fn new(headings: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut grid = Self { rows: Vec::new(), right_aligned: Vec::new() };
        grid.push(headings);
        grid.right_aligned.resize(grid.rows[0].len(), false);
        grid
    }

    /// Aligns these columns on the right, as suits numbers of differing length.
    pub(crate) fn right_aligned(mut self, columns: impl IntoIterator<Item = usize>) -> Self {
        columns.into_iter().for_each(|column| self.right_aligned[column] = true);
        self
    }

    pub(crate) fn push(&mut self, cells: impl IntoIterator<Item = impl AsRef<str>>) {
        self.rows.push(cells.into_iter().map(|cell| printable(cell.as_ref())).collect());
    }

    /// The headings and the rows, less the empty columns.
    pub(crate) fn into_cells(self) -> (Vec<String>, Vec<Vec<String>>) {
        let kept: Vec<_> =
            (0..self.right_aligned.len()).filter(|&at| self.width(at).is_some()).collect();
        let cells = |row: &Vec<String>| {
            kept.iter().map(|&at| row.get(at).cloned().unwrap_or_default()).collect()
        };
        (cells(&self.rows[0]), self.rows[1..].iter().map(cells).collect())
    }

    /// The width of a column, unless it is empty.
    fn width(&self, column: usize) -> Option<usize> {
        let cells = || self.rows.iter().filter_map(|row| row.get(column));
        cells().skip(1).find(|cell| !cell.is_empty())?;
        cells().map(|cell| cell.width()).max()
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widths: Vec<_> = (0..self.right_aligned.len()).map(|at| self.width(at)).collect();
        for row in &self.rows {
            let mut line = String::new();
            for ((cell, width), &right) in row.iter().zip(&widths).zip(&self.right_aligned) {
                let Some(width) = width else { continue };
                let padding = " ".repeat(width - cell.width());
                line.extend(if right { [&*padding, cell, "  "] } else { [cell, &*padding, "  "] });
            }
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chinese_character_takes_two_places() {
        let mut grid = Grid::new(["name", "unused", "n"]).right_aligned([2]);
        grid.push(["含糖率", "", "7"]);
        grid.push(["size", "", "12"]);
        assert_eq!(grid.to_string(), "name     n\n含糖率   7\nsize    12\n");
    }
}
