//! Vectors as points on a sphere, and each point's nearest neighbours.

use std::sync::Mutex;

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use rayon::prelude::*;

/// Vectors are scaled to this length and rounded. Every partial sum of a dot product is then a whole
/// number below 2^24, which `f32` holds exactly, so no processor's order of addition changes it.
const RADIUS: f32 = 4000.0;

/// The side of the block of similarities that one thread holds at a time.
const BLOCK: usize = 512;

pub struct Space {
    points: Array2<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    pub point: usize,
    /// The cosine between the two points.
    pub similarity: f32,
}

impl Space {
    /// Takes one vector per row.
    pub fn new(mut points: Array2<f32>) -> Self {
        for mut point in points.rows_mut() {
            let length = length(point.view()).max(f32::MIN_POSITIVE);
            point.mapv_inplace(|value| (value / length * RADIUS).round());
        }
        Self { points }
    }

    /// The `count` other points nearest to each point, nearest first. The search is exact, in
    /// quadratic time and linear memory; `advance` hears of each share of it that is done.
    pub fn neighbours(&self, count: usize, advance: impl Fn(f64) + Sync) -> Vec<Vec<Neighbour>> {
        let blocks: Vec<_> = self.points.axis_chunks_iter(Axis(0), BLOCK).collect();
        let empty = |block: &ArrayView2<f32>| Mutex::new(vec![Nearest::new(count); block.nrows()]);
        let found: Vec<_> = blocks.iter().map(empty).collect();
        let offer = |own: usize, other: usize, products: ArrayView2<f32>| {
            let mut found = found[own].lock().expect("no search panics");
            for (row, (nearest, products)) in found.iter_mut().zip(products.rows()).enumerate() {
                for (point, &product) in (other * BLOCK..).zip(products) {
                    if product >= nearest.floor && point != own * BLOCK + row {
                        nearest.insert(point, product);
                    }
                }
            }
        };
        // One product serves both of its blocks.
        let pair_count = blocks.len() * (blocks.len() + 1) / 2;
        (0..blocks.len()).par_bridge().for_each(|own| {
            for other in own..blocks.len() {
                let products = blocks[own].dot(&blocks[other].t());
                offer(own, other, products.view());
                if other != own {
                    offer(other, own, products.t());
                }
            }
            advance((blocks.len() - own) as f64 / pair_count as f64);
        });
        let found = found.into_iter();
        let found = found.flat_map(|block| block.into_inner().expect("no search panics"));
        found.map(Nearest::finish).collect()
    }

    /// The direction of the mean of `members`, at length 1.
    pub fn centre(&self, members: &[usize]) -> Vec<f32> {
        let mut sum = ndarray::Array1::<f32>::zeros(self.points.ncols());
        for &member in members {
            sum += &self.points.row(member);
        }
        let length = length(sum.view()).max(f32::MIN_POSITIVE);
        sum.iter().map(|value| value / length).collect()
    }

    /// Grows with the cosine between a point and a centre.
    pub fn closeness(&self, point: usize, centre: &[f32]) -> f32 {
        dot(self.points.row(point), centre)
    }

    /// `members`, from the nearest to their centre to the farthest.
    pub fn by_typicality(&self, members: &[usize]) -> Vec<usize> {
        let centre = self.centre(members);
        let closeness = |member: usize| self.closeness(member, &centre);
        let mut ranked: Vec<(f32, usize)> = members.iter().map(|&m| (closeness(m), m)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.into_iter().map(|(_, member)| member).collect()
    }
}

/// The best candidates so far. Of equal ones the lowest points stay, in whatever order they come.
#[derive(Clone)]
struct Nearest {
    best: Vec<(usize, f32)>,
    count: usize,
    /// What a candidate must reach to get in.
    floor: f32,
}

impl Nearest {
    fn new(count: usize) -> Self {
        Self {
            best: Vec::new(),
            count,
            floor: f32::NEG_INFINITY,
        }
    }

    fn insert(&mut self, point: usize, product: f32) {
        let is_better = |held: &(usize, f32)| (held.1, point) > (product, held.0);
        let rank = self.best.partition_point(is_better);
        self.best.insert(rank, (point, product));
        self.best.truncate(self.count);
        if let Some(&(_, last)) = self.best.get(self.count.saturating_sub(1)) {
            self.floor = last;
        }
    }

    fn finish(self) -> Vec<Neighbour> {
        let neighbour = |&(point, product): &(usize, f32)| Neighbour {
            point,
            similarity: (product / (RADIUS * RADIUS)).min(1.0),
        };
        self.best.iter().map(neighbour).collect()
    }
}

pub fn dot<'a>(a: impl IntoIterator<Item = &'a f32>, b: impl IntoIterator<Item = &'a f32>) -> f32 {
    a.into_iter().zip(b).map(|(a, b)| a * b).sum()
}

fn length(vector: ArrayView1<f32>) -> f32 {
    dot(vector, vector).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_are_found_across_blocks() {
        let count = BLOCK + 8;
        let on_circle = |(point, axis): (usize, usize)| {
            let angle = (point / 2) as f32 / (count / 2) as f32 * std::f32::consts::TAU;
            [angle.cos(), angle.sin()][axis]
        };
        let space = Space::new(Array2::from_shape_fn((count, 2), on_circle));
        let neighbours = space.neighbours(9, |_| ());
        for (point, nearest) in neighbours.iter().enumerate() {
            assert_eq!(nearest.len(), 9);
            assert!(nearest.iter().all(|n| n.point != point));
            assert!(nearest.iter().any(|n| n.point == point ^ 1));
            assert!(nearest.is_sorted_by(|a, b| a.similarity >= b.similarity));
        }
        assert!(neighbours[0].iter().any(|n| n.point == count - 1));
    }

    #[test]
    fn of_equally_near_points_the_lowest_are_neighbours() {
        let space = Space::new(Array2::ones((2 * BLOCK + 1, 1)));
        for nearest in &space.neighbours(2, |_| ())[2..] {
            assert_eq!([nearest[0].point, nearest[1].point], [0, 1]);
        }
    }
}
