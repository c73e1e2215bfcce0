/// The meaning of a name in a node's config, for [`Loader::mention`](crate::Loader::mention).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mention {
    /// A variable that the node reads by name. It causes a warning if it is unknown and close to a
    /// declared name.
    Variable,
    /// Plain text in a field that is usually bound. It causes a warning if it is the name of a
    /// variable.
    UnboundText,
    /// An event that the node raises. It causes a warning if no node waits for it and it is close
    /// to the name of an awaited event.
    RaisedEvent,
    /// An event that the node waits for.
    AwaitedEvent,
}
