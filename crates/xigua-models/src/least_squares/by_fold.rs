//! Predicting every row by its own fold's model, reading the table once and in order.

use xigua_core::Folds;
use xigua_linalg::{Choices, ChosenMaps};

use crate::encoder::Slots;
use crate::linear::Linear;
use crate::parts::fill_chunks;

/// Rows whose sums and choices stay in the cache while the columns pass by. Shorter runs of a column
/// would end before the processor has begun to fetch ahead.
const STRETCH: usize = 8192;

/// Each row's prediction; 0 in a fold without a model. There are at most [`ChosenMaps::MOST`] folds.
pub(super) fn predict(folds: &Folds<'_>, models: &[Option<&Linear>]) -> Vec<f64> {
    let (view, rows) = (folds.view(), folds.view().rows());
    let mut maps: Vec<Option<Box<ChosenMaps>>> = vec![None; view.table().columns().len()];
    let mut intercepts = vec![0.0; models.len()];
    let mut levels: Vec<(&[f64], Vec<Slots<'_>>)> = vec![(&[], Vec::new()); models.len()];
    for (fold, model) in models.iter().enumerate() {
        let Some(Linear { encoder, weights, .. }) = model else { continue };
        intercepts[fold] = weights[0] * f64::from(encoder.centred);
        for (number, &weight) in encoder.numbers.iter().zip(&weights[1..]) {
            maps[number.column].get_or_insert_default().set(fold, number.affine(), weight);
            intercepts[fold] += weight * number.shift;
        }
        levels[fold] =
            (weights, encoder.reader(&rows).map_or(Vec::new(), |reader| reader.categories));
    }
    let columns = maps
        .iter()
        .enumerate()
        .filter_map(|(column, maps)| Some((rows.table().numbers(column).ok()?, maps.as_deref()?)));
    let columns: Vec<_> = columns.collect();
    let has_levels = levels.iter().any(|(_, categories)| !categories.is_empty());

    let mut values = vec![0.0; view.len()];
    let cells = view.len() * view.columns().len();
    fill_chunks(&mut values, STRETCH, cells, Vec::new, |gathered, stretch, sums| {
        let ids = &view.ids()[stretch * STRETCH..][..sums.len()];
        let of_row = &folds.of_row()[stretch * STRETCH..][..sums.len()];
        sums.iter_mut().zip(of_row).for_each(|(sum, &fold)| *sum = intercepts[fold as usize]);
        let (choices, span) =
            (Choices::new(of_row), ids[0] as usize..ids[ids.len() - 1] as usize + 1);
        for (cells, maps) in &columns {
            if span.len() == ids.len() {
                maps.add(&cells[span.clone()], &choices, sums);
            } else {
                gathered.clear();
                gathered.extend(ids.iter().map(|&id| cells[id as usize]));
                maps.add(gathered, &choices, sums);
            }
        }
        for ((sum, id), &fold) in
            sums.iter_mut().zip(ids.chunks(1)).zip(of_row).filter(|_| has_levels)
        {
            let (weights, categories) = &levels[fold as usize];
            let slots = categories.iter().flat_map(|category| category.at(id));
            *sum +=
                slots.filter(|&slot| slot != Slots::NONE).map(|slot| weights[slot]).sum::<f64>();
        }
    });
    values
}
