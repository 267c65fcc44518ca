use crate::*;

#[test]
fn keys_are_columns_in_any_order() {
    let sheet = read(
        r#"{"n": 1, "word": "a\"é", "sold": true, "tags": [1]}

{"sold": false, "n": 2.5e1, "late": "2024-02-01"}
{"n": null, "word": " b "}
"#,
    );
    assert_eq!(sheet.names(), ["n", "word", "sold", "late"]);
    assert_eq!(columns(&sheet), ["1|25|_", "a\"é|_|b", "true|false|_", "_|19754|_"]);
    assert_eq!(sheet.line(1), 3);
    assert_says(&sheet.notes()[0], &["nested", "\"tags\""]);
}

#[test]
fn strings_stay_text_and_long_numbers_keep_their_digits() {
    let sheet =
        read("{\"code\":\"250.10\",\"id\":1152921504606846977}\n{\"code\":\"250.1\",\"id\":7}\n");
    assert_eq!(columns(&sheet)[0], "250.10|250.1");
    assert_eq!(sheet.text("id").unwrap(), ["1152921504606846977", "7"]);
}

#[test]
fn a_column_may_change_its_sort_far_into_the_file() {
    let line = |row: usize| match row {
        90_000 => r#"{"new": 1, "x": "n/a"}"#.to_owned(),
        _ => format!(r#"{{"x": {row}}}"#),
    };
    let sheet = read(table(r#"{"x": -1}"#, 90_002, line));
    let [x, new] = ["x", "new"].map(|name| sheet.numbers(name).unwrap());
    assert!(x[90_001].is_nan() && (x[90_000], x[90_002]) == (89_999.0, 90_001.0));
    assert_eq!(new.iter().position(|value| !value.is_nan()), Some(90_001));
}

#[test]
fn a_faulty_line_is_refused_by_its_number() {
    for (line, problem) in
        [("{\"a\": NaN}", "null"), ("[1]", "object"), ("{\"a\":1,\"a\":2}", "twice")]
    {
        assert_says(refusal(format!("{{\"a\": 1}}\n{line}\n")), &["line 2", problem]);
    }
    let error = read_as(&trained("a,b,y\n1,2,p\n3,1,q\n"), "{\"a\": 1}\n", "{}").unwrap_err();
    assert_says(error, &["no column \"b\"", "null"]);
}

#[test]
fn a_misspelt_feature_is_refused_and_an_absent_one_is_missing() {
    let training = trained("weight,x10,y\n1,2,a\n3,5,b\n");
    let after = |rows: usize, last: &str| {
        let file = "{\"weight\": 1, \"x10\": 2}\n".repeat(rows) + last;
        read_as(&training, file, "{}").map(|new| shown(&new.table))
    };
    for (rows, key) in [(1, "wieght"), (2, "Weight"), (90_000, "weight_kg")] {
        let refusal = after(rows, &format!(r#"{{"{key}": 3, "x10": 4}}"#)).unwrap_err();
        assert_says(refusal, &[key, "in place of \"weight\"", &format!("line {}", rows + 1)]);
    }
    assert_eq!(after(1, r#"{"x10": 4, "remark": "late"}"#).unwrap(), ["1|_", "2|4"]);
    assert_eq!(after(1, r#"{"weight": 3, "x11": 4}"#).unwrap(), ["1|3", "2|_"]);
    assert_eq!(after(1, r#"{"weight": null, "height": 3, "x10": 4}"#).unwrap(), ["1|_", "2|4"]);
}
