//! The site. Each page turns part of the [`Record`] into headlines, tables and charts; the frame
//! sets them as HTML and writes each also as CSV, LaTeX and SVG. Nothing here touches the disk.

pub mod chart;
pub mod clusters;
pub mod exhibit;
pub mod explorer;
pub mod language;
mod latex;
pub mod links;
pub mod page;
mod record;
pub mod site;
pub mod table;
pub mod text;

use std::collections::BTreeMap;

use anyhow::Result;

use page::Page;
pub use record::Record;
use site::Site;

/// Every file of the site by its path, but for the explorer's evidence.
pub fn render(
    record: &Record,
    clusters: Page,
    mut site: Site,
) -> Result<BTreeMap<String, Vec<u8>>> {
    let sections = [(
        "",
        vec![
            Page::new("index", "Overview"),
            explorer::page(&mut site),
            clusters,
        ],
    )];
    record
        .index
        .write(record.protocol, &record.reasons, &mut site)?;
    site.write_pages(&sections, |_| Page::new("downloads", "Downloads"))?;
    Ok(site.into_files())
}
