//! Measures of how mixed a node is.

use serde::{Deserialize, Serialize};

/// The impurity that a tree's splits reduce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// The chance that two rows drawn from the node differ in class.
    Gini,
    /// The entropy of the classes, in bits.
    Entropy,
    /// The fraction of rows outside the heaviest class.
    Error,
    /// The variance of a target of numbers. On indicators of the classes, it is Gini's.
    SquaredError,
}

impl Criterion {
    /// The impurity of a node whose classes have these weights; 0 if it is empty.
    ///
    /// ```
    /// use xigua_trees::Criterion;
    ///
    /// assert_eq!(Criterion::Entropy.impurity(&[4.0, 4.0]), 1.0);
    /// assert_eq!(Criterion::Gini.impurity(&[1.0, 3.0]), 0.375);
    /// ```
    pub fn impurity(self, class_weights: &[f64]) -> f64 {
        let weight: f64 = class_weights.iter().sum();
        if weight > 0.0 {
            self.weighted(class_weights.iter().copied(), weight) / weight
        } else {
            0.0
        }
    }

    /// The fall in impurity when a node is divided into `children`, each given by its classes'
    /// weights. With [`Entropy`](Self::Entropy), this is the information gain.
    ///
    /// ```
    /// use xigua_trees::Criterion;
    ///
    /// // Ripe and unripe watermelons by texture, in section 4.2.1 of Zhou's book.
    /// let gain = Criterion::Entropy.gain(&[[7.0, 2.0], [1.0, 4.0], [0.0, 3.0]]);
    /// assert!((gain - 0.381).abs() < 5e-4);
    /// ```
    pub fn gain(self, children: &[impl AsRef<[f64]>]) -> f64 {
        let mut parent = Vec::new();
        let mut after = 0.0;
        for child in children.iter().map(AsRef::as_ref) {
            parent.resize(parent.len().max(child.len()), 0.0);
            parent.iter_mut().zip(child).for_each(|(sum, weight)| *sum += weight);
            after += child.iter().sum::<f64>() * self.impurity(child);
        }
        let weight: f64 = parent.iter().sum();
        if weight > 0.0 { self.impurity(&parent) - after / weight } else { 0.0 }
    }

    /// The impurity times `weight`, which is the sum of `classes`.
    pub(crate) fn weighted(self, classes: impl Iterator<Item = f64>, weight: f64) -> f64 {
        let classes = classes.filter(|&class| class > 0.0);
        match self {
            Self::Gini | Self::SquaredError => {
                classes.map(|class| class * (1.0 - class / weight)).sum()
            }
            Self::Entropy => classes.map(|class| class * (weight / class).log2()).sum(),
            Self::Error => weight - classes.fold(0.0, f64::max),
        }
    }
}
