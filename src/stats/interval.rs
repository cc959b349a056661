//! The quantiles of a 95% interval, and the interval of a simple share.

use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::domain::estimate::Estimate;

/// The standard normal quantile of a two-sided 95% interval.
pub const Z_95: f64 = 1.959_963_984_540_054;

/// Student's counterpart of [`Z_95`].
pub fn t_95(degrees_of_freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, degrees_of_freedom as f64)
        .map_or(f64::INFINITY, |t| t.inverse_cdf(0.975))
}

/// The share `successes / trials` with Wilson's score interval; `None` without trials.
pub fn wilson(successes: f64, trials: f64) -> Option<Estimate> {
    (trials > 0.0).then(|| {
        let value = successes / trials;
        let pull = Z_95 * Z_95 / trials;
        let centre = (value + pull / 2.0) / (1.0 + pull);
        let half = (pull * (value * (1.0 - value) + pull / 4.0)).sqrt() / (1.0 + pull);
        Estimate {
            value,
            low: (centre - half).clamp(0.0, value),
            high: (centre + half).clamp(value, 1.0),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_newcombes_worked_example() {
        let share = wilson(81.0, 263.0).unwrap();
        assert!((share.low - 0.2553).abs() < 5e-5 && (share.high - 0.3662).abs() < 5e-5);
        assert_eq!(wilson(0.0, 0.0), None);
    }
}
