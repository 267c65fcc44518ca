use xigua_io::ErrorKind;

use crate::*;

/// A table whose first column has these cells.
fn column_of(cells: &[&str]) -> String {
    table("x,y", cells.len(), |row| format!("\"{}\",{row}", cells[row]))
}

fn typed(cells: &[&str], options: &str) -> String {
    columns(&read_with(column_of(cells), &from_json(options)).unwrap()).remove(0)
}

#[test]
fn numbers_are_read_as_people_write_them() {
    let cases: [(&[&str], &str); 11] = [
        (&["1", "+2", "-.5", "1e3", "007"], "1|2|-0.5|1000|7"),
        (&["1,234.5", "1,234", "12"], "1234.5|1234|12"),
        (&["1.234,5", "1.234", "12"], "1234.5|1234|12"),
        (&["1,234,567", "12,34,567", "1,000"], "1234567|1234567|1000"),
        (&["1\u{a0}234,5", "2 000"], "1234.5|2000"),
        (&["1'234.5", "１２．５"], "1234.5|12.5"),
        (&["−3", "(4)", "5-"], "-3|-4|-5"),
        (&["$1,200.50", "-$3", "($4)", "5"], "1200.5|-3|-4|5"),
        (&["12%", "3.5 %"], "12|3.5"),
        (&["12 kg", "3kg"], "12|3"),
        (&["1", "", "NA", "?", "-", "NaN", "null", "None", "#N/A", " "], "1|_|_|_|_|_|_|_|_|_"),
    ];
    for (cells, expected) in cases {
        assert_eq!(typed(cells, "{}"), expected);
    }
    assert_eq!(typed(&["1", "-999", "lost"], r#"{"missing": ["-999", "lost"]}"#), "1|_|_");
    assert_eq!(typed(&["1", "-999.0"], r#"{"missing": ["-999"]}"#), "1|_");
}

#[test]
fn a_mark_that_may_separate_thousands_is_never_guessed() {
    for text in ["x;y\n12;a\n1.234;b\n", "x;y\n12;a\n1,234;b\n", "x,y\n12,a\n\"1,234\",b\n"] {
        let error = refusal(text);
        assert_eq!((error.kind(), error.line()), (ErrorKind::Ambiguous, Some(3)));
        assert_says(error, &["234\"", "--decimal"]);
    }
    let comma = from_json(r#"{"decimal": "comma"}"#);
    assert_eq!(columns(&read_with("x;y\n1.234;1,234\n", &comma).unwrap()), ["1234", "1.234"]);
    assert_eq!(columns(&read("x;y\n1.234;0,5\n")), ["1234", "0.5"]);
    assert_eq!(columns(&read("x;y\n1.234;0.5\n")), ["1.234", "0.5"]);
    assert_eq!(columns(&read("x,y\n1.234,2\n")), ["1.234", "2"]);
    assert_eq!(refusal("x;y;z\n1.234;0,5;0.5\n").kind(), ErrorKind::Ambiguous);
}

#[test]
fn a_stray_word_among_numbers_is_named() {
    let text = table("x", 600_001, |row| if row == 300_000 { "7x" } else { "7" }.into());
    let error = refusal(&text);
    assert_eq!(error.line(), Some(300_002));
    assert_says(error, &["\"x\"", "\"7x\"", "--numbers"]);

    for stray in ["inf", "1e999", "0,5", "3 kg", "5%"] {
        let mut cells = vec!["0.25"; 30];
        cells[9] = stray;
        assert_eq!(refusal(column_of(&cells)).line(), Some(11), "{stray}");
    }
    assert_eq!(typed(&["1", "x", "3"], r#"{"numbers": ["X"]}"#), "1|_|3");
    assert_eq!(typed(&["01", "1", "NA"], r#"{"categories": ["x"]}"#), "01|1|NA");
}

#[test]
fn one_typing_error_in_a_small_table_of_measurements_is_named() {
    assert_eq!(refusal(Bundled::Watermelons.csv().replace("0.608", "0.6o8")).line(), Some(5));
}

#[test]
fn a_column_of_mostly_numbers_is_no_silent_category() {
    let account = read(column_of(&["2", "3", "4", "5more"])).report().unwrap();
    assert_eq!(account.columns[0].categories, 4);
    assert_says(account, &["x is mostly numbers", "\"5more\" on line 5"]);
}

#[test]
fn na_in_text_is_a_name_unless_the_file_shows_otherwise() {
    let account = read(column_of(&["EU", "NA", "AS", "NA", ""])).report().unwrap();
    assert_eq!((account.columns[0].categories, account.columns[0].missing), (3, 1));
    assert_says(account, &["\"NA\": read as a category"]);
    assert_eq!(columns(&read("sex,region,n\nmale,EU,1\nNA,NA,NA\n")), ["male|_", "EU|NA", "1|_"]);
    assert_eq!(typed(&["+", "-", "None", "?"], "{}"), "+|-|None|_");
}

#[test]
fn words_merge_across_case_but_codes_do_not() {
    assert_eq!(
        typed(&["Yes", "yes", "YES", "No", "no", "No", "Yes."], "{}"),
        "Yes|Yes|Yes|No|No|No|Yes"
    );
    assert_eq!(typed(&["y", "Y", "n", "y"], "{}"), "y|y|n|y");
    assert_eq!(typed(&["café", "cafe\u{301}", "café"], "{}"), "café|café|café");
    for codes in
        [["AA", "Aa", "aa"], ["AABB", "AaBb", "aabb"], ["a", "A", "b"], ["Baa", "BAA", "x"]]
    {
        assert_eq!(typed(&codes, "{}"), codes.join("|"));
    }
    assert_says(read(column_of(&["Yes", "yes"])).report().unwrap(), &["read as one value"]);
    assert_says(read(column_of(&["AA", "Aa"])).report().unwrap(), &["kept apart"]);
    assert_eq!(typed(&["Yes", "yes"], r#"{"categories": ["x"]}"#), "Yes|yes");
}

/// 2024-02-01 is day 19,754, by Python's `date.toordinal`.
#[test]
fn dates_become_days() {
    let same =
        ["2024-02-01", "2024/2/1", "1 Feb 2024", "February 1, 2024", "01-Feb-2024", "2024年2月1日"];
    assert_eq!(typed(&same, "{}"), ["19754"; 6].join("|"));
    let times = [
        "1970-01-02T12:00:00Z",
        "1970-01-02 14:00+02:00",
        "1970-01-02 12:00 PM",
        "1970-01-02T06:30:00.0-0530",
    ];
    assert_eq!(typed(&times, "{}"), ["1.5"; 4].join("|"));
    assert_eq!(typed(&["01.02.2024", "13.02.2024", ""], "{}"), "19754|19766|_");
    assert_eq!(typed(&["2/1/2024", "2/13/2024"], "{}"), "19754|19766");
    assert_eq!(typed(&["1.2.10", "1.3.11"], "{}"), "1.2.10|1.3.11");
}

#[test]
fn the_order_and_century_of_dates_are_never_guessed() {
    let error = refusal(column_of(&["01/01/2024", "01/02/2024"]));
    assert_eq!((error.kind(), error.line()), (ErrorKind::Ambiguous, Some(3)));
    assert_says(error, &["\"01/02/2024\"", "--date-order dmy or --date-order mdy"]);
    assert_eq!(typed(&["01/02/2024"], r#"{"date_order": "dmy"}"#), "19754");
    assert_says(refusal(column_of(&["1-Feb-24"])), &["--first-year"]);
    assert_eq!(typed(&["1-Feb-24", "2-Jan-70"], r#"{"first_year": 1950}"#), "19754|1");
    assert_eq!(refusal(column_of(&["13/01/2024", "14/01/2024", "01/13/2024"])).line(), Some(4));
}

#[test]
fn the_account_serialises_for_scripts() {
    let account = read(Bundled::Watermelons.csv()).report().unwrap();
    let json = serde_json::to_value(account).unwrap();
    assert_eq!((&json["rows"], &json["delimiter"]), (&17.into(), &"comma".into()));
    let density = &json["columns"][7];
    assert_eq!([&density["name"], &density["kind"]], ["密度", "number"]);
    assert_eq!((&density["missing"], &json["columns"][1]["kind"]), (&0.into(), &"category".into()));
}

#[test]
fn cells_cannot_steer_a_terminal() {
    let account = read("\x1b[2Jx,y\n\x1b]0;a,1\n").report().unwrap().to_string();
    let error = read("x,y\n1,2\n").numbers("\x1b[2J").unwrap_err().to_string();
    assert!(!account.contains('\x1b') && !error.contains('\x1b'));
}
