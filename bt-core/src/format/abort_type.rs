use serde::{Deserialize, Serialize};

/// What an observer interrupts when its answer changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AbortType {
    /// Nothing: it is looked at on entry only.
    #[default]
    None,
    /// Its own branch, when it stops holding. `self` in files.
    #[serde(rename = "self")]
    SelfBranch,
    /// Later branches of the Selectors above it, when it starts to hold.
    LowerPriority,
    /// Both of those.
    Both,
}

impl AbortType {
    /// Every abort type.
    pub const ALL: [AbortType; 4] = [Self::None, Self::SelfBranch, Self::LowerPriority, Self::Both];

    /// The name in tree files.
    pub fn name(self) -> &'static str {
        ["none", "self", "lower-priority", "both"][self as usize]
    }

    /// Whether it is `self` or `both`.
    pub fn aborts_self(self) -> bool {
        matches!(self, Self::SelfBranch | Self::Both)
    }

    /// Whether it is `lower-priority` or `both`.
    pub fn aborts_lower_priority(self) -> bool {
        matches!(self, Self::LowerPriority | Self::Both)
    }

    /// The abort type that interrupts what either does.
    pub(crate) fn union(self, other: AbortType) -> AbortType {
        Self::ALL[self as usize | other as usize]
    }
}
