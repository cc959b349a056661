//! Points in groups, some in none, and how far two such groupings agree.

use std::cmp::Reverse;

use itertools::Itertools;

#[derive(Clone, Debug, PartialEq)]
pub struct Partition {
    groups: Vec<Vec<usize>>,
    group_of: Vec<Option<usize>>,
}

impl Partition {
    pub fn new(point_count: usize, groups: Vec<Vec<usize>>) -> Self {
        Self::weighted(point_count, groups, |_| 1)
    }

    /// Orders the groups by their points' total weight, heaviest first, then by their first point.
    pub fn weighted(
        point_count: usize,
        mut groups: Vec<Vec<usize>>,
        weight: impl Fn(usize) -> usize,
    ) -> Self {
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups.sort_by_cached_key(|group| {
            let total: usize = group.iter().map(|&point| weight(point)).sum();
            (Reverse(total), group.first().copied())
        });
        let mut group_of = vec![None; point_count];
        for (index, group) in groups.iter().enumerate() {
            for &point in group {
                group_of[point] = Some(index);
            }
        }
        Self { groups, group_of }
    }

    pub fn groups(&self) -> &[Vec<usize>] {
        &self.groups
    }

    pub fn group_of(&self, point: usize) -> Option<usize> {
        self.group_of[point]
    }

    /// Hubert and Arabie's index: 1 for the same grouping, about 0 for unrelated ones. The outliers
    /// count as one group.
    pub fn adjusted_rand(&self, other: &Self) -> f64 {
        fn pairs(sizes: impl Iterator<Item = usize>) -> f64 {
            sizes.map(|size| size * (size - 1) / 2).sum::<usize>() as f64
        }
        let (ours, theirs) = (self.group_of.iter(), other.group_of.iter());
        let together = pairs(ours.clone().zip(theirs.clone()).counts().into_values());
        let all = pairs([ours.len()].into_iter());
        let [ours, theirs] = [ours, theirs].map(|groups| pairs(groups.counts().into_values()));
        let (expected, most) = (ours * theirs / all, (ours + theirs) / 2.0);
        if most == expected {
            1.0
        } else {
            (together - expected) / (most - expected)
        }
    }

    /// The Jaccard index of `members` with the group most like them (Hennig, 2007).
    pub fn best_match(&self, members: &[usize]) -> f64 {
        let shared = members.iter().filter_map(|&m| self.group_of(m)).counts();
        let jaccard = |(group, shared): (usize, usize)| {
            shared as f64 / (members.len() + self.groups[group].len() - shared) as f64
        };
        shared.into_iter().map(jaccard).fold(0.0, f64::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agreement_matches_hand_counts() {
        let a = Partition::new(6, vec![vec![0, 1, 2], vec![3, 4, 5]]);
        let b = Partition::new(6, vec![vec![0, 1], vec![2, 3]]);
        // 2 pairs are together in both, 6 in `a` and 3 in `b`, of 15.
        let expected = (2.0 - 1.2) / (4.5 - 1.2);
        assert!((a.adjusted_rand(&b) - expected).abs() < 1e-12);
        assert_eq!(a.adjusted_rand(&a), 1.0);
        assert_eq!(b.best_match(&[0, 1, 2]), 2.0 / 3.0);
        assert_eq!(b.best_match(&[4, 5]), 0.0);
        let none = Partition::new(6, Vec::new());
        assert_eq!(none.adjusted_rand(&none), 1.0);
    }
}
