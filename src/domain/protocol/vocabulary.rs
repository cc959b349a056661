//! The search vocabulary: two axes of terms, standalone queries, and what was rejected.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Vocabulary {
    /// Whether the terms marked `secondary` join the grid.
    pub secondary: bool,
    /// The axis that says what the problem is.
    pub resource: Vec<Term>,
    /// The axis that says where it occurs.
    pub device: Vec<Term>,
    pub primary: Vec<PrimaryQuery>,
    pub rejected: Vec<RejectedTerm>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Term {
    /// One word or a phrase, without quotes.
    pub term: String,
    #[serde(default)]
    pub group: String,
    #[serde(default, deserialize_with = "super::date::optional")]
    pub added: Option<Date>,
    #[serde(default)]
    pub justification: String,
    /// Ids in the bibliography.
    #[serde(default)]
    pub references: Vec<String>,
    /// The result of the term's pre-test.
    pub pretest: Option<String>,
    #[serde(default)]
    pub secondary: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrimaryQuery {
    pub id: String,
    pub query: String,
    /// What the query looks for.
    #[serde(default)]
    pub axis: String,
    /// The research questions that it serves.
    #[serde(default)]
    pub questions: Vec<String>,
    #[serde(default, deserialize_with = "super::date::optional")]
    pub added: Option<Date>,
    pub pretest: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RejectedTerm {
    pub term: String,
    /// The form in which it was tried.
    #[serde(default)]
    pub variant: String,
    /// How many results were on topic, out of `tested`; absent if it was rejected untested.
    pub related: Option<u32>,
    pub tested: Option<u32>,
    pub reason: String,
}

/// One search of the protocol.
#[derive(Clone, Debug, PartialEq)]
pub struct StudyQuery {
    /// A primary query's own id, or `RESOURCE × DEVICE` for a cell of the grid.
    pub id: String,
    /// The query in GitHub's syntax.
    pub text: String,
    /// The terms that a cell of the grid combines; none for a primary query.
    pub terms: Vec<String>,
}

impl Vocabulary {
    /// The terms of the resource axis that are in the grid.
    pub fn resource_terms(&self) -> Vec<&Term> {
        self.in_use(&self.resource)
    }

    /// The terms of the device axis that are in the grid.
    pub fn device_terms(&self) -> Vec<&Term> {
        self.in_use(&self.device)
    }

    /// Every cell of the grid, then the primary queries. Where one axis is empty, each term of the
    /// other is a query by itself.
    pub fn queries(&self) -> Vec<StudyQuery> {
        let (resource, device) = (self.resource_terms(), self.device_terms());
        let cells: Vec<Vec<&Term>> = if resource.is_empty() || device.is_empty() {
            resource
                .iter()
                .chain(&device)
                .map(|&term| vec![term])
                .collect()
        } else {
            itertools::iproduct!(&resource, &device)
                .map(|(&r, &d)| vec![r, d])
                .collect()
        };
        let grid = cells.into_iter().map(|cell| {
            let terms: Vec<String> = cell.iter().map(|term| term.term.clone()).collect();
            let quoted: Vec<String> = cell.iter().map(|term| term.as_query()).collect();
            StudyQuery {
                id: terms.join(" × "),
                text: format!("is:issue {}", quoted.join(" ")),
                terms,
            }
        });
        let primary = self.primary.iter().map(|primary| StudyQuery {
            id: primary.id.clone(),
            text: primary.query.clone(),
            terms: Vec::new(),
        });
        grid.chain(primary).collect()
    }

    fn in_use<'a>(&self, axis: &'a [Term]) -> Vec<&'a Term> {
        axis.iter()
            .filter(|term| self.secondary || !term.secondary)
            .collect()
    }
}

impl Term {
    /// The term in GitHub's syntax: quoted unless it is one plain word.
    pub fn as_query(&self) -> String {
        let plain = self.term.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && !matches!(self.term.as_str(), "AND" | "OR" | "NOT");
        if plain {
            self.term.clone()
        } else {
            format!("\"{}\"", self.term)
        }
    }
}
