use hyper::StatusCode;

/// Why a request was not carried out. The page shows the message as it is.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub status: StatusCode,
    pub message: String,
}

pub(crate) type Answer<T> = Result<T, Refusal>;

impl Refusal {
    /// The request cannot be carried out as it stands.
    pub fn new(message: impl Into<String>) -> Refusal {
        Refusal::with_status(StatusCode::BAD_REQUEST, message)
    }

    /// The request breaks a safety rule.
    pub fn forbidden(message: impl Into<String>) -> Refusal {
        Refusal::with_status(StatusCode::FORBIDDEN, message)
    }

    pub fn with_status(status: StatusCode, message: impl Into<String>) -> Refusal {
        Refusal { status, message: message.into() }
    }
}
