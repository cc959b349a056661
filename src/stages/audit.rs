//! Stage 07: checks the filter, the grid and the inverse filter against a reader of a sample.

mod facts;
mod findings;
mod readers;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};

use super::filter;
use super::sample::{self, Request, Size};
use crate::domain::audit::{Audit, Mlops, Sets};
use crate::domain::filtered::FilteredIssue;
use crate::domain::round::{Allocation, ItemKind, Round, Source, Stratum};
use crate::domain::standing::Standing;
use crate::domain::table::counted;
use crate::study::Study;
use findings::Sample;

pub const DEFAULT_ROUND: &str = "audit";
pub const DEFAULT_SIZE: usize = 200;

/// The stored result: the sizes of the sets, which take a pass over the corpus to count.
const SETS: &str = "audit sets";
const RETAINED: &str = "retained";
const GRID_HIT: &str = "grid_hit";

pub fn standing(study: &Study) -> Result<Standing> {
    let Some(round) = latest_round(study)? else {
        return Ok(Standing::pending("not run", "stargazer audit"));
    };
    let (name, items) = (&round.name, round.items.len());
    let readers = readers::of(study, &round)?;
    Ok(match readers.first() {
        Some(reader) if reader.finished => Standing::done(format!(
            "{name}: {} read by {} ({})",
            counted(reader.answers.len(), "issue"),
            reader.rater.name,
            if round.fictional {
                "stand-in"
            } else {
                reader.rater.kind.as_str()
            }
        )),
        reader => {
            let read = reader.map_or(0, |reader| reader.answers.len());
            Standing::pending(format!("{name}: {read} of {items} read"), "stargazer audit")
        }
    })
}

pub fn latest_round(study: &Study) -> Result<Option<Round>> {
    Ok(study.rounds()?.into_iter().rfind(is_audit))
}

/// A seed that no audit has used, since the same seed would draw much the same issues again.
pub fn next_seed(study: &Study) -> Result<u64> {
    let used = study
        .rounds()?
        .into_iter()
        .filter(is_audit)
        .map(|round| round.seed);
    Ok(used
        .max()
        .map_or(sample::DEFAULT_SEED, |seed| seed.wrapping_add(1)))
}

/// The round of this name, which must be an audit's; `None` if there is none yet.
pub fn named_round(study: &Study, name: &str) -> Result<Option<Round>> {
    if !study.round_names()?.iter().any(|held| held == name) {
        return Ok(None);
    }
    let round = study.round(name)?;
    ensure!(
        is_audit(&round),
        "{name} is not a sample of kept and dropped issues to check the criteria on; name a new \
         round, which `audit` then draws"
    );
    Ok(Some(round))
}

/// Draws from kept and dropped issues, by drop reason and grid hit. The dropped strata get shares
/// in proportion to their size, since the heaviest weight among them sets the width of the recall's
/// interval. The kept issues get at least a quarter of the sample, as precision rests on them alone.
pub fn draw(study: &Study, name: &str, size: usize, seed: u64) -> Result<Round> {
    let most_strata = 2 * (filter::drop_reasons(&study.protocol).len() + 1);
    let mut strata = vec![RETAINED, "drop_reason", GRID_HIT];
    if size < most_strata {
        strata.remove(1);
    }
    let minimum = NonZeroUsize::MIN.saturating_add(usize::from(size >= 2 * most_strata));
    filter::run(study)?;
    let funnel = filter::funnel(study)?.unwrap_or_default();
    let dropped_per_kept = (funnel.total - funnel.kept) as f64 / funnel.kept.max(1) as f64;
    let weight = |stratum: &Stratum| match flag(stratum, RETAINED) {
        Some(true) => (dropped_per_kept / 3.0).max(1.0),
        _ => 1.0,
    };
    let request = Request {
        source: Source::All,
        size: Size::Exactly(size),
        seed,
        strata: strata.into_iter().map(str::to_owned).collect(),
        minimum,
        allocation: Allocation::Proportional,
        weight: Some(&weight),
        ..Request::new(study, name, ItemKind::Criteria)
    };
    sample::draw(study, &request)
}

/// Brings up to date what [`report`] needs of the corpus.
pub fn prepare(study: &Study) -> Result<()> {
    let (corpus, inputs) = (study.corpus()?, filter::fingerprint(study));
    ensure!(
        corpus.issue_count()? > 0,
        "an audit needs the corpus, which is empty; fill it with `stargazer mine` or `stargazer \
         import FILE...`"
    );
    filter::run(study)?;
    if !corpus.is_current(SETS, &inputs)? {
        corpus.save_result(SETS, &inputs, &sets(study)?)?;
    }
    Ok(())
}

/// The latest audit; `None` without one, or while the filter is stale. It uses no network.
pub fn latest_report(study: &Study) -> Result<Option<Audit>> {
    match (latest_round(study)?, filter::funnel(study)?) {
        (Some(round), Some(_)) => report(study, &round).map(Some),
        _ => Ok(None),
    }
}

/// The filter stage must be current.
pub fn report(study: &Study, round: &Round) -> Result<Audit> {
    let corpus = study.corpus()?;
    let mut issues = Vec::new();
    for item in &round.items {
        if let Some(key) = item.issue_key()
            && let Some(id) = corpus.locate(&key)?
        {
            issues.push((item, study.filtered_issue(id)?));
        }
    }
    let sets = sets(study)?;
    let moved = issues.iter().any(|(item, issue)| {
        let stratum = &round.strata[item.stratum];
        flag(stratum, RETAINED).is_some_and(|was| was != issue.retained())
            || flag(stratum, GRID_HIT).is_some_and(|was| was != issue.grid.is_hit())
    });
    let changed_since_draw = moved || issues.len() < round.items.len() || resized(round, &sets);
    let sample = Sample {
        round,
        filter: &study.protocol.filter,
        issues,
        strata_hold: !changed_since_draw,
    };
    let mut tools = study.tool_findings()?;
    tools.usage.retain(|tool| tool.projects + tool.issues > 0);
    Ok(Audit {
        round: round.name.clone(),
        fictional: round.fictional,
        seed: round.seed,
        population: round.population(),
        drawn: round.items.len(),
        strata: round.strata.clone(),
        changed_since_draw,
        sets,
        readers: readers::of(study, round)?
            .iter()
            .map(|reader| sample.findings(reader))
            .collect(),
        mlops: Mlops {
            projects_inspected: tools.projects.len(),
            issues_read: tools.issues_read,
            usage: tools.usage,
        },
    })
}

fn is_audit(round: &Round) -> bool {
    round.kind == ItemKind::Criteria && round.source == Source::All
}

fn inverse_keeps(issue: &FilteredIssue) -> bool {
    !(issue.assessment.criteria.values()).any(|verdict| verdict.excluded)
}

fn sets(study: &Study) -> Result<Sets> {
    if let Some(stored) = study
        .corpus()?
        .current_result(SETS, &filter::fingerprint(study))?
    {
        return Ok(stored);
    }
    let mut sets = Sets::default();
    study.for_each_filtered(|issue| {
        let (retained, inverse) = (issue.retained(), inverse_keeps(&issue));
        sets.corpus += 1;
        sets.filter += usize::from(retained);
        sets.grid += usize::from(issue.grid.is_hit());
        sets.inverse += usize::from(inverse);
        sets.filter_and_inverse += usize::from(retained && inverse);
        Ok(())
    })?;
    Ok(sets)
}

/// Whether the corpus, the kept issues or the grid's hits differ in number from the round's strata.
fn resized(round: &Round, sets: &Sets) -> bool {
    let differs = |field: &str, now: usize| {
        let size = |s: &Stratum| Some(usize::from(flag(s, field)?) * s.population);
        let then: Option<usize> = round.strata.iter().map(size).sum();
        then.is_some_and(|then| !(then..=then + round.excluded_items).contains(&now))
    };
    round.population() + round.excluded_items != sets.corpus
        || differs(RETAINED, sets.filter)
        || differs(GRID_HIT, sets.grid)
}

/// A stratum's value of a yes-or-no field, if the round is stratified by it.
fn flag(stratum: &Stratum, field: &str) -> Option<bool> {
    stratum.values.get(field)?.parse().ok()
}
