//! What a screening reads of repositories: their facts, README, closed issues and files.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;

use super::graphql::{Count, Named, Nodes, batch, repository_field};
use super::page_size::PageSize;
use super::{Client, Error, Result, Target, rest};
use crate::domain::pseudonym::without_mentions;
use crate::domain::repository::Repository;
use crate::redact::redact;

const FACTS: &str = "nameWithOwner databaseId url description primaryLanguage { name } \
    repositoryTopics(first: 20) { nodes { topic { name } } } stargazerCount isFork isArchived \
    hasIssuesEnabled pushedAt closed: issues(states: CLOSED) { totalCount } \
    latest: issues(first: 1, orderBy: {field: UPDATED_AT, direction: DESC}) { nodes { updatedAt } }";

const CLOSED_TITLES: &str = "issues(states: CLOSED, first: 100, \
    orderBy: {field: CREATED_AT, direction: DESC}) { nodes { title } }";

/// Reads many repositories, and remembers how many GitHub manages in a request.
pub struct Reader {
    facts: PageSize,
    files: PageSize,
}

/// The files and folders of a repository's default branch.
#[derive(Default, Deserialize)]
pub struct Tree {
    #[serde(rename = "tree")]
    pub entries: Vec<TreeEntry>,
    pub truncated: bool,
}

#[derive(Deserialize)]
pub struct TreeEntry {
    pub path: String,
    /// Absent for a folder or a submodule.
    pub size: Option<u64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FactsNode {
    name_with_owner: String,
    database_id: i64,
    url: String,
    description: Option<String>,
    primary_language: Option<Named>,
    repository_topics: Nodes<TopicNode>,
    stargazer_count: u32,
    is_fork: bool,
    is_archived: bool,
    has_issues_enabled: bool,
    pushed_at: Option<Timestamp>,
    closed: Count,
    latest: Nodes<Updated>,
}

#[derive(Deserialize)]
struct TopicNode {
    topic: Named,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Updated {
    updated_at: Timestamp,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            // Three connections each, so one point.
            facts: PageSize::up_to(49),
            files: PageSize::up_to(50),
        }
    }
}

impl Reader {
    /// The facts of the first of `names`, as many as fit in a request; or why there are none.
    pub fn facts(
        &mut self,
        client: &mut Client,
        names: &[&str],
    ) -> Result<Vec<Result<Repository>>> {
        let field = |name: &&str| format!("{} {{ {FACTS} }}", repository_field(name));
        let nodes = batch::<_, FactsNode>(client, &mut self.facts, names, field)?;
        let read = |(node, name): (Option<FactsNode>, &&str)| match node {
            Some(node) => Ok(Ok(node.into_repository())),
            None => match rest::why_missing(client, &Target::named(name))? {
                error @ Error::Failed(_) => Err(error),
                error => Ok(Err(error)),
            },
        };
        nodes.into_iter().zip(names).map(read).collect()
    }

    /// The text of each of `paths`; `None` for one that is gone, binary or cut short.
    pub fn files(
        &mut self,
        client: &mut Client,
        repo: &str,
        paths: &[&str],
    ) -> Result<Vec<Option<String>>> {
        #[derive(Deserialize)]
        struct Holder {
            object: Option<Blob>,
        }
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        struct Blob {
            text: Option<String>,
            is_truncated: bool,
        }
        let field = |path: &&str| {
            format!(
                "{} {{ object(expression: {}) {{ ... on Blob {{ text isTruncated }} }} }}",
                repository_field(repo),
                json!(format!("HEAD:{path}"))
            )
        };
        let text = |holder: Option<Holder>| holder?.object.filter(|blob| !blob.is_truncated)?.text;
        let mut texts = Vec::new();
        while texts.len() < paths.len() {
            let found = batch(client, &mut self.files, &paths[texts.len()..], field)?;
            texts.extend(found.into_iter().map(text));
        }
        Ok(texts)
    }
}

/// The README that GitHub shows on the repository's page.
pub fn readme(client: &mut Client, repo: &str) -> Result<Option<String>> {
    match client.get_raw(&format!("repos/{repo}/readme")) {
        Err(Error::NotFound) => Ok(None),
        other => Ok(Some(publishable(&other?))),
    }
}

/// The titles of the 100 newest closed issues.
pub fn closed_titles(client: &mut Client, repo: &str) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Holder {
        issues: Nodes<Titled>,
    }
    #[derive(Deserialize)]
    struct Titled {
        title: String,
    }
    let field = |name: &&str| format!("{} {{ {CLOSED_TITLES} }}", repository_field(name));
    let found = batch::<_, Holder>(client, &mut PageSize::up_to(1), &[repo], field)?;
    let issues = found
        .into_iter()
        .flatten()
        .flat_map(|holder| holder.issues.nodes);
    Ok(issues.map(|issue| publishable(&issue.title)).collect())
}

pub fn tree(client: &mut Client, repo: &str) -> Result<Tree> {
    match client.get(&format!("repos/{repo}/git/trees/HEAD?recursive=1")) {
        Err(Error::NotFound | Error::NoCommits) => Ok(Tree::default()),
        other => other,
    }
}

/// A screening's files are committed, so its texts hold no token, e-mail address or @mention.
fn publishable(text: &str) -> String {
    without_mentions(&redact(text))
}

impl FactsNode {
    fn into_repository(self) -> Repository {
        let topics = self.repository_topics.nodes.into_iter();
        Repository {
            name: self.name_with_owner,
            github_id: self.database_id,
            url: self.url,
            description: (self.description).map(|text| publishable(&text)),
            language: self.primary_language.map(|language| language.name),
            topics: topics.map(|node| node.topic.name).collect(),
            stars: self.stargazer_count,
            fork: self.is_fork,
            archived: self.is_archived,
            issues_enabled: self.has_issues_enabled,
            closed_issues: self.closed.total_count,
            last_issue_activity: self.latest.nodes.first().map(|issue| issue.updated_at),
            last_push: self.pushed_at,
        }
    }
}
