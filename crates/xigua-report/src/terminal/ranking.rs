//! Rankings over several data sets.

use std::fmt::{self, Display};

use xigua_core::text::printable;
use xigua_eval::BenchmarkRanking;
use xigua_stats::Ranking;

use crate::grid::Grid;
use crate::text::p_value;
use crate::wording;

/// The learners' ranks over the tables of a study.
pub fn standings(standings: &BenchmarkRanking) -> impl Display {
    fmt::from_fn(move |f| {
        match &standings.ranking {
            Some(found) => write!(f, "{}", ranking(found))?,
            None => writeln!(
                f,
                "No ranking: {}.",
                printable(standings.reason.as_deref().unwrap_or(""))
            )?,
        }
        if !standings.unranked.is_empty() {
            writeln!(f, "\n{}", printable(&wording::unranked(&standings.unranked)))?;
        }
        Ok(())
    })
}

/// Whether learners differ over data sets, and then each one's mean rank against the leader's.
pub fn ranking(ranking: &Ranking) -> impl Display {
    fmt::from_fn(move |f| {
        let ([chi2, f_test], critical) = (wording::omnibus(ranking), ranking.critical_difference);
        writeln!(f, "{}\n", wording::whether_they_differ(ranking))?;
        writeln!(f, "Friedman chi-square   {chi2}\nIman-Davenport F      {f_test}")?;
        wording::permutation_p(ranking)
            .iter()
            .try_for_each(|p| writeln!(f, "p                     {p}"))?;
        writeln!(f, "Critical difference   {critical:.3} ranks (Nemenyi)\n")?;
        write!(f, "{}", ranks(ranking))
    })
}

pub(crate) fn ranks(ranking: &Ranking) -> Grid {
    let Ranking { order, ranks, .. } = ranking;
    let mut grid = Grid::new(["learner", "mean rank", "behind by", "p", "verdict"]);
    for name in order {
        let rank = ranks.get(name).map_or(String::new(), |rank| format!("{rank:.3}"));
        let gap = match ranking.pairs.iter().find(|pair| pair.b == *name) {
            Some(pair) => [
                format!("{:.3}", pair.gap.difference),
                p_value(pair.p_permutation.unwrap_or(pair.gap.p_nemenyi)),
                (if pair.differs { "worse" } else { "undecided" }).to_owned(),
            ],
            None => ["", "", "leader"].map(str::to_owned),
        };
        grid.push([name.clone(), rank].into_iter().chain(gap));
    }
    grid
}
