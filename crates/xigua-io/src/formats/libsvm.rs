//! LIBSVM's sparse format: a label, then `index:value` for each feature that is not 0.

use super::{Content, Heading};
use crate::bytes::{Blocks, last_line_end, lines};
use crate::cells::{missing, number};
use crate::grid::{Grid, Raw, Words};
use crate::{Decimal, Error, Format, Result, limits};
use xigua_core::text::quoted;

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    line.split('#').next().unwrap_or_default().split_ascii_whitespace()
}

/// Lines such as `7 12:30` may be a number and a time of day, so a leading zero rules a file out.
pub(super) fn recognise(head: &str) -> bool {
    let is_pair = |token: &str| {
        token.split_once(':').is_some_and(|(index, value)| {
            let clock = [index, value].iter().any(|part| part.len() == 2 && part.starts_with('0'));
            let index = index == "qid" || index.parse::<u64>().is_ok();
            index && !clock && number::plain(value, Decimal::Point).is_some()
        })
    };
    // Rows to predict may have no label, but then `12:30` alone must be taken for a time.
    let unlabelled =
        |line| tokens(line).next().is_some_and(|first| first.starts_with("1:") && is_pair(first));
    let mut pairs = lines(head)
        .take(20)
        .flat_map(|(_, line)| tokens(line).skip(usize::from(!unlabelled(line))));
    pairs.next().is_some_and(is_pair) && pairs.take(3).all(is_pair)
}

/// The entries as written, which show the table's size before it is made dense.
#[derive(Default)]
struct Sparse {
    labels: Words,
    queries: Words,
    /// Row, index and value.
    entries: Vec<(u32, u32, f64)>,
    last_index: usize,
}

impl Sparse {
    fn add<'a>(&mut self, row: u32, tokens: impl Iterator<Item = &'a str>) -> Result<()> {
        let (start, mut query) = (self.entries.len(), "");
        for token in tokens {
            let refusal = || Error::malformed(format!("{} is not index:value", quoted(token)));
            let (index, value) = token.split_once(':').ok_or_else(refusal)?;
            if index == "qid" {
                query = value;
                continue;
            }
            let index: usize = index.parse().map_err(|_| refusal())?;
            let value = number::plain(value, Decimal::Point)
                .or_else(|| {
                    missing::among_numbers(value).filter(|s| !s.is_empty()).map(|_| f64::NAN)
                })
                .ok_or_else(refusal)?;
            if index > self.last_index {
                limits::check_columns(index)?;
                self.last_index = index;
            }
            self.entries.push((row, index as u32, value));
        }
        self.queries.push(query);
        let entries = &mut self.entries[start..];
        entries.sort_by_key(|entry| entry.1);
        match entries.windows(2).find(|pair| pair[0].1 == pair[1].1) {
            Some(pair) => Err(Error::malformed(format!("has index {} twice", pair[0].1))),
            None => Ok(()),
        }
    }
}

/// A file need not mention its last features, so the table is widened to hold the `expected` ones.
pub(super) fn read(blocks: &mut Blocks, expected: &[String]) -> Result<Content> {
    let (mut grid, mut sparse) = (Grid::default(), Sparse::default());
    while let Some(block) = blocks.next(&last_line_end).map_err(|error| error.after(grid.lines))? {
        for (_, line) in lines(&block.text) {
            grid.lines += 1;
            let mut tokens = tokens(line).peekable();
            if tokens.peek().is_some() {
                sparse.labels.push(tokens.next_if(|token| !token.contains(':')).unwrap_or(""));
                sparse.add(grid.rows as u32, tokens).map_err(|error| error.at(grid.lines))?;
                grid.end_row(grid.lines);
            }
        }
        let bytes_in_row = 8 * sparse.last_index + 16 * sparse.entries.len() / grid.rows.max(1);
        limits::check_rows((grid.rows as f64 / block.progress) as usize, bytes_in_row)?;
    }

    let expected = expected.iter().filter_map(|name| name.parse::<usize>().ok());
    let used = expected.chain(sparse.entries.iter().map(|entry| entry.1 as usize));
    let (first, last) = used.fold((1, 0), |(first, last), i| (i.min(first), i.max(last)));
    limits::check_columns(last)?;
    limits::check_rows(grid.rows, 8 * last)?;
    let mut features: Vec<Vec<f64>> = (first..=last).map(|_| vec![0.0; grid.rows]).collect();
    for (row, index, value) in sparse.entries {
        features[index as usize - first][row as usize] = value;
    }

    let mut headings = vec![Heading::named("label")];
    grid.columns.push(Raw::Words(sparse.labels));
    if sparse.queries.distinct().any(|query| !query.is_empty()) {
        headings.push(Heading::named("qid"));
        grid.columns.push(Raw::Words(sparse.queries));
    }
    headings.extend((first..=last).map(|index| Heading::named(index.to_string())));
    grid.columns.extend(features.into_iter().map(Raw::from));
    Ok(Content { target: Some(0), ..Content::new(Format::Libsvm, headings, grid) })
}
