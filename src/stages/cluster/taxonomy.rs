//! `taxonomy.toml`: the scope last mapped, and the proposed classes for the researcher to name.
//!
//! Class numbers shift whenever the issues change, so an entry knows its class by a sample of its
//! issues. What a person wrote is never removed.

use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Deserialize;
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, value};

use super::points::point_of;
use crate::domain::clusters::{IssueMap, Profile, Scope};
use crate::progress;
use crate::study::{Study, files};

pub const TAXONOMY_FILE: &str = "taxonomy.toml";

/// How many of its issues an entry lists.
const SAMPLE: usize = 15;

const NEW_FILE: &str = "\
# The taxonomy that `stargazer cluster` proposes. Give a class a `name` and a `description`, then
# run `stargazer run`. When the clusters change, your words go to the class that holds most of the
# entry's `issues`. Entries that you have not named or described are replaced.

# What is mapped: \"retained\", or \"all\" after `stargazer cluster --all`.
scope = \"retained\"
";

pub struct Taxonomy {
    /// `None` if the study has no such file.
    text: Option<String>,
    content: Content,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Content {
    scope: Scope,
    class: Vec<Entry>,
}

#[derive(PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    #[serde(default)]
    description: String,
    /// The name that Stargazer gave it.
    #[serde(default)]
    proposed: String,
    /// The map that the class is of.
    #[serde(default)]
    scope: Scope,
    issues: Vec<String>,
}

impl Taxonomy {
    pub fn read(study: &Study) -> Result<Self> {
        let path = study.root.join(TAXONOMY_FILE);
        let text = path.exists().then(|| files::read_text(&path)).transpose()?;
        let content = toml::from_str(text.as_deref().unwrap_or_default())
            .with_context(|| format!("cannot read {}", path.display()))?;
        Ok(Self { text, content })
    }

    pub fn scope(&self) -> Scope {
        self.content.scope
    }

    pub fn text(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// Gives `classes`, those of `map`, the researcher's names and descriptions.
    pub fn rename(&self, study: &Study, map: &IssueMap, classes: &mut [Profile]) -> Result<()> {
        for (class, entry) in classes.iter_mut().zip(self.owners(study, map)?) {
            if let Some(entry) = entry {
                if entry.is_renamed() {
                    entry.name.trim().clone_into(&mut class.name);
                }
                entry.description.trim().clone_into(&mut class.description);
            }
        }
        Ok(())
    }

    /// Writes the scope of `map`, and an entry for each of its classes that has none.
    pub fn propose(&self, study: &Study, map: &IssueMap) -> Result<()> {
        let (scope, owners) = (map.method.scope, self.owners(study, map)?);
        let unowned = (1..).zip(&owners).filter(|(_, owner)| owner.is_none());
        let mut proposals = unowned
            .map(|(class, _)| Entry::of(map, class))
            .collect_vec();

        let mut document: DocumentMut = self.text().unwrap_or(NEW_FILE).parse()?;
        if self.scope() != scope {
            document["scope"] = value(scope.as_str());
        }
        let written = document.remove("class").map(Item::into_array_of_tables);
        let written = written.and_then(Result::ok).unwrap_or_default();
        let mut tables = ArrayOfTables::new();
        for (entry, table) in self.content.class.iter().zip(written) {
            let unchanged = proposals.contains(entry);
            proposals.retain(|proposal| proposal != entry);
            if unchanged || entry.is_edited() {
                tables.push(table);
            }
            if entry.is_edited() && entry.scope == scope && !owners.contains(&Some(entry)) {
                progress::warn(format!(
                    "no class now matches {:?} in {TAXONOMY_FILE}; give its name to a new entry \
                     there, and delete the old one",
                    entry.name
                ));
            }
        }
        tables.extend(proposals.iter().map(Entry::table));
        document["class"] = Item::ArrayOfTables(tables);
        let text = document.to_string();
        if self.text() != Some(&text) {
            files::write(&study.root.join(TAXONOMY_FILE), text)?;
        }
        Ok(())
    }

    /// For each class, the edited entry with the largest share of its issues there, if that is over half.
    fn owners(&self, study: &Study, map: &IssueMap) -> Result<Vec<Option<&Entry>>> {
        let mut owners = vec![(0.5, None); map.classes.len()];
        let entries = self.content.class.iter();
        for entry in entries.filter(|e| e.is_edited() && e.scope == map.method.scope) {
            let mut classes = Vec::new();
            for issue in &entry.issues {
                let point = point_of(study, &map.points, issue)?;
                classes.extend(point.and_then(|point| map.points[point].class));
            }
            for (class, count) in classes.into_iter().counts() {
                let share = count as f64 / entry.issues.len() as f64;
                if share > owners[class - 1].0 {
                    owners[class - 1] = (share, Some(entry));
                }
            }
        }
        Ok(owners.into_iter().map(|(_, entry)| entry).collect())
    }
}

impl Entry {
    fn of(map: &IssueMap, class: usize) -> Self {
        let members = map.points.iter().filter(|point| point.class == Some(class));
        let members = members.collect_vec();
        let size = SAMPLE.min(members.len());
        let sample = (0..size).map(|index| members[index * members.len() / size]);
        let name = map.classes[class - 1].name();
        Self {
            proposed: name.clone(),
            name,
            description: String::new(),
            scope: map.method.scope,
            issues: sample.map(|point| point.key.to_string()).collect(),
        }
    }

    fn is_renamed(&self) -> bool {
        self.name != self.proposed && !self.name.trim().is_empty()
    }

    fn is_edited(&self) -> bool {
        self.is_renamed() || !self.description.is_empty()
    }

    fn table(&self) -> Table {
        let mut issues = Array::from_iter(&self.issues);
        for issue in issues.iter_mut().step_by(3) {
            issue.decor_mut().set_prefix("\n    ");
        }
        issues.set_trailing_comma(true);
        issues.set_trailing("\n");
        Table::from_iter([
            ("name", value(&self.name)),
            ("description", value(&self.description)),
            ("proposed", value(&self.proposed)),
            ("scope", value(self.scope.as_str())),
            ("issues", value(issues)),
        ])
    }
}
