//! Workbooks and Parquet files, which `tests/reference/write_files.py` wrote.

use crate::*;

fn file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/reference/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

const MELONS: [&str; 3] = ["melons.xlsx", "melons.snappy.parquet", "melons.zstd.parquet"];

#[test]
fn one_table_reads_the_same_in_every_format() {
    MELONS.iter().for_each(|name| assert_melons(&read(file(name)), name));
    let sheet = read(file("melons.xlsx"));
    assert_eq!(sheet.line(0), 4);
    assert_says(sheet.notes().concat(), &["sheet \"melons\"", "Line 21 is totals"]);
}

#[test]
fn a_workbook_with_several_tables_asks_for_one() {
    assert_says(refusal(file("two_tables.xlsx")), &["--sheet", "\"Larger\""]);
    let sheet = read_with(file("two_tables.xlsx"), &from_json(r#"{"sheet": "sheet"}"#)).unwrap();
    assert_eq!(columns(&sheet), ["19754|1.5", "true|false", "1.234|_"]);
}

#[test]
fn parquet_types_become_numbers_and_categories() {
    let sheet = read(file("types.parquet"));
    let firsts = [
        ("day", 19754.0),
        ("nanos", 1.5),
        ("millis", 1.5),
        ("decimal", -12.34),
        ("unsigned", 4e9),
        ("single", 0.5),
    ];
    for (name, first) in firsts {
        let values = sheet.numbers(name).unwrap();
        assert!(values[0] == first && values[1].is_nan(), "{name}: {values:?}");
    }
    assert_eq!(sheet.text("long").unwrap(), ["1152921504606846977", "1152921504606846978"]);
    assert_eq!(sheet.text("sold").unwrap(), ["true", ""]);
    assert_eq!(sheet.numbers("infinite").unwrap_err().line(), Some(2));
    assert_says(&sheet.notes()[0], &["nested"]);
}

#[test]
fn damaged_files_are_refused_or_read_but_never_panic() {
    for name in MELONS {
        let bytes = file(name);
        assert!(read_with(&bytes[..bytes.len() / 2], &ReadOptions::default()).is_err());
        let refused = (4..bytes.len()).step_by(13).filter(|&at| {
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x5a;
            read_with(damaged, &ReadOptions::default()).and_then(|sheet| sheet.report()).is_err()
        });
        assert!(refused.count() > 0);
    }
}
