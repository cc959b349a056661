//! The demo's pre-screen and audit. No model runs: two invented ones give the answers that the
//! issues were written to have, and each errs now and then.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::corpus::{self, FictionalIssue};
use crate::domain::protocol::labels::{Field, FieldKind};
use crate::domain::round::{ItemKind, Round};
use crate::llm::question::{Question, questions};
use crate::llm::reply::{Content, Reading, Reply};
use crate::stages::prescreen::{self, asking};
use crate::stages::{audit, sample};
use crate::study::Study;

const AUDIT_SIZE: usize = 120;

struct StandIn {
    name: &'static str,
    developer: &'static str,
    /// How many answers in a hundred are wrong.
    errors: u64,
}

const STAND_INS: [StandIn; 2] = [
    StandIn {
        name: "fictional-model-a",
        developer: "Fictional Lab A",
        errors: 3,
    },
    StandIn {
        name: "fictional-model-b",
        developer: "Fictional Lab B",
        errors: 10,
    },
];

type Intended = HashMap<String, FictionalIssue>;

pub fn add(study: &Study) -> Result<()> {
    let issues = corpus::issues().into_iter();
    let intended: Intended = issues
        .map(|told| (told.issue.head.key.to_string(), told))
        .collect();
    for round in study.rounds()? {
        if matches!(round.kind, ItemKind::Issue | ItemKind::Repository) {
            for stand_in in &STAND_INS {
                stand_in.read(study, &round, &intended)?;
            }
            prescreen::order(study, &round)?;
        }
    }
    let round = audit::draw(
        study,
        audit::DEFAULT_ROUND,
        AUDIT_SIZE,
        sample::DEFAULT_SEED,
    )?;
    STAND_INS[0].read(study, &round, &intended)
}

impl StandIn {
    fn read(&self, study: &Study, round: &Round, intended: &Intended) -> Result<()> {
        let questions = questions(round);
        let mut replies = Vec::new();
        for item in &round.items {
            let mut reading = Reading::new();
            for question in &questions {
                if reading.needs(question) {
                    let reply =
                        self.reply(&item.id, intended.get(&item.id), question, round.drawn_at);
                    reading.add(round, question, Some(&reply));
                    replies.push(reply);
                }
            }
        }
        study.append_replies(round, &replies)?;
        asking::save_labels(study, round, self.name)
    }

    fn reply(
        &self,
        item: &str,
        told: Option<&FictionalIssue>,
        question: &Question,
        at: Timestamp,
    ) -> Reply {
        let roll = |field: &Field| {
            xxh3_64(format!("{} {item} {}", self.name, field.name).as_bytes()) % 100
        };
        let answer = |field: &Field| {
            (
                field.name.clone(),
                answer(field, told, roll(field) < self.errors),
            )
        };
        let text =
            Value::Object(question.fields.iter().map(answer).collect::<Map<_, _>>()).to_string();
        let confidence = (101 + roll(&question.fields[0])) as f64 / 200.0;
        Reply {
            item: item.to_owned(),
            question: question.name(),
            model: self.name.to_owned(),
            developer: self.developer.to_owned(),
            request: String::new(),
            at,
            content: question
                .read(&text)
                .map_or_else(Content::Unusable, Content::Values),
            text,
            confidence: question.is_criterion().then_some(confidence),
            prompt_tokens: None,
            reply_tokens: None,
        }
    }
}

/// `told` is absent for a repository, which is taken to meet its criteria.
fn answer(field: &Field, told: Option<&FictionalIssue>, errs: bool) -> Value {
    let intended = told.map_or(Value::Null, |told| match field.name.as_str() {
        "include" => json!(told.include),
        "cost" => json!(told.reason.is_none()),
        "device" => json!(!["discrete-gpu", "server"].contains(&told.cohort.as_str())),
        "resource_category" => json!(told.resource_category),
        "entry_point" => json!(told.entry_point),
        "cohort" => json!(told.cohort),
        "models" => named(told, &told.model),
        "hardware" => json!(told.hardware.as_slice()),
        "quantizations" => named(told, &told.quantization),
        _ => Value::Null,
    });
    match field.kind {
        FieldKind::Criterion | FieldKind::Flag => json!(intended.as_bool().unwrap_or(true) != errs),
        FieldKind::Choice => {
            let right = field
                .options
                .iter()
                .position(|option| intended == **option)
                .unwrap_or(0);
            json!(field.options[(right + usize::from(errs)) % field.options.len()])
        }
        _ if errs || intended.is_null() => json!([]),
        _ => intended,
    }
}

/// A list of `value`, if the issue's text names it.
fn named(told: &FictionalIssue, value: &str) -> Value {
    let holds = |(_, text): (_, &str)| text.to_lowercase().contains(&value.to_lowercase());
    json!(told.issue.texts().any(holds).then_some(value).as_slice())
}
