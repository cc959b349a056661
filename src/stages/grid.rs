//! The keyword grid: checks the protocol's queries and records which of them hit each issue.

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use crate::domain::fingerprint::Fingerprint;
use crate::domain::grid::GridMatch;
use crate::domain::issue::Issue;
use crate::domain::protocol::vocabulary::{StudyQuery, Vocabulary};
use crate::query::{Matcher, Query};
use crate::study::Study;
use crate::study::corpus::Revision;

const RESULT: &str = "grid";

/// The protocol's queries, parsed.
pub fn queries(vocabulary: &Vocabulary) -> Result<Vec<(StudyQuery, Query)>> {
    for axis in [&vocabulary.resource, &vocabulary.device] {
        if let Some(term) = axis
            .iter()
            .map(|term| term.term.to_lowercase())
            .duplicates()
            .next()
        {
            bail!("study.toml lists the term {term:?} twice on one axis; remove one");
        }
    }
    let queries = vocabulary.queries();
    if let Some(id) = queries.iter().map(|query| &query.id).duplicates().next() {
        bail!("study.toml has two queries with the id {id:?}; rename one");
    }
    let parse = |query: StudyQuery| {
        ensure!(
            !query
                .terms
                .iter()
                .any(|term| term.contains(['"', '“', '”'])),
            "a term of {} holds a quote; write phrases in study.toml without inner quotes",
            query.id
        );
        let parsed = Query::parse(&query.text)
            .with_context(|| format!("query {} in study.toml", query.id))?;
        Ok((query, parsed))
    };
    queries.into_iter().map(parse).collect()
}

pub fn fingerprint(study: &Study) -> Fingerprint {
    let queries = study.protocol.vocabulary.queries();
    Fingerprint::of(
        &queries
            .iter()
            .map(|query| (&query.id, &query.text))
            .collect_vec(),
    )
}

pub fn is_current(study: &Study) -> Result<bool> {
    study.corpus()?.is_current(RESULT, &fingerprint(study))
}

/// Matches the issues that changed, or all of them if the queries did.
pub fn run(study: &Study) -> Result<()> {
    if is_current(study)? {
        return Ok(());
    }
    let (corpus, inputs) = (study.corpus()?, fingerprint(study));
    let grid = Grid::new(&study.protocol.vocabulary)?;
    corpus.transaction(|| {
        let since = corpus
            .result_revision(RESULT, &inputs)?
            .unwrap_or(Revision::START);
        corpus.clear_grid_matches(since)?;
        let save = |id, found| corpus.save_grid_match(id, &found);
        corpus.map_issues("Matching keywords", since, |issue| grid.find(issue), save)?;
        corpus.save_result(RESULT, &inputs, &())
    })
}

struct Grid {
    ids: Vec<String>,
    matcher: Matcher,
}

impl Grid {
    fn new(vocabulary: &Vocabulary) -> Result<Self> {
        let (queries, parsed): (Vec<_>, Vec<_>) = queries(vocabulary)?.into_iter().unzip();
        Ok(Self {
            ids: queries.into_iter().map(|query| query.id).collect(),
            matcher: Matcher::new(&parsed)?,
        })
    }

    fn find(&self, issue: &Issue) -> GridMatch {
        let matches = self.matcher.matches(issue);
        let mut found = GridMatch::default();
        found
            .queries
            .extend(matches.queries.iter().map(|&index| self.ids[index].clone()));
        for (phrase, span) in matches.phrases {
            found
                .terms
                .entry(self.matcher.phrase(phrase).to_owned())
                .or_default()
                .push(span.place);
        }
        found
    }
}
