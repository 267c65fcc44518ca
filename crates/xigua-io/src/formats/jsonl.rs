//! JSON Lines: an object on each line, whose keys are the columns.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use xigua_core::text::quoted;

use super::{Content, Contents, Declared, Expected, Heading, text_contents};
use crate::bytes::{Batches, Block, Blocks};
use crate::cells::spelling::{folded, trim};
use crate::grid::{Grid, Raw};
use crate::{Decimal, Error, Format, Result, limits};

pub(super) fn recognise(start: &[u8]) -> bool {
    start.starts_with(b"{\"") || start.starts_with(b"{ \"")
}

pub(super) fn read(blocks: Blocks, expected: &Arc<Expected>) -> Contents {
    // A key that one part had is a column of all later ones.
    let (mut keys, expected) = (Keys::default(), expected.clone());
    text_contents(Batches::of_lines(blocks, expected.extent), move |batches| {
        let (mut grid, mut allowed) = (Grid::default(), 0);
        batches.next_table(|blocks| {
            let parsed: Vec<_> = blocks.par_iter().map(|block| parse(block, &expected)).collect();
            for part in parsed {
                keys.join(&mut grid, part?, &expected)?;
            }
            grid.make_room(blocks, &mut allowed)
        })?;
        keys.widen(&mut grid, &expected)?;
        Ok(keys.content(grid, &expected))
    })
}

/// The keys in order of first appearance.
#[derive(Default)]
struct Keys {
    keys: Vec<Key>,
    positions: HashMap<String, usize>,
    /// The rows that they have been seen in.
    rows: usize,
}

#[derive(Default)]
struct Key {
    name: String,
    has_strings: bool,
    has_numbers: bool,
    is_nested: bool,
    /// The row and the line where it first appears.
    first: (usize, u64),
    /// The rows, from the first, that all have it.
    unbroken: usize,
}

impl Keys {
    fn position(&mut self, name: &str) -> usize {
        self.positions.get(name).copied().unwrap_or_else(|| {
            self.positions.insert(name.to_owned(), self.keys.len());
            self.keys.push(Key { name: name.to_owned(), ..Key::default() });
            self.keys.len() - 1
        })
    }

    /// Gives `grid` a blank column for each key that it lacks.
    fn widen(&self, grid: &mut Grid, expected: &Expected) -> Result<()> {
        if grid.columns.len() < self.keys.len() {
            limits::check_columns(self.keys.len())?;
            limits::check_rows(grid.rows, 8 * self.keys.len())?;
        }
        let new = self.keys[grid.columns.len()..].iter();
        grid.columns.extend(new.map(|key| blanks(&key.name, grid.rows, expected)));
        Ok(())
    }

    /// Adds the rows of a `part` that has `theirs` for keys.
    fn join(
        &mut self,
        grid: &mut Grid,
        (theirs, mut part): (Self, Grid),
        expected: &Expected,
    ) -> Result<()> {
        let (mut placed, known) = (HashMap::default(), self.keys.len());
        for (key, cells) in theirs.keys.iter().zip(std::mem::take(&mut part.columns)) {
            let position = self.position(&key.name);
            self.keys[position].has_strings |= key.has_strings;
            self.keys[position].has_numbers |= key.has_numbers;
            self.keys[position].is_nested |= key.is_nested;
            if self.keys[position].unbroken == self.rows {
                self.keys[position].unbroken += key.unbroken;
            }
            if position >= known {
                self.keys[position].first = (self.rows + key.first.0, key.first.1);
            }
            placed.insert(position, cells);
        }
        self.rows += part.rows;
        self.keys[known..].iter().try_for_each(|key| self.check_spelling(key, expected))?;
        self.widen(grid, expected)?;
        for (position, (key, ours)) in self.keys.iter().zip(&mut grid.columns).enumerate() {
            let mut cells =
                placed.remove(&position).unwrap_or_else(|| blanks(&key.name, part.rows, expected));
            if matches!(ours, Raw::Words(_)) || matches!(cells, Raw::Words(_)) {
                ours.make_words();
                cells.make_words();
            }
            part.columns.push(cells);
        }
        grid.append(&[part]);
        Ok(())
    }

    /// Refuses a `new` key that takes the place of a feature with nearly its name, which would
    /// otherwise be read as missing.
    fn check_spelling(&self, new: &Key, expected: &Expected) -> Result<()> {
        let (row, line) = new.first;
        if !expected.is_for_model || row == 0 {
            return Ok(());
        }
        let mut just_dropped = self.keys.iter().filter(|old| old.unbroken == row);
        match just_dropped.find(|old| are_alike(&old.name, &new.name) && expected.needs(&old.name))
        {
            Some(old) if !expected.names.contains(&new.name) => {
                let (new, old) = (quoted(&new.name), quoted(&old.name));
                let problem = format!(
                    "has the key {new} in place of {old}: correct it, or give {old} as null"
                );
                Err(Error::malformed(problem).at(line))
            }
            _ => Ok(()),
        }
    }

    fn content(&self, mut grid: Grid, expected: &Expected) -> Content {
        let columns = self.keys.iter().zip(std::mem::take(&mut grid.columns));
        let (nested, flat): (Vec<_>, Vec<_>) = columns.partition(|(key, _)| key.is_nested);
        let heading = |key: &Key| Heading {
            declared: if key.has_strings && !key.has_numbers {
                Declared::Text
            } else {
                Declared::Nothing
            },
            ..Heading::named(trim(&key.name))
        };
        let headings;
        (headings, grid.columns) =
            flat.into_iter().map(|(key, cells)| (heading(key), cells)).unzip();
        let mut content = Content::new(Format::Jsonl, headings, grid);
        let nested = nested.into_iter().map(|(key, _)| key.name.clone());
        content.note_nested(&nested.filter(|name| expected.needs(name)).collect::<Vec<_>>());
        content
    }
}

/// Whether one name may be a slip for the other. Names with other numbers in them are not.
fn are_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(folded);
    a.matches(char::is_numeric).eq(b.matches(char::is_numeric))
        && strsim::normalized_damerau_levenshtein(&a, &b) >= 0.6
}

fn blanks(name: &str, rows: usize, expected: &Expected) -> Raw {
    let mut cells = match (expected.needs(name), expected.needs_text(name)) {
        (false, _) => return Raw::Unread,
        (true, true) => Raw::words(),
        (true, false) => Raw::numbers(Decimal::Point),
    };
    (0..rows).for_each(|_| cells.push(""));
    cells
}

fn parse(block: &Block, expected: &Expected) -> Result<(Keys, Grid)> {
    let (mut keys, mut grid) = (Keys::default(), Grid::default());
    // The number of rows for which each column has a cell.
    let mut lengths = Vec::new();
    for (number, line) in block.numbered_lines().filter(|(_, line)| !trim(line).is_empty()) {
        let Object(entries) =
            serde_json::from_str(line).map_err(|cause| no_object(&cause).at(number))?;
        for (place, (Text(name), value)) in entries.into_iter().enumerate() {
            // Most lines have their keys in one order.
            let is_usual = keys.keys.get(place).is_some_and(|key| key.name == name);
            let position = if is_usual { place } else { keys.position(&name) };
            if position == lengths.len() {
                lengths.push(0);
                keys.keys[position].first = (grid.rows, number);
                grid.columns.push(blanks(&name, 0, expected));
                if position.is_power_of_two() {
                    limits::check_rows(block.lines, 8 * position)?;
                }
            }
            if lengths[position] > grid.rows {
                return Err(
                    Error::malformed(format!("has the key {} twice", quoted(&name))).at(number)
                );
            }
            let (cells, key) = (&mut grid.columns[position], &mut keys.keys[position]);
            key.unbroken += usize::from(key.unbroken == grid.rows);
            (lengths[position]..grid.rows).for_each(|_| cells.push(""));
            lengths[position] = grid.rows + 1;
            push(cells, key, value.get()).map_err(|cause| no_object(&cause).at(number))?;
            if expected.is_for_model && key.is_nested && !matches!(cells, Raw::Unread) {
                let problem = format!(
                    "has a list or an object in column {}, which needs one value",
                    quoted(&name)
                );
                return Err(Error::malformed(problem).at(number));
            }
        }
        grid.end_row(number);
    }
    for (cells, length) in grid.columns.iter_mut().zip(lengths) {
        (length..grid.rows).for_each(|_| cells.push(""));
    }
    Ok((keys, grid))
}

fn push(cells: &mut Raw, key: &mut Key, json: &str) -> serde_json::Result<()> {
    match json.as_bytes()[0] {
        b'n' => cells.push(""),
        b'[' | b'{' => {
            key.is_nested = true;
            cells.push("");
        }
        b'"' => {
            key.has_strings = true;
            cells.make_words();
            cells.push(trim(&serde_json::from_str::<Text>(json)?.0));
        }
        _ => {
            key.has_numbers = true;
            // Long identifiers would round together.
            let is_long = json.len() > 15 && !json.contains(['.', 'e', 'E']);
            if let Raw::Numbers(numbers) = cells
                && !is_long
                && numbers.push(json)
            {
                return Ok(());
            }
            cells.make_words();
            cells.push(json);
        }
    }
    Ok(())
}

fn no_object(cause: &serde_json::Error) -> Error {
    Error::malformed(format!(
        "is not a JSON object, from character {} on: write one on each line, with null for a missing cell",
        cause.column()
    ))
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's entries in their order, with each value as it is written.
struct Object<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}
