//! TF-IDF vectors. They depend on all the texts together and cost next to nothing, so they are
//! never cached.

use ndarray::Array2;

use crate::cluster::terms::Vocabulary;

/// Terms are hashed into this many dimensions, each with a sign, so that collisions cancel out.
const DIMENSIONS: usize = 1024;

pub fn vectors(texts: &[&str]) -> Array2<f32> {
    let vocabulary = Vocabulary::new(texts);
    let mut vectors = Array2::zeros((texts.len(), DIMENSIONS));
    for (text, mut vector) in vectors.rows_mut().into_iter().enumerate() {
        for (term, weight, holders) in vocabulary.terms_of(text) {
            // A term of one text links it to no other, and at its full rarity it would drown the
            // terms that do. It still keeps the text from passing for a duplicate.
            let rarity = match holders {
                1 => 1.0,
                _ => (1.0 + texts.len() as f32 / holders as f32).ln(),
            };
            let id = term.id();
            let sign = if id >> 63 == 0 { 1.0 } else { -1.0 };
            vector[(id % DIMENSIONS as u64) as usize] += sign * (weight as f32).sqrt() * rarity;
        }
    }
    vectors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rare_shared_word_links_texts_more_than_a_common_one() {
        let texts = [
            "battery model",
            "battery phone",
            "model board",
            "model laptop",
        ];
        let vectors = vectors(&texts);
        let product = |a, b| vectors.row(a).dot(&vectors.row(b));
        assert!(product(0, 1) > product(0, 2) && product(0, 2) > 0.0);
        assert_eq!(product(1, 2), 0.0);
    }
}
