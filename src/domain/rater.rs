//! Who made a label.

use serde::{Deserialize, Serialize};

/// The kind of judge behind a label. Figures that rest on different kinds are never mixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RaterKind {
    Human,
    Model,
    Rule,
}
