use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::*;

/// Pieces that mean something to one of the parsers.
const PIECES: &[&str] = &[
    ",",
    ";",
    "\t",
    " ",
    "|",
    "\n",
    "\n",
    "\r",
    "\"",
    "'",
    "\\",
    "{",
    "}",
    "%",
    "#",
    ":",
    "?",
    "-",
    ".",
    "1",
    "0",
    "234",
    "1e999",
    "a",
    "y",
    "瓜",
    "NA",
    "Total",
    "sep=",
    "01/02/03",
    "2024-02-30",
    "qid:",
    "\0",
    "@attribute b date ",
    "@data\n",
    "yy",
];
const STARTS: &[&str] =
    &["", "x,y\n", "1 1:1 ", "@relation r\n@attribute a {a,y}\n", "@attribute a real\n@data\n"];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_even_columns_or_an_error(start in select(STARTS), pieces in vec(select(PIECES), 0..40)) {
        if let Ok(sheet) = read_with(start.to_owned() + &pieces.concat(), &ReadOptions::default()) {
            for name in sheet.names() {
                prop_assert_eq!(sheet.text(name).unwrap().len(), sheet.len());
                let loaded = sheet.load(&DataSettings::for_target(name));
                prop_assert!(loaded.is_err() || loaded.is_ok_and(|l| l.source_rows.len() == l.dataset.len()));
            }
            prop_assert_eq!(sheet.report().is_ok(), sheet.table().is_ok());
        }
    }

    #[test]
    fn a_written_table_reads_back_exactly(
        rows in vec((-1e12..1e12, vec(select(&PIECES[..16]), 0..4), any::<i32>()), 1..12),
        delimiter in select(&[",", ";", "\t", "|", " ", ", "][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        decimal_comma in any::<bool>(),
    ) {
        let rows: Vec<(f64, String, i32)> =
            rows.into_iter().map(|(x, text, n)| (x, format!("a{}z", text.concat().replace('\r', "")), n)).collect();
        let mut text = ["x", "text", "n"].join(delimiter);
        for (x, words, n) in &rows {
            let x = if decimal_comma { format!("\"{x:?}\"").replace('.', ",") } else { format!("{x:?}") };
            text += line_end;
            text += &[x, format!("\"{}\"", words.replace('"', "\"\"")), n.to_string()].join(delimiter);
        }
        let sheet = read(&text);
        prop_assert_eq!(sheet.names(), ["x", "text", "n"]);
        let (x, words, n) = (sheet.numbers("x")?, sheet.text("text")?, sheet.numbers("n")?);
        let found: Vec<_> = (0..sheet.len()).map(|row| (x[row], words[row].clone(), n[row] as i32)).collect();
        prop_assert_eq!(found, rows);
    }
}
