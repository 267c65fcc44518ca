//! Tables of every shape that changes the method, against the definition of the optimum: the
//! gradient of the objective is zero there.

use xigua_core::{Dataset, Learner, Model, Truth};
use xigua_models::{Coefficient, Encoder, Glm, LeastSquares, Logistic, Stop, Term};

use crate::support::{Shape, assert_close, train};

const MIXED: Shape = Shape {
    rows: 500,
    numbers: 5,
    sparse: 0,
    levels: &[4],
    classes: 0,
    gaps: true,
    weighted: true,
};

const SHAPES: [Shape; 8] = [
    MIXED,
    Shape { rows: 60, numbers: 700, ..MIXED },
    Shape { rows: 300, levels: &[900, 700], ..MIXED },
    Shape { rows: 6000, levels: &[5000, 3], ..MIXED },
    Shape { rows: 20_000, ..MIXED },
    Shape { sparse: 90, ..MIXED },
    Shape { rows: 1030, sparse: 2100, gaps: false, ..MIXED },
    Shape { rows: 700, numbers: 400, gaps: false, ..MIXED },
];

/// The gradient by the standardised weights of the outputs that the `table` lists, for a loss
/// whose slope in a score is the prediction less the truth.
fn gradient(data: &Dataset, model: &impl Model, table: &[Coefficient], l2: f64) -> Vec<f64> {
    let (view, rows) = (data.view(), data.features().rows());
    let encoder = Encoder::fit(&view).unwrap();
    let (encoded, width) = (encoder.encode(&rows).unwrap(), 1 + encoder.width());
    let (predictions, weights) = (model.predict(&rows).unwrap(), view.weights_or_ones());
    let deviation = |slot: usize, name: &str| {
        let cells = rows.numbers(data.features().position(name).unwrap()).unwrap();
        let mut present = (0..data.len()).filter(|&row| !cells[row].is_nan());
        let a = present.next().unwrap();
        let b = present.find(|&row| cells[row] != cells[a]).unwrap();
        (cells[a] - cells[b]) / (encoded.numbers(a)[slot - 1] - encoded.numbers(b)[slot - 1])
    };
    let penalty = |(at, line): (usize, &Coefficient)| match &line.term {
        Term::Intercept => 0.0,
        Term::Number { column } => l2 * line.estimate * deviation(at % width, column),
        Term::Level { .. } => l2 * line.estimate,
    };
    let mut gradient: Vec<f64> = table.iter().enumerate().map(penalty).collect();
    let unscored = predictions.width() - table.len() / width;
    for (gradient, output) in gradient.chunks_mut(width).zip(unscored..) {
        for row in 0..data.len() {
            let truth = match data.target().truth() {
                Truth::Numbers(values) => values[row],
                Truth::Labels(labels) => f64::from(labels[row] as usize == output),
            };
            let slope = weights[row] * (predictions.row(row)[output] - truth);
            let numbers = [1.0].iter().chain(encoded.numbers(row));
            gradient.iter_mut().zip(numbers).for_each(|(sum, number)| *sum += slope * number);
            encoded.ones(row).for_each(|column| gradient[1 + column] += slope);
        }
    }
    gradient
}

#[track_caller]
fn assert_flat(gradient: &[f64], shape: Shape) {
    let steepest = gradient.iter().fold(0.0, |most, slope| slope.abs().max(most));
    assert!(steepest < 1e-8 * shape.rows as f64, "{shape:?} has a slope of {steepest}");
}

fn check_logistic(shape: Shape, l2: f64) {
    let data = shape.generate();
    let trained = train(&Logistic { l2 }, &data);
    assert_eq!(trained.model().convergence().stop, Stop::Converged, "{shape:?}");
    let table = trained.model().coefficients(trained.schema()).unwrap();
    assert_flat(&gradient(&data, trained.model(), &table, l2), shape);
}

#[test]
fn a_rough_logistic_fit_takes_fewer_steps_to_nearly_the_same_probabilities() {
    for shape in [Shape { classes: 2, ..MIXED }, Shape { classes: 5, numbers: 60, ..MIXED }] {
        let (data, logistic) = (shape.generate(), Logistic::default());
        let (exact, rough) = (train(&logistic, &data), logistic.fit_roughly(&data.view()).unwrap());
        assert!(rough.convergence().steps < exact.model().convergence().steps);
        let [exact, rough] =
            [exact.model(), &rough].map(|model| model.predict(&data.features().rows()).unwrap());
        assert!(exact.values().iter().zip(rough.values()).all(|(a, b)| (a - b).abs() < 0.005));
    }
}

#[test]
fn ridge_reaches_the_optimum() {
    for shape in SHAPES {
        let data = shape.generate();
        let trained = train(&LeastSquares { l2: 30.0, ..Default::default() }, &data);
        let table = trained.model().coefficients(trained.schema()).unwrap();
        assert_flat(&gradient(&data, trained.model(), &table, 30.0), shape);
    }
}

#[test]
fn unpenalised_least_squares_is_the_limit_of_ridge() {
    for shape in [SHAPES[0], SHAPES[1], SHAPES[2]] {
        let data = shape.generate();
        let train = data.view().select(&(10..shape.rows as u32).collect::<Vec<_>>()).unwrap();
        let models = LeastSquares::default().fit_path(&train, &[0.0, 1e-8]).unwrap();
        let [exact, ridge] = [0, 1].map(|at| models[at].predict(&data.features().rows()).unwrap());
        assert_close(exact.values(), ridge.values(), 1e-5);
    }
}

#[test]
fn least_squares_fits_very_many_levels_without_a_penalty() {
    let data = SHAPES[3].generate();
    let trained = train(&LeastSquares::default(), &data);
    assert_eq!(trained.model().notes(), []);
    let table = trained.model().coefficients(trained.schema()).unwrap();
    assert_flat(&gradient(&data, trained.model(), &table, 0.0), SHAPES[3]);
}

#[test]
fn sparse_columns_give_the_standard_errors_of_dense_ones() {
    let data = Shape { sparse: 90, ..MIXED }.generate();
    let dense = train(&LeastSquares::default(), &data).model().coefficients(&data.schema());
    let sparse = train(&Glm::default(), &data).model().coefficients(&data.schema());
    let [dense, sparse] = [dense, sparse].map(|table| {
        let numbers = |line: Coefficient| [line.estimate, line.standard_error.unwrap()];
        table.unwrap().into_iter().flat_map(numbers).collect::<Vec<_>>()
    });
    assert_close(&sparse, &dense, 1e-9);
}

#[test]
fn two_classes_reach_the_optimum() {
    SHAPES.into_iter().for_each(|shape| check_logistic(Shape { classes: 2, ..shape }, 10.0));
}

#[test]
fn a_rare_class_in_one_place_of_a_long_table_is_fitted() {
    for common in [1, 2, 12] {
        let shape = Shape { rows: 10_000, ..MIXED };
        let class = |row: usize| if (300..303).contains(&row) { common } else { row % common };
        let target = xigua_core::Target::classes("y", (0..shape.rows).map(class)).unwrap();
        let data = shape.generate().with_target(target).unwrap();
        let trained = train(&Logistic::default(), &data);
        assert_eq!(trained.model().convergence().stop, Stop::Converged);
        let table = trained.model().coefficients(trained.schema()).unwrap();
        assert_flat(&gradient(&data, trained.model(), &table, 1.0), shape);
    }
}

#[test]
fn more_classes_reach_the_optimum() {
    SHAPES[..6].iter().for_each(|&shape| check_logistic(Shape { classes: 3, ..shape }, 1.0));
    check_logistic(Shape { rows: 2000, classes: 100, ..MIXED }, 1.0);
    check_logistic(Shape { rows: 2000, classes: 5, ..MIXED }, 0.0);
    check_logistic(Shape { rows: 4000, sparse: 60, classes: 3, ..MIXED }, 0.0);
}

#[test]
fn a_table_too_large_to_keep_encoded_gives_the_same_bits_on_any_threads() {
    let shape = Shape { rows: 70_000, numbers: 30, classes: 2, ..MIXED };
    check_logistic(shape, 1.0);
    let data = shape.generate();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Logistic::default().fit(&data.view(), crate::support::SEED).unwrap())
    });
    assert_eq!(one, three);
}
