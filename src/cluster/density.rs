//! Finds the dense regions of a layout with HDBSCAN (Campello, Moulavi and Sander, 2013).

use anyhow::Result;
use hdbscan::{Hdbscan, HdbscanHyperParams};
use itertools::Itertools;

use super::partition::Partition;
use super::space::Neighbour;

/// Density is the distance to this many points. HDBSCAN's own default, the smallest cluster's size,
/// would make outliers of ever more points as a corpus grows.
const MIN_SAMPLES: usize = 5;

/// How many of its neighbours an outlier needs in a cluster, to join it.
const MIN_VOTES: usize = 3;

pub fn find_clusters<const D: usize>(
    places: &[[f32; D]],
    neighbours: &[Vec<Neighbour>],
    min_size: usize,
) -> Result<Partition> {
    let everyone: Vec<usize> = (0..places.len()).collect();
    let mut groups = dense_groups(places, &everyone, min_size)?;
    // Beside one remote island, HDBSCAN tends to call the whole mainland a cluster, which tells
    // nobody anything. So a cluster that outweighs all others together is clustered again.
    loop {
        let clustered: usize = groups.iter().map(Vec::len).sum();
        let Some(giant) = groups.iter().position(|group| 2 * group.len() > clustered) else {
            break;
        };
        let parts = dense_groups(places, &groups[giant], min_size)?;
        if parts.len() < 2 {
            break;
        }
        groups.splice(giant..=giant, parts);
    }
    let cores = Partition::new(places.len(), groups);
    Ok(with_fringes(&cores, neighbours))
}

fn dense_groups<const D: usize>(
    places: &[[f32; D]],
    members: &[usize],
    min_size: usize,
) -> Result<Vec<Vec<usize>>> {
    if members.len() < 2 * min_size {
        return Ok(Vec::new());
    }
    let data: Vec<Vec<f32>> = members.iter().map(|&m| places[m].to_vec()).collect();
    let parameters = HdbscanHyperParams::builder()
        .min_cluster_size(min_size)
        .min_samples(MIN_SAMPLES.min(min_size))
        .build();
    let labels = Hdbscan::new(&data, parameters).cluster()?;
    let labelled = labels.into_iter().zip(members.iter().copied());
    let groups = labelled.filter(|&(label, _)| label >= 0).into_group_map();
    Ok(groups.into_values().sorted().collect())
}

/// Lets an outlier join the cluster that holds most of its clustered neighbours. These are its
/// neighbours in the embedding, so the step takes back what the reduction alone pushed out.
fn with_fringes(cores: &Partition, neighbours: &[Vec<Neighbour>]) -> Partition {
    let mut groups = cores.groups().to_vec();
    for (point, nearest) in neighbours.iter().enumerate() {
        if cores.group_of(point).is_none() {
            let votes = nearest.iter().filter_map(|n| cores.group_of(n.point));
            let votes = votes.counts();
            let cast: usize = votes.values().sum();
            let wins = |&(_, count): &(usize, usize)| count >= MIN_VOTES && 2 * count > cast;
            if let Some((group, _)) = votes.into_iter().find(wins) {
                groups[group].push(point);
            }
        }
    }
    Partition::new(neighbours.len(), groups)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sixteen points in a square of side 0.3.
    fn blob(x: f32) -> impl Iterator<Item = [f32; 2]> {
        (0..16).map(move |i| [x + (i % 4) as f32 * 0.1, (i / 4) as f32 * 0.1])
    }

    #[test]
    fn a_mainland_is_divided_although_an_island_lies_far_off() {
        let places: Vec<_> = [0.0, 0.45, 0.9, 500.0].into_iter().flat_map(blob).collect();
        let found = find_clusters(&places, &vec![Vec::new(); 64], 10).unwrap();
        assert_eq!(found.groups().len(), 4);
    }

    #[test]
    fn an_outlier_joins_only_a_clear_majority_of_its_neighbours() {
        let cores = Partition::new(11, vec![vec![0, 1, 2, 3], vec![4, 5, 6]]);
        let near = |points: &[usize]| -> Vec<Neighbour> {
            let similarity = 0.5;
            let neighbour = |&point| Neighbour { point, similarity };
            points.iter().map(neighbour).collect()
        };
        let mut neighbours = vec![Vec::new(); 7];
        neighbours.push(near(&[0, 1, 2, 4, 8]));
        neighbours.push(near(&[0, 1, 2, 4, 5, 6]));
        neighbours.push(near(&[0, 1, 7, 8]));
        neighbours.push(near(&[]));
        let joined = with_fringes(&cores, &neighbours);
        assert_eq!(joined.groups(), [vec![0, 1, 2, 3, 7], vec![4, 5, 6]]);
    }
}
