//! The page of the clusters.

mod colouring;
mod exhibits;
mod figure;
mod map;

use itertools::Itertools;

use super::language::Language::English;
use super::links::{self, Selection};
use super::page::Page;
use super::site::Site;
use super::text::{Text, capitalised, escape};
use crate::domain::clusters::{Atlas, Flag, Point, Profile, Scope};
use crate::domain::protocol::cluster::{Cluster, Embedding};
use crate::domain::rater::RaterKind;
use crate::domain::standing::Standing;
use crate::domain::table::{counted, thousands};
use crate::text;

/// How many repositories and categories a cluster's card names.
const LEADING: usize = 4;

/// An atlas whose clusters and classes are fields of the explorer.
struct Linked<'a> {
    atlas: &'a Atlas,
    settings: &'a Cluster,
    /// The clusters, then the outliers.
    clusters: Vec<Group<'a>>,
    classes: Vec<Group<'a>>,
}

struct Group<'a> {
    profile: &'a Profile,
    issues: Selection,
}

pub fn pending(standing: &Standing) -> Page {
    let mut page = Page::new("clusters", "Clusters");
    page.pending("The map of the issues", standing);
    page
}

pub fn page(atlas: &Atlas, settings: &Cluster, site: &mut Site) -> Page {
    let mut page = Page::new("clusters", "Clusters");
    if atlas.method.runs.is_empty() {
        page.lede = format!("{}.", capitalised(&atlas.summary)).into();
        return page;
    }
    let linked = Linked::new(atlas, settings, site);
    linked.introduce(&mut page);
    map::add(&linked, &mut page, site);
    if !atlas.clusters.is_empty() {
        linked.taxonomy(&mut page);
        linked.precision(&mut page);
        page.heading("The clusters");
        page.show(linked.cluster_table());
        let groups = linked
            .clusters
            .iter()
            .filter(|group| group.profile.issues > 0);
        let cards = groups.map(|group| linked.card(group));
        page.html(format!("<div class=\"cards\">{}</div>", cards.format("\n")));
    }
    page.heading("Near-duplicates");
    if atlas.duplicates.is_empty() {
        let threshold = settings.duplicate_similarity;
        page.paragraph(format!("No two issues reach a cosine of {threshold}."));
    }
    page.show(linked.duplicate_table());
    linked.method(&mut page);

    site.number("issues mapped", thousands(atlas.points.len()));
    site.number("clusters", thousands(atlas.clusters.len()));
    site.number("cluster outliers", thousands(atlas.outliers.issues));
    site.number("taxonomy classes", thousands(atlas.classes.len()));
    if let Some(stability) = atlas.method.stability {
        site.number("cluster stability", English.decimals(stability, 2));
    }
    page
}

impl<'a> Linked<'a> {
    fn new(atlas: &'a Atlas, settings: &'a Cluster, site: &mut Site) -> Self {
        let mut link = |field, profile: &'a Profile, group_of: fn(&Point) -> Option<usize>| {
            let members = atlas.points.iter();
            let members = members.filter(|point| group_of(point) == profile.number);
            let issues = site.tag(field, &title(profile), members.map(|p| p.key.clone()));
            Group { profile, issues }
        };
        let clusters = atlas.clusters.iter().chain([&atlas.outliers]);
        let clusters = clusters.map(|c| link("cluster", c, |point| point.cluster));
        let clusters = clusters.collect();
        let classes = atlas.classes.iter();
        let classes = classes.map(|c| link("proposed class", c, |point| point.class));
        Self {
            atlas,
            settings,
            clusters,
            classes: classes.collect(),
        }
    }

    fn introduce(&self, page: &mut Page) {
        let (atlas, method) = (self.atlas, &self.atlas.method);
        let issues = counted(atlas.points.len(), method.scope.noun());
        page.headline = match atlas.clusters.len() {
            0 => format!("The {issues} form no cluster"),
            count => format!("The {issues} form {}", counted(count, "cluster")),
        };
        let mapped = match method.scope {
            Scope::Retained => Selection::kept(),
            Scope::All => Selection::all(),
        };
        let outliers = self.clusters.last().map(|group| group.issues.href());
        let outliers = match atlas.outliers.issues {
            0 => "none".into(),
            count => Text::link(thousands(count), outliers.unwrap_or_default()),
        };
        let verb = if atlas.outliers.issues > 1 {
            "lie"
        } else {
            "lies"
        };
        page.lede = text![
            "Each dot is an issue, near those whose title and prose are most like its own. Of the ",
            Text::link(thousands(atlas.points.len()), mapped.href()),
            ", ",
            outliers,
            format!(" {verb} outside the clusters.")
        ];
        if method.embedding == Embedding::Lexical {
            page.caution(text![
                Text::strong("Lexical embedding (TF-IDF). "),
                "Issues are alike here only where they share words. For a map by meaning, set ",
                Text::code("embedding = \"onnx\""),
                " in the protocol."
            ]);
        }
    }

    fn taxonomy(&self, page: &mut Page) {
        page.heading("A proposed taxonomy");
        page.paragraph(text![
            "The clusters that are most alike merge into classes. A class is named by its most \
             distinctive terms until the researchers name it in ",
            Text::code("taxonomy.toml"),
            ". The grouping is a model's proposal for people to read, not a validated scheme."
        ]);
        page.show(self.map_figure());
        page.show(self.class_table());
        if let Some(cross) = self.category_cross() {
            page.show(cross);
        }
    }

    fn precision(&self, page: &mut Page) {
        page.heading("What lies out of scope");
        let clusters = &self.atlas.clusters;
        if clusters.iter().all(|cluster| cluster.precision.is_empty()) {
            let command = "stargazer sample ROUND";
            let standing = Standing::pending("no mapped issue has a label yet", command);
            return page.pending("The precision of each cluster", &standing);
        }
        let is_out = |cluster: &&Profile| matches!(cluster.flag, Some(Flag::OutOfScope(_)));
        let out = clusters.iter().filter(is_out).collect_vec();
        let finding = match out.iter().map(|cluster| cluster.issues).sum() {
            0 => "No cluster is shown to be out of scope".to_owned(),
            issues => format!(
                "Out of scope: {} of the {}, with {}",
                out.len(),
                counted(clusters.len(), "cluster"),
                counted(issues, "issue")
            ),
        };
        let minimum = self.settings.min_precision * 100.0;
        let minimum = match self.atlas.method.scope {
            Scope::Retained => format!("{minimum:.0}%"),
            Scope::All => format!("both {minimum:.0}% and the precision of the whole corpus"),
        };
        page.paragraph(format!(
            "{finding}. A cluster is out of scope when the whole 95% interval of its precision is \
             under {minimum}, and doubtful when only the estimate is. People's labels come before \
             models', and those before the filter's rules; they are never pooled."
        ));
        if self.atlas.fictional_labels {
            page.caution("These labels are fictional: nobody read the issues.");
        }
        for rater in [RaterKind::Human, RaterKind::Model, RaterKind::Rule] {
            page.show(self.precision_figure(rater));
        }
    }

    fn card(&self, Group { profile, issues }: &Group) -> String {
        let leading = |counts: &[(String, usize)], field: &str, issues: &Selection| {
            let count = |(value, count): &(String, usize)| {
                let href = issues.with(field, value).href();
                text![value, " ", Text::link(thousands(*count), href)]
            };
            let more = counts.len().saturating_sub(LEADING);
            let more = (more > 0).then(|| format!("{more} more").into());
            Text::join(counts.iter().take(LEADING).map(count).chain(more), ", ")
        };
        let mut facts = vec![Text::link(counted(profile.issues, "issue"), issues.href())];
        facts.extend(profile.class.map(|class| format!("class {class}").into()));
        facts.extend(profile.flag.map(|flag| Text::strong(flag.to_string())));
        let field = self.settings.category.as_deref().unwrap_or_default();
        let mut categories = leading(&profile.categories, field, &retained(issues));
        if !categories.is_empty() {
            categories = text![categories, " ", RaterKind::Rule];
        }
        let precision = profile.precision.iter().map(|precision| {
            let (share, labelled) = (English.share(precision.share), precision.labelled);
            text![
                format!("{share} of {} ", thousands(labelled)),
                precision.rater
            ]
        });
        let rows = [
            ("Terms", profile.terms.join(", ").into()),
            (
                "Repositories",
                leading(&profile.repositories, "repo", issues),
            ),
            ("Categories", categories),
            ("Precision", Text::join(precision, "; ")),
        ];
        let rows = rows.iter().filter(|(_, text)| !text.is_empty());
        let rows =
            rows.map(|(name, text)| format!("<dt>{name}</dt><dd>{}</dd>", text.html(English)));
        let exemplars = profile.exemplars.iter();
        let exemplars =
            exemplars.map(|point| format!("<li>{}</li>", issue_link(point).html(English)));
        format!(
            "<section><h3>{}</h3><p>{}</p><ul>{}</ul><dl>{}</dl></section>",
            escape(&title(profile)),
            Text::join(facts, " · ").html(English),
            exemplars.format(""),
            rows.format("")
        )
    }

    fn method(&self, page: &mut Page) {
        let method = &self.atlas.method;
        page.heading("Method and stability");
        page.paragraph(text![
            "The title and the opening sentences of each issue, without logs or code, were embedded \
             with ",
            Text::strong(&method.model),
            format!(
                ". UMAP reduced the {} to 5 dimensions, from neighbourhoods of {}, and HDBSCAN found \
                 the dense groups of {} or more. An outlier then joined its neighbours' cluster if it \
                 lay within that cluster's reach. Ward's method merged the clusters' centres into classes. The map is \
                 a second reduction, to 2 dimensions: nearness on it has meaning, while long \
                 distances, areas and directions have none.",
                counted(method.distinct_texts, "different text"),
                method.neighbours,
                method.min_cluster_size
            )
        ]);
        if let Some(table) = self.stability_table() {
            page.show(table);
        }
    }
}

/// `3. memory leak, ram` for a cluster, `Class 1: Memory` for a class, or the outliers' name.
fn title(profile: &Profile) -> String {
    match (profile.number, profile.class) {
        (Some(number), Some(_)) => format!("{number}. {}", profile.name),
        (Some(number), None) => format!("Class {number}: {}", profile.name),
        (None, _) => capitalised(&profile.name),
    }
}

/// Only retained issues have a category.
fn retained(issues: &Selection) -> Selection {
    issues.with("retained", "true")
}

fn issue_link(point: &Point) -> Text {
    match point.title.trim() {
        "" => Text::link(point.key.to_string(), links::issue(&point.key)),
        title => Text::link(title, links::issue(&point.key)),
    }
}
