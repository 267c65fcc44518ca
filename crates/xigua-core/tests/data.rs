//! Building datasets, viewing them, and reading new tables through their schema.

use xigua_core::{Cells, Classes, Column, Dataset, Folds, MISSING, Result, Schema, Table, Target};

fn melons() -> Result<Dataset> {
    let features = Table::new(vec![
        Column::numbers("density", vec![0.7, 0.4, 0.2])?,
        Column::categories("crate", ["01", "7", "01"]),
        Column::categories("size", ["low", "high", "low"]).ordered(&["low", "mid", "high"])?,
    ])?;
    Dataset::new(features, Target::classes("ripe", ["是", "否", "是"])?)
}

fn message<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn a_new_table_is_read_by_name_and_level() -> Result<()> {
    let table = Table::new(vec![
        Column::categories("SIZE ", [Some("mid"), Some("huge"), None]),
        Column::numbers("extra", vec![0.0; 3])?,
        Column::numbers("crate", vec![7.0, 1.0, 3.0])?,
        Column::categories("density", [None; 3]),
    ])?;
    let aligned = melons()?.schema().align(&table)?;
    let rows = &aligned.table;
    assert!(rows.numbers(0)?.iter().all(|value| value.is_nan()));
    assert_eq!(rows.codes(1)?, [1, 0, 2]);
    assert!(matches!(rows.numbers(2)?, [0.5, huge, gap] if huge.is_nan() && gap.is_nan()));
    assert_eq!(aligned.unseen, [("crate".to_owned(), 1), ("size".to_owned(), 1)]);
    Ok(())
}

#[test]
fn an_absent_or_mistyped_feature_is_named() -> Result<()> {
    let schema = melons()?.schema();
    let absent = Table::new(vec![Column::numbers("density", vec![1.0])?])?;
    assert!(message(schema.align(&absent)).starts_with("column \"crate\" is a feature"));
    let text = Table::new(vec![Column::categories("density", ["heavy"])])?;
    assert!(message(schema.align(&text)).contains("\"heavy\""));
    Ok(())
}

#[test]
fn classes_sort_by_value_or_code_point_and_the_last_is_positive() -> Result<()> {
    for [first, last] in [["-1", "+1"], ["2", "10"], ["no", "yes"], ["否", "是"], ["10", "9x"]] {
        let classes = Classes::sorted([last, first])?;
        assert_eq!(
            (classes.names(), classes.positive()),
            (&[first, last].map(String::from)[..], 1)
        );
    }
    Ok(())
}

#[test]
fn a_schema_survives_json_and_a_damaged_one_is_refused() -> Result<()> {
    let schema = melons()?.schema();
    let json = serde_json::to_string(&schema).unwrap();
    assert_eq!(serde_json::from_str::<Schema>(&json).unwrap(), schema);
    let damaged = json.replace("\"positive\":1", "\"positive\":2");
    assert!(serde_json::from_str::<Schema>(&damaged).is_err());
    Ok(())
}

#[test]
fn counts_multiply_weights_and_zero_leaves_a_row_out() -> Result<()> {
    let data = melons()?.with_weights(vec![0.5, 0.0, 3.0])?;
    let sample = data.view().repeated(&[0, 2])?;
    assert_eq!((sample.ids(), sample.weights()), (&[2][..], Some(&[6.0][..])));
    assert_eq!(sample.with_columns(&[2, 0]).with_columns(&[1, 2]).columns(), [2]);
    Ok(())
}

#[test]
fn a_fold_is_tested_on_its_rows_and_trained_on_the_rest() -> Result<()> {
    let data = melons()?;
    let (train, test) = Folds::new(data.view(), &[1, 0, 1])?.split(1)?;
    assert_eq!((train.ids(), test.ids()), (&[1][..], &[0, 2][..]));
    assert!(Folds::new(data.view(), &[0, 2, 2]).is_err());
    Ok(())
}

#[test]
fn unusable_data_is_refused_with_its_cause() -> Result<()> {
    let data = melons()?;
    assert!(message(Column::numbers("x", vec![f64::NAN, f64::INFINITY])).contains("row 1"));
    assert!(message(Column::from_codes("x", vec!["a".into()], vec![1])).contains("code 1"));
    assert!(message(data.features().columns()[1].ordered(&["7"])).contains("\"01\""));
    assert!(message(data.clone().with_weights(vec![0.0; 3])).contains("every weight is 0"));
    assert!(message(data.clone().with_weights(vec![1.0, -1.0, 1.0])).contains("row 1"));
    assert!(message(data.clone().with_groups(vec![1])).contains("1 groups for 3 rows"));
    assert!(message(data.view().target_numbers()).contains("holds classes"));
    assert!(data.view().select(&[1, 1]).is_err() && data.view().select(&[3]).is_err());
    let gap = Column::from_codes("x", vec!["a".into()], vec![0, MISSING])?;
    assert!(matches!(gap.cells(), Cells::Categories { codes: [0, MISSING], levels: 1 }));
    assert!(Target::from_categories(&gap).is_err());
    Ok(())
}

#[test]
fn a_class_weighs_as_much_as_its_rows_in_the_view() -> Result<()> {
    let data = melons()?.with_weights(vec![0.5, 2.0, 3.0])?;
    assert_eq!(data.view().class_weights()?, [2.0, 3.5]);
    assert_eq!(data.view().select(&[2])?.class_weights()?, [0.0, 3.0]);
    Ok(())
}

#[test]
fn the_cells_of_a_view_line_up_with_its_targets() -> Result<()> {
    let features = Table::from_rows(&[[1.0], [2.0], [3.0], [4.0]])?;
    let data = Dataset::new(features, Target::numbers("y", vec![10.0, 20.0, 30.0, 40.0])?)?;
    let train = data.view().select(&[1, 3])?;
    let (x, y) = (train.rows().numbers(0)?, train.target_numbers()?);
    assert_eq!(x.iter().copied().zip(y).collect::<Vec<_>>(), [(2.0, 20.0), (4.0, 40.0)]);
    assert_eq!(x[3], 4.0);
    assert_eq!(x.into_iter().collect::<Vec<_>>(), [&2.0, &4.0]);
    Ok(())
}

#[test]
fn a_table_without_names_must_be_as_wide_as_in_training() -> Result<()> {
    let (three, four) = (Table::from_rows(&[[1.0; 3]])?, Table::from_rows(&[[1.0; 4]])?);
    let schema = Dataset::new(three.clone(), Target::numbers("y", vec![0.0])?)?.schema();
    schema.align(&three)?;
    assert!(message(schema.align(&four)).contains("4 unnamed columns"));
    assert!(message(schema.align(&four.take(&[0]))).contains("fitted on 3"));
    schema.align(&four.with_names(["1", "2", "3", "remark"])?)?;
    Ok(())
}

#[test]
fn a_flat_matrix_gives_the_same_table_in_either_order_and_precision() -> Result<()> {
    use xigua_core::MatrixOrder::{ColumnMajor, RowMajor};
    let cell = |row: u16, column: u16| f32::from(row * 3 + column);
    let by_row: Vec<f32> = (0..600).flat_map(|row| [0, 1, 2].map(|at| cell(row, at))).collect();
    let column = |at| (0..600).map(move |row| f64::from(cell(row, at)));
    let by_column: Vec<f64> = (0..3).flat_map(column).collect();
    for table in
        [Table::from_matrix(&by_row, 3, RowMajor)?, Table::from_matrix(&by_column, 3, ColumnMajor)?]
    {
        assert_eq!((table.len(), table.numbers(2)?), (600, &by_column[1200..]));
        assert!(message(table.with_names(["a", "b"])).contains("2 names for 3 columns"));
    }
    assert!(message(Table::from_matrix(&by_row, 7, RowMajor)).contains("do not fill rows"));
    assert!(message(Table::from_matrix(&[f32::INFINITY], 1, RowMajor)).contains("infinite"));
    Ok(())
}
