//! Measurements in a sentence or in a line of a log.

use super::cues::{Cues, Unit, convert, last_cue};
use super::quantity::{Quantity, token};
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
        let Some(quantity) = Quantity::parse(self.document, self.cues, phrase) else {
            return phrase.end;
        };
        let Quantity {
            value,
            unit,
            scale,
            phrase,
        } = quantity;
        let zone = self.document.zone(phrase);
        let logged = zone == Zone::Log;
        let other_end = if logged {
            None
        } else {
            quantity.range_start(self.document, self.cues)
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
        let number = token(phrase, at);
        let label = Phrase { end: at, ..phrase };
        let (unit, scale) = match cues.unit_in(document, label) {
            _ if number.end < phrase.end => (Unit::Rate, 1.0),
            Some((Unit::Seconds, scale)) if document.holds(cues.per_token_label, label) => {
                (Unit::SecondsPerToken, scale)
            }
            // A label with no unit is a row of rknn-llm's table, which ends in its rate.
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
        let number = token(phrase, phrase.end - 1);
        let bytes = document
            .number(number.sentence, number.start)
            .filter(|&bytes| bytes >= FEWEST_BYTES)?;
        let failed = document.holds(self.cues.failure, document.whole(phrase.sentence))
            && !self.is_after(self.cues.not_requested, number)
            && document.holds(self.cues.about_memory, document.whole(phrase.sentence));
        let bare = self.cues.unit_after(document, number).is_none();
        (failed && bare).then(|| Reading::new(MEMORY, bytes / 1_048_576.0, number))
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
        let before = Phrase {
            start: 0,
            end: phrase.start,
            ..phrase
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
        trailing
            .or_else(|| last_cue(document, cues, before))
            .or_else(later)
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
