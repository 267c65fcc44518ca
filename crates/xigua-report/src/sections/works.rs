//! The works that reports cite.

use xigua_eval::TestKind;

pub(super) const ZHOU: &str = "Zhou, Z.-H. (2021). Machine Learning. Springer.";
pub(super) const HOLM: &str = "Holm, S. (1979). A simple sequentially rejective multiple test \
    procedure. Scandinavian Journal of Statistics 6, 65-70.";
pub(super) const HANSEN: &str = "Hansen, P. R., Lunde, A. and Nason, J. M. (2011). The model \
    confidence set. Econometrica 79, 453-497.";
pub(super) const DEMSAR: &str = "Demšar, J. (2006). Statistical comparisons of classifiers over \
    multiple data sets. Journal of Machine Learning Research 7, 1-30.";
pub(super) const FAWCETT: &str =
    "Fawcett, T. (2006). An introduction to ROC analysis. Pattern Recognition Letters 27, 861-874.";
pub(super) const DRUMMOND: &str = "Drummond, C. and Holte, R. C. (2006). Cost curves: an improved method for \
    visualizing classifier performance. Machine Learning 65, 95-130.";
pub(super) const MARGINEANTU: &str = "Margineantu, D. D. and Dietterich, T. G. (1997). Pruning adaptive \
    boosting. Proceedings of the 14th International Conference on Machine Learning, 211-218.";
pub(super) const BREIMAN: &str = "Breiman, L. (2001). Random forests. Machine Learning 45, 5-32.";

pub(super) fn source_of(test: &TestKind) -> Option<&'static str> {
    match test {
        TestKind::CorrectedResampledT | TestKind::CorrectedT => Some(
            "Nadeau, C. and Bengio, Y. (2003). Inference for the generalization error. Machine \
             Learning 52, 239-281.",
        ),
        TestKind::McNemar => Some(
            "McNemar, Q. (1947). Note on the sampling error of the difference between correlated \
             proportions or percentages. Psychometrika 12, 153-157.",
        ),
        TestKind::DeLong => Some(
            "DeLong, E. R., DeLong, D. M. and Clarke-Pearson, D. L. (1988). Comparing the areas under \
             two or more correlated receiver operating characteristic curves: a nonparametric \
             approach. Biometrics 44, 837-845.",
        ),
        _ => None,
    }
}

/// The works that a text cites, in order.
#[derive(Default)]
pub(super) struct Cited(pub(super) Vec<&'static str>);

impl Cited {
    pub(super) fn cite(&mut self, work: &'static str) -> String {
        self.0.push(work);
        format!("[{}]", self.0.len())
    }
}
