use hyper::StatusCode;

/// The reason why a request failed. The page shows the message unchanged.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

pub(crate) type Answer<T> = Result<T, Refusal>;

impl Refusal {
    /// Creates an error for an invalid request.
    pub fn new(message: impl Into<String>) -> Refusal {
        Refusal::with_status(StatusCode::BAD_REQUEST, message)
    }

    /// Creates an error for a request that breaks a safety rule.
    pub fn forbidden(message: impl Into<String>) -> Refusal {
        Refusal::with_status(StatusCode::FORBIDDEN, message)
    }

    pub fn with_status(status: StatusCode, message: impl Into<String>) -> Refusal {
        Refusal { status, message: message.into() }
    }
}
