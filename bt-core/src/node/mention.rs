/// What a name in a node's config stands for. [`Loader::mention`](crate::Loader::mention) takes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mention {
    /// A variable that the node reads by name. It is warned of if it is unknown, and a slip away from a declared one.
    Variable,
    /// Plain text in a field that is meant to be bound. It is warned of if it is a variable's name.
    UnboundText,
    /// An event that the node raises. It is warned of if nothing waits for it, and it is a slip away from an awaited one.
    RaisedEvent,
    /// An event that the node waits for.
    AwaitedEvent,
}
