//! Fitting the members of a blend.

use xigua_core::{Dataset, Importance, Learner, Model, Predictions, Result, Seed, View};
use xigua_models::NeuralNetwork;

use super::kernel;
use super::member::{Mean, MemberKind, MemberModel};
use super::pairs::add_pairs;
use super::recipe::Recipe;
use super::selection::Judge;
use super::validation::Validation;
use crate::features::linear::{Linear, LinearModel, outputs, scores};
use crate::features::{Draft, FeatureMap, Step};
use crate::gradient::{BoostingTable, Stopped};
use crate::members::in_parallel;
use crate::out_of_fold::OutOfFold;
use crate::{GradientBoosting, PreprocessedModel, RandomForest};

/// The most features that the kernel model, the network and the additive model read.
const MOST_SMOOTH: usize = 200;
/// With more classes, the linear member's scores would crowd out a booster's other features.
const MOST_STACKED_CLASSES: usize = 30;
/// How many of the most important numbers get ramps, and how many each.
const RAMPED: usize = 12;
const RAMPS: usize = 8;

/// A member, and its predictions of the held-out rows.
pub(super) struct Tried {
    pub(super) kind: MemberKind,
    pub(super) model: MemberModel,
    pub(super) predictions: Predictions,
}

/// What the fits of all members share.
pub(super) struct Trainer<'a> {
    pub(super) recipe: &'a Recipe,
    pub(super) validation: &'a Validation,
    pub(super) judge: &'a Judge<'a>,
    pub(super) seed: Seed,
}

pub(super) fn clipped<'a>(draft: &Draft<'a>, columns: &[usize]) -> Result<(Draft<'a>, Dataset)> {
    let mut clipped = draft.branch();
    clipped.clip(columns)?;
    clipped.dataset().map(|data| (clipped, data))
}

impl Trainer<'_> {
    /// The members, and the features that they read. The linear member and the plain booster come
    /// first, as the others' features need them.
    pub(super) fn members(
        &self,
        mut draft: Draft<'_>,
        own: &[usize],
    ) -> Result<(Vec<Tried>, FeatureMap)> {
        let (recipe, data) = (self.recipe, draft.dataset()?);
        let table = BoostingTable::new(&draft.view(&data, own))?;
        let (linear, plain) = rayon::join(
            || self.clipped_linear(&draft.view(&data, own)),
            || self.booster(MemberKind::Booster, &recipe.plain, &table),
        );
        let ((linear, out_of_fold), (plain, rounds)) = (linear?, plain?);
        let importance = plain.model.as_model().importance().unwrap_or_default();
        let mut ranked = own.to_vec();
        ranked.sort_by(|&a, &b| importance.share(b).total_cmp(&importance.share(a)));

        let mut stacked = own.to_vec();
        let outputs = outputs(data.task());
        if outputs <= MOST_STACKED_CLASSES {
            // The booster's own importance is the best guess of what makes the linear scores.
            let step = Step::Scores { model: linear.clone(), outputs, shares: importance.ranked() };
            stacked.extend(draft.add_made(step, scores(&out_of_fold)?));
        }
        let predictions = out_of_fold.take(&self.validation.held_out);
        drop(out_of_fold);
        let linear =
            Tried { kind: MemberKind::Linear, model: MemberModel::Linear(linear), predictions };
        stacked.extend(draft.add_target_means(self.seed)?);
        let errors = self.judge.errors(&plain.predictions);
        stacked.extend(add_pairs(
            &mut draft,
            &ranked,
            &self.validation.held_out,
            &errors,
            recipe.pairs,
        )?);
        let (all, table) = (draft.dataset()?, recipe.deep.is_some().then_some(table));
        let smooth = || self.smooth_members(&draft.view(&all, own), &ranked, &importance);
        let trees = || self.tree_members(&draft.view(&all, &stacked), table.as_ref(), rounds);
        // On a large table either keeps every thread busy, and takes as much memory as the table.
        let (smooth, trees) = if all.len() > 4 * recipe.smooth_rows {
            (smooth(), trees())
        } else {
            rayon::join(smooth, trees)
        };
        let ((smooth, shapes), trees) = (smooth?, trees?);
        Ok((
            [linear, plain].into_iter().chain(trees).chain(smooth).collect(),
            draft.finish().followed_by(shapes),
        ))
    }

    /// The later boosters and the forest. The deep booster reads the `plain` one's table, which
    /// took so many `rounds`.
    fn tree_members(
        &self,
        stacked: &View<'_>,
        plain: Option<&BoostingTable<'_>>,
        rounds: usize,
    ) -> Result<Vec<Tried>> {
        let recipe = self.recipe;
        let paced = |kind, booster, table: &BoostingTable<'_>| {
            Ok(self.booster(kind, &recipe.paced(booster, rounds), table)?.0)
        };
        fit_all(&[
            &|| {
                Some(
                    BoostingTable::new(stacked).and_then(|table| {
                        paced(MemberKind::StackedBooster, &recipe.stacked, &table)
                    }),
                )
            },
            &|| Some(paced(MemberKind::DeepBooster, recipe.deep.as_ref()?, plain?)),
            &|| Some(self.forest(recipe.forest.as_ref()?, stacked)),
        ])
    }

    /// The members that read normalised features, and the steps to those. As they take several
    /// times the table's memory, they may get only some of its rows.
    fn smooth_members(
        &self,
        train: &View<'_>,
        ranked: &[usize],
        importance: &Importance,
    ) -> Result<(Vec<Tried>, FeatureMap)> {
        let (kept, validation) =
            self.validation.narrowed(train.len(), self.recipe.smooth_rows, self.seed);
        let (few, trainer) = (train.select(&kept)?, Trainer { validation: &validation, ..*self });
        let mut draft = Draft::new(&few)?;
        let (ramped, weighted) = add_shapes(&mut draft, ranked, importance)?;
        let data = draft.dataset()?;
        let ramped = draft.view(&data, &ramped);
        let members = fit_all(&[
            &|| Some(trainer.network(self.recipe.network.as_ref()?, &ramped)),
            &|| Some(trainer.additive(&ramped)),
            &|| trainer.kernel(&ramped, &weighted).transpose(),
        ]);
        Ok((members?, draft.finish()))
    }

    /// The linear member, and its predictions of all rows, none by a model that saw it.
    fn clipped_linear(
        &self,
        train: &View<'_>,
    ) -> Result<(Box<PreprocessedModel<LinearModel>>, Predictions)> {
        let (kept, _) = self.validation.narrowed(train.len(), self.recipe.linear_rows, self.seed);
        let few = train.select(&kept)?;
        let (clipped, data) = clipped(&Draft::new(&few)?, train.columns())?;
        let (base, of_kept) =
            self.linear(&clipped.view(&data, train.columns()), &[0.1, 3.0, 100.0])?;
        let model = Box::new(PreprocessedModel { features: clipped.finish(), bounds: None, base });
        let all = if few.len() < train.len() {
            overwritten(model.predict(&train.rows())?, &kept, &of_kept)
        } else {
            of_kept
        };
        Ok((model, all))
    }

    /// The model under the best of these `penalties`, and its out-of-fold predictions of all rows.
    /// With times, the earliest rows have only its own.
    fn linear(&self, train: &View<'_>, penalties: &[f64]) -> Result<(LinearModel, Predictions)> {
        let folds = OutOfFold::new(train, self.recipe.linear_folds, self.seed)?;
        // With very many rows for each column, no penalty matters.
        let penalties =
            if train.len() > 1000 * train.columns().len() { &penalties[1..2] } else { penalties };
        let Some(folds) = folds else {
            let model = Linear { l2: penalties[0] }.fit(train, self.seed)?;
            return model.predict(&train.rows()).map(|predictions| (model, predictions));
        };
        let tried = in_parallel(penalties.len(), |at| {
            folds.predict(&Linear { l2: penalties[at] }, self.seed)
        })?;
        let judge = Judge::new(self.judge.metric, folds.tested.clone(), None);
        let best = (0..tried.len())
            .min_by(|&a, &b| judge.loss(&tried[a]).total_cmp(&judge.loss(&tried[b])))
            .unwrap_or(0);
        let model = Linear { l2: penalties[best] }.fit(train, self.seed)?;
        let all = overwritten(model.predict(&train.rows())?, folds.tested.ids(), &tried[best]);
        Ok((model, all))
    }

    fn additive(&self, train: &View<'_>) -> Result<Tried> {
        let (model, out_of_fold) = self.linear(train, &[3.0, 30.0, 300.0])?;
        Ok(Tried {
            kind: MemberKind::Additive,
            model: MemberModel::Additive(model.into()),
            predictions: out_of_fold.take(&self.validation.held_out),
        })
    }

    /// The member, and its rounds.
    fn booster(
        &self,
        kind: MemberKind,
        booster: &GradientBoosting,
        table: &BoostingTable<'_>,
    ) -> Result<(Tried, usize)> {
        let seed = self.seed.named(&kind.to_string());
        let Stopped { mut model, rounds, predictions } =
            booster.fit_and_stop(table, &self.validation.splits, seed)?;
        if self.validation.is_ordered {
            // More rows bear more rounds.
            let longer =
                GradientBoosting { rounds: (rounds * 11).div_ceil(10).max(1), ..booster.clone() };
            model = longer.fit_all_rounds(table, seed)?;
        }
        Ok((
            Tried {
                kind,
                model: MemberModel::Booster(model.rounded().into()),
                predictions: self.validation.joined(&predictions),
            },
            rounds,
        ))
    }

    /// The models of the splits or, if those lack the latest rows, one of all rows.
    fn bagged<L: Learner>(
        &self,
        learner: &L,
        train: &View<'_>,
        seed: Seed,
    ) -> Result<(Mean<L::Model>, Predictions)> {
        let (models, predictions) = self.validation.fit(learner, train, seed)?;
        Ok((
            Mean(if self.validation.is_ordered { vec![learner.fit(train, seed)?] } else { models }),
            predictions,
        ))
    }

    fn forest(&self, forest: &RandomForest, train: &View<'_>) -> Result<Tried> {
        let features = Some(train.columns().len().div_ceil(2));
        let each = RandomForest {
            trees: forest.trees.div_ceil(self.validation.splits.len()),
            features,
            ..forest.clone()
        };
        let (models, predictions) = self.bagged(&each, train, self.seed.named("forest"))?;
        Ok(Tried { kind: MemberKind::Forest, model: MemberModel::Forests(models), predictions })
    }

    fn network(&self, network: &NeuralNetwork, train: &View<'_>) -> Result<Tried> {
        let (models, predictions) = self.bagged(network, train, self.seed.named("network"))?;
        Ok(Tried { kind: MemberKind::Network, model: MemberModel::Networks(models), predictions })
    }

    fn kernel(&self, train: &View<'_>, columns: &[(usize, f64)]) -> Result<Option<Tried>> {
        let Some(centres) = self.recipe.kernel_centres else { return Ok(None) };
        let fitted =
            kernel::fit(train, columns, centres, self.validation, self.seed.named("centres"))?;
        Ok(fitted.map(|(model, predictions)| Tried {
            kind: MemberKind::Kernel,
            model: MemberModel::Kernel(model.into()),
            predictions,
        }))
    }
}

/// Side by side, each member that the recipe has.
fn fit_all(fits: &[&(dyn Fn() -> Option<Result<Tried>> + Sync)]) -> Result<Vec<Tried>> {
    Ok(in_parallel(fits.len(), |member| fits[member]().transpose())?
        .into_iter()
        .flatten()
        .collect())
}

/// `all`, with `others` in place of those at these `positions`.
fn overwritten(all: Predictions, positions: &[u32], others: &Predictions) -> Predictions {
    let (classes, width, mut values) = (all.classes(), all.width(), all.into_values());
    for (&at, row) in positions.iter().zip(others.values().chunks_exact(width)) {
        values[at as usize * width..][..width].copy_from_slice(row);
    }
    Predictions::new(classes, values)
}

/// Columns, each with how much it counts.
type Weighted = Vec<(usize, f64)>;

/// Adds normalised columns and ramps for the `ranked` features. Returns them all, and then the
/// normalised columns of each feature that has some importance, with its root.
fn add_shapes(
    draft: &mut Draft<'_>,
    ranked: &[usize],
    importance: &Importance,
) -> Result<(Vec<usize>, Weighted)> {
    let ranked = &ranked[..ranked.len().min(MOST_SMOOTH)];
    let normalised = draft.add_normalised(ranked)?;
    let numbers = ranked.iter().copied().filter(|&column| draft.numbers(column).is_some());
    let ramps = draft.add_ramps(&numbers.take(RAMPED).collect::<Vec<_>>(), RAMPS)?;
    let weighted = ranked.iter().zip(&normalised).flat_map(|(&feature, columns)| {
        columns.iter().map(move |&column| (column, importance.share(feature).sqrt()))
    });
    Ok((
        [normalised.concat(), ramps].concat(),
        weighted.filter(|&(_, weight)| weight > 0.0).collect(),
    ))
}
