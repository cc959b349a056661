//! Which MLOps and LLMOps tools projects use, and which their reporters name.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::domain::issue::{IssueKey, Place};

/// What one repository's workflows and manifests showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inspection {
    pub repo: String,
    pub date: Date,
    pub files_read: usize,
    /// Whether some workflows or manifests were not read, for their number or their size.
    pub partial: bool,
    pub evidence: Vec<FileEvidence>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEvidence {
    pub tool: String,
    pub source: FileKind,
    pub path: String,
    /// The number and the text of the line that names the tool; absent for the tool's own file.
    pub line: Option<usize>,
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    Workflow,
    Manifest,
    /// A file or folder that only the tool makes.
    ToolFile,
}

/// An issue whose author names a tool.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReporterMention {
    pub tool: String,
    pub issue: IssueKey,
    pub place: Place,
    pub text: String,
}

/// Projects and reporters apart: neither says anything of the other.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolFindings {
    /// One row per tool of the lexicon, in its order.
    pub usage: Vec<ToolUsage>,
    /// Every inspected repository that the study has not dropped, those that use no tool included.
    pub projects: Vec<Inspection>,
    /// The other inspected repositories, which `usage` does not count.
    pub dropped: Vec<Inspection>,
    /// How many issues were read for mentions.
    pub issues_read: usize,
    /// One entry per issue and tool, by repository and number.
    pub reporters: Vec<ReporterMention>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ToolUsage {
    pub tool: String,
    pub kind: String,
    /// How many of the `projects` use it.
    pub projects: usize,
    /// How many issues' authors name it.
    pub issues: usize,
}

impl Inspection {
    pub fn uses(&self, tool: &str) -> bool {
        self.evidence.iter().any(|evidence| evidence.tool == tool)
    }

    /// The tools in use, each once, in alphabetical order.
    pub fn tools(&self) -> Vec<&str> {
        let mut tools: Vec<&str> = self.evidence.iter().map(|e| e.tool.as_str()).collect();
        tools.sort_unstable();
        tools.dedup();
        tools
    }
}
