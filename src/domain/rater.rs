//! Who made a label.

use std::fmt;
use std::str::FromStr;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

/// The kind of judge behind a label. Figures that rest on different kinds are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RaterKind {
    Human,
    Model,
    Rule,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rater {
    /// Names that differ only in letter case are one rater's.
    pub name: String,
    pub kind: RaterKind,
    /// A stand-in whose labels were made up. Only a fictional round takes them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub fictional: bool,
}

impl Rater {
    pub fn new(name: impl Into<String>, kind: RaterKind) -> Self {
        Self {
            name: name.into(),
            kind,
            fictional: false,
        }
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.to_lowercase() == name.to_lowercase()
    }

    /// Fails unless `other` may add to this rater's labels.
    pub fn check_same(&self, other: &Self) -> Result<()> {
        ensure!(
            self.is_named(&other.name)
                && (self.kind, self.fictional) == (other.kind, other.fictional),
            "the name {} belongs to a {}{} rater in this round; choose another name",
            self.name,
            if self.fictional { "fictional " } else { "" },
            self.kind
        );
        Ok(())
    }
}

impl RaterKind {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Human => "human",
            Self::Model => "model",
            Self::Rule => "rule",
        }
    }
}

impl fmt::Display for RaterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl FromStr for RaterKind {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> Result<Self> {
        [Self::Human, Self::Model, Self::Rule]
            .into_iter()
            .find(|kind| kind.as_str().eq_ignore_ascii_case(text.trim()))
            .ok_or_else(|| anyhow!("a rater is a `human`, a `model` or a `rule`"))
    }
}
