//! One chat completion: the request, and a check that the server read all of it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::endpoint::{Endpoint, RequestError};
use super::question::Question;
use super::tokens;
use crate::domain::protocol::llm::{Llm, Model};
use crate::progress;

const LOGPROB_KEYS: [&str; 2] = ["logprobs", "top_logprobs"];

pub struct Client<'a> {
    model: &'a Model,
    reply_tokens: usize,
    endpoint: Endpoint,
    ollama_context: OnceLock<Option<usize>>,
    refuses_logprobs: AtomicBool,
}

pub enum Completion {
    Read(Answer),
    /// The server refused the prompt for its length, or read only part of it.
    TooLong,
}

pub struct Answer {
    pub text: String,
    pub refused: bool,
    /// Whether the cap on a reply's tokens ended it.
    pub capped: bool,
    /// The probability of the yes or no given, against the other one.
    pub confidence: Option<f64>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Usage {
    pub prompt_tokens: Option<usize>,
    pub completion_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Response {
    choices: (Choice,),
    usage: Option<Usage>,
    system_fingerprint: Option<String>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
    logprobs: Option<Logprobs>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
    refusal: Option<String>,
}

#[derive(Deserialize)]
struct Logprobs {
    content: Option<Vec<Token>>,
}

#[derive(Deserialize)]
struct Token {
    token: String,
    /// Null where a server has no number for minus infinity.
    logprob: Option<f64>,
    top_logprobs: Option<Vec<Token>>,
}

/// The body of a request. It is all that decides a reply, so its hash is the reply's cache key.
pub fn request(llm: &Llm, model: &Model, system: &str, user: &str, question: &Question) -> Value {
    let mut body = json!({
        "model": model.name,
        "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
        "temperature": 0,
        "seed": llm.seed,
        "max_tokens": llm.reply_tokens,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "label", "strict": true, "schema": question.json_schema()},
        },
    });
    if question.is_criterion() {
        body["logprobs"] = json!(true);
        body["top_logprobs"] = json!(5);
    }
    for (key, value) in &model.options {
        body[key] = value.clone();
    }
    // Hosts that want the newer name of the cap refuse the older one.
    if body.get("max_completion_tokens").is_some() {
        remove(&mut body, &["max_tokens"]);
    }
    body
}

impl<'a> Client<'a> {
    pub fn new(llm: &Llm, model: &'a Model) -> Result<Self> {
        let timeout = Duration::from_secs(llm.timeout_seconds.get().into());
        let (address, key) = (model.endpoint.as_deref(), model.key_variable.as_deref());
        let endpoint = Endpoint::new(address, key, timeout)?;
        progress::note(format!("Asking {} at {}", model.name, endpoint.address()));
        Ok(Self {
            model,
            reply_tokens: llm.reply_tokens.get(),
            endpoint,
            ollama_context: OnceLock::new(),
            refuses_logprobs: AtomicBool::new(false),
        })
    }

    pub fn complete(&self, mut request: Value) -> Result<Completion, RequestError> {
        if self.refuses_logprobs.load(Ordering::Relaxed) {
            remove(&mut request, &LOGPROB_KEYS);
        }
        let says = |message: &str, word| message.to_lowercase().contains(word);
        let posted = (self.endpoint).post("chat/completions", &self.model.name, &request);
        let response: Response = match posted {
            Err(RequestError::Rejected(m))
                if says(&m, "logprobs") && request["logprobs"] == true =>
            {
                self.refuses_logprobs.store(true, Ordering::Relaxed);
                return self.complete(request);
            }
            Err(RequestError::Rejected(m)) if says(&m, "context") || says(&m, "too long") => {
                return Ok(Completion::TooLong);
            }
            other => other?,
        };
        if response.system_fingerprint.as_deref() == Some("fp_ollama") {
            self.check_ollama_context()?;
        }
        let usage = response.usage.unwrap_or_default();
        if usage
            .prompt_tokens
            .is_some_and(|read| self.was_cut(&request, read))
        {
            return Ok(Completion::TooLong);
        }
        let (choice,) = response.choices;
        let refusal = choice.message.refusal.filter(|text| !text.is_empty());
        let tokens = choice.logprobs.and_then(|logprobs| logprobs.content);
        let finish = choice.finish_reason.as_deref();
        Ok(Completion::Read(Answer {
            refused: refusal.is_some() || finish == Some("content_filter"),
            capped: finish == Some("length"),
            text: refusal.or(choice.message.content).unwrap_or_default(),
            confidence: tokens.as_deref().and_then(confidence),
            usage,
        }))
    }

    /// Ollama cuts a prompt to its context without a word, and a request cannot set that context.
    fn check_ollama_context(&self) -> Result<(), RequestError> {
        let (name, wanted) = (&self.model.name, self.model.context_tokens);
        match *self
            .ollama_context
            .get_or_init(|| self.endpoint.ollama_context(name))
        {
            Some(served) if served < wanted => Err(RequestError::Unavailable(format!(
                "Ollama gives {name} a context of {served} tokens, not the {wanted} in study.toml, \
                 and would cut prompts; restart it as `OLLAMA_CONTEXT_LENGTH={wanted} ollama serve`, \
                 or set `context_tokens = {served}` for the model"
            ))),
            _ => Ok(()),
        }
    }

    /// Whether the tokens that the server read fill its context, or are too few for the prompt.
    fn was_cut(&self, request: &Value, read: usize) -> bool {
        let messages = request["messages"].as_array().into_iter().flatten();
        let texts = messages.filter_map(|message| message["content"].as_str());
        // Some servers count nothing and report zero.
        (1..texts.map(tokens::at_least).sum()).contains(&read)
            || read + self.reply_tokens > self.model.context_tokens
    }
}

fn remove(body: &mut Value, keys: &[&str]) {
    if let Some(members) = body.as_object_mut() {
        members.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

/// Servers list a token's likeliest rivals from before the schema applied, so most are no answer at
/// all. An answer that is not listed is at most as likely as the last one that is.
fn confidence(tokens: &[Token]) -> Option<f64> {
    let flag = |token: &Token| -> Option<bool> {
        let word = token.token.trim_matches(|c: char| !c.is_ascii_alphabetic());
        word.to_lowercase().parse().ok()
    };
    let probability = |token: &Token| token.logprob.map_or(0.0, f64::exp);
    let (given, token) = tokens.iter().rev().find_map(|t| Some((flag(t)?, t)))?;
    let rivals = token.top_logprobs.as_deref()?;
    let mass = |answer: bool| {
        let spellings = rivals.iter().filter(|rival| flag(rival) == Some(answer));
        spellings.map(probability).reduce(|a, b| a + b)
    };
    let other = mass(!given).or_else(|| rivals.iter().map(probability).reduce(f64::min))?;
    let share = mass(given)? / (mass(given)? + other);
    share.is_finite().then(|| (share * 1e4).round() / 1e4)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn confidence_of(rivals: &[(&str, f64)]) -> Option<f64> {
        let rivals: Vec<Value> = (rivals.iter())
            .map(|(token, probability)| json!({"token": token, "logprob": probability.ln()}))
            .collect();
        let tokens =
            json!([{"token": "{"}, {"token": " true", "top_logprobs": rivals}, {"token": "}"}]);
        confidence(&serde_json::from_value::<Vec<Token>>(tokens).unwrap())
    }

    #[test]
    fn confidence_is_renormalised_over_the_two_answers() {
        let both = [(" {", 0.5), (" true", 0.2), (" True", 0.1), (" false", 0.1)];
        assert_eq!(confidence_of(&both), Some(0.75));
        assert_eq!(confidence_of(&[(" true", 0.9), (" 1", 0.1)]), Some(0.9));
        assert_eq!(confidence_of(&[(" 0", 0.6), (" 1", 0.3)]), None);
    }
}
