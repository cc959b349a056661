//! Runs a model over a round, for the pre-screen and the audit. Each reply is on disk as soon as it
//! arrives, and the study is not locked meanwhile.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::{Result, anyhow};
use itertools::Itertools;
use serde::Serialize;

use crate::domain::protocol::llm::{Model, rater_name};
use crate::domain::rater::{Rater, RaterKind};
use crate::domain::round::label::Values;
use crate::domain::round::value::FieldValue;
use crate::domain::round::{ItemText, Round};
use crate::domain::table::counted;
use crate::llm::endpoint::RequestError;
use crate::llm::prompt::Fitted;
use crate::llm::reader::{Obtained, Reader};
use crate::llm::reply::ModelReadings;
use crate::llm::tokens;
use crate::progress::{self, Progress};
use crate::study::Study;

/// After this many items in a row fail, the fault is not the items'.
const MOST_FAILURES: usize = 3;

/// What a model would be shown.
#[derive(Serialize)]
pub struct Preview {
    pub model: String,
    pub instructions: String,
    pub items: Vec<ItemPreview>,
}

#[derive(Serialize)]
pub struct ItemPreview {
    pub item: String,
    /// Of the title and the body as they are.
    pub plain_bytes: usize,
    /// At most.
    pub tokens: usize,
    #[serde(flatten)]
    pub fitted: Fitted,
}

enum Event<'a> {
    Reply(Box<Obtained>),
    Stored,
    Done,
    Failed(&'a ItemText, RequestError),
}

#[derive(Default)]
struct Tally {
    calls: usize,
    prompt_tokens: usize,
    finished: usize,
    /// Why the model was given up on.
    stopped: Option<String>,
}

pub fn preview(study: &Study, round: &Round, model: &Model) -> Result<Preview> {
    let codebook = study.round_codebook(round)?;
    let reader = Reader::new(&study.protocol.llm, model, round, &codebook, Vec::new())?;
    let item = |text: &ItemText| {
        let fitted = reader.fit(text);
        ItemPreview {
            item: text.id.clone(),
            plain_bytes: text.title.len() + text.body.len(),
            tokens: tokens::at_most(&fitted.text),
            fitted,
        }
    };
    Ok(Preview {
        model: model.name.clone(),
        items: study.round_texts(round)?.iter().map(item).collect(),
        instructions: reader.frame.instructions,
    })
}

/// Asks one model after the other, so that a server holds only one at a time. Returns whether every
/// model read every item, and fails if none read any.
pub fn ask_all(study: &Study, round: &Round, models: &[&Model]) -> Result<bool> {
    let (texts, codebook) = (study.round_texts(round)?, study.round_codebook(round)?);
    let mut tallies = Vec::new();
    for model in models {
        let rater = rater(&model.name);
        if let Some(namesake) = study.rater_labels(round, &rater.name)? {
            namesake.rater.check_same(&rater)?;
        }
        let replies = study.model_replies(round, &model.name)?;
        let reader = Reader::new(&study.protocol.llm, model, round, &codebook, replies)?;
        let tally = ask(study, round, &model.name, &reader, &texts)?;
        save_labels(study, round, &model.name)?;
        if tally.finished > 0 {
            progress::note(format!(
                "{}: {} of {} read, with {} and {}",
                model.name,
                tally.finished,
                counted(texts.len(), round.kind.noun()),
                counted(tally.calls, "new reply"),
                counted(tally.prompt_tokens, "prompt token")
            ));
        }
        tallies.push(tally);
    }
    let mut causes = tallies
        .iter()
        .filter_map(|tally| tally.stopped.as_ref())
        .unique();
    if tallies
        .iter()
        .all(|tally| tally.finished == 0 && tally.stopped.is_some())
    {
        return Err(anyhow!(causes.join("\n")));
    }
    causes.for_each(progress::error);
    let is_complete = tallies.iter().all(|tally| tally.finished == texts.len());
    if !is_complete {
        progress::note("Every reply so far is kept; run the command again to ask for the rest");
    }
    Ok(is_complete)
}

/// Copies the model's usable verdicts and categories to its labels, where `agree` finds them.
pub fn save_labels(study: &Study, round: &Round, model: &str) -> Result<()> {
    let Some(readings) = ModelReadings::new(round, &study.model_replies(round, model)?) else {
        return Ok(());
    };
    let rater = rater(model);
    let held = study
        .rater_labels(round, &rater.name)?
        .map(|held| held.labels)
        .unwrap_or_default();
    let usable = readings
        .items
        .into_iter()
        .filter(|(_, reading)| reading.included.is_some());
    let labels = usable.map(|(id, mut reading)| {
        // A label cannot tell an empty list from a list that went unanswered.
        reading
            .values
            .retain(|_, value| matches!(value, FieldValue::Flag(_) | FieldValue::Text(_)));
        (id, reading.values)
    });
    let is_new = |(id, values): &(String, Values)| held.get(id).is_none_or(|l| l.values != *values);
    let labels = labels.filter(is_new).collect_vec();
    if labels.is_empty() {
        return Ok(());
    }
    study.append_labels(round, &rater, labels)
}

fn rater(model: &str) -> Rater {
    Rater::new(rater_name(model), RaterKind::Model)
}

fn ask(
    study: &Study,
    round: &Round,
    model: &str,
    reader: &Reader,
    texts: &[ItemText],
) -> Result<Tally> {
    let progress = Progress::new(model, texts.len() as u64);
    let next = AtomicUsize::new(0);
    let stop = || next.store(texts.len(), Ordering::Relaxed);
    std::thread::scope(|scope| {
        // With no buffer, a worker cannot run ahead of what is stored.
        let (sender, events) = mpsc::sync_channel(0);
        for _ in 0..study.protocol.llm.concurrency.get().min(texts.len()) {
            let (sender, next) = (sender.clone(), &next);
            scope.spawn(move || {
                while let Some(text) = texts.get(next.fetch_add(1, Ordering::Relaxed)) {
                    let store = |reply| {
                        // The second event is taken only once the reply is on disk.
                        let events = [Event::Reply(Box::new(reply)), Event::Stored];
                        events
                            .into_iter()
                            .for_each(|event| drop(sender.send(event)));
                    };
                    let outcome = reader.read(text, store);
                    if matches!(outcome, Err(RequestError::Unavailable(_))) {
                        stop();
                    }
                    let event = outcome.map_or_else(|e| Event::Failed(text, e), |()| Event::Done);
                    if sender.send(event).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);
        let (mut tally, mut failures) = (Tally::default(), 0);
        for event in events {
            match event {
                Event::Reply(obtained) => {
                    if obtained.is_new {
                        tally.calls += 1;
                        tally.prompt_tokens += obtained.reply.prompt_tokens.unwrap_or(0);
                    }
                    study.append_replies(round, &[obtained.reply])?;
                    continue;
                }
                Event::Stored => continue,
                Event::Done => (tally.finished, failures) = (tally.finished + 1, 0),
                Event::Failed(_, RequestError::Unavailable(cause)) => tally.stopped = Some(cause),
                Event::Failed(text, error) => {
                    progress::warn(format!("{model} did not read {}: {error}", text.id));
                    failures += 1;
                    if failures == MOST_FAILURES {
                        tally.stopped = Some(format!(
                            "gave up on {model} after {failures} failures in a row; see the \
                             warnings above, and for a slow server raise `timeout_seconds` in \
                             study.toml"
                        ));
                        stop();
                    }
                }
            }
            progress.advance(1);
        }
        Ok(tally)
    })
}
