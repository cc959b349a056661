//! The words of a text, and those that set a group of texts apart.

use std::sync::LazyLock;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const TERMS_PER_GROUP: usize = 10;

/// How many times a term counts where it is in the title, in which authors say what matters.
const TITLE_WEIGHT: u32 = 3;

/// Two words are rarer than either, and say more.
const PHRASE_BONUS: f64 = 1.5;

static STOP_WORDS: LazyLock<FxHashSet<&str>> =
    LazyLock::new(|| include_str!("stop_words.txt").split_whitespace().collect());

/// A word, or two words in a row.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term<'a>(&'a str, Option<&'a str>);

/// How common each term is over all texts.
pub struct Vocabulary {
    /// In lower case.
    texts: Vec<String>,
    /// By [`Term::id`], which takes a quarter of a term's room.
    usage: FxHashMap<u64, Usage>,
}

#[derive(Clone, Copy, Default)]
struct Usage {
    texts: u32,
    weight: u32,
}

impl Vocabulary {
    /// Takes texts whose first line is a title.
    pub fn new(texts: &[&str]) -> Self {
        let texts: Vec<String> = texts.iter().map(|text| text.to_lowercase()).collect();
        let mut usage = FxHashMap::<u64, Usage>::default();
        for (term, weight) in texts.iter().flat_map(|text| weighted_terms(text)) {
            usage.entry(term.id()).or_default().add(weight);
        }
        Self { texts, usage }
    }

    /// Each term of one text, with its weight there and the number of texts that hold it.
    pub fn terms_of(&self, text: usize) -> impl Iterator<Item = (Term<'_>, u32, u32)> {
        let terms = weighted_terms(&self.texts[text]).into_iter();
        terms.map(|(term, weight)| (term, weight, self.usage[&term.id()].texts))
    }

    /// The terms with the highest `p ln(p / q)`, where `p` is their use per text among `members` and
    /// `q` that among all texts. A text counts once, however often it repeats a term.
    pub fn distinctive(&self, members: &[usize]) -> Vec<String> {
        let mut local = FxHashMap::<Term, Usage>::default();
        for (term, weight) in members.iter().flat_map(|&m| weighted_terms(&self.texts[m])) {
            local.entry(term).or_default().add(weight);
        }
        let score = |(term, usage): (Term<'_>, Usage)| {
            let here = f64::from(usage.weight) / members.len() as f64;
            let overall = f64::from(self.usage[&term.id()].weight) / self.texts.len() as f64;
            let bonus = term.1.map_or(1.0, |_| PHRASE_BONUS);
            bonus * here * (here / overall).ln()
        };
        let shared = local.into_iter().filter(|(_, usage)| usage.texts >= 2);
        let ranked = shared
            .map(|entry| (score(entry), entry.0))
            .filter(|&(score, _)| score > 0.0)
            .sorted_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let mut chosen: Vec<Term> = Vec::new();
        for (_, term) in ranked {
            if chosen.len() == TERMS_PER_GROUP {
                break;
            }
            if !chosen.iter().any(|&earlier| term.repeats(earlier)) {
                chosen.push(term);
            }
        }
        chosen.iter().map(|term| term.words().join(" ")).collect()
    }
}

impl<'a> Term<'a> {
    pub fn id(self) -> u64 {
        let first = xxh3_64(self.0.as_bytes());
        let pair = |second: &str| xxh3_64_with_seed(second.as_bytes(), first);
        self.1.map_or(first, pair)
    }

    fn words(self) -> impl Iterator<Item = &'a str> + Clone {
        [self.0].into_iter().chain(self.1)
    }

    /// Whether the terms share a word, perhaps with another ending.
    fn repeats(self, other: Self) -> bool {
        let mut pairs = self.words().cartesian_product(other.words());
        pairs.any(|(a, b)| stem(a) == stem(b))
    }
}

impl Usage {
    fn add(&mut self, weight: u32) {
        self.texts += 1;
        self.weight += weight;
    }
}

/// Whether a word in lower case is too common, in English or in issue trackers, to mean much.
pub fn is_stop_word(word: &str) -> bool {
    STOP_WORDS.contains(word)
}

/// Each term once, in the order of first use.
fn weighted_terms(text: &str) -> Vec<(Term<'_>, u32)> {
    let (title, body) = text.split_once('\n').unwrap_or((text, ""));
    let mut seen = FxHashSet::default();
    let title = terms(title).map(|term| (term, TITLE_WEIGHT));
    let all = title.chain(terms(body).map(|term| (term, 1)));
    all.filter(|&(term, _)| seen.insert(term)).collect()
}

fn terms(text: &str) -> impl Iterator<Item = Term<'_>> {
    // These keep names such as `llama.cpp`, `q4_k_m` and `c++` in one piece.
    let ends_phrase = |c: char| !c.is_alphanumeric() && !" _.+-'’".contains(c);
    text.split(ends_phrase).flat_map(|phrase| {
        let mut previous = None;
        phrase.split(' ').flat_map(move |raw| {
            let word = Some(raw.trim_matches(['_', '.', '-', '\'', '’'])).filter(|w| tells(w));
            let pair = previous.zip(word).map(|(a, b)| Term(a, Some(b)));
            previous = word.filter(|_| !raw.ends_with('.'));
            word.map(|word| Term(word, None)).into_iter().chain(pair)
        })
    })
}

/// Whether a word can tell one subject from another.
fn tells(word: &str) -> bool {
    (2..=40).contains(&word.len())
        && word.contains(char::is_alphabetic)
        && !word.contains(['\'', '’'])
        && !is_stop_word(word)
}

/// A rough stem: enough to see that `quantize` and `quantization` are one word.
fn stem(word: &str) -> &str {
    let endings = "ization izing ized izer ize ations ation ing ion ed es er e s";
    let mut stems = endings.split(' ').filter_map(|e| word.strip_suffix(e));
    stems.find(|s| s.len() >= 3).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_whole_and_phrases_stop_at_punctuation() {
        let found: Vec<String> = terms("the q4_k_m file. llama.cpp can't run 7, on c++")
            .map(|term| term.words().join(" "))
            .collect();
        let expected = ["q4_k_m", "file", "q4_k_m file", "llama.cpp", "run", "c++"];
        assert_eq!(found, expected);
    }

    #[test]
    fn a_group_is_named_by_what_the_others_lack() {
        let vocabulary = Vocabulary::new(&[
            "Memory leak in the model\nIt leaks. Spam spam spam spam spam",
            "Model has a memory leak\nIt leaks",
            "The model is slow",
            "A slow model",
        ]);
        assert_eq!(vocabulary.distinctive(&[0, 1]), ["memory leak"]);
        assert_eq!(vocabulary.distinctive(&[2, 3]), ["slow"]);
    }
}
