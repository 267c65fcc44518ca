//! One table in every format and spelling: a model of each predicts all the others alike.

use std::sync::Arc;

use chrono::{DateTime, NaiveDateTime};
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;
use rust_xlsxwriter::{Format, Workbook};
use serde_json::json;
use xigua_core::{Learner, Seed};
use xigua_io::arrow_array::{self as arrow, ArrayRef, RecordBatch};
use xigua_models::LeastSquares;

use crate::*;

const NAMES: [&str; 10] =
    ["size", "rate", "mass", "member", "postcode", "when", "start", "wait", "sound", "y"];

#[derive(Clone)]
struct Row {
    cents: Option<i64>,
    percent: i64,
    kg: i64,
    /// Empty, or the unit for the files that can write one.
    unit: &'static str,
    member: bool,
    postcode: &'static str,
    /// Milliseconds since 1970.
    when: i64,
    /// Seconds.
    start: i64,
    wait: i64,
    sound: &'static str,
    y: f64,
}

fn draw(seed: u64) -> Vec<Row> {
    let mut rng = Seed::new(seed).rng();
    let mut below = move |end: i64| i64::from(rng.below(end as u32));
    let row = |_| Row {
        cents: (below(8) > 0).then(|| below(900_000) - 50_000),
        percent: below(100),
        kg: below(90),
        unit: if seed % 2 == 1 { " kg" } else { "" },
        member: below(2) == 1,
        postcode: ["01100", "10110", "20330"][below(3) as usize],
        when: 1_700_000_000_000 + below(400) * 86_400_000 + below(86_400_000),
        start: below(86_400),
        wait: below(300_000),
        sound: ["dull", "crisp", "清脆"][below(3) as usize],
        y: below(4000) as f64 / 4.0,
    };
    (0..40).map(row).collect()
}

fn clock(seconds: i64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}

impl Row {
    fn size(&self) -> Option<f64> {
        self.cents.map(|cents| cents as f64 / 100.0)
    }

    fn moment(&self) -> NaiveDateTime {
        DateTime::from_timestamp_millis(self.when).unwrap().naive_utc()
    }

    fn days_and_clock(&self) -> String {
        format!("{} days {}", self.wait / 86_400, clock(self.wait % 86_400))
    }

    fn plain(&self) -> [String; 10] {
        [
            self.size().map(|size| size.to_string()).unwrap_or_default(),
            format!("{}%", self.percent),
            format!("{}{}", self.kg, self.unit),
            self.member.to_string(),
            self.postcode.into(),
            self.moment().to_string(),
            clock(self.start),
            clock(self.wait),
            self.sound.into(),
            self.y.to_string(),
        ]
    }
}

fn text(rows: &[Row], delimiter: &str, respell: impl Fn(&Row, &mut [String; 10])) -> Vec<u8> {
    let line = |at: usize| {
        let mut cells = rows[at].plain();
        respell(&rows[at], &mut cells);
        cells.join(delimiter)
    };
    table(&NAMES.join(delimiter), rows.len(), line).into()
}

fn european(row: &Row, cells: &mut [String; 10]) {
    cells[0] = row.size().map_or("n/a".into(), |size| format!("{size:.2} €").replace('.', ","));
    cells[3] = if row.member { "TRUE" } else { "FALSE" }.into();
    let (date, time) = cells[5].split_once(' ').unwrap();
    cells[5] = format!("{} {time}", date.rsplit('-').collect::<Vec<_>>().join("."));
    cells[9] = cells[9].replace('.', ",");
}

fn as_pandas_would(row: &Row, cells: &mut [String; 10]) {
    cells[1] = (row.percent as f64 / 100.0).to_string();
    (cells[2], cells[3]) = (row.kg.to_string(), u8::from(row.member).to_string());
    (cells[5], cells[7]) = (cells[5].replace(' ', "T") + "Z", row.days_and_clock());
}

fn json_lines(rows: &[Row]) -> Vec<u8> {
    let line = |row: &Row| {
        let [_, rate, mass, _, _, when, start, ..] = row.plain();
        let object = json!({
            "size": row.size(), "rate": rate, "mass": if row.unit.is_empty() { json!(row.kg) } else { json!(mass) },
            "member": row.member,
            "postcode": row.postcode, "when": when, "start": start,
            "wait": format!("PT{}S", row.wait), "sound": row.sound, "y": row.y,
        });
        format!("{object}\n")
    };
    rows.iter().map(line).collect::<String>().into()
}

fn arff(rows: &[Row]) -> Vec<u8> {
    let types =
        ["real", "real", "integer", "{true,false}", "string", "date 'yyyy-MM-dd HH:mm:ss.SSS'"];
    let types = types.into_iter().chain(["string", "string", "{dull,crisp,清脆}", "real"]);
    let header: String =
        NAMES.iter().zip(types).map(|(name, of)| format!("@attribute {name} {of}\n")).collect();
    let line = |at: usize| {
        let (row, mut cells) = (&rows[at], rows[at].plain());
        cells[0] = row.size().map_or("?".into(), |size| size.to_string());
        (cells[1], cells[2]) = ((row.percent as f64 / 100.0).to_string(), row.kg.to_string());
        cells[5] = format!("'{}.{:03}'", &cells[5][..19], row.when % 1000);
        cells.join(",")
    };
    table(&(header + "@data"), rows.len(), line).into()
}

fn workbook(rows: &[Row]) -> Vec<u8> {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, NAMES).unwrap();
    for (line, row) in (1..).zip(rows) {
        let numbers = [
            (0, row.size(), "#,##0.00 [$€-407]"),
            (1, Some(row.percent as f64 / 100.0), "0%"),
            (2, Some(row.kg as f64), if row.unit.is_empty() { "0" } else { "0 \"kg\"" }),
            (4, row.postcode.parse().ok(), "00000"),
            (5, Some(25_569.0 + row.when as f64 / 864e5), "yyyy-mm-dd hh:mm"),
            (6, Some(row.start as f64 / 86_400.0), "h:mm"),
            (7, Some(row.wait as f64 / 86_400.0), "[h]:mm:ss"),
            (9, Some(row.y), "General"),
        ];
        for (column, value, code) in numbers {
            sheet
                .write_with_format(line, column, value, &Format::new().set_num_format(code))
                .unwrap();
        }
        sheet.write(line, 3, row.member).unwrap().write(line, 8, row.sound).unwrap();
    }
    book.save_to_buffer().unwrap()
}

/// With one type for each column, or else with another.
fn batch(rows: &[Row], is_other: bool) -> RecordBatch {
    fn array<A: FromIterator<Option<T>> + arrow::Array + 'static, T>(
        rows: &[Row],
        cell: impl Fn(&Row) -> T,
    ) -> ArrayRef {
        Arc::new(rows.iter().map(|row| Some(cell(row))).collect::<A>())
    }
    let decimals = rows.iter().map(|row| Some(i128::from(row.cents?) * 10_i128.pow(16)));
    let decimals =
        arrow::Decimal128Array::from_iter(decimals).with_precision_and_scale(38, 18).unwrap();
    let either = |usual: ArrayRef, other: ArrayRef| if is_other { other } else { usual };
    let columns = [
        either(
            Arc::new(arrow::Float64Array::from_iter(rows.iter().map(Row::size))),
            Arc::new(decimals),
        ),
        array::<arrow::Float64Array, _>(rows, |row| row.percent as f64 / 100.0),
        either(
            array::<arrow::Int64Array, _>(rows, |row| row.kg),
            array::<arrow::Float32Array, _>(rows, |row| row.kg as f32),
        ),
        array::<arrow::BooleanArray, _>(rows, |row| row.member),
        array::<arrow::StringArray, _>(rows, |row| row.postcode),
        either(
            array::<arrow::TimestampMillisecondArray, _>(rows, |row| row.when),
            array::<arrow::TimestampNanosecondArray, _>(rows, |row| row.when * 1_000_000),
        ),
        either(
            array::<arrow::Time32MillisecondArray, _>(rows, |row| row.start as i32 * 1000),
            array::<arrow::Time64MicrosecondArray, _>(rows, |row| row.start * 1_000_000),
        ),
        either(
            array::<arrow::DurationMicrosecondArray, _>(rows, |row| row.wait * 1_000_000),
            array::<arrow::DurationNanosecondArray, _>(rows, |row| row.wait * 1_000_000_000),
        ),
        either(
            array::<arrow::DictionaryArray<arrow::types::Int8Type>, _>(rows, |row| row.sound),
            array::<arrow::StringViewArray, _>(rows, |row| row.sound),
        ),
        array::<arrow::Float64Array, _>(rows, |row| row.y),
    ];
    RecordBatch::try_from_iter(NAMES.into_iter().zip(columns)).unwrap()
}

fn parquet(batch: &RecordBatch, codec: Compression) -> Vec<u8> {
    let properties =
        WriterProperties::builder().set_compression(codec).set_max_row_group_row_count(Some(15));
    let mut writer =
        ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties.build())).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn feather(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(batch).unwrap();
    writer.into_inner().unwrap()
}

fn arrow_stream(batch: &RecordBatch) -> Vec<u8> {
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    [(0, 7), (7, batch.num_rows() - 7)]
        .into_iter()
        .for_each(|(start, rows)| writer.write(&batch.slice(start, rows)).unwrap());
    writer.into_inner().unwrap()
}

struct File {
    name: &'static str,
    has_units: bool,
    open: Box<dyn Fn() -> Input>,
}

fn files(rows: &[Row]) -> Vec<File> {
    let (usual, other) = (batch(rows, false), batch(rows, true));
    let in_bytes = [
        ("csv", true, text(rows, ",", |_, _| ())),
        ("european csv", true, text(rows, ";", european)),
        ("gzipped tsv", false, gzip(&text(rows, "\t", as_pandas_would))),
        ("json lines", true, json_lines(rows)),
        ("arff", false, arff(rows)),
        ("xlsx", true, workbook(rows)),
        ("gzip parquet", false, parquet(&usual, Compression::GZIP(Default::default()))),
        ("lz4 parquet", false, parquet(&other, Compression::LZ4_RAW)),
        ("feather", false, feather(&usual)),
        ("arrow stream", false, arrow_stream(&other)),
    ];
    let file = |(name, has_units, bytes): (_, _, Vec<u8>)| File {
        name,
        has_units,
        open: Box::new(move || Input::bytes(name, bytes.clone())),
    };
    let folder = tempfile::tempdir().unwrap();
    for (name, part) in
        [("part-2", usual.slice(0, 25)), ("part-10", other.slice(25, rows.len() - 25))]
    {
        std::fs::write(
            folder.path().join(name),
            parquet(&part, Compression::BROTLI(Default::default())),
        )
        .unwrap();
    }
    let in_memory = move || {
        Input::arrow(
            "batches",
            arrow::RecordBatchIterator::new([Ok(other.clone())], other.schema()),
        )
    };
    let others = [
        File { name: "folder", has_units: false, open: Box::new(move || folder.path().into()) },
        File { name: "batches", has_units: false, open: Box::new(in_memory) },
    ];
    in_bytes.into_iter().map(file).chain(others).collect()
}

#[test]
fn a_model_of_any_file_predicts_every_other_alike_or_names_the_column() {
    for seed in 0..6 {
        let (training, new) = (files(&draw(seed)), files(&draw(seed + 100)));
        let mut of_first_model: Option<Vec<f64>> = None;
        for trained_on in &training {
            // ARFF has no type for times, and its strings are categories unless they are said not to be.
            let settings = from_json(match trained_on.name {
                "arff" => r#"{"target": "y", "read": {"numbers": ["start", "wait"]}}"#,
                _ => r#"{"target": "y"}"#,
            });
            let loaded = xigua_io::load((trained_on.open)(), &settings).unwrap();
            let model =
                LeastSquares::default().train(&loaded.dataset.view(), Seed::new(0)).unwrap();
            assert!(model.schema().features.iter().filter(|field| !field.is_unused).count() == 9);
            let predict = |file: &File| {
                let read = |options| {
                    xigua_io::read_for(
                        (file.open)(),
                        model.schema(),
                        &loaded.parse_settings,
                        &from_json(options),
                        None,
                    )
                };
                let rows = if file.has_units == trained_on.has_units {
                    read("{}")
                } else {
                    assert_says(
                        read("{}").unwrap_err(),
                        &["column \"rate\"", "--percent fraction"],
                    );
                    read(r#"{"percent": "fraction"}"#)
                };
                if file.has_units && !trained_on.has_units && seed % 2 == 1 {
                    assert_says(rows.unwrap_err(), &["column \"mass\" is in kg"]);
                    return None;
                }
                Some(model.predict(&rows.unwrap().table).unwrap().values().to_vec())
            };
            let answers: Vec<_> =
                new.iter().filter_map(|file| Some((file.name, predict(file)?))).collect();
            let predictions = &answers[0].1;
            for (name, answer) in &answers {
                assert_eq!(answer, predictions, "{name} for {}, seed {seed}", trained_on.name);
            }
            // Models differ by rounding, as they see percentages and truth on other scales.
            let first = of_first_model.get_or_insert_with(|| predictions.clone());
            let is_close = first.iter().zip(predictions).all(|(a, b)| (a - b).abs() < 1e-7);
            assert!(is_close, "{}, seed {seed}", trained_on.name);
        }
    }
}
