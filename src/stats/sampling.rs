//! Seeded stratified sampling. An item's place is a SHA-256 hash of the seed and its id, so a draw
//! depends on no random number generator, machine or input order, and anyone can redo it.

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use statrs::distribution::{ContinuousCDF, Normal};

/// Within a stratum, the items with the lowest keys are drawn.
pub fn draw_key(seed: u64, id: &str) -> [u8; 32] {
    key("draw", seed, id)
}

/// The drawn items are put in the order of these keys, which says nothing of their strata.
pub fn order_key(seed: u64, id: &str) -> [u8; 32] {
    key("order", seed, id)
}

fn key(purpose: &str, seed: u64, id: &str) -> [u8; 32] {
    Sha256::digest(format!("{purpose}:{seed}:{}", id.to_lowercase())).into()
}

/// Cochran's size for a share near one half, with the finite-population correction.
pub fn size_for(population: usize, confidence: f64, margin: f64) -> usize {
    let z = Normal::standard().inverse_cdf(0.5 + confidence / 2.0);
    let unlimited = (z / (2.0 * margin)).powi(2);
    let corrected = population as f64 / (1.0 + (population as f64 - 1.0) / unlimited);
    (corrected.ceil() as usize).max(1).min(population)
}

/// The smallest sample that gives each stratum its minimum.
pub fn smallest_size(populations: &[usize], minimum: usize) -> usize {
    populations.iter().map(|&held| held.min(minimum)).sum()
}

/// Shares `size` out in proportion to `weights`, as far as each stratum's population and the
/// minimum allow. Fractions go to the largest remainders, and ties to the earlier stratum.
pub fn allocate(
    populations: &[usize],
    weights: &[f64],
    size: usize,
    minimum: usize,
) -> Result<Vec<usize>> {
    let smallest = smallest_size(populations, minimum);
    ensure!(
        size >= smallest,
        "{} strata with at least {minimum} each need a sample of {smallest}, not {size}; raise \
         --size, lower --minimum or stratify by fewer fields",
        populations.len()
    );
    ensure!(
        weights.iter().all(|w| w.is_normal() && *w > 0.0),
        "every stratum needs a weight above zero"
    );
    if size >= populations.iter().sum() {
        return Ok(populations.to_vec());
    }
    let strata = || populations.iter().zip(weights);
    let quotas = |scale: f64| {
        strata().map(move |(&held, w)| (scale * w).clamp(held.min(minimum) as f64, held as f64))
    };
    // The quotas' sum grows with the scale. Bisection uses only arithmetic that is exact to the
    // bit on every machine.
    let full = strata().map(|(&held, weight)| held as f64 / weight);
    let (mut low, mut high) = (0.0, full.fold(0.0, f64::max));
    for _ in 0..200 {
        let middle = (low + high) / 2.0;
        if quotas(middle).sum::<f64>() < size as f64 {
            low = middle;
        } else {
            high = middle;
        }
    }
    const PARTS: u64 = 1_000_000;
    let parts = quotas(high).map(|quota| (quota * PARTS as f64).round() as u64);
    let (mut counts, remainders): (Vec<usize>, Vec<u64>) =
        parts.map(|p| ((p / PARTS) as usize, p % PARTS)).unzip();
    let mut by_remainder: Vec<usize> = (0..counts.len()).collect();
    by_remainder.sort_by_key(|&index| std::cmp::Reverse(remainders[index]));
    let left = size - counts.iter().sum::<usize>();
    for &index in &by_remainder[..left] {
        counts[index] += 1;
    }
    Ok(counts)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn proportional(populations: &[usize], size: usize, minimum: usize) -> Result<Vec<usize>> {
        let weights: Vec<f64> = populations.iter().map(|&held| held as f64).collect();
        allocate(populations, &weights, size, minimum)
    }

    #[test]
    fn sizes_are_those_of_the_published_tables() {
        for (population, size) in [(1, 1), (100, 80), (1_000, 278), (1_094, 285), (10_000, 370)] {
            assert_eq!(size_for(population, 0.95, 0.05), size);
        }
        assert_eq!(size_for(1_000, 0.99, 0.05), 400);
        assert_eq!(size_for(1_000, 0.95, 1e-300), 1_000);
    }

    #[test]
    fn small_strata_get_their_minimum_and_the_rest_is_proportional() {
        assert_eq!(proportional(&[600, 300, 100], 50, 2).unwrap(), [30, 15, 5]);
        assert_eq!(
            proportional(&[600, 300, 9, 1], 34, 3).unwrap(),
            [20, 10, 3, 1]
        );
        assert_eq!(proportional(&[5, 5, 5], 7, 1).unwrap(), [3, 2, 2]);
        let error = proportional(&[9, 9, 1], 4, 2).unwrap_err().to_string();
        assert!(error.contains("need a sample of 5"), "{error}");
    }

    #[test]
    fn every_item_is_equally_likely_to_be_drawn() {
        let mut wins = [0_u32; 10];
        for seed in 0..3_000 {
            let first = (0..10).min_by_key(|n| draw_key(seed, &format!("o/r#{n}")));
            wins[first.unwrap()] += 1;
        }
        assert!(wins.iter().all(|won| (240..360).contains(won)), "{wins:?}");
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn an_allocation_adds_up_within_its_bounds(
            strata in prop::collection::vec((1..400_usize, 0.01..100.0_f64), 1..30),
            extra in 0..2_000_usize,
            minimum in 1..6_usize,
        ) {
            let (populations, weights): (Vec<_>, Vec<_>) = strata.into_iter().unzip();
            let size = smallest_size(&populations, minimum) + extra;
            let counts = allocate(&populations, &weights, size, minimum).unwrap();
            prop_assert_eq!(counts.iter().sum::<usize>(), size.min(populations.iter().sum()));
            for (count, held) in counts.into_iter().zip(populations) {
                prop_assert!(held.min(minimum) <= count && count <= held);
            }
        }
    }
}
