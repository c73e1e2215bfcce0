use serde::{Deserialize, Serialize};

/// Which running branches a node aborts when its condition changes.
///
/// A node with an abort type is called an *observer*: its condition is checked again while other
/// nodes run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AbortType {
    /// Aborts nothing. The condition is checked only when the node starts.
    #[default]
    None,
    /// Aborts the node's own branch when the condition becomes false. Written `self` in files.
    #[serde(rename = "self")]
    SelfBranch,
    /// Aborts lower-priority branches of the Selectors above the node when the condition becomes
    /// true.
    LowerPriority,
    /// Both `self` and `lower-priority`.
    Both,
}

impl AbortType {
    /// Every abort type.
    pub const ALL: [AbortType; 4] = [Self::None, Self::SelfBranch, Self::LowerPriority, Self::Both];

    /// Returns the name in tree files.
    pub fn name(self) -> &'static str {
        ["none", "self", "lower-priority", "both"][self as usize]
    }

    /// Returns `true` for `self` and `both`.
    pub fn aborts_self(self) -> bool {
        matches!(self, Self::SelfBranch | Self::Both)
    }

    /// Returns `true` for `lower-priority` and `both`.
    pub fn aborts_lower_priority(self) -> bool {
        matches!(self, Self::LowerPriority | Self::Both)
    }

    /// Returns the abort type that aborts everything that either one does.
    pub(crate) fn union(self, other: AbortType) -> AbortType {
        Self::ALL[self as usize | other as usize]
    }
}
