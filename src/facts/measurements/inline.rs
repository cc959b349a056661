//! Measurements in a sentence or in a line of a log.

use super::cues::{Cues, NUMBER_WORDS, Unit};
use super::{BATTERY, DECODE, FIRST_TOKEN, LATENCY, MEMORY, POWER, Reading, TEMPERATURE};
use crate::domain::protocol::filter::Zone;
use crate::text::document::{Document, Phrase};
use crate::text::pattern::Pattern;
use crate::text::tokens::Joint;

/// A bare number below this, in a failed allocation's message, is a count or a code.
const FEWEST_BYTES: f64 = 5e5;

pub struct Reader<'a> {
    pub document: &'a Document<'a>,
    pub cues: &'a Cues,
}

impl Reader<'_> {
    /// Reads a number with its unit, and the other end of its range. Returns where they end.
    pub fn quantity(&self, phrase: Phrase, readings: &mut Vec<Reading>) -> usize {
        let Some((value, unit, scale, phrase)) = self
            .parse(phrase)
            .filter(|&(.., whole)| !self.document.runs_on(whole))
        else {
            return phrase.end;
        };
        let (value, phrase) = self.with_lead(value, unit, scale, phrase);
        let zone = self.document.zone(phrase);
        let logged = zone == Zone::Log;
        let other_end = if logged {
            None
        } else {
            self.range_start(phrase)
        };
        let whole = Phrase {
            start: other_end.map_or(phrase.start, |(_, at)| at.start),
            ..phrase
        };
        let unit = match unit {
            Unit::Seconds
                if self.is_after(self.cues.tokens_in, whole)
                    || self.is_after(self.cues.per_token_label, whole) =>
            {
                Unit::SecondsPerToken
            }
            unit => unit,
        };
        let kind = match unit {
            Unit::SecondsPerToken if logged && self.rate_follows(phrase) => None,
            Unit::Rate | Unit::SecondsPerToken => self.phase(whole),
            Unit::Seconds if logged => self.logged_wait(whole),
            Unit::Mebibytes if logged => self.is_logged_memory(whole).then_some(MEMORY),
            Unit::Celsius if logged => self
                .is_after(self.cues.log_temperature, whole)
                .then_some(TEMPERATURE),
            _ if logged || zone == Zone::Table => None,
            Unit::Seconds => self.wait(whole),
            Unit::Mebibytes => self.is_used_memory(whole).then_some(MEMORY),
            Unit::Watts => (!self.is_near(self.cues.not_drawn, whole)).then_some(POWER),
            Unit::Celsius | Unit::Fahrenheit => self
                .document
                .holds(self.cues.heat, self.document.whole(phrase.sentence))
                .then_some(TEMPERATURE),
            Unit::Percent => {
                let other_end = other_end.map(|(value, _)| value);
                return self.battery(value, other_end, whole, readings);
            }
        };
        if let Some(kind) = kind.filter(|_| logged || !self.is_claimed(whole)) {
            for (value, at) in other_end.into_iter().chain([(value, phrase)]) {
                let value = match unit {
                    Unit::Rate if value < 0.1 => self.counted_rate(phrase).unwrap_or(value * scale),
                    unit => convert(value, unit, scale),
                };
                readings.push(Reading::new(kind, value, at));
            }
        }
        phrase.end
    }

    /// Reads `Decode speed (Token/s): 12` or `Mean TTFT (ms): 80`.
    pub fn labelled(&self, phrase: Phrase) -> Option<Reading> {
        let (document, cues) = (self.document, self.cues);
        let at = phrase
            .range()
            .rfind(|&at| document.number(phrase.sentence, at).is_some())?;
        let value = document.number(phrase.sentence, at)?;
        let number = Phrase {
            start: at,
            end: at + 1,
            ..phrase
        };
        let label = Phrase { end: at, ..phrase };
        let (unit, scale) = match cues.unit_in(document, label) {
            _ if number.end < phrase.end => (Unit::Rate, 1.0),
            Some((Unit::Seconds, scale)) if document.holds(cues.per_token_label, label) => {
                (Unit::SecondsPerToken, scale)
            }
            found => found.unwrap_or((Unit::Rate, 1.0)),
        };
        // In "5 t/s 7B" and "5 t/s, 7 t/s" the unit belongs to the number before it.
        let owned = phrase
            .start
            .checked_sub(1)
            .and_then(|at| document.number(phrase.sentence, at));
        let tail = document.tokens(phrase.sentence).get(number.end);
        let glued = tail.is_some_and(|next| next.joint == Joint::Fused);
        if owned.is_some()
            || glued
            || self.is_after(cues.other_statistic, phrase)
            || cues.unit_after(document, number).is_some()
            || self.is_claimed(number)
        {
            return None;
        }
        let kind = match unit {
            Unit::Seconds => last_cue(document, &cues.waits(), label)??,
            _ => self.phase(number)?,
        };
        Some(Reading::new(kind, convert(value, unit, scale), number))
    }

    /// Reads `failed to allocate buffer of size 8896122880`.
    pub fn allocation(&self, phrase: Phrase) -> Option<Reading> {
        let document = self.document;
        let number = Phrase {
            start: phrase.end - 1,
            ..phrase
        };
        let bytes = document
            .number(number.sentence, number.start)
            .filter(|&bytes| bytes >= FEWEST_BYTES)?;
        let failed = document.holds(self.cues.failure, document.whole(phrase.sentence))
            && !self.is_after(self.cues.not_requested, number)
            && document.holds(self.cues.about_memory, document.whole(phrase.sentence));
        let bare = self.cues.unit_after(document, number).is_none();
        (failed && bare).then(|| Reading::new(MEMORY, bytes / 1_048_576.0, number))
    }

    fn parse(&self, phrase: Phrase) -> Option<(f64, Unit, f64, Phrase)> {
        let (document, sentence) = (self.document, phrase.sentence);
        let number = Phrase {
            end: phrase.start + 1,
            ..phrase
        };
        let value = document.number(sentence, phrase.start).or_else(|| {
            let mut words = NUMBER_WORDS.iter();
            words
                .find(|(word, _)| word.eq_ignore_ascii_case(document.text(number)))
                .map(|&(_, value)| value)
        })?;
        let spread = document.after(self.cues.spread, number)?;
        let Some((unit, scale, words)) = self.cues.unit_after(document, spread) else {
            // A bare `m` is minutes in `1m23.4s` and megabytes in systemd's `512M memory peak`.
            return Some(match document.number(sentence, phrase.start + 2) {
                Some(seconds) => (60.0 * value + seconds, Unit::Seconds, 1.0, phrase),
                None => (value, Unit::Mebibytes, 1.0, phrase),
            });
        };
        let phrase = Phrase {
            end: words.end,
            ..phrase
        };
        let rest = Phrase {
            end: words.end + 1,
            ..phrase
        };
        // `2 min 5 s` and `1 hour 30 minutes` are one time each.
        if unit == Unit::Seconds
            && let Some(more) = document.number(sentence, words.end)
            && let Some((Unit::Seconds, smaller, words)) = self.cues.unit_after(document, rest)
            && scale == 60.0 * smaller
        {
            let whole = Phrase {
                end: words.end,
                ..phrase
            };
            return Some((60.0 * value + more, unit, smaller, whole));
        }
        Some((value, unit, scale, phrase))
    }

    /// Takes in what changes a quantity from before it: `half a minute`, `1:30 min`, `8 of 16 GB`.
    fn with_lead(&self, value: f64, unit: Unit, scale: f64, phrase: Phrase) -> (f64, Phrase) {
        let (document, cues) = (self.document, self.cues);
        let from = |start| Phrase { start, ..phrase };
        let lead = || match unit {
            Unit::Mebibytes => {
                let start = document.before(cues.part_of, phrase)?.start;
                let used = document.number(phrase.sentence, start)?;
                (used <= value && self.stands_free(from(start))).then_some((used, from(start)))
            }
            Unit::Seconds if scale >= 60.0 => {
                let start = phrase.start.checked_sub(1)?;
                if self.is_after(cues.half, phrase) {
                    return Some((value / 2.0, from(start)));
                }
                let whole = document.number(phrase.sentence, start)?;
                (self.between(start, phrase) == ":").then_some((whole + value / 60.0, from(start)))
            }
            _ => None,
        };
        lead().unwrap_or((value, phrase))
    }

    /// The first number of `2-3 s`, `40 -> 9 t/s` or `from 40 to 9 t/s`.
    fn range_start(&self, phrase: Phrase) -> Option<(f64, Phrase)> {
        let document = self.document;
        let word = document.before(self.cues.range, phrase);
        let start = word.unwrap_or(phrase).start.checked_sub(1)?;
        let value = document.number(phrase.sentence, start)?;
        let number = Phrase {
            start,
            end: start + 1,
            ..phrase
        };
        let between = self.between(start, phrase);
        let ranged = word.is_some()
            || matches!(between, "-" | "–")
            || matches!(between.trim(), "~" | "->" | "→" | "=>");
        (ranged && self.stands_free(number)).then_some((value, number))
    }

    /// The text from the number at `start` to the one that opens `phrase`, without the two.
    fn between(&self, start: usize, phrase: Phrase) -> &str {
        let both = self.document.text(Phrase {
            start,
            end: phrase.start + 1,
            ..phrase
        });
        both.trim_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',')
    }

    /// Whether the number that opens `phrase` is not the end of a name, as in `Q4_0 vs 9 t/s` and
    /// `on iOS 18 and 9 t/s`.
    fn stands_free(&self, phrase: Phrase) -> bool {
        let Some(start) = phrase.start.checked_sub(1) else {
            return true;
        };
        let both = Phrase {
            start,
            end: phrase.start + 1,
            ..phrase
        };
        let word = self.document.text(both);
        let word = word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let is_name = start > 0
            && word.trim_end().ends_with(char::is_alphabetic)
            && word.contains(char::is_uppercase)
            && word.contains(char::is_lowercase);
        let spaced = self.document.tokens(phrase.sentence)[phrase.start].joint == Joint::Spaced;
        (spaced && !is_name) || !word.is_ascii()
    }

    fn phase(&self, phrase: Phrase) -> Option<&'static str> {
        self.named(&self.cues.phases(), phrase)
            .unwrap_or(Some(DECODE))
    }

    /// What the cue nearest to a number says: one just after it, else the last before, else the next.
    fn named<T: Copy>(&self, cues: &[(Pattern, T)], phrase: Phrase) -> Option<T> {
        let document = self.document;
        let clause = document.clause(phrase);
        let link = document.after(self.cues.link, phrase).unwrap_or(Phrase {
            start: phrase.end,
            ..phrase
        });
        let trailing = cues.iter().find_map(|&(cue, meaning)| {
            let found = document
                .after(cue, link)
                .or_else(|| document.after(cue, phrase))?;
            // In "prefill 20 t/s decode 5 t/s" each cue leads its number.
            let leads = document.after(self.cues.leads_number, found).is_some();
            (!leads).then_some(meaning)
        });
        let earlier = |start| {
            last_cue(
                document,
                cues,
                Phrase {
                    start,
                    end: phrase.start,
                    ..phrase
                },
            )
        };
        let later = || {
            let rest = Phrase {
                start: phrase.end,
                ..clause
            };
            let found = cues
                .iter()
                .filter_map(|&(cue, meaning)| Some((document.find(cue, rest).next()?, meaning)));
            found
                .min_by_key(|(at, _)| at.start)
                .map(|(_, meaning)| meaning)
        };
        trailing.or_else(|| earlier(0)).or_else(later)
    }

    fn wait(&self, phrase: Phrase) -> Option<&'static str> {
        let (document, cues) = (self.document, self.cues);
        let sentence = document.whole(phrase.sentence);
        let passing = self.is_after(cues.elapsed, phrase)
            && !document.holds(cues.arrives, document.clause(phrase));
        let spent =
            document.holds(cues.spends, sentence) || document.holds(cues.first_token, sentence);
        // `3090s` and `1080s` are graphics cards.
        let plural = document.text(phrase).len() == 5 && document.text(phrase).ends_with("0s");
        if passing
            || !spent
            || plural
            || self.is_after(cues.not_a_wait_before, phrase)
            || document.after(cues.not_a_wait_after, phrase).is_some()
        {
            return None;
        }
        let starts = document.holds(cues.first_token, document.clause(phrase));
        match self.named(&cues.waits(), phrase).unwrap_or(Some(LATENCY)) {
            Some(LATENCY) if starts => Some(FIRST_TOKEN),
            kind => kind,
        }
    }

    fn logged_wait(&self, phrase: Phrase) -> Option<&'static str> {
        let mut waits = self.cues.logged_waits().into_iter();
        let trailing = || {
            self.document
                .after(self.cues.to_first_token, phrase)
                .map(|_| FIRST_TOKEN)
        };
        waits
            .find(|&(cue, _)| self.is_after(cue, phrase))
            .map(|(_, kind)| kind)
            .or_else(trailing)
    }

    fn is_used_memory(&self, phrase: Phrase) -> bool {
        let (document, cues) = (self.document, self.cues);
        if self.is_after(cues.not_used_before, phrase) {
            return false;
        }
        let reach = Phrase {
            start: 0,
            end: document.clause(phrase).end,
            ..phrase
        };
        if document.holds(cues.failure, reach) && self.is_logged_memory(phrase) {
            return true;
        }
        let used_here = self.is_after(cues.uses_directly, phrase)
            || document.after(cues.used_after, phrase).is_some();
        let plain = document.holds(cues.uses, reach)
            && !self.is_after(cues.capacity_before, phrase)
            && self.is_after(cues.amount_before, phrase);
        (used_here || plain) && document.after(cues.capacity_after, phrase).is_none()
    }

    fn is_logged_memory(&self, phrase: Phrase) -> bool {
        let (document, cues) = (self.document, self.cues);
        let failed = || {
            self.is_after(cues.requested, phrase)
                && !self.is_after(cues.not_requested, phrase)
                && document.after(cues.held_after, phrase).is_none()
                && document.holds(cues.failure, document.whole(phrase.sentence))
        };
        self.is_after(cues.log_memory, phrase)
            || document.text(phrase).ends_with("peak")
            || failed()
    }

    /// A fall from one level to another counts as the charge that it cost.
    fn battery(
        &self,
        value: f64,
        from: Option<f64>,
        phrase: Phrase,
        readings: &mut Vec<Reading>,
    ) -> usize {
        let (document, cues) = (self.document, self.cues);
        if !document.holds(cues.battery, document.whole(phrase.sentence))
            || self.is_near(cues.not_battery, phrase)
        {
            return phrase.end;
        }
        let fall = document.after(cues.falls_to, phrase);
        let to = fall.and_then(|fall| {
            fall.range()
                .find_map(|at| document.number(phrase.sentence, at))
        });
        let lost = match (from, to) {
            (_, Some(to)) => value - to,
            (Some(from), None) if from > value => from - value,
            _ => value,
        };
        let phrase = Phrase {
            end: fall.unwrap_or(phrase).end,
            ..phrase
        };
        readings.push(Reading::new(BATTERY, lost, phrase));
        phrase.end
    }

    /// The rate of `11 tokens in 275.00s (0.0 tok/s)`, which its engine rounded away.
    fn counted_rate(&self, phrase: Phrase) -> Option<f64> {
        let document = self.document;
        let counted = document.before(self.cues.counted, phrase)?;
        Some(
            document.number(phrase.sentence, counted.start)?
                / document.number(phrase.sentence, counted.start + 3)?,
        )
    }

    /// Whether the line gives the same measurement as a rate, as llama.cpp's newer timings do.
    fn rate_follows(&self, phrase: Phrase) -> bool {
        self.document
            .after(self.cues.same_as_rate, phrase)
            .is_some()
    }

    fn is_claimed(&self, phrase: Phrase) -> bool {
        let before = Phrase {
            start: self.document.clause(phrase).start,
            end: phrase.start,
            ..phrase
        };
        let cues = [(self.cues.claimed, true), (self.cues.observed, false)];
        last_cue(self.document, &cues, before) == Some(true)
            || self
                .document
                .after(self.cues.claimed_after, phrase)
                .is_some()
    }

    fn is_after(&self, cue: Pattern, phrase: Phrase) -> bool {
        self.document.before(cue, phrase).is_some()
    }

    fn is_near(&self, cue: Pattern, phrase: Phrase) -> bool {
        let clause = self.document.clause(phrase);
        let (start, end) = (
            phrase.start.saturating_sub(2).max(clause.start),
            clause.end.min(phrase.end + 2),
        );
        self.document.holds(
            cue,
            Phrase {
                start,
                end,
                ..phrase
            },
        )
    }
}

pub fn convert(value: f64, unit: Unit, scale: f64) -> f64 {
    match unit {
        Unit::SecondsPerToken => 1.0 / (value * scale),
        Unit::Fahrenheit => (value - 32.0) / 1.8,
        _ => value * scale,
    }
}

/// The meaning of the cue that ends last in `phrase`; of two that end together, the longer's.
pub fn last_cue<T: Copy>(document: &Document, cues: &[(Pattern, T)], phrase: Phrase) -> Option<T> {
    let found = cues
        .iter()
        .flat_map(|&(cue, meaning)| document.find(cue, phrase).map(move |at| (at, meaning)));
    found
        .min_by_key(|(at, _)| (usize::MAX - at.end, at.start))
        .map(|(_, meaning)| meaning)
}
