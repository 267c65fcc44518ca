//! k-means. `tests/reference/make_k_means.py` stored scikit-learn's answers.

use serde::Deserialize;
use serde_json::{Value, json};
use xigua_core::{Column, Error, Seed, Table};
use xigua_models::{Encoder, KMeans, KMeansModel, Stop};

use crate::support::{SEED, Shape, assert_close, coded, numbers};

#[derive(Deserialize)]
struct Reference {
    numbers: [Vec<f64>; 2],
    codes: Vec<u32>,
    weights: Vec<f64>,
    labels: Vec<u32>,
    means: [Vec<f64>; 2],
    commonest: Vec<u32>,
    inertia: f64,
    iterations: usize,
    silhouette: f64,
    usual_inertia: f64,
}

fn reference() -> (Reference, Table) {
    let reference: Reference =
        serde_json::from_str(include_str!("../reference/k_means.json")).unwrap();
    let mut columns = numbers(&[&reference.numbers[0], &reference.numbers[1]]);
    columns.push(coded("c", reference.codes.clone()));
    (reference, Table::new(columns).unwrap())
}

fn table(columns: &[&[f64]]) -> Table {
    Table::new(numbers(columns)).unwrap()
}

fn exact(clusters: usize) -> KMeans {
    KMeans { tolerance: 0.0, ..KMeans::new(clusters) }
}

#[test]
fn from_the_same_start_it_equals_scikit_learn() {
    let (expected, table) = reference();
    let start = table.take(&[0, 1, 2, 3, 4]);
    let found = exact(5).fit_from(&table, Some(&expected.weights), &start).unwrap();
    assert_eq!((&found.labels, found.convergence.steps), (&expected.labels, expected.iterations));
    let silhouette = found.model.silhouette(&table, usize::MAX, SEED).unwrap().unwrap();
    assert_close(&[found.inertia, silhouette], &[expected.inertia, expected.silhouette], 1e-6);
    let centres = found.model.centres().unwrap();
    for (column, means) in expected.means.iter().enumerate() {
        assert_close(centres.numbers(column).unwrap(), means, 1e-6);
    }
    assert_eq!(centres.codes(2).unwrap(), expected.commonest);
}

#[test]
fn restarts_do_as_well_as_scikit_learns() {
    let (expected, table) = reference();
    let mean_inertia = |restarts: usize| {
        let k_means = KMeans { restarts, ..KMeans::new(5) };
        let fit = |seed| k_means.fit(&table, Some(&expected.weights), Seed::new(seed)).unwrap();
        (0..20).map(|seed| fit(seed).inertia).sum::<f64>() / 20.0
    };
    assert!(mean_inertia(10) < 1.005 * expected.usual_inertia);
    assert!(mean_inertia(1) > 1.005 * mean_inertia(10));
}

#[test]
fn one_start_finds_small_far_clusters() {
    // Rows drawn evenly would nearly always all come from the first cluster.
    let x = |row: u32| f64::from(row % 7) + 1e4 * f64::from(row.saturating_sub(992) / 2);
    let table = table(&[&(0..1000).map(x).collect::<Vec<_>>()]);
    for seed in (0..20).map(Seed::new) {
        let found = KMeans { restarts: 1, iterations: 1, ..exact(4) }.fit(&table, None, seed);
        assert_eq!(found.unwrap().sizes(), [994, 2, 2, 2]);
    }
}

#[test]
fn each_row_is_nearest_to_the_mean_of_its_cluster() {
    let shape = Shape { gaps: true, weighted: true, ..Shape::default() };
    for (rows, numbers, levels, clusters) in [(700, 7, &[3, 40][..], 9), (193, 0, &[5, 4], 3)] {
        let data = Shape { rows, numbers, levels, ..shape }.generate();
        let found = exact(clusters).fit(data.features(), data.weights(), SEED).unwrap();
        let (encoder, weights) = (Encoder::fit(&data.view()).unwrap(), data.weights().unwrap());
        let encoded = encoder.encode(&data.features().rows()).unwrap();
        let mut points = vec![vec![0.0; encoder.width()]; rows];
        (0..rows).for_each(|row| encoded.write_row(row, &mut points[row]));
        let mean = |cluster: u32| -> Vec<f64> {
            let members = || (0..rows).filter(|&row| found.labels[row] == cluster);
            let total: f64 = members().map(|row| weights[row]).sum();
            let of = |at: usize| members().map(|row| weights[row] * points[row][at] / total).sum();
            (0..encoder.width()).map(of).collect()
        };
        let (means, mut inertia): (Vec<_>, _) = ((0..clusters as u32).map(mean).collect(), 0.0);
        for ((point, &label), weight) in points.iter().zip(&found.labels).zip(weights) {
            let from = |mean: &Vec<f64>| mean.iter().zip(point).map(|(a, b)| (a - b).powi(2)).sum();
            let distance: f64 = from(&means[label as usize]);
            assert!(means.iter().all(|mean| from(mean) > distance - 1e-5));
            inertia += weight * distance;
        }
        assert_close(&[found.inertia], &[inertia], 1e-6);
    }
}

#[test]
fn threads_change_no_bit() {
    let data = Shape { rows: 20_000, numbers: 20, levels: &[6], ..Shape::default() }.generate();
    let k_means = KMeans { restarts: 3, iterations: 4, ..KMeans::new(12) };
    let [alone, two, seven] = [1, 2, 7].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| k_means.fit(data.features(), None, SEED).unwrap())
    });
    assert!(alone == two && alone == seven && alone.convergence.stop == Stop::StepLimit);
}

#[test]
fn units_do_not_matter() {
    let (x, y): (Vec<f64>, Vec<f64>) =
        (0..90).map(|row| (f64::from(row * 37 % 50), f64::from(row).sin())).unzip();
    let shifted: Vec<f64> = x.iter().map(|x| x + 2f64.powi(40)).collect();
    let scaled: Vec<f64> = y.iter().map(|y| y * 2f64.powi(-30)).collect();
    let labels = |columns: &[&[f64]]| exact(4).fit(&table(columns), None, SEED).unwrap().labels;
    assert_eq!(labels(&[&x, &y]), labels(&[&shifted, &scaled]));
}

#[test]
fn a_far_outlier_does_not_blur_the_other_rows() {
    let mut cells: Vec<f64> = (0..300).map(|row| f64::from(row * 7 % 100)).collect();
    cells.push(1e14);
    let found = KMeans::new(3).fit(&table(&[&cells]), None, SEED).unwrap();
    let sizes = found.sizes();
    assert!(
        sizes[0].abs_diff(150) <= 3 && sizes[2] == 1 && found.convergence.steps > 1,
        "{sizes:?}"
    );
}

#[test]
fn a_weight_is_so_many_copies() {
    let rows = table(&[&[0.0, 1.0, 500.0, 7.0, 10.0]]);
    let found = exact(2).fit(&rows, Some(&[3.0, 1.0, 0.0, 1.0, 2.0]), SEED).unwrap();
    let copies = exact(2).fit(&rows.take(&[0, 0, 0, 1, 3, 4, 4]), None, SEED).unwrap();
    assert_eq!(found.labels, [0, 0, 1, 1, 1]);
    assert_close(found.model.centres().unwrap().numbers(0).unwrap(), &[0.25, 9.0], 1e-6);
    assert_close(&[found.inertia], &[copies.inertia], 1e-6);
}

#[test]
fn a_heavy_row_that_leaves_a_cluster_takes_no_digits_with_it() {
    let (rows, weights) = (table(&[&[-1.0, 0.0, 4.0, 10.0, 11.0]]), [1e18, 1e18, 1.0, 1e18, 1e18]);
    let start = table(&[&[-6.0, 5.0, 16.0]]);
    let found = exact(3).fit_from(&rows, Some(&weights), &start).unwrap();
    assert_close(found.model.centres().unwrap().numbers(0).unwrap(), &[-0.5, 4.0, 10.5], 1e-6);
}

#[test]
fn an_empty_cluster_takes_the_farthest_row() {
    let (rows, start) = (table(&[&[0.0, 1.0, 10.0, 30.0]]), table(&[&[0.0, -500.0, -600.0]]));
    assert_eq!(exact(3).fit_from(&rows, None, &start).unwrap().labels, [0, 0, 1, 2]);
}

#[test]
fn a_saved_model_reads_new_rows_by_name_and_a_damaged_one_is_refused() {
    let table = reference().1;
    let found = KMeans::new(4).fit(&table, None, SEED).unwrap();
    let saved = serde_json::to_value(&found.model).unwrap();
    let loaded: KMeansModel = serde_json::from_str(&saved.to_string()).unwrap();
    let reversed = Table::new(table.columns().iter().rev().cloned().collect()).unwrap();
    assert!(loaded == found.model && loaded.assign(&reversed).unwrap() == found.labels);

    let mut strange = numbers(&[&[f64::NAN, f64::MAX], &[f64::NAN, f64::MIN]]);
    assert!(loaded.assign(&Table::new(strange.clone()).unwrap()).is_err());
    strange.push(Column::categories("c", ["new", "1"]));
    assert_eq!(loaded.assign(&Table::new(strange).unwrap()).unwrap().len(), 2);

    for (place, value) in [("clusters", json!(5)), ("coordinates", json!([]))] {
        let mut damaged: Value = saved.clone();
        damaged["model"][place] = value;
        assert!(serde_json::from_value::<KMeansModel>(damaged).is_err());
    }
}

#[test]
fn there_are_no_more_clusters_than_distinct_rows() {
    for (cells, distinct) in [([0.1, 0.7, 0.1, 0.7], 2), ([0.1; 4], 1)] {
        let fit = |clusters| KMeans::new(clusters).fit(&table(&[&cells]), None, SEED);
        assert!(fit(distinct).unwrap().inertia < 1e-12);
        let refusal = fit(distinct + 1).unwrap_err().to_string();
        assert!(refusal.contains(&format!("distinct rows, {distinct}")), "{refusal}");
        assert!([0, 5, usize::MAX].iter().all(|&k| matches!(fit(k), Err(Error::Setting { .. }))));
    }
}
