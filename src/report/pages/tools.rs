//! The MLOps and LLMOps tools that projects use and that reporters name.

use itertools::Itertools;

use crate::cells;
use crate::domain::rater::RaterKind;
use crate::domain::repository::ToolFindings;
use crate::domain::standing::Standing;
use crate::report::Record;
use crate::report::chart::{Bars, Ink};
use crate::report::exhibit::Exhibit;
use crate::report::language::Language::English;
use crate::report::page::Page;
use crate::report::site::Site;
use crate::report::table::{Cell, Table};
use crate::report::text::Text;

const CHARTED_TOOLS: usize = 12;

pub fn add(page: &mut Page, record: &Record, site: &mut Site) {
    if record.protocol.repositories.tools.is_empty() {
        return;
    }
    let tools = &record.tools;
    page.heading("MLOps and LLMOps");
    page.paragraph("The protocol's lexicon of tools is looked for in each project's workflows and manifests, and in what reporters write. Neither says anything of the other.");
    projects(page, record, site);
    reporters(page, tools, site);
}

fn projects(page: &mut Page, record: &Record, site: &mut Site) {
    let tools = &record.tools;
    if tools.projects.is_empty() {
        page.pending(
            "The projects' tools",
            &Standing::pending("no repository has been inspected", "stargazer repos screen"),
        );
    } else {
        let using = tools
            .projects
            .iter()
            .filter(|project| !project.evidence.is_empty())
            .count();
        let title = format!(
            "A tool shows in {} of the {} inspected",
            English.count(using),
            English.repositories(tools.projects.len())
        );
        let used = tools
            .usage
            .iter()
            .filter(|usage| usage.projects > 0)
            .sorted_by_key(|usage| std::cmp::Reverse(usage.projects));
        let rows = used.map(|usage| {
            let users = tools
                .projects
                .iter()
                .filter(|project| project.tools().contains(&&*usage.tool));
            let label = format!("repositories that use {}", usage.tool);
            cells![
                &usage.tool,
                &usage.kind,
                record.items(users.map(|project| &project.repo), &label, site)
            ]
        });
        let table = Table::new(["Tool", "Kind", "Projects"], rows);
        show(page, "tools-of-projects", title, table);
        let evidence = tools.projects.iter().flat_map(|project| {
            project.evidence.iter().map(|found| {
                let place = found
                    .line
                    .map_or(found.path.clone(), |line| format!("{}:{line}", found.path));
                cells![
                    &project.repo,
                    &found.tool,
                    Text::code(place),
                    found.text.as_ref().map(Text::code)
                ]
            })
        });
        let evidence = Table::new(["Repository", "Tool", "File", "Line"], evidence);
        page.show(
            Exhibit::new("tools-evidence", "Where each tool was found", evidence)
                .basis(RaterKind::Rule)
                .folded("The evidence"),
        );
    }
}

fn reporters(page: &mut Page, tools: &ToolFindings, site: &mut Site) {
    if tools.issues_read > 0 {
        let naming = tools
            .reporters
            .iter()
            .map(|mention| &mention.issue)
            .unique()
            .count();
        let title = format!(
            "Reporters name a tool in {} of {}",
            English.count(naming),
            English.issues(tools.issues_read)
        );
        let named = tools
            .usage
            .iter()
            .filter(|usage| usage.issues > 0)
            .sorted_by_key(|usage| std::cmp::Reverse(usage.issues));
        let rows = named.map(|usage| {
            let mentions = tools
                .reporters
                .iter()
                .filter(|mention| mention.tool == usage.tool);
            let issues = site.tag(
                "tool named",
                &usage.tool,
                mentions.map(|mention| mention.issue.clone()),
            );
            cells![
                &usage.tool,
                &usage.kind,
                Cell::count(usage.issues, issues.href())
            ]
        });
        show(
            page,
            "tools-of-reporters",
            title,
            Table::new(["Tool", "Kind", "Issues"], rows),
        );
    }
}

fn show(page: &mut Page, id: &str, title: String, table: Table) {
    if table.rows.is_empty() {
        page.paragraph(format!("{title}."));
    }
    page.show(
        Exhibit::new(id, title, table)
            .basis(RaterKind::Rule)
            .chart(Bars::of(2, Ink::Rule).first(CHARTED_TOOLS)),
    );
}
