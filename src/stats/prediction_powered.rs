//! Shares from a human sample, narrowed by a rule's or a model's labels of the whole frame.
//!
//! Stratified PPI++ corrects the sample's mean by `λ` times the gap between the predictions' mean
//! outside the sample and in it. Where predictions are classes and `λ` is the sample's own best
//! fit, that is the same as splitting each stratum by predicted class and weighting each part by
//! its known size. In that form the estimate stays between 0 and 1, and takes the interval of
//! [`stratified::share`], which holds at small counts where the usual normal one does not.

use std::collections::BTreeMap;

use super::stratified::{self, Tally};
use crate::domain::estimate::Estimate;

/// A predicted class with fewer sampled units than this gets no weight of its own.
const SMALLEST_CELL: usize = 5;

/// One stratum of the sample's design.
#[derive(Clone, Debug)]
pub struct Stratum<Class> {
    /// How many units of the frame, the sampled ones included, have each predicted class.
    pub frame: BTreeMap<Class, usize>,
    /// Each sampled unit's predicted class and true outcome, as in [`Tally::of`].
    pub sample: Vec<(Class, Option<bool>)>,
}

/// The frame's hits as a share of its hits and misses, with a 95% interval.
pub fn share<Class: Ord>(strata: &[Stratum<Class>]) -> Option<Estimate> {
    stratified::share(&strata.iter().flat_map(cells).collect::<Vec<_>>())
}

/// Which classes are pooled depends on the predictions alone, so pooling adds no bias.
fn cells<Class: Ord>(stratum: &Stratum<Class>) -> Vec<Tally> {
    let tally = |(class, &population): (&Class, &usize)| {
        let units = stratum.sample.iter().filter(|(own, _)| own == class);
        Tally::of(population, units.map(|&(_, outcome)| outcome))
    };
    let (mut cells, small): (Vec<_>, Vec<_>) =
        (stratum.frame.iter().map(tally)).partition(|cell| cell.sampled >= SMALLEST_CELL);
    if let Some(rest) = small.into_iter().reduce(pooled) {
        match cells.iter_mut().min_by_key(|cell| cell.sampled) {
            Some(smallest) if rest.sampled < SMALLEST_CELL => *smallest = pooled(*smallest, rest),
            _ => cells.push(rest),
        }
    }
    cells
}

fn pooled(a: Tally, b: Tally) -> Tally {
    Tally {
        population: a.population + b.population,
        sampled: a.sampled + b.sampled,
        hits: a.hits + b.hits,
        misses: a.misses + b.misses,
        ..a
    }
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    /// From each class's size in the frame, and its sampled hits and misses.
    fn stratum(classes: &[(usize, usize, usize)]) -> Stratum<usize> {
        let units = classes
            .iter()
            .enumerate()
            .flat_map(|(class, &(_, hits, misses))| {
                repeat_n((class, Some(true)), hits).chain(repeat_n((class, Some(false)), misses))
            });
        Stratum {
            frame: classes.iter().map(|class| class.0).enumerate().collect(),
            sample: units.collect(),
        }
    }

    fn human_only(stratum: &Stratum<usize>) -> Estimate {
        let outcomes = stratum.sample.iter().map(|unit| unit.1);
        stratified::share(&[Tally::of(stratum.frame.values().sum(), outcomes)]).unwrap()
    }

    #[test]
    fn it_is_the_estimate_of_ppi_with_the_fitted_weight() {
        let found = share(&[stratum(&[(700, 6, 54), (300, 36, 4)])]).unwrap();
        let lambda = (0.9 - 0.1) * (1.0 - 100.0 / 1000.0);
        let expected = 0.42 + lambda * (260.0 / 900.0 - 0.4);
        assert!((found.value - expected).abs() < 1e-12);
    }

    #[test]
    fn good_predictions_narrow_the_interval_and_useless_ones_do_not() {
        let ratio = |classes| {
            let stratum = stratum(classes);
            let (alone, powered) = (human_only(&stratum), share(&[stratum]).unwrap());
            (powered.high - powered.low) / (alone.high - alone.low)
        };
        assert!(ratio(&[(6000, 6, 114), (4000, 74, 6)]) < 0.6);
        assert!((ratio(&[(6000, 48, 72), (4000, 32, 48)]) - 1.0).abs() < 0.01);
    }

    #[test]
    fn classes_that_the_sample_barely_meets_give_the_human_estimate() {
        let stratum = stratum(&[(900, 10, 30), (60, 2, 0), (40, 0, 0)]);
        assert_eq!(Some(human_only(&stratum)), share(&[stratum]));
    }
}
