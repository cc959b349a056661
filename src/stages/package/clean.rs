//! Removes from the study's own files what must not be published. Issue text is clean already;
//! this is for what people typed and what servers answered.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::domain::pseudonym::without_mentions;
use crate::redact::redact;
use crate::study::files;

/// Whether `name` is of a kind that Stargazer writes. A label sheet, say, is not.
pub fn is_study_file(name: &str) -> bool {
    let lists = ["/members.txt", "/grid-hits.txt", "/kept.txt"];
    matches!(extension(Path::new(name)), "json" | "jsonl" | "toml" | "md")
        || lists.iter().any(|list| name.ends_with(list))
}

pub fn read(path: &Path) -> Result<String> {
    if !extension(path).starts_with("json") {
        return files::read_text(path);
    }
    // A line that a crash cut short can end within a character.
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// `text`, the content of the file `name`, byte for byte the same wherever it is clean.
pub fn cleaned(name: &str, text: &str) -> String {
    let is_typed = name
        .rsplit('/')
        .nth(1)
        .is_some_and(|folder| matches!(folder, "labels" | "adjudications"));
    let clean = |text: &str| match is_typed {
        true => without_mentions(&redact(text)),
        false => redact(text).into_owned(),
    };
    match extension(Path::new(name)) {
        "json" => cleaned_json(text, &clean),
        "jsonl" => text
            .split_inclusive('\n')
            .map(|line| cleaned_json(line, &clean))
            .collect(),
        _ => clean(text),
    }
}

/// Cleans string by string, as a match in the raw text could take half of an escape with it.
fn cleaned_json(text: &str, clean: &dyn Fn(&str) -> String) -> String {
    let Ok(original) = serde_json::from_str::<Value>(text) else {
        return clean(text);
    };
    let mut value = original.clone();
    clean_strings(&mut value, clean);
    if value == original {
        text.to_owned()
    } else {
        format!("{value}\n")
    }
}

fn clean_strings(value: &mut Value, clean: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = clean(text),
        Value::Array(members) => members
            .iter_mut()
            .for_each(|member| clean_strings(member, clean)),
        Value::Object(members) => members
            .values_mut()
            .for_each(|member| clean_strings(member, clean)),
        _ => {}
    }
}

fn extension(path: &Path) -> &str {
    path.extension()
        .and_then(|extension| extension.to_str())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_that_were_moved_aside_are_cleaned_alike() {
        for folder in ["_withdrawn/r", "r/renamed"] {
            let name = format!("rounds/{folder}/labels/a.jsonl");
            assert_eq!(cleaned(&name, "\"@someone\"\n"), "\"@user_1\"\n");
        }
    }

    #[test]
    fn only_the_lines_that_hold_something_change() {
        let lines = "{ \"note\": \"fine\" }\n{\"note\": \"ask @someone or\\nlead@example.org\"}\n{\"note\": \"to";
        assert_eq!(
            cleaned("rounds/r/labels/a.jsonl", lines),
            "{ \"note\": \"fine\" }\n{\"note\":\"ask @user_1 or\\n[email]\"}\n{\"note\": \"to"
        );
    }
}
