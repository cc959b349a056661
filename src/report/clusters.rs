//! The page of the clusters.

use super::page::Page;
use crate::domain::standing::Standing;

pub fn page(standing: &Standing) -> Page {
    let mut page = Page::new("clusters", "Clusters");
    page.pending("The map of the issues", standing);
    page
}
