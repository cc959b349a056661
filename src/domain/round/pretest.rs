//! The outcome of a query's pre-test.

use serde::{Deserialize, Serialize};

use super::decision::Decision;
use super::{Round, Search};

/// One variant of a query, as the keyword matrix lists it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pretest {
    pub round: String,
    #[serde(flatten)]
    pub search: Search,
    pub fictional: bool,
    pub tested: usize,
    pub related: usize,
    pub noise: usize,
    pub decision: PretestDecision,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PretestDecision {
    /// A hit is unlabelled or disputed.
    Pending,
    Accepted,
    /// More than half of the hits are noise.
    Rejected,
}

impl PretestDecision {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
        }
    }
}

impl Pretest {
    /// `None` for a round of another kind.
    pub fn of(round: &Round, decisions: &[Decision]) -> Option<Self> {
        let count = |verdict| decisions.iter().filter(|d| d.included == verdict).count();
        let (tested, noise) = (decisions.len(), count(Some(false)));
        Some(Self {
            round: round.name.clone(),
            search: round.search()?.clone(),
            fictional: round.fictional,
            tested,
            related: count(Some(true)),
            noise,
            decision: if count(None) > 0 {
                PretestDecision::Pending
            } else if 2 * noise > tested {
                PretestDecision::Rejected
            } else {
                PretestDecision::Accepted
            },
        })
    }
}
