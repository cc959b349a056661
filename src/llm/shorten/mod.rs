//! Fits a text to a number of tokens.
//!
//! Nothing here knows the study's subject, or the filter's rules and spans: an audit that read only
//! what the filter had marked would be circular.

mod pieces;

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::tokens;
use pieces::{Piece, Role};

/// Stands where something was left out.
pub const GAP: &str = "[...]";

/// Each role's first claim on the budget, in percent, so that long prose cannot crowd out an error.
const SHARES: [(Role, usize); 7] = [
    (Role::Prose, 45),
    (Role::Error, 15),
    (Role::Timing, 12),
    (Role::Hardware, 8),
    (Role::Snippet, 10),
    (Role::System, 7),
    (Role::Size, 3),
];

/// The roles that may use what the others leave over, in this order.
const ELASTIC: [Role; 5] = [
    Role::Prose,
    Role::Hardware,
    Role::Error,
    Role::Timing,
    Role::Snippet,
];

/// How many log lines are kept of those that differ only in their numbers.
const MOST_ALIKE: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Excerpt {
    pub text: String,
    /// The bytes of the source that it holds.
    pub kept: Vec<Range<usize>>,
}

/// `source` without boilerplate and routine output, in at most `budget` tokens.
pub fn fold(source: &str, budget: usize) -> Excerpt {
    let pieces = pieces::split(source);
    let chosen = choose(&pieces, budget.saturating_sub(tokens::at_most(GAP) + 1));
    let mut excerpt = Excerpt::default();
    for (index, piece) in pieces.iter().enumerate() {
        let follows_chosen = index.checked_sub(1).is_some_and(|before| chosen[before]);
        if !chosen[index] && index > 0 && !follows_chosen {
            continue;
        }
        if index > 0 {
            excerpt
                .text
                .push(if piece.starts_line { '\n' } else { ' ' });
        }
        if chosen[index] {
            excerpt.text.push_str(&piece.text);
            excerpt.keep(source, &piece.parts);
        } else {
            excerpt.text.push_str(GAP);
        }
    }
    excerpt
}

/// The start of `source` as it is, in at most `budget` tokens.
pub fn beginning(source: &str, budget: usize) -> Excerpt {
    let mut left = budget.saturating_sub(tokens::at_most(GAP) + 1);
    let fitting = pieces::chunks(source, 0..source.len()).take_while(|chunk| {
        let cost = tokens::at_most(&source[chunk.clone()]) + 1;
        left.checked_sub(cost).map(|rest| left = rest).is_some()
    });
    let end = fitting.last().map_or(0, |chunk| chunk.end);
    let gap = if end < source.len() { GAP } else { "" };
    Excerpt {
        text: format!("{}{gap}", &source[..end]),
        kept: std::iter::once(0..end).collect(),
    }
}

impl Excerpt {
    fn keep(&mut self, source: &str, parts: &[Range<usize>]) {
        for part in parts {
            match self.kept.last_mut() {
                Some(last) if source[last.end..part.start].trim().is_empty() => last.end = part.end,
                _ => self.kept.push(part.clone()),
            }
        }
    }
}

fn choose(pieces: &[Piece], budget: usize) -> Vec<bool> {
    let mut chosen = vec![false; pieces.len()];
    let mut left = budget;
    let mut alike: FxHashMap<String, usize> = FxHashMap::default();
    let first_claims = SHARES.map(|(role, percent)| (role, budget * percent / 100));
    for (role, claim) in first_claims.into_iter().chain(ELASTIC.map(|r| (r, budget))) {
        let mut allowance = claim.min(left);
        for index in by_priority(pieces, role) {
            let piece = &pieces[index];
            // A piece between two others that are left out splits their gap in two.
            let neighbours = [index.wrapping_sub(1), index + 1];
            let is_island = !neighbours.iter().any(|&i| chosen.get(i) == Some(&true));
            let cost = piece.tokens + 1 + usize::from(is_island) * (tokens::at_most(GAP) + 1);
            if chosen[index] || cost > allowance {
                continue;
            }
            if role != Role::Prose {
                let count = alike.entry(piece.shape()).or_default();
                if *count == MOST_ALIKE {
                    continue;
                }
                *count += 1;
            }
            chosen[index] = true;
            allowance -= cost;
            left -= cost;
        }
    }
    chosen
}

/// Prose from the top, its sentences with a measurement or a failure first. The machine from the
/// top too. Other output from both ends inwards, where a log has its first error and its outcome.
fn by_priority(pieces: &[Piece], role: Role) -> Vec<usize> {
    let mut indices: Vec<usize> = pieces.iter().positions(|p| p.role == role).collect();
    if role == Role::Prose {
        let opening = indices.len().min(4);
        indices[opening..].sort_by_key(|&index| !pieces[index].is_telling);
        return indices;
    }
    if matches!(role, Role::Hardware | Role::System) {
        return indices;
    }
    let (start, end) = indices.split_at(indices.len() / 2);
    end.iter().rev().interleave(start).copied().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn routine(lines: usize) -> String {
        (0..lines)
            .map(|n| format!("loader_init: tensor {n} = blk.{n}.weight\n"))
            .collect()
    }

    #[test]
    fn keeps_prose_errors_and_measurements_and_folds_the_rest() {
        let log = routine(200);
        let body = format!(
            "<!-- Describe\nthe problem -->\n- [x] I searched the existing issues\n\n### Steps\n\n\
             _No response_\n\n### What happened\n\nIt crawls, see [this](https://example.org/x).\n\
             ```\n{log}device_init: GPU name: Example 9\n{log}alloc_buffer: failed to allocate 9 GiB\n\
             {log}timings: eval time = 912.5 ms\n{log}```\nAny ideas?"
        );
        assert_eq!(
            fold(&body, 1000).text,
            "### What happened\nIt crawls, see [this].\n[...]\ndevice_init: GPU name: Example 9\n\
             [...]\nalloc_buffer: failed to allocate 9 GiB\n[...]\ntimings: eval time = 912.5 ms\n\
             [...]\nAny ideas?"
        );
    }

    #[test]
    fn folds_a_log_that_has_no_fence() {
        let body = format!("My run:\n{}Then it stops.", routine(50));
        assert_eq!(fold(&body, 1000).text, "My run:\n[...]\nThen it stops.");
    }

    #[test]
    fn long_prose_leaves_room_for_the_error() {
        let prose = "I tried a number of things and none of them helped at all.\n".repeat(300);
        let folded = fold(&format!("{prose}```\nRuntimeError: no space\n```"), 300);
        assert!(folded.text.ends_with("[...]\nRuntimeError: no space"));
    }

    #[test]
    fn of_lines_that_differ_only_in_numbers_the_first_and_last_stay() {
        let log: String = (1..=90)
            .map(|n| format!("step_{n}: took {n} ms\n"))
            .collect();
        assert_eq!(
            fold(&log, 1000).text,
            "step_1: took 1 ms\n[...]\nstep_89: took 89 ms\nstep_90: took 90 ms"
        );
    }

    #[test]
    fn a_huge_line_of_unclosed_markup_is_folded_like_any_other() {
        for unit in ["![** ", "<a ** ", "(http://**", "<!--\n"] {
            let folded = fold(&unit.repeat(20_000), 100);
            assert!(tokens::at_most(&folded.text) <= 100, "{unit}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded::cases(64))]

        #[test]
        fn stays_within_the_budget_and_keeps_only_source_text(
            source in "(```\n|<!--|-->|error: |12 ms |内存|é{150}|plain words here |a_b = 1|\r\n|\n){0,80}",
            budget in 10..400usize,
        ) {
            for excerpt in [fold(&source, budget), beginning(&source, budget)] {
                prop_assert!(tokens::at_most(&excerpt.text) <= budget);
                let squeezed = excerpt.text.split_whitespace().join("");
                for range in excerpt.kept {
                    prop_assert!(squeezed.contains(&source[range].split_whitespace().join("")));
                }
            }
        }
    }
}
