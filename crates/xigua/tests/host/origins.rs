//! A learner's verdict does not depend on how it joined the experiment.

use xigua::eval::{Caveat, FitOptions, RunNote};
use xigua::experiment::Outcome;
use xigua::io::Sheet;
use xigua::prelude::*;
use xigua::runs::Job;
use xigua::{Note, Severity};

use crate::{classes, numbers, spec};

fn on_noise(seed: u64, metric: &str) -> Experiment {
    Experiment::new(&classes(50, 0.0, seed)).metrics([metric.parse().unwrap()])
}

#[test]
fn no_learner_loses_to_the_baseline_for_scoring_under_chance() {
    let mut under_chance = 0;
    for seed in 0..25 {
        for metric in ["auc", "macro-auc", "weighted-auc", "balanced-accuracy", "macro-recall"] {
            let (baseline, logistic) = (Baseline::default(), Logistic::default());
            let built_in = on_noise(seed, metric).learner(baseline).learner(logistic);
            let custom = on_noise(seed, metric).custom("baseline", baseline);
            let [built_in, custom] = [built_in, custom.custom("logistic", logistic)]
                .map(|experiment| experiment.run().unwrap().findings);
            assert_eq!(built_in, custom, "{metric}, seed {seed}");
            if let Some(pair) = built_in.comparison("baseline", "logistic") {
                under_chance += usize::from(pair.difference > 0.15);
                assert_eq!(pair.outcome, Outcome::Undecided, "{metric}, seed {seed}");
            }
        }
    }
    assert!(under_chance >= 5, "only {under_chance} tables test the rule");
}

#[test]
fn added_predictions_get_the_verdict_of_the_learner_that_made_them() {
    for seed in 0..8 {
        let baseline = || on_noise(seed, "macro-auc").learner(Baseline::default());
        let both = baseline().learner(Logistic::default()).run().unwrap();
        let mut csv = "split,row,p_false,p_true\n".to_owned();
        for piece in &both.run.learner("logistic").unwrap().tests {
            let (split, p) = (piece.splits.start, piece.outcome.as_ref().unwrap());
            for (at, row) in both.run.resampling.splits().test(split).iter().enumerate() {
                csv += &format!("{split},{row},{},{}\n", p.row(at)[0], p.row(at)[1]);
            }
        }
        let out = tempfile::tempdir().unwrap();
        let job = Job::of("noise", baseline(), Some(out.path())).unwrap();
        let sheet = Sheet::from_bytes("p.csv", csv, &Default::default()).unwrap();
        let added = job.run(&|_| {}).unwrap().folder.add("logistic", &sheet, false).unwrap();
        assert_eq!(added.comparisons, both.findings.comparisons, "seed {seed}");
        assert_eq!(added.winner, both.findings.winner, "seed {seed}");
    }
}

#[test]
fn the_stages_give_the_verdict_of_a_whole_run_under_every_protocol() {
    for protocol in
        [Protocol::LeaveOneOut, Protocol::Bootstrap { repeats: 5 }, Protocol::k_fold(4, 2)]
    {
        let experiment = Experiment::new(&numbers(60, 2.0, 0)).protocol(protocol);
        let experiment = experiment.learner(Baseline::default()).learner(LeastSquares::default());
        let evaluation = experiment.clone().prepare().unwrap();
        let mut run = evaluation.empty_run();
        evaluation.fit(&mut run, FitOptions::default()).unwrap();
        let findings = run.score(evaluation.scoring()).unwrap().judge().unwrap();
        assert_eq!(findings.winner.lead, Lead::Real);
        assert_eq!(findings, experiment.run().unwrap().findings);
    }
}

#[test]
fn a_member_s_tuning_is_recorded_under_its_name() {
    let tuned = "{ name = 'ridge', kind = 'least-squares', tune = { l2 = [1, 1e9] } }";
    for kind in ["voting", "stacking"] {
        let learner =
            spec(&format!("kind = '{kind}', learners = [{{ kind = 'baseline' }}, {tuned}]"));
        let experiment = Experiment::new(&numbers(60, 3.0, 0)).protocol(Protocol::k_fold(3, 1));
        let answer = experiment.learner(learner).run().unwrap();
        assert_eq!(answer.findings.learners[0].chosen, vec![Some("l2 = 1 in ridge".to_owned()); 3]);
        assert_eq!(answer.run.learners[0].choices()[2][0].members, ["ridge"]);
    }
}

#[test]
fn notes_keep_their_types_through_json() {
    let experiment = Experiment::new(&numbers(20, 0.0, 0)).learner(Baseline::default());
    let findings = experiment.learner(LeastSquares::default()).run().unwrap().findings;
    assert_eq!(findings.notes[0], RunNote::BaselineLeads);
    assert_eq!(findings.notes[0].severity(), Severity::Warning);
    assert_eq!(findings.winner.rough, Some(Caveat::FewClusters));

    let json = serde_json::to_value(&findings).unwrap();
    assert_eq!(json["notes"][0], findings.notes[0].to_string());
    assert_eq!(json["notes_detail"][0]["code"], "baseline-leads");
    assert_eq!(json["winner"]["rough_detail"]["severity"], "warning");
    assert_eq!(serde_json::from_value::<Findings>(json).unwrap(), findings);
}
