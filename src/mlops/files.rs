//! The tools that a repository's workflows and manifests use.

use anyhow::{Context, Result};
use itertools::Itertools;
use regex::{Regex, RegexBuilder};

use crate::domain::protocol::repositories::Tool;
use crate::domain::repository::{FileEvidence, FileKind};
use crate::redact::redact;

/// In lower case. Lock files are left out, since they list what dependencies depend on.
const MANIFESTS: [&str; 16] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pipfile",
    "package.json",
    "cargo.toml",
    "go.mod",
    "gemfile",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "libs.versions.toml",
    "package.swift",
    "pubspec.yaml",
    "pixi.toml",
    "tox.ini",
];

/// Folders of other projects' code.
const FOREIGN: [&str; 9] = [
    "node_modules",
    "site-packages",
    "vendor",
    "vendored",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
    "external",
];

/// Keys whose values are prose or labels, in which a tool's name shows no use.
const LABEL_KEYS: [&str; 5] = ["name", "description", "keywords", "summary", "classifiers"];

const MAX_LINE_BYTES: usize = 200;

pub struct FileScanner<'a> {
    /// Each tool, with the pattern of its packages if it has any.
    tools: Vec<(&'a Tool, Option<Regex>)>,
}

/// Whether the file at `path` is read, and as what.
pub fn file_kind(path: &str) -> Option<FileKind> {
    let path = path.to_lowercase();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let is_yaml = name.ends_with(".yml") || name.ends_with(".yaml");
    let is_action = folder.starts_with(".github/actions/") && name.starts_with("action.");
    if is_yaml && (folder == ".github/workflows" || is_action) {
        return Some(FileKind::Workflow);
    }
    let lists_requirements = (name.contains("requirements") || folder.ends_with("requirements"))
        && (name.ends_with(".txt") || name.ends_with(".in"));
    let is_environment = ["environment", "conda", "compose", "docker-compose"]
        .iter()
        .any(|start| name.starts_with(start));
    let is_manifest = MANIFESTS.contains(&name)
        || lists_requirements
        || (is_yaml && is_environment)
        || name.starts_with("dockerfile")
        || name.ends_with(".dockerfile");
    (is_manifest && !is_foreign(&path)).then_some(FileKind::Manifest)
}

impl<'a> FileScanner<'a> {
    pub fn new(tools: &'a [Tool]) -> Result<Self> {
        let compile = |tool: &'a Tool| {
            let pattern = (!tool.packages.is_empty()).then(|| package_pattern(&tool.packages));
            let failed = || format!("cannot use the packages of the tool {}", tool.name);
            Ok((tool, pattern.transpose().with_context(failed)?))
        };
        Ok(Self {
            tools: tools.iter().map(compile).collect::<Result<_>>()?,
        })
    }

    /// The first of `paths` that is each tool's own file or folder.
    pub fn tool_files(&self, paths: &[&str]) -> Vec<FileEvidence> {
        let own_file = |tool: &Tool| {
            let is_own = |path: &&&str| {
                let name = path.rsplit('/').next().unwrap_or(path);
                tool.files.iter().any(|file| file == name || file == **path) && !is_foreign(path)
            };
            Some(FileEvidence {
                tool: tool.name.clone(),
                source: FileKind::ToolFile,
                path: (*paths.iter().find(is_own)?).to_owned(),
                line: None,
                text: None,
            })
        };
        self.tools
            .iter()
            .filter_map(|(tool, _)| own_file(tool))
            .collect()
    }

    /// The first line of `text` that uses each tool.
    pub fn scan(&self, path: &str, source: FileKind, text: &str) -> Vec<FileEvidence> {
        let lines = lines_in_force(text);
        let first_use = |(tool, pattern): &(&Tool, Option<Regex>)| {
            let pattern = pattern.as_ref()?;
            let (number, line) = lines.iter().find(|(_, line)| pattern.is_match(line))?;
            let line = redact(line);
            Some(FileEvidence {
                tool: tool.name.clone(),
                source,
                path: path.to_owned(),
                line: Some(*number),
                text: Some(line[..line.floor_char_boundary(MAX_LINE_BYTES)].to_owned()),
            })
        };
        self.tools.iter().filter_map(first_use).collect()
    }
}

/// A package as a whole name or as the start of a longer one: `mlflow` finds `mlflow-skinny` and
/// `@mlflow/core`, and not `not-mlflow` or `mlflowish`. `-`, `_` and `.` are alike, as on PyPI.
fn package_pattern(packages: &[String]) -> Result<Regex, regex::Error> {
    let spelled = |package: &String| {
        package
            .split(['-', '_', '.'])
            .map(regex::escape)
            .join("[-_.]")
    };
    let names = packages.iter().map(spelled).join("|");
    let pattern = format!("(?:^|[^a-z0-9_-])(?:{names})(?:$|[^a-z0-9])");
    RegexBuilder::new(&pattern).case_insensitive(true).build()
}

/// The numbered lines without comments, and without the keys that only label or describe.
fn lines_in_force(text: &str) -> Vec<(usize, &str)> {
    let mut lines = Vec::new();
    // What ends the comment or the label that an earlier line left open.
    let mut closer: Option<&str> = None;
    for (number, line) in (1..).zip(text.lines()) {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            continue;
        }
        let line = without_comment(line);
        let (key, value) = line.split_once([':', '=']).unwrap_or_default();
        let is_label = LABEL_KEYS.contains(&key.trim_matches(['-', ' ', '"', '\'']));
        let open = |text: &str, start: &str, end: &'static str| {
            (text.starts_with(start) && !text[start.len()..].contains(end)).then_some(end)
        };
        if is_label {
            closer = open(value.trim(), "[", "]").or(open(value.trim(), "\"\"\"", "\"\"\""));
        } else if line.starts_with("/*") || line.starts_with("<!--") {
            closer = open(line, "/*", "*/").or(open(line, "<!--", "-->"));
        } else if !line.is_empty() {
            lines.push((number, line));
        }
    }
    lines
}

/// A comment's mark starts the line or follows a space, which that of an address does not.
fn without_comment(line: &str) -> &str {
    let is_mark = |&(at, _): &(usize, &str)| at == 0 || line[..at].ends_with([' ', '\t']);
    let starts = ["#", "//"].map(|mark| line.match_indices(mark).find(is_mark));
    let end = starts.into_iter().flatten().map(|(at, _)| at).min();
    line[..end.unwrap_or(line.len())].trim()
}

fn is_foreign(path: &str) -> bool {
    let is_named = |folder: &str| FOREIGN.iter().any(|name| folder.eq_ignore_ascii_case(name));
    path.split('/').any(is_named)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_of_use(text: &str) -> Option<usize> {
        let tools =
            [toml::from_str("name = 'c'\nkind = ''\npackages = ['comet-ml', 'dvc']").unwrap()];
        let found = FileScanner::new(&tools)
            .unwrap()
            .scan("f", FileKind::Manifest, text);
        found.first()?.line
    }

    #[test]
    fn a_package_counts_in_each_spelling() {
        for text in [
            "Comet_ML>=3",
            "dvc[s3]==3.1  # storage",
            "dvc-s3",
            "dependencies = [\"numpy\", \"dvc\"]",
            "    \"@dvc/core\": \"^1\"",
            "  - run: pip install x && dvc pull",
            "git+https://host/org/dvc.git#egg=x",
        ] {
            assert_eq!(line_of_use(&format!("numpy\r\n{text}")), Some(2), "{text}");
        }
    }

    #[test]
    fn comments_labels_and_longer_words_do_not() {
        for text in [
            "# dvc was removed",
            "numpy  # not dvc",
            "// implementation 'dvc'",
            "<!--\n<id>dvc</id>\n-->",
            "advcounter\ndvcs\nno-dvc",
            "  - name: Compare with dvc",
            "\"description\": \"Like dvc\",",
            "keywords = [\n  \"dvc\",\n]",
        ] {
            assert_eq!(line_of_use(text), None, "{text}");
        }
        assert_eq!(line_of_use("keywords = [\n\"x\"]\ndvc"), Some(3));
    }

    #[test]
    fn a_projects_own_workflows_and_manifests_are_read() {
        assert_eq!(
            file_kind(".github/workflows/ci.yaml"),
            Some(FileKind::Workflow)
        );
        for path in [
            "tools/eval/requirements-dev.txt",
            "requirements/test.txt",
            "a/Dockerfile.cuda",
            "Cargo.toml",
        ] {
            assert_eq!(file_kind(path), Some(FileKind::Manifest), "{path}");
        }
        for path in [
            "third_party/x/setup.py",
            "package-lock.json",
            "README.md",
            "docs/ci.yml",
        ] {
            assert_eq!(file_kind(path), None, "{path}");
        }
    }
}
