//! Collects the stages' results for the site.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;

use crate::domain::round::Round;
use crate::domain::standing::StageStatus;
use crate::report::explorer::Index;
use crate::report::{Record, RoundRecord};
use crate::stages::{agree, analyze, audit, filter, prescreen};
use crate::study::{CODEBOOK_FILE, Study};

pub fn gather<'a>(study: &'a Study, stages: &'a [StageStatus], index: Index) -> Result<Record<'a>> {
    let corpus = study.corpus()?;
    let (rounds, collections) = (study.rounds()?, study.collections()?);
    let with_labels = |round: Round| -> Result<RoundRecord> {
        Ok(RoundRecord {
            labels: study.round_labels(&round)?,
            decisions: study.decisions(&round)?,
            agreement: agree::report(study, &round)?,
            round,
        })
    };
    Ok(Record {
        protocol: &study.protocol,
        codebook: codebook(study)?,
        stages,
        index,
        screening: study.screening()?,
        selection: study.selection()?,
        coverage: corpus.coverage()?,
        provenance: study.provenance()?,
        imports: corpus.imports()?,
        members: collections
            .iter()
            .map(|collection| study.collection_members(&collection.name))
            .try_collect()?,
        collections,
        search_comparisons: study.search_comparison()?,
        tools: study.tool_findings()?,
        reasons: filter::drop_reasons(&study.protocol),
        funnel: filter::funnel(study)?,
        renames: renames(study, &rounds)?,
        rounds: rounds.into_iter().map(with_labels).try_collect()?,
        pretests: study.pretests()?,
        prescreens: prescreen::reports(study)?,
        audit: audit::latest_report(study)?,
        answers: analyze::answers(study)?,
    })
}

/// Empty in a study that has none, which only a round needs.
pub fn codebook(study: &Study) -> Result<String> {
    if study.root.join(CODEBOOK_FILE).exists() {
        study.codebook()
    } else {
        Ok(String::new())
    }
}

fn renames(study: &Study, rounds: &[Round]) -> Result<HashMap<String, String>> {
    let corpus = study.corpus()?;
    let mut names = HashMap::new();
    for key in rounds
        .iter()
        .flat_map(|round| &round.items)
        .filter_map(|item| item.issue_key())
    {
        if !names.contains_key(&key.repo)
            && let Some(id) = corpus.locate(&key)?
        {
            names.insert(key.repo, corpus.issue(id)?.head.key.repo);
        }
    }
    Ok(names)
}
