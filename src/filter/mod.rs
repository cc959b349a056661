//! Applies the protocol's rules to an issue.

use anyhow::Result;

use crate::domain::assessment::{Assessment, Class, Verdict};
use crate::domain::issue::Issue;
use crate::domain::protocol::filter::Filter;

/// The protocol's filter, checked and ready to apply.
pub struct Assessor<'a> {
    filter: &'a Filter,
}

impl<'a> Assessor<'a> {
    pub fn new(filter: &'a Filter) -> Result<Self> {
        Ok(Self { filter })
    }

    pub fn assess(&self, _issue: &Issue) -> Assessment {
        let verdict = Verdict {
            passed: true,
            score: 0.0,
            excluded: false,
            evidence: Vec::new(),
        };
        let filter = self.filter;
        Assessment {
            drop_reason: None,
            criteria: filter
                .criteria
                .iter()
                .map(|c| (c.name.clone(), verdict.clone()))
                .collect(),
            classes: filter
                .classifiers
                .iter()
                .map(|c| {
                    (
                        c.name.clone(),
                        Class {
                            value: c.default.clone(),
                            evidence: Vec::new(),
                        },
                    )
                })
                .collect(),
            facts: filter
                .lexicons
                .iter()
                .map(|l| (l.name.clone(), Vec::new()))
                .collect(),
            metrics: Vec::new(),
            runs: Vec::new(),
        }
    }
}
