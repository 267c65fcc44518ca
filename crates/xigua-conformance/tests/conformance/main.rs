//! A sound learner passes the suite, and each fault planted in it fails the check meant for it.

mod flawed;

use std::time::Duration;

use flawed::{Flaw, Stump};
use xigua_conformance::{Check, Suite};

#[test]
fn a_sound_learner_passes() {
    Suite::saved(&Stump(Flaw::None)).assert();
}

#[test]
fn each_flaw_fails_its_check() {
    let expected = [
        (Flaw::ReadsTestTargets, Check::Leak, "fit, after changing the test rows' targets"),
        (Flaw::CutsByAllRows, Check::Leak, "fit, after changing other test rows' features"),
        (Flaw::CountsAllLevels, Check::Leak, "fit, after changing other test rows' features"),
        (Flaw::PreparesOnAllRows, Check::Leak, "prepare, after changing"),
        (Flaw::CrossPredictsInSample, Check::Leak, "cross_predict, after changing"),
        (Flaw::CrossPredictsInSample, Check::Shortcuts, "in four folds"),
        (Flaw::PreparesOnAllRows, Check::Shortcuts, "prepare against fit"),
        (Flaw::DependsOnThreads, Check::Threads, "fit on 2 threads"),
        (Flaw::DependsOnBatch, Check::Batches, "one row at a time"),
        (Flaw::NeedsEveryClass, Check::AbsentClasses, "training on the classes [0]"),
        (Flaw::SinglePrecision, Check::Shift, "a prediction goes from"),
        (Flaw::AbsoluteTolerance, Check::Scale, "a prediction goes from"),
        (Flaw::IgnoresWeights, Check::Weights, "weight k"),
        (Flaw::CountsAllRows, Check::Weights, "weight 0"),
        (Flaw::IgnoresColumns, Check::Columns, "the columns left out"),
        (Flaw::IndexesByCode, Check::Schema, "unseen category under two names: panicked"),
        (Flaw::RejectsGaps, Check::Schema, "missing cells"),
        (Flaw::LosesStateOnSaving, Check::Saving, "saving and loading"),
        (Flaw::NoValidation, Check::Saving, "panicked"),
        (Flaw::HangsWhenDamaged, Check::Saving, "no answer within"),
        (Flaw::NeedsTwoRows, Check::Degenerate, "one row: panicked"),
        (Flaw::NoValidation, Check::Degenerate, "huge weights"),
    ];
    for (flaw, check, words) in expected {
        let stump = Stump(flaw);
        let mut suite = Suite::saved(&stump).only(&[check]);
        if flaw == Flaw::HangsWhenDamaged {
            suite = suite.regression_only().patience(Duration::from_millis(100));
        }
        let report = suite.run();
        assert_eq!(report.failed(), [check], "{flaw:?}");
        assert!(report.to_string().contains(words), "{flaw:?}: {report}");
    }
    assert!(Check::ALL.iter().all(|check| expected.iter().any(|(_, covered, _)| covered == check)));
}

#[test]
fn options_excuse_only_what_they_name() {
    Suite::new(&Stump(Flaw::IgnoresWeights)).randomised().assert();
    Suite::new(&Stump(Flaw::NeedsEveryClass)).regression_only().assert();
    Suite::new(&Stump(Flaw::LosesStateOnSaving)).assert();
    let counting = Stump(Flaw::CountsAllRows);
    assert_eq!(Suite::new(&counting).randomised().run().failed(), [Check::Weights]);
}

#[test]
#[should_panic(expected = "Threads (64 numeric rows, regression)")]
fn asserting_lists_the_violations() {
    Suite::new(&Stump(Flaw::DependsOnThreads)).assert();
}
