//! Decides whether a match counts where it stands.

use anyhow::{Context as _, Result};

use super::document::{Document, Phrase};
use super::pattern::{Compiler, Pattern};
use crate::domain::protocol::filter::{Context, Texts, Zone};

/// Where a rule or a lexicon looks if it does not say.
pub const DEFAULT_ZONES: [Zone; 2] = [Zone::Title, Zone::Prose];

/// A [`Context`] but for its zones, which the search itself keeps to.
pub struct Surroundings {
    with: Option<Pattern>,
    unless: Option<Pattern>,
    just_after: Option<Pattern>,
    just_before: Option<Pattern>,
    not_after: Option<Pattern>,
    not_before: Option<Pattern>,
    under: Option<Pattern>,
    not_under: Option<Pattern>,
}

impl Surroundings {
    pub fn new(context: &Context, compiler: &mut Compiler) -> Result<Self> {
        let mut compile = |key: &str, texts: &Texts| {
            compiler
                .optional_pattern(texts)
                .with_context(|| format!("in `{key}`"))
        };
        Ok(Self {
            with: compile("with", &context.with)?,
            unless: compile("unless", &context.unless)?,
            just_after: compile("just_after", &context.just_after)?,
            just_before: compile("just_before", &context.just_before)?,
            not_after: compile("not_after", &context.not_after)?,
            not_before: compile("not_before", &context.not_before)?,
            under: compile("under", &context.under)?,
            not_under: compile("not_under", &context.not_under)?,
        })
    }

    pub fn allow(&self, document: &Document, phrase: Phrase) -> bool {
        let in_sentence = |pattern| document.holds(pattern, document.whole(phrase.sentence));
        let heading = document.sentences[phrase.sentence].heading;
        let in_heading =
            |pattern| heading.is_some_and(|at| document.holds(pattern, document.whole(at)));
        self.not_before
            .is_none_or(|pattern| document.after(pattern, phrase).is_none())
            && self
                .not_after
                .is_none_or(|pattern| document.before(pattern, phrase).is_none())
            && self
                .just_before
                .is_none_or(|pattern| document.after(pattern, phrase).is_some())
            && self
                .just_after
                .is_none_or(|pattern| document.before(pattern, phrase).is_some())
            && self.under.is_none_or(in_heading)
            && !self.not_under.is_some_and(in_heading)
            && self.with.is_none_or(in_sentence)
            && !self.unless.is_some_and(in_sentence)
    }
}

/// `zones`, or where they are not given, `otherwise`.
pub fn zones_or<'a>(zones: &'a [Zone], otherwise: &'a [Zone]) -> &'a [Zone] {
    if zones.is_empty() { otherwise } else { zones }
}
