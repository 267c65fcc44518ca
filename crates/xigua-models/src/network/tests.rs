//! Back-propagation against finite differences of the loss, written out in double precision.

use xigua_core::{Column, Dataset, Seed, Table, Target};
use xigua_linalg::Block;

use super::inputs::Encoding;
use super::layers::Network;
use super::output::Output;
use super::training::{Examples, Scratch};
use crate::Encoder;

const ROWS: usize = 23;

fn table(classes: Option<u32>) -> Dataset {
    let mut rng = Seed::new(1).rng();
    let mut draw = || (0..ROWS).map(|_| rng.normal()).collect::<Vec<_>>();
    let mut columns = ["a", "b", "c"].map(|name| Column::numbers(name, draw()).unwrap()).to_vec();
    columns.push(Column::categories("d", (0..ROWS).map(|row| ["p", "q", "r", "s"][row % 4])));
    let target = match classes {
        None => Target::numbers("y", draw()),
        Some(classes) => Target::classes("y", (0..ROWS as u32).map(|row| row / 2 % classes)),
    };
    let weights = draw().iter().map(|value| value.exp()).collect();
    let data = Dataset::new(Table::new(columns).unwrap(), target.unwrap()).unwrap();
    data.with_weights(weights).unwrap()
}

/// Each layer's weights, input after input, and then its biases.
fn flat(network: &Network) -> Vec<Vec<f64>> {
    let none = Block::default();
    let layers = network.layers.iter().zip([&network.sparse].into_iter().chain([&none; 9]));
    let cells =
        layers.map(|(layer, sparse)| [&layer.weights, sparse, &layer.biases].map(Block::to_vec));
    cells.map(|cells| cells.concat().into_iter().map(f64::from).collect()).collect()
}

/// The loss of one row, by the textbook.
fn loss(layers: &[Vec<f64>], row: &[f64], target: f64, classes: Option<u32>) -> f64 {
    let mut values = row.to_vec();
    for (index, layer) in layers.iter().enumerate() {
        values.push(1.0);
        let units = layer.len() / values.len();
        let sum = |unit| values.iter().zip(layer.chunks(units)).map(|(x, w)| x * w[unit]).sum();
        let floor = if index + 1 < layers.len() { 0.0 } else { f64::MIN };
        values = (0..units).map(sum).map(|sum: f64| sum.max(floor)).collect();
    }
    match classes {
        None => 0.5 * (values[0] - target).powi(2),
        Some(2) => values[0].exp().ln_1p() - target * values[0],
        Some(_) => {
            values.iter().map(|score| score.exp()).sum::<f64>().ln() - values[target as usize]
        }
    }
}

fn check_gradients(hidden: &[usize], classes: Option<u32>) {
    let data = table(classes);
    let view = data.view();
    let (encoding, output) = (Encoding::learn(&view).unwrap(), Output::learn(&view).unwrap());
    let units = [hidden, &[output.units()]].concat();
    let network = Network::random(&encoding, &units, &output.start(&view), Seed::new(2));
    let (mut gradients, scratch) = (network.zeros(), &mut Scratch::default());
    let examples = Examples::new(&view, &encoding, &output).unwrap();
    let summed = examples.score(&network, view.ids(), scratch);
    scratch.scores.write_errors(1.0 / ROWS as f64, &mut scratch.pass.errors);
    network.backward(&mut scratch.pass, &mut gradients);

    let encoded = Encoder::fit(&view).unwrap().encode(&view.rows()).unwrap();
    let (targets, weights) = (output.targets(&view).unwrap(), view.weights_or_ones());
    let mean_loss = |layers: &[Vec<f64>]| {
        let weighted = (0..ROWS).map(|row| {
            let mut cells = vec![0.0; encoding.width()];
            encoded.write_row(row, &mut cells);
            weights[row] * loss(layers, &cells, targets[row], classes)
        });
        weighted.sum::<f64>() / weights.iter().sum::<f64>()
    };
    let mut layers = flat(&network);
    assert!((summed / ROWS as f64 - mean_loss(&layers)).abs() < 1e-6);
    for (layer, gradients) in flat(&gradients).iter().enumerate() {
        assert!(gradients.iter().any(|gradient| gradient.abs() > 1e-3));
        for (at, gradient) in gradients.iter().enumerate() {
            let original = layers[layer][at];
            let [above, below, _] = [1e-6, -1e-6, 0.0].map(|step| {
                layers[layer][at] = original + step;
                mean_loss(&layers)
            });
            let expected = (above - below) / 2e-6;
            assert!(
                (gradient - expected).abs() < 1e-6,
                "{units:?}, {layer}, {at}: {gradient} {expected}"
            );
        }
    }
}

#[test]
fn gradients_equal_finite_differences() {
    for hidden in [&[][..], &[70], &[19, 5, 7]] {
        [None, Some(2), Some(3)].into_iter().for_each(|classes| check_gradients(hidden, classes));
    }
}
