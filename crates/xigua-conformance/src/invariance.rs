//! Checks that the same information gives the same model, however it is presented.

use rayon::ThreadPoolBuilder;
use xigua_core::Dataset;

use crate::compare::{Fault, Outcome, ROUNDING, close, during};
use crate::data::{FRACTIONS, WHOLE, is_test, rows_where, training};
use crate::edit::convert;
use crate::isolation::same_answer;
use crate::subject::{Route, Subject};

pub(crate) fn threads(subject: &dyn Subject, data: &Dataset) -> Outcome {
    let answers = |threads: usize| {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().map_err(Fault::broken)?;
        let by = |route| subject.predict_by(route, data, None, |_| true);
        pool.install(|| Route::ALL.into_iter().map(by).collect::<Outcome<Vec<_>>>())
    };
    let alone = answers(1)?;
    for threads in [2, 7] {
        for ((route, alone), threaded) in Route::ALL.iter().zip(&alone).zip(answers(threads)?) {
            during(format!("{} on {threads} threads", route.name()), || {
                same_answer(alone, &threaded)
            })?;
        }
    }
    Ok(())
}

pub(crate) fn shift(subject: &dyn Subject, data: &Dataset) -> Outcome {
    // Numbers near 2^40, such as the column's mean, are rounded to multiples of 2^-12.
    same_in_other_units(subject, data, &convert(data, WHOLE, |x| x + 2f64.powi(40))?, 1e-3)
}

pub(crate) fn scale(subject: &dyn Subject, data: &Dataset) -> Outcome {
    same_in_other_units(subject, data, &convert(data, FRACTIONS, |x| x * 2f64.powi(-30))?, ROUNDING)
}

fn same_in_other_units(
    subject: &dyn Subject,
    data: &Dataset,
    converted: &Dataset,
    tolerance: f64,
) -> Outcome {
    Route::ALL.into_iter().try_for_each(|route| {
        during(route.name(), || {
            let run = |data| subject.predict_by(route, data, None, |_| true);
            let both = run(data)?.zip(run(converted)?);
            both.map_or(Ok(()), |(before, after)| close(&before, &after, tolerance))
        })
    })
}

pub(crate) fn weights(subject: &dyn Subject, data: &Dataset, deterministic: bool) -> Outcome {
    let same_model = |weighted: &Dataset, written_out: &Dataset| {
        let expected = subject.train(&written_out.view())?.predict(data.features())?;
        close(&expected, &subject.predict_all(&weighted.view())?, ROUNDING)
    };
    during("weight 0 in place of no row", || {
        let original = data.view().weights_or_ones().into_owned();
        let zeroed =
            original.iter().zip(0..).map(|(weight, row)| weight * f64::from(!is_test(row)));
        same_model(
            &data.clone().with_weights(zeroed.collect())?,
            &data.take(training(data)?.ids())?,
        )
    })?;
    if !deterministic {
        return Ok(());
    }
    during("weight k in place of k copies", || {
        let count = |row: u32| [1, 3, 1, 2, 5][row as usize % 5];
        let rows = rows_where(data, |_| true);
        let copies = rows.iter().flat_map(|&row| std::iter::repeat_n(row, count(row)));
        let copies = data.take(&copies.collect::<Vec<_>>())?;
        let ones = vec![1.0; copies.len()];
        let copies = if data.weights().is_some() { copies.with_weights(ones)? } else { copies };
        let counts = rows.iter().map(|&row| count(row) as f64).collect();
        same_model(&data.clone().with_weights(counts)?, &copies)
    })
}
