//! How metrics and costs are written in plans.

use xigua_metrics::{Costs, Direction, Metric};

#[test]
fn names_come_back_as_they_were_written() {
    let higher = "r2 accuracy balanced-accuracy precision recall f1 f0.5 f2 mcc auc ovo-auc \
                  average-precision break-even micro-f1 macro-precision weighted-auc";
    let lower = "mse rmse mae mape rmsle error log-loss brier calibration-error cost";
    for (names, direction) in [(higher, Direction::Higher), (lower, Direction::Lower)] {
        for name in names.split(' ') {
            let json = format!("{name:?}");
            let metric: Metric = serde_json::from_str(&json).unwrap();
            assert_eq!(serde_json::to_string(&metric).unwrap(), json);
            assert_eq!(metric.direction(), direction, "{name}");
        }
    }
    assert_eq!(" Log_Loss".parse(), Ok(Metric::LogLoss));
}

#[test]
fn an_unknown_name_is_refused_with_the_known_ones() {
    for name in ["", "acuracy", "f", "f0", "f-1", "fnan", "finf", "micro-mse", "micro-macro-f1"] {
        let refusal = name.parse::<Metric>().unwrap_err().to_string();
        assert!(refusal.contains(&format!("{name:?}")) && refusal.contains("balanced-accuracy"));
    }
}

#[test]
fn costs_are_a_square_of_numbers() {
    let costs: Costs = serde_json::from_str("[[0, 1], [5, 0]]").unwrap();
    assert_eq!(serde_json::to_string(&costs).unwrap(), "[[0.0,1.0],[5.0,0.0]]");
    for json in ["[]", "[[0, 1]]", "[[0, 1], [5]]"] {
        assert!(serde_json::from_str::<Costs>(json).unwrap_err().to_string().contains("`costs`"));
    }
}
