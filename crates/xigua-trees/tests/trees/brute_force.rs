//! Each search for a split, against trying every split.

use std::collections::{BTreeMap, BTreeSet};

use xigua_core::{
    Cells, Column, Dataset, Learner, MISSING, Model, Rng, Sample, Seed, Table, Target,
};
use xigua_trees::DecisionTree;
use xigua_trees::engine::{Derivatives, Grower, NewtonGrower, NewtonSettings, NewtonTable, Trees};

/// A column of few numbers, one of `distinct` numbers and one of five categories, with gaps.
fn table(rng: &mut Rng, rows: usize, distinct: u32) -> Table {
    let gaps = [0.0, 0.2][rng.below(2) as usize];
    let mut codes = |levels| {
        (0..rows)
            .map(|_| if rng.unit() < gaps { MISSING } else { rng.below(levels) })
            .collect::<Vec<_>>()
    };
    let numbers = |codes: Vec<u32>| {
        codes.into_iter().map(|code| if code == MISSING { f64::NAN } else { code.into() }).collect()
    };
    let columns = vec![
        Column::numbers("few", numbers(codes(4))).unwrap(),
        Column::numbers("many", numbers(codes(distinct))).unwrap(),
        Column::from_codes("kind", ["a", "b", "c", "d", "e"].map(String::from).into(), codes(5))
            .unwrap(),
    ];
    Table::new(columns).unwrap()
}

/// Every way to divide the rows by one column, as whether each row goes right.
fn every_split(column: &Column) -> Vec<Vec<bool>> {
    match column.cells() {
        Cells::Numbers(values) => {
            let split = |threshold, missing| {
                values.iter().map(|&x| if x.is_nan() { missing } else { x > threshold }).collect()
            };
            let distinct: BTreeMap<u64, f64> = values.iter().map(|&x| (x.to_bits(), x)).collect();
            distinct
                .into_values()
                .flat_map(|threshold| [split(threshold, false), split(threshold, true)])
                .collect()
        }
        Cells::Categories { codes, .. } => (0..64)
            .map(|set| codes.iter().map(|&code| set >> code.min(5) & 1 == 1).collect())
            .collect(),
    }
}

/// The most that a split of `columns` can make the sum over both sides of g^2 / (h + l2).
fn best_worth(columns: &[Column], g: &[f64], h: &[f64], l2: f64) -> f64 {
    let worth = |sides: Vec<bool>| {
        let mut sums = [[0.0, l2 + 1e-300]; 2];
        for (side, (g, h)) in sides.into_iter().zip(g.iter().zip(h)) {
            sums[usize::from(side)][0] += g;
            sums[usize::from(side)][1] += h;
        }
        sums.iter().map(|[g, h]| g * g / h).sum::<f64>()
    };
    columns.iter().flat_map(every_split).map(worth).fold(0.0, f64::max)
}

#[test]
fn a_stump_is_the_best_of_all_splits() {
    let mut rng = Seed::new(1).rng();
    for trial in 0..120 {
        let rows = [6, 40, 500][trial % 3];
        // So many levels would pay for themselves beside numbers, and so are tried alone.
        let columns =
            table(&mut rng, rows, 100_000).columns()[[0..2, 2..3][trial % 2].clone()].to_vec();
        let features = Table::new(columns).unwrap();
        let y: Vec<f64> = (0..rows).map(|_| rng.normal()).collect();
        let weights: Vec<f64> = (0..rows).map(|_| 0.1 + rng.unit()).collect();
        let weighted: Vec<f64> = y.iter().zip(&weights).map(|(y, weight)| y * weight).collect();
        let best = best_worth(features.columns(), &weighted, &weights, 0.0);

        let data = Dataset::new(features, Target::numbers("y", y).unwrap())
            .unwrap()
            .with_weights(weights)
            .unwrap();
        let (view, settings) = (data.view(), DecisionTree::stump());
        let mut stumps = vec![(settings.fit(&view, Seed::new(0)).unwrap(), 1e-8)];
        // An ensemble's stump is binned, which loses nothing on so few rows.
        if rows < 255 {
            let sample = Sample { weights: view.weights().unwrap(), columns: None };
            stumps
                .push((settings.prepare(&view).unwrap().fit(sample, Seed::new(0)).unwrap(), 1e-5));
        }
        for (stump, tolerance) in stumps {
            let means = stump.predict(&view.rows()).unwrap();
            let worth: f64 = means.values().iter().zip(&weighted).map(|(mean, y)| mean * y).sum();
            assert!(
                (worth / best - 1.0).abs() < tolerance,
                "trial {trial}: {worth} against {best}"
            );
        }
    }
}

const STUMP: NewtonSettings = NewtonSettings {
    max_depth: 1,
    l2: 0.7,
    min_child_weight: 0.0,
    min_gain: 0.0,
    max_step: None,
    level_smoothing: 0.0,
    charges_for_levels: false,
    max_leaves: None,
    min_leaf: 0.0,
    node_fraction: None,
    random_thresholds: false,
};

/// The steps of one Newton tree. What training gives each row must be what prediction gives it.
fn newton_steps(
    features: &Table,
    settings: &NewtonSettings,
    derivatives: Derivatives<'_>,
    sample: Option<&[bool]>,
) -> Vec<f64> {
    let data =
        Dataset::new(features.clone(), Target::numbers("y", vec![0.0; features.len()]).unwrap())
            .unwrap();
    let table = NewtonTable::new(&data.view());
    let mut steps = vec![0.0; features.len()];
    let mut grower = NewtonGrower::new(&table, settings.clone());
    let grown = grower.grow(derivatives, sample, None);
    let values = grown.steps();
    grown.add_to(&mut steps, &values);
    let (tree, _) = grown.finish(&values);
    let mut predicted = vec![0.0; features.len()];
    Trees::new(vec![tree]).add_to(&mut predicted, &features.rows(), 0..1).unwrap();
    assert_eq!(predicted, steps);
    steps
}

#[test]
fn a_node_that_draws_some_columns_finds_the_best_split_of_the_one_that_wins() {
    let mut rng = Seed::new(4).rng();
    let column = |index: u32| {
        let cells = (0..300).map(|_| f64::from(rng.below([2, 200, 200][index as usize % 3])));
        Column::numbers(index.to_string(), cells.collect()).unwrap()
    };
    let features = Table::new((0..40).map(column).collect()).unwrap();
    let data = Dataset::new(features, Target::numbers("y", vec![0.0; 300]).unwrap()).unwrap();
    let (table, mut winners) = (NewtonTable::new(&data.view()), Vec::new());
    let gradients: Vec<f64> = (0..300).map(|_| rng.normal()).collect();
    let derivatives = Derivatives { gradients: &gradients, hessians: &[1.0; 300] };
    let mut drawing =
        NewtonGrower::new(&table, NewtonSettings { node_fraction: Some(0.1), ..STUMP });
    for _ in 0..100 {
        let found = drawing.grow(derivatives, None, None).finish(&[0.0; 2]).1;
        let (mut alone, winner) = (NewtonGrower::new(&table, STUMP), found[0].0);
        assert_eq!(found, alone.grow(derivatives, None, Some(&[winner])).finish(&[0.0; 2]).1);
        winners.push(winner);
    }
    assert!(BTreeSet::from_iter(winners).len() > 12);
}

#[test]
fn a_newton_stump_is_the_best_of_all_splits_of_numbers() {
    let mut rng = Seed::new(2).rng();
    for trial in 0..90 {
        let rows = [6, 60, 700][trial % 3];
        let features = table(&mut rng, rows, [15, 16, 17, 100, 255][trial % 5]);
        let features = Table::new(features.columns()[..2].to_vec()).unwrap();
        let gradients: Vec<f64> = (0..rows).map(|_| rng.normal()).collect();
        let hessians: Vec<f64> = (0..rows).map(|_| rng.unit()).collect();

        let steps = newton_steps(
            &features,
            &STUMP,
            Derivatives { gradients: &gradients, hessians: &hessians },
            None,
        );
        let worth: f64 =
            steps.iter().zip(&gradients).map(|(step, gradient)| -step * gradient).sum();
        let best = best_worth(features.columns(), &gradients, &hessians, STUMP.l2);
        assert!((worth / best - 1.0).abs() < 1e-5, "trial {trial}: {worth} against {best}");
    }
}

#[test]
fn rows_outside_the_sample_reach_their_leaves_but_shape_none() {
    let mut rng = Seed::new(3).rng();
    let features = table(&mut rng, 900, 5000);
    let sample: Vec<bool> = (0..900).map(|_| rng.unit() < 0.6).collect();
    let gradients: Vec<f64> = (0..900).map(|_| rng.normal()).collect();
    let flipped: Vec<f64> =
        gradients.iter().zip(&sample).map(|(&g, &is_in)| if is_in { g } else { -g }).collect();
    let settings = NewtonSettings { max_depth: 7, ..STUMP };
    let steps = |gradients| {
        newton_steps(
            &features,
            &settings,
            Derivatives { gradients, hessians: &[1.0; 900] },
            Some(&sample),
        )
    };
    assert_eq!(steps(&gradients), steps(&flipped));
}

#[test]
fn light_rows_are_fitted_beside_rows_that_dwarf_them() {
    let x: Vec<[f64; 1]> = (0..200).map(|x| [f64::from(x)]).collect();
    let rows = x.iter().map(|&[x]| {
        if x < 100.0 { (5e13, 1e13) } else { (if x < 150.0 { -1.0 } else { -2.0 }, 1.0) }
    });
    let (gradients, hessians): (Vec<f64>, Vec<f64>) = rows.unzip();
    let settings = NewtonSettings { max_depth: 3, l2: 0.0, min_child_weight: 1.0, ..STUMP };
    let table = Table::from_rows(&x[..]).unwrap();
    // The heavy rows differ among themselves, which is what leads a split to the light ones.
    let gradients: Vec<f64> =
        gradients.iter().enumerate().map(|(row, &g)| if row == 99 { 0.0 } else { g }).collect();
    let steps = newton_steps(
        &table,
        &settings,
        Derivatives { gradients: &gradients, hessians: &hessians },
        None,
    );
    assert_eq!([steps[0], steps[120], steps[170]], [-5.0, 1.0, 2.0]);
}

#[test]
fn a_tree_on_rows_copied_to_blocks_fits_them_exactly() {
    let mut rng = Seed::new(5).rng();
    let rows: Vec<Vec<f64>> =
        (0..9000).map(|_| (0..200).map(|_| rng.below(50).into()).collect()).collect();
    let y: Vec<f64> = rows.iter().map(|row| (row[0] + row[199]) % 7.0).collect();
    let data =
        Dataset::new(Table::from_rows(&rows).unwrap(), Target::numbers("y", y.clone()).unwrap())
            .unwrap();
    let grower =
        Grower::new(&DecisionTree { features: Some(5), ..Default::default() }, &data.view())
            .unwrap();
    let (tree, _) =
        grower.grow(Sample { weights: &[1.0; 9000], columns: None }, Seed::new(0)).unwrap();
    let mut predicted = vec![0.0; 9000];
    Trees::new(vec![tree]).add_to(&mut predicted, &data.view().rows(), 0..1).unwrap();
    assert_eq!(predicted, y);
}

#[test]
fn features_that_share_a_byte_are_searched_as_if_they_did_not() {
    let mut rng = Seed::new(6).rng();
    let kinds: Vec<u32> = (0..6000).map(|_| rng.below(30)).collect();
    let column = |index: u32| {
        let cell = |&kind: &u32| match index {
            0..30 => f64::from(kind == index),
            _ => [0.0, 1.0, 2.0, f64::NAN][rng.below(4) as usize],
        };
        Column::numbers(index.to_string(), kinds.iter().map(cell).collect()).unwrap()
    };
    let features = Table::new((0..36).map(column).collect()).unwrap();
    let data =
        Dataset::new(features.clone(), Target::numbers("y", vec![0.0; 6000]).unwrap()).unwrap();
    let table = NewtonTable::new(&data.view());
    let gradients: Vec<f64> = (0..6000).map(|_| rng.normal()).collect();
    let derivatives = Derivatives { gradients: &gradients, hessians: &[1.0; 6000] };
    for (index, column) in features.columns().iter().enumerate() {
        let gain_in = |table: &NewtonTable, column| {
            NewtonGrower::new(table, STUMP)
                .grow(derivatives, None, Some(&[column]))
                .finish(&[0.0; 2])
                .1
                .pop()
                .map(|split| split.1)
        };
        let alone = data.with_features(Table::new(vec![column.clone()]).unwrap()).unwrap();
        assert_eq!(
            gain_in(&table, index),
            gain_in(&NewtonTable::new(&alone.view()), 0),
            "column {index}"
        );
    }
}

#[test]
fn every_node_of_a_wide_or_sparse_table_has_the_best_of_all_splits() {
    let mut rng = Seed::new(8).rng();
    // The nodes of the first are summed as they are searched, from the root or from further down.
    for (rows, zeros) in [(60, 0.0), (200, 0.0), (400, 0.95)] {
        let mut cell = || match rng.unit() {
            chance if chance < zeros => 0.0,
            chance if chance > 0.99 => f64::NAN,
            _ => f64::from(rng.below(12)) - 3.0,
        };
        let cells: Vec<Vec<f64>> = (0..rows).map(|_| (0..90).map(|_| cell()).collect()).collect();
        let features = Table::from_rows(&cells).unwrap();
        let y: Vec<f64> = (0..rows).map(|_| rng.normal()).collect();
        let data =
            Dataset::new(features.clone(), Target::numbers("y", y.clone()).unwrap()).unwrap();
        let ones = vec![1.0; rows];
        let by_newton = |max_depth| {
            let settings = NewtonSettings { max_depth, l2: 0.0, ..STUMP };
            let steps = newton_steps(
                &features,
                &settings,
                Derivatives { gradients: &y, hessians: &ones },
                None,
            );
            steps.iter().map(|step| -step).collect()
        };
        let by_impurity = |depth| {
            let tree = DecisionTree { max_depth: Some(depth), ..Default::default() };
            let model = tree.fit(&data.view(), Seed::new(0)).unwrap();
            model.predict(&features.rows()).unwrap().into_values()
        };
        for means_at in [&by_newton as &dyn Fn(usize) -> Vec<f64>, &by_impurity] {
            let mut parents = vec![0.0; rows];
            for depth in 1..=4 {
                let mut nodes: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
                (0..).zip(&parents).for_each(|(row, mean): (_, &f64)| {
                    nodes.entry(mean.to_bits()).or_default().push(row)
                });
                let best_in = |node: &Vec<u32>| {
                    let y: Vec<f64> = node.iter().map(|&row| y[row as usize]).collect();
                    best_worth(features.take(node).columns(), &y, &ones, 0.0)
                };
                let best: f64 = nodes.values().map(best_in).sum();
                parents = means_at(depth);
                let worth: f64 = parents.iter().zip(&y).map(|(mean, y)| mean * y).sum();
                assert!(
                    (worth / best - 1.0).abs() < 1e-5,
                    "{rows} rows, depth {depth}: {worth} against {best}"
                );
            }
        }
    }
}

#[test]
fn a_sparse_table_of_many_classes_gives_the_tree_that_a_dense_one_does() {
    let mut rng = Seed::new(9).rng();
    let mut cell = || if rng.unit() < 0.94 { 0.0 } else { f64::from(1 + rng.below(3)) };
    let cells: Vec<Vec<f64>> = (0..700).map(|_| (0..40).map(|_| cell()).collect()).collect();
    let labels = cells.iter().map(|row| row[..20].iter().sum::<f64>() as u32 % 11);
    let target = Target::classes("y", labels).unwrap();
    // Columns that it may not use still count, and these leave the sparse ones a minority.
    let padded =
        cells.iter().zip(0..).map(|(row, at)| [&row[..], &[f64::from(at % 2); 50]].concat());
    let answers = [cells.clone(), padded.collect()].map(|cells| {
        let data = Dataset::new(Table::from_rows(&cells).unwrap(), target.clone()).unwrap();
        let weights: Vec<f64> = (0..700).map(|row| f64::from(row % 3)).collect();
        let sample = Sample { weights: &weights, columns: Some(&Vec::from_iter(0..40)) };
        let settings = DecisionTree { features: Some(6), ..Default::default() };
        let model = settings.prepare(&data.view()).unwrap().fit(sample, Seed::new(0)).unwrap();
        assert!(model.leaves() > 100);
        model.predict(&data.view().rows()).unwrap()
    });
    assert_eq!(answers[0], answers[1]);
}

#[test]
fn steps_and_scores_reach_every_row_of_a_long_table() {
    let x: Vec<[f64; 1]> = (0..100_000).map(|row| [f64::from(row % 4)]).collect();
    let gradients: Vec<f64> = x.iter().map(|[x]| -x).collect();
    let settings = NewtonSettings { max_depth: 2, l2: 0.0, ..STUMP };
    let derivatives = Derivatives { gradients: &gradients, hessians: &vec![1.0; x.len()] };
    let sample: Vec<bool> = (0..x.len()).map(|row| row % 7 > 1).collect();
    let steps = newton_steps(&Table::from_rows(&x).unwrap(), &settings, derivatives, Some(&sample));
    assert_eq!(steps, x.as_flattened());
}

#[test]
fn a_stump_names_the_classes_that_it_predicts() {
    let mut rng = Seed::new(10).rng();
    for trial in 0..30 {
        let labels: Vec<u32> = (0..60).map(|_| rng.below(2 + trial % 2)).collect();
        let data =
            Dataset::new(table(&mut rng, 60, 9), Target::classes("y", labels).unwrap()).unwrap();
        let train = data.view().with_columns(&[trial as usize % 3]);
        let (stump, new) =
            (DecisionTree::stump().fit(&train, Seed::new(0)).unwrap(), table(&mut rng, 90, 12));
        assert_eq!(
            stump.classify(&new.rows()).unwrap(),
            stump.predict(&new.rows()).unwrap().labels()
        );
    }
}

#[test]
fn a_batch_through_small_trees_has_the_bits_of_walking_each_row() {
    let mut rng = Seed::new(7).rng();
    let with_shops = |rng: &mut Rng, rows: usize, distinct: u32, shops: u32| {
        let codes =
            (0..rows).map(|_| Some(rng.below(shops)).filter(|&code| code != 7).unwrap_or(MISSING));
        let shops =
            Column::from_codes("shop", (0..120).map(|n| n.to_string()).collect(), codes.collect());
        Table::new([table(rng, rows, distinct).columns(), &[shops.unwrap()]].concat()).unwrap()
    };
    for (width, columns) in [(1, 2), (3, 2), (1, 4), (3, 4)] {
        let features =
            Table::new(with_shops(&mut rng, 1500, 9000, 100).columns()[..columns].to_vec())
                .unwrap();
        let data = Dataset::new(features, Target::numbers("y", vec![0.0; 1500]).unwrap()).unwrap();
        let binned = NewtonTable::new(&data.view());
        let mut grow = |depth: usize| {
            let gradients: Vec<f64> = (0..1500).map(|_| rng.normal()).collect();
            let derivatives = Derivatives { gradients: &gradients, hessians: &[1.0; 1500] };
            let settings = NewtonSettings { max_depth: depth % 9, l2: 0.0, ..STUMP };
            let mut grower = NewtonGrower::new(&binned, settings);
            let grown = grower.grow(derivatives, None, None);
            let values: Vec<f64> = grown.leaves().map(|_| rng.normal()).collect();
            grown.finish(&values).0
        };
        let trees = Trees::new((0..33).map(&mut grow).collect());
        let new = with_shops(&mut rng, 1300, 10_000, 120);
        let (mut together, mut walked) = (vec![0.5; 1300 * width], vec![0.5; 1300 * width]);
        trees.add_to(&mut together, &new.rows(), 2..33).unwrap();
        (2..33).for_each(|tree| trees.add_to(&mut walked, &new.rows(), tree..tree + 1).unwrap());
        assert_eq!(together, walked);
    }
}
