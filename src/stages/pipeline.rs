//! The stages in order: where each stands, and running those that are stale.

use anyhow::Result;

use super::{agree, analyze, audit, cluster, filter, labels, mine, prescreen, report, repos};
use crate::domain::standing::{StageState, StageStatus, Standing};
use crate::study::Study;

struct Stage {
    /// The stage's number in the published study.
    number: &'static str,
    name: &'static str,
    standing: fn(&Study) -> Result<Standing>,
    /// Present for the stages that need neither a person nor the network.
    run: Option<fn(&Study) -> Result<()>>,
}

/// Every stage but the report, which shows the standings of these.
const STAGES: [Stage; 9] = [
    Stage {
        number: "00",
        name: "repositories",
        standing: repos::standing,
        run: None,
    },
    Stage {
        number: "01",
        name: "issues",
        standing: mine::standing,
        run: None,
    },
    Stage {
        number: "02",
        name: "filter",
        standing: filter::standing,
        run: Some(filter::run),
    },
    Stage {
        number: "03",
        name: "labelling",
        standing: labels::standing,
        run: None,
    },
    Stage {
        number: "03-A",
        name: "pre-screen",
        standing: prescreen::standing,
        run: None,
    },
    Stage {
        number: "04",
        name: "agreement",
        standing: agree::standing,
        run: None,
    },
    Stage {
        number: "04",
        name: "analysis",
        standing: analyze::standing,
        run: Some(analyze::run),
    },
    Stage {
        number: "06",
        name: "clusters",
        standing: cluster::standing,
        run: Some(cluster::run),
    },
    Stage {
        number: "07",
        name: "audit",
        standing: audit::standing,
        run: None,
    },
];

pub fn status(study: &Study) -> Result<Vec<StageStatus>> {
    let mut stages = standings(study)?;
    let standing = report::standing(study, &stages)?;
    stages.push(StageStatus {
        number: "",
        stage: "report",
        standing,
    });
    Ok(stages)
}

/// Runs every stale stage, the report last; with `rewrite_site`, the report even if it is current.
pub fn run(study: &Study, rewrite_site: bool) -> Result<()> {
    for stage in &STAGES {
        if let Some(run) = stage.run
            && (stage.standing)(study)?.state == StageState::Stale
        {
            run(study)?;
        }
    }
    let stages = standings(study)?;
    if rewrite_site || report::standing(study, &stages)?.state == StageState::Stale {
        report::run(study, &stages)?;
    }
    Ok(())
}

fn standings(study: &Study) -> Result<Vec<StageStatus>> {
    let status = |stage: &Stage| {
        Ok(StageStatus {
            number: stage.number,
            stage: stage.name,
            standing: (stage.standing)(study)?,
        })
    };
    STAGES.iter().map(status).collect()
}
