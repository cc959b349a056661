//! Merges clusters into a few classes.

use itertools::Itertools;

use super::partition::Partition;
use super::space::{Space, dot};

/// The points of each of at most `class_count` classes, by Ward's method on the clusters' centres.
/// A large cluster weighs no more than a small one, so a rare subject can keep a class of its own.
pub fn merge(space: &Space, clusters: &Partition, class_count: usize) -> Vec<Vec<usize>> {
    let mut groups = clusters.groups().to_vec();
    let centres: Vec<Vec<f32>> = groups.iter().map(|group| space.centre(group)).collect();
    let distance = |(a, b): (&Vec<f32>, &Vec<f32>)| (2.0 - 2.0 * dot(a, b)).max(0.0).sqrt();
    let mut distances: Vec<f32> = centres.iter().tuple_combinations().map(distance).collect();
    let tree = kodama::linkage(&mut distances, centres.len(), kodama::Method::Ward);
    for step in &tree.steps()[..centres.len().saturating_sub(class_count)] {
        let parts = [step.cluster1, step.cluster2].map(|part| std::mem::take(&mut groups[part]));
        groups.push(parts.concat());
    }
    groups.retain(|group| !group.is_empty());
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_alike_clusters_merge_first() {
        let space = Space::new(ndarray::array![[1.0, 0.0], [0.0, 1.0], [1.0, 0.1]]);
        let clusters = Partition::new(3, vec![vec![0], vec![1], vec![2]]);
        assert_eq!(merge(&space, &clusters, 2), [vec![1], vec![0, 2]]);
        assert_eq!(merge(&space, &clusters, 5).len(), 3);
        assert!(merge(&space, &Partition::new(3, Vec::new()), 5).is_empty());
    }
}
