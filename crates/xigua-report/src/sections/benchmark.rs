//! The report of several tables.

use xigua_core::text::{count, listed};
use xigua_eval::{BenchmarkRanking, TableResult};
use xigua_stats::Ranking;

use super::works::{Cited, DEMSAR, ZHOU};
use crate::chart::{Axis, Pen, Plot};
use crate::document::{Document, Writer};
use crate::grid::Grid;
use crate::terminal;
use crate::text::some_of;
use crate::wording;

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The number of learners that stand side by side in a table of scores.
const ABREAST: usize = 6;

pub(crate) fn of_tables(standings: &BenchmarkRanking) -> Document {
    let BenchmarkRanking { ranking, reason, unranked, tables, .. } = standings;
    let mut learners: Vec<&str> =
        ranking.iter().flat_map(|ranking| &ranking.order).map(|name| &**name).collect();
    for name in tables.iter().flat_map(|table| table.scores.keys()) {
        if !learners.contains(&&**name) {
            learners.push(name);
        }
    }
    let title =
        format!("{} over {}", count(learners.len(), "learner"), count(tables.len(), "table"));
    let summary = "Learners are ranked within each table, and compared by their mean rank.";
    let mut document = Document::new(&title, summary);
    if let Some(reason) = reason {
        document.caution(&format!("There is no ranking: {reason}."));
    }
    if !unranked.is_empty() {
        document.caution(&wording::unranked(unranked));
    }
    if let Some(ranking) = ranking {
        answers(&mut document, ranking, tables);
        document.section("Ranking", |out| ranks(out, ranking));
    }
    document.section("Scores", |out| {
        learners.chunks(ABREAST).for_each(|some| scores(out, some, tables))
    });
    document.section("Methods", |out| methods(out, standings));
    document
}

fn answers(document: &mut Document, ranking: &Ranking, tables: &[TableResult]) {
    let Some((leader, rank)) =
        ranking.order.first().and_then(|name| ranking.ranks.get_key_value(name))
    else {
        return;
    };
    let all = ranking.order.len();
    document.answer(
        "Which learner ranks first?",
        leader,
        &format!("Its mean rank is {rank:.2} of {all}, where 1 is best."),
    );

    let is_best = |table: &&TableResult| {
        let merit =
            |name: &String| Some((*table.scores.get(name)?)? * table.metric.direction().sign());
        ranking.order.iter().all(|other| merit(other) <= merit(leader))
    };
    let wins = format!("Best on {} of {}", tables.iter().filter(is_best).count(), tables.len());
    document.answer(
        "How good is it?",
        &wins,
        "Each table's own report says what to expect on its new data.",
    );

    let rivals = ranking.pairs.iter().filter(|pair| pair.a == *leader && !pair.differs);
    let (headline, detail) = match rivals.map(|pair| &*pair.b).collect::<Vec<_>>()[..] {
        [] => {
            ("Yes", "It leads every other learner by more than the critical difference.".to_owned())
        }
        ref rivals => ("Not shown", format!("It is not shown to lead {}.", some_of(rivals))),
    };
    document.answer("Is its lead real?", headline, &detail);
}

fn ranks(out: &mut Writer<'_>, ranking: &Ranking) {
    let [chi2, f] = wording::omnibus(ranking);
    out.text(&format!(
        "{} Friedman's chi-square is {chi2}; Iman and Davenport's F is {f}.{}",
        wording::whether_they_differ(ranking),
        wording::permutation_p(ranking).map_or(String::new(), |p| format!(" The p-value is {p}."))
    ));

    let rank = |name: &String| ranking.ranks.get(name).copied();
    let (names, ranks): (Vec<&str>, Vec<f64>) =
        ranking.order.iter().filter_map(|name| Some((&**name, rank(name)?))).unzip();
    let half = ranking.critical_difference / 2.0;
    let ends = ranks.iter().flat_map(|rank| [rank - half, rank + half]);
    let mut plot = Plot::rows(Axis::around("mean rank (lower is better)", ends), &names);
    plot.guide_at(ranks.first().unwrap_or(&1.0) + half);
    for (row, &rank) in ranks.iter().enumerate() {
        plot.estimate(
            row,
            rank,
            Some([rank - half, rank + half]),
            if row == 0 { Pen::MAIN } else { Pen::QUIET },
        );
    }
    let caveat = match ranking.friedman.significant {
        true => {
            "Two learners differ if their lines do not overlap; the dashed line ends the leader's."
        }
        false => "As Friedman's test finds no difference, no gap counts.",
    };
    let caption = format!(
        "The critical-difference diagram. Each line is as long as Nemenyi's critical difference, \
         {:.2} ranks. {caveat}",
        ranking.critical_difference
    );
    out.figure("critical-difference", &caption, plot);
    out.table("Mean ranks, and each learner against the leader.", terminal::ranks(ranking));
    let cliques = ranking.cliques.iter().filter(|_| ranking.friedman.significant);
    out.list(cliques.map(|names| format!("Not shown to differ: {}.", listed(names))));
}

fn scores(out: &mut Writer<'_>, learners: &[&str], tables: &[TableResult]) {
    let mut grid = Grid::new(["table", "metric"].iter().chain(learners));
    for TableResult { name, metric, scores, .. } in tables {
        let score = |learner: &&str| match scores.get(*learner) {
            Some(&Some(mean)) => wording::score(*metric, mean),
            _ => "-".to_owned(),
        };
        grid.push([name.clone(), metric.label()].into_iter().chain(learners.iter().map(score)));
    }
    out.table("Mean scores on each table's test rows.", grid);
}

fn methods(out: &mut Writer<'_>, standings: &BenchmarkRanking) {
    let mut cited = Cited::default();
    let mut text = format!(
        "We evaluated the learners on each table with xigua {VERSION} {}.",
        cited.cite(ZHOU)
    );
    if let Some(ranking) = &standings.ranking {
        text += &format!(
            " We ranked them within each table by its first metric, with ties sharing their ranks, \
             and applied Friedman's test and then Nemenyi's at the {}% level {}, with p-values {}.",
            100.0 * ranking.alpha,
            cited.cite(DEMSAR),
            ranking
                .friedman
                .p_permutation
                .map_or("in Iman and Davenport's form", |_| "by permutations")
        );
    }
    out.text(&(text + " Running plan.toml reproduces these results."));
    let mut grid = Grid::new(["table", "report"]);
    standings
        .tables
        .iter()
        .for_each(|table| grid.push([&table.name, &format!("{}/report.html", table.folder)]));
    out.table("Each table's own report gives its protocol, seed and data fingerprint.", grid);
    out.references(&cited.0);
}
