//! Collects the stages' results for the site.

use anyhow::Result;

use crate::domain::standing::StageStatus;
use crate::report::Record;
use crate::report::explorer::Index;
use crate::stages::filter;
use crate::study::Study;

pub fn gather<'a>(study: &'a Study, stages: &'a [StageStatus], index: Index) -> Result<Record<'a>> {
    Ok(Record {
        protocol: &study.protocol,
        stages,
        index,
        reasons: filter::drop_reasons(&study.protocol),
    })
}
