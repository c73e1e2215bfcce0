use std::fmt;

/// An error returned by a node. The node fails, and the host receives a [`Fault`](crate::Fault).
///
/// Any error type converts into it with `?`, and so do strings.
///
/// # Examples
///
/// ```
/// # use bt_core::prelude::*;
/// # use bt_core::testing::NodeTest;
/// struct Torch;
///
/// #[node_executor(action)]
/// fn light_torch(ctx: &Context) -> NodeResult {
///     ctx.component::<Torch>().ok_or("the agent has no torch")?;
///     Ok(Status::Success)
/// }
///
/// let fault = NodeTest::new::<LightTorch>("{}").tick(0.1).unwrap_err();
/// assert_eq!(fault.message(), "the agent has no torch");
/// ```
pub struct NodeError(Option<Box<Message>>);

/// The extra box lets a `NodeResult` fit in two registers.
struct Message(String);

impl NodeError {
    /// A bound field has no value and no fallback. The node fails without a fault.
    pub(crate) const NO_VALUE: NodeError = NodeError(None);

    /// Creates an error with the given message.
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        NodeError(Some(Box::new(Message(message.to_string()))))
    }

    pub(crate) fn into_fault_message(self) -> Option<String> {
        self.0.map(|message| message.0)
    }
}

impl<'e, E: Into<Box<dyn std::error::Error + 'e>>> From<E> for NodeError {
    #[cold]
    fn from(error: E) -> Self {
        NodeError::new(error.into())
    }
}

impl fmt::Display for NodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_ref().map_or("a bound field has no value", |message| &message.0))
    }
}

impl fmt::Debug for NodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NodeError").field(&self.to_string()).finish()
    }
}
