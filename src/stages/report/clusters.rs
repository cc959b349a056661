//! Gathers what the page of the clusters shows.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::report::clusters;
use crate::report::page::Page;
use crate::report::site::Site;
use crate::stages::cluster;
use crate::study::Study;

pub fn page(study: &Study, standing: &Standing, site: &mut Site) -> Result<Page> {
    Ok(match cluster::atlas(study)? {
        Some(atlas) => clusters::page(&atlas, &study.protocol.cluster, site),
        None => clusters::pending(standing),
    })
}
