//! Writes a match out as its pattern spells it, which gives a fact one name however it was typed.

use std::ops::Range;

use super::{Part, Pattern, Phrasebook, Shape};
use crate::text::tokens::Token;

impl Phrasebook {
    /// The `part`th variable part of a match as its pattern spells it; for 0, the whole match.
    pub fn spell(
        &self,
        pattern: Pattern,
        part: usize,
        text: &str,
        tokens: &[Token],
        found: Range<usize>,
    ) -> String {
        let mut spelling = Spelling::default();
        if part == 0 {
            self.trace(pattern, text, tokens, found, &mut spelling);
        } else if let Some(option) = self.option(pattern, tokens, &found)
            && let Shape::Sequence(parts) = &self.nodes[option.0].shape
            && let Some((part, range)) = self
                .split(parts, tokens, found)
                .filter(|(part, _)| part.variable)
                .nth(part - 1)
        {
            self.trace(part.node, text, tokens, range, &mut spelling);
        }
        spelling.text
    }

    /// The first alternative of a choice that matches exactly `found`.
    fn option(&self, pattern: Pattern, tokens: &[Token], found: &Range<usize>) -> Option<Pattern> {
        let Shape::Choice { options, .. } = &self.nodes[pattern.0].shape else {
            return None;
        };
        let fits =
            |&option: &Pattern| self.lengths(option, tokens, found.start) >> found.len() & 1 == 1;
        options.iter().copied().find(fits)
    }

    /// The tokens that each part takes of a match, the earlier parts as many as they can.
    fn split<'a>(
        &self,
        parts: &'a [Part],
        tokens: &[Token],
        found: Range<usize>,
    ) -> impl Iterator<Item = (&'a Part, Range<usize>)> {
        let mut at = found.start;
        let take = move |(index, part): (usize, &'a Part)| {
            let (start, own) = (at, self.part_lengths(part, tokens, at));
            let fits = |&end: &usize| {
                own >> (end - start) & 1 == 1
                    && self.sequence_lengths(&parts[index + 1..], tokens, end) >> (found.end - end)
                        & 1
                        == 1
            };
            at = match own.count_ones() {
                1 => start + own.ilog2() as usize,
                _ => (start..=found.end).rev().find(fits).unwrap_or(start),
            };
            (part, start..at)
        };
        parts.iter().enumerate().map(take)
    }

    fn trace(
        &self,
        pattern: Pattern,
        text: &str,
        tokens: &[Token],
        found: Range<usize>,
        out: &mut Spelling,
    ) {
        match &self.nodes[pattern.0].shape {
            _ if found.is_empty() => {}
            Shape::Word {
                stem: false,
                spelling,
                ..
            } => out.push(spelling),
            Shape::Choice { .. } => {
                if let Some(option) = self.option(pattern, tokens, &found) {
                    self.trace(option, text, tokens, found, out);
                }
            }
            Shape::Sequence(parts) => {
                for (part, range) in self.split(parts, tokens, found) {
                    out.separator = part.separator.or(out.separator);
                    self.trace(part.node, text, tokens, range, out);
                }
            }
            _ => out.push(
                &text[tokens[found.start].start as usize..tokens[found.end - 1].end as usize],
            ),
        }
    }
}

#[derive(Default)]
struct Spelling {
    text: String,
    /// What goes before the next word.
    separator: Option<char>,
}

impl Spelling {
    fn push(&mut self, word: &str) {
        let separator = self.separator.take().filter(|_| !self.text.is_empty());
        self.text.extend(separator);
        self.text.push_str(word);
    }
}
