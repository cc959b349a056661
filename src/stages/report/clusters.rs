//! Gathers what the page of the clusters shows.

use anyhow::Result;

use crate::domain::standing::Standing;
use crate::report::clusters;
use crate::report::page::Page;
use crate::report::site::Site;
use crate::study::Study;

pub fn page(_study: &Study, standing: &Standing, _site: &mut Site) -> Result<Page> {
    Ok(clusters::page(standing))
}
