//! Compares groups: exact and rank tests, an effect size, and corrections of p-values.

use itertools::Itertools;
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::interval::{Z_95, t_95};
use crate::domain::estimate::Estimate;

/// The two-sided p-value of Fisher's exact test that two groups, each given as its hits and its
/// size, have the same share of hits.
pub fn fisher_exact((hits, size): (usize, usize), (other_hits, other_size): (usize, usize)) -> f64 {
    let all_hits = hits + other_hits;
    let (least, most) = (all_hits.saturating_sub(other_size), all_hits.min(size));
    // How much likelier `k + 1` hits are than `k`.
    let step = |k: usize| {
        ((size - k) as f64 * (all_hits - k) as f64)
            / ((k + 1) as f64 * (other_size + k + 1 - all_hits) as f64)
    };
    // Counted from the likeliest table, no weight overflows.
    let mode = (least..most).find(|&k| step(k) < 1.0).unwrap_or(most);
    let mut weights = vec![1.0; most - least + 1];
    for k in mode..most {
        weights[k + 1 - least] = weights[k - least] * step(k);
    }
    for k in (least..mode).rev() {
        weights[k - least] = weights[k + 1 - least] / step(k);
    }
    // The margin keeps rounding from splitting two tables that are equally likely.
    let observed = weights[hits - least] * (1.0 + 1e-9);
    weights
        .iter()
        .filter(|&&weight| weight <= observed)
        .sum::<f64>()
        / weights.iter().sum::<f64>()
}

/// Kruskal and Wallis's H, corrected for ties, and its chi-squared p-value. `None` unless there are
/// two groups and two different values. No group may be empty.
pub fn kruskal_wallis(groups: &[&[f64]]) -> Option<(f64, f64)> {
    let pooled: Vec<f64> = groups
        .concat()
        .into_iter()
        .sorted_by(f64::total_cmp)
        .collect();
    // Twice a value's distance from the middle rank.
    let offset = |&value: &f64| {
        let (below, above) = place(value, &pooled);
        below - above
    };
    let between = groups.iter().map(|group| {
        let sum: f64 = group.iter().map(offset).sum();
        sum * sum / group.len() as f64
    });
    let total: f64 = pooled.iter().map(|value| offset(value).powi(2)).sum();
    let null = ChiSquared::new(groups.len() as f64 - 1.0).ok()?;
    (total > 0.0).then(|| {
        let h = (pooled.len() - 1) as f64 * between.sum::<f64>() / total;
        (h, null.sf(h))
    })
}

/// How much more often a value of `a` is above one of `b` than below it, with Cliff's asymmetric
/// 95% interval. Both are ascending; `None` unless each has two values.
pub fn cliffs_delta(a: &[f64], b: &[f64]) -> Option<Estimate> {
    if a.len().min(b.len()) < 2 {
        return None;
    }
    let (m, n) = (a.len() as f64, b.len() as f64);
    let places = a.iter().map(|&value| place(value, b));
    let (wins, losses) = places.fold((0.0, 0.0), |sum, (below, above)| {
        (sum.0 + below, sum.1 + above)
    });
    let value = (wins - losses) / (m * n);
    let spread = |own: &[f64], other: &[f64], mean: f64| {
        let places = own.iter().map(|&value| place(value, other));
        let squares =
            places.map(|(below, above)| ((below - above) / other.len() as f64 - mean).powi(2));
        squares.sum::<f64>() / (own.len() - 1) as f64
    };
    let of_pairs = (wins + losses - m * n * value * value) / ((m - 1.0) * (n - 1.0));
    let variance =
        ((n - 1.0) * spread(a, b, value) + (m - 1.0) * spread(b, a, -value) + of_pairs) / (m * n);
    let room = 1.0 - value * value;
    let (low, high) = if variance > 0.0 {
        let reach = t_95(a.len() + b.len() - 2).powi(2) * variance;
        let half = (reach * (room * room + reach)).sqrt();
        (
            (value * room - half) / (room + reach),
            (value * room + half) / (room + reach),
        )
    } else {
        // Groups that do not overlap, or are all tied, show no variance. Wilson's limit stands in.
        let reach = Z_95 * Z_95 / (m.min(n) + Z_95 * Z_95);
        (value - reach * (1.0 + value), value + reach * (1.0 - value))
    };
    Some(Estimate { value, low, high })
}

/// Holm's adjusted p-values, in the order given. They bound the chance of any false finding.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let (mut adjusted, mut largest) = (p_values.to_vec(), 0.0_f64);
    for (rank, index) in ascending(p_values).enumerate() {
        largest = largest.max(p_values[index] * (p_values.len() - rank) as f64);
        adjusted[index] = largest.min(1.0);
    }
    adjusted
}

/// Benjamini and Hochberg's, which bound the expected share of false findings.
pub fn benjamini_hochberg(p_values: &[f64]) -> Vec<f64> {
    let (mut adjusted, mut smallest) = (p_values.to_vec(), 1.0_f64);
    for (rank, index) in ascending(p_values).enumerate().rev() {
        smallest = smallest.min(p_values[index] * p_values.len() as f64 / (rank + 1) as f64);
        adjusted[index] = smallest;
    }
    adjusted
}

fn ascending(values: &[f64]) -> std::vec::IntoIter<usize> {
    (0..values.len()).sorted_by(|&a, &b| values[a].total_cmp(&values[b]))
}

/// How many of `ascending` lie below `value`, and how many above.
fn place(value: f64, ascending: &[f64]) -> (f64, f64) {
    let below = ascending.partition_point(|&other| other < value);
    let above = ascending.len() - ascending.partition_point(|&other| other <= value);
    (below as f64, above as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: &[f64], expected: &[f64]) {
        let near = |(a, b): (&f64, &f64)| (a - b).abs() <= 1e-4 * b.abs();
        assert!(
            found.iter().zip_eq(expected).all(near),
            "{found:?} is not {expected:?}"
        );
    }

    #[test]
    fn fishers_test_sums_both_tails() {
        // Fisher's tea tasting, a lopsided table, and two with nothing to find.
        let tables = [
            ((3, 4), (1, 4)),
            ((1, 10), (11, 14)),
            ((0, 5), (0, 9)),
            ((2, 5), (0, 0)),
        ];
        assert_near(
            &tables.map(|(a, b)| fisher_exact(a, b)),
            &[34.0 / 70.0, 0.002_759_5, 1.0, 1.0],
        );
        assert!(fisher_exact((9000, 10_000), (1000, 100_000)) < 1e-300);
    }

    #[test]
    fn kruskal_wallis_allows_for_ties() {
        let (h, p) = kruskal_wallis(&[&[1.0, 1.0, 1.0], &[2.0, 2.0, 2.0], &[2.0, 2.0]]).unwrap();
        assert_near(&[h, p], &[7.0, (-3.5_f64).exp()]);
        assert_eq!(kruskal_wallis(&[&[1.0, 1.0], &[1.0]]), None);
        assert_eq!(kruskal_wallis(&[&[1.0, 2.0]]), None);
        assert_eq!(kruskal_wallis(&[]), None);
    }

    #[test]
    fn cliffs_delta_counts_pairs_and_mirrors() {
        let (a, b) = ([2.0, 3.0, 5.0, 8.0], [1.0, 3.0, 4.0]);
        let (one, other) = (cliffs_delta(&a, &b).unwrap(), cliffs_delta(&b, &a).unwrap());
        assert_near(
            &[one.value, one.low, one.high],
            &[5.0 / 12.0, -other.high, -other.low],
        );
        assert!(-1.0 < one.low && one.low < 0.0 && one.high < 1.0);
    }

    #[test]
    fn groups_that_do_not_overlap_still_leave_doubt() {
        let found = cliffs_delta(&[6.0, 7.0, 8.0, 9.0, 10.0], &[1.0, 2.0, 3.0, 4.0, 5.0]).unwrap();
        assert_near(&[found.value, found.low, found.high], &[1.0, 0.131_04, 1.0]);
    }

    #[test]
    fn corrections_keep_the_order_given() {
        let p_values = [0.04, 0.01, 0.03, 0.005];
        assert_near(&holm(&p_values), &[0.06, 0.03, 0.06, 0.02]);
        assert_near(&benjamini_hochberg(&p_values), &[0.04, 0.02, 0.04, 0.02]);
    }
}
