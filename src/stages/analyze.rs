//! Stage 04: answers the research questions.

use anyhow::Result;

use crate::domain::answers::Answers;
use crate::domain::fingerprint::Fingerprint;
use crate::domain::standing::Standing;
use crate::study::Study;

pub fn standing(_study: &Study) -> Result<Standing> {
    Ok(Standing::pending("not run", "stargazer analyze"))
}

/// Brings the stage up to date.
pub fn run(_study: &Study) -> Result<()> {
    Ok(())
}

/// The hash of everything but the mirror that the answers depend on.
pub fn fingerprint(study: &Study) -> Result<Fingerprint> {
    Ok(Fingerprint::of(&study.protocol.analysis))
}

/// The answers, if the stage is current.
pub fn answers(study: &Study) -> Result<Option<Answers>> {
    study
        .corpus()?
        .current_result("answers", &fingerprint(study)?)
}
