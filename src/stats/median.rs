//! A median with its bootstrap interval.
//!
//! A plain percentile interval is too short in small samples, so its tails are expanded as
//! Hesterberg proposes: to where a normal interval would be as wide as Student's.

use itertools::Itertools;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::beta::beta_reg;

use super::interval::t_95;
use crate::domain::estimate::Estimate;

/// Resampling fewer clusters than this says too little about how they differ.
const FEWEST_CLUSTERS: usize = 10;
const RESAMPLES: usize = 2000;

/// `None` without values.
pub fn median(ascending: &[f64]) -> Option<f64> {
    let upper = *ascending.get(ascending.len() / 2)?;
    Some(f64::midpoint(ascending[(ascending.len() - 1) / 2], upper))
}

/// The median of ascending values with its 95% interval, and whether that allows for the clusters:
/// `clusters` names each value's. Clusters can widen the interval, never narrow it.
pub fn bootstrap_median(
    ascending: &[f64],
    clusters: &[&str],
    seed: u64,
) -> Option<(Estimate, bool)> {
    let value = median(ascending)?;
    let mut low = lower_limit(ascending.len());
    let mut high = ascending.len() - 1 - low;
    let names: Vec<&str> = clusters.iter().copied().sorted().dedup().collect();
    let by_cluster = names.len() >= FEWEST_CLUSTERS;
    if by_cluster {
        let index = |cluster: &&str| names.partition_point(|name| name < cluster);
        let limits = cluster_limits(&clusters.iter().map(index).collect_vec(), names.len(), seed);
        (low, high) = (low.min(limits.0), high.max(limits.1));
    }
    Some((
        Estimate {
            value,
            low: ascending[low],
            high: ascending[high],
        },
        by_cluster,
    ))
}

/// The probability in each tail, for `units` resampled units.
fn tail(units: usize) -> f64 {
    let widening = (units as f64 / (units - 1) as f64).sqrt();
    Normal::standard().sf(widening * t_95(units - 1))
}

/// The lower limit's index among `size` values. It takes no random draws: the chance that a
/// resample's lower middle value is among the first `k` is a binomial tail.
fn lower_limit(size: usize) -> usize {
    let (middle, tail) = (size.div_ceil(2), tail(size));
    let chance = |k: usize| {
        beta_reg(
            middle as f64,
            (size - middle + 1) as f64,
            k as f64 / size as f64,
        )
    };
    let counts: Vec<usize> = (1..middle).collect();
    counts.partition_point(|&k| chance(k) < tail)
}

/// The indices of both limits when whole clusters are resampled.
fn cluster_limits(cluster_of: &[usize], clusters: usize, seed: u64) -> (usize, usize) {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut sizes = vec![0; clusters];
    cluster_of.iter().for_each(|&cluster| sizes[cluster] += 1);
    let mut copies = vec![0_usize; clusters];
    let resample = |_| {
        copies.fill(0);
        let mut total = 0_usize;
        for _ in 0..clusters {
            // The generator's raw words never change between releases, as its ranges may.
            let cluster = ((u64::from(random.next_u32()) * clusters as u64) >> 32) as usize;
            copies[cluster] += 1;
            total += sizes[cluster];
        }
        let (mut index, mut passed) = (0, copies[cluster_of[0]]);
        let [lower, upper] = [total.div_ceil(2), total / 2 + 1].map(|rank| {
            while passed < rank {
                index += 1;
                passed += copies[cluster_of[index]];
            }
            index
        });
        (lower, upper)
    };
    let (mut lower, mut upper): (Vec<usize>, Vec<usize>) = (0..RESAMPLES).map(resample).unzip();
    let outside = (tail(clusters) * RESAMPLES as f64) as usize;
    (
        *lower.select_nth_unstable(outside).1,
        *upper.select_nth_unstable(RESAMPLES - 1 - outside).1,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_middle_of_an_even_count_lies_between_two_values() {
        assert_eq!(median(&[1.0, 2.0, 4.0, 9.0]), Some(3.0));
        assert_eq!(median(&[1.0, 2.0, 9.0]), Some(2.0));
        assert_eq!(median(&[]), None);
    }

    #[test]
    fn the_interval_covers_a_continuous_median_at_every_size() {
        for size in 5..400 {
            // The interval misses when no more than `low` values fall on one side of the truth.
            let low = lower_limit(size) as f64;
            let covered = 1.0 - 2.0 * beta_reg(size as f64 - low, low + 1.0, 0.5);
            assert!((0.93..0.995).contains(&covered), "{covered} of {size}");
        }
    }

    #[test]
    fn clusters_that_differ_widen_the_interval() {
        let values: Vec<f64> = (0..240).map(f64::from).collect();
        let interval = |size: usize| {
            let names: Vec<String> = (0..240).map(|index| (index / size).to_string()).collect();
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            let (found, by_cluster) = bootstrap_median(&values, &names, 1).unwrap();
            (found.high - found.low, by_cluster)
        };
        let (few, many) = (interval(80), interval(20));
        assert!(!few.1 && many.1 && many.0 > 3.0 * few.0, "{few:?} {many:?}");
    }
}
