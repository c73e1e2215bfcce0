//! Responds to one request, with a file of the page or the result of an API call.

use std::sync::Arc;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use include_dir::{Dir, include_dir};

use super::READ_TIMEOUT;
use super::guard::Guard;
use crate::api::Api;
use crate::refusal::{Answer, Refusal};

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/page");
const MAX_BODY_BYTES: usize = 32 << 20;
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'; require-trusted-types-for 'script'";

type Reply = Response<Full<Bytes>>;

pub(super) async fn to(request: Request<Incoming>, guard: &Guard, api: Arc<Api>) -> Reply {
    route(request, guard, api).await.unwrap_or_else(|refusal| {
        let mut reply = reply("text/plain; charset=utf-8", refusal.message);
        *reply.status_mut() = refusal.status;
        reply
    })
}

async fn route(request: Request<Incoming>, guard: &Guard, api: Arc<Api>) -> Answer<Reply> {
    let (head, body) = request.into_parts();
    guard.check_sender(&head.headers)?;
    let Some(path) = guard.admit(head.uri.path()) else { return Ok(wrong_token(&api.address.run)) };
    match (head.method, path.strip_prefix("/api/")) {
        (Method::POST, Some(name)) => {
            let (name, body) = (name.to_string(), read(body).await?);
            let answer = tokio::task::spawn_blocking(move || api.call(&name, &body)).await;
            let failed = |error| {
                Refusal::with_status(
                    StatusCode::INTERNAL_SERVER_ERROR,
                    format!("The editor failed: {error}"),
                )
            };
            Ok(reply("application/json", answer.map_err(failed)??))
        }
        (Method::GET | Method::HEAD, None) if path.is_empty() => Ok(redirect(&guard.url())),
        (Method::GET | Method::HEAD, None) => page_file(&path[1..]),
        _ => Err(Refusal::with_status(
            StatusCode::METHOD_NOT_ALLOWED,
            "That method is not allowed at this address.",
        )),
    }
}

async fn read(body: Incoming) -> Answer<Bytes> {
    let too_large = || {
        let message = format!("A request can be at most {} MiB.", MAX_BODY_BYTES >> 20);
        Refusal::with_status(StatusCode::PAYLOAD_TOO_LARGE, message)
    };
    if body.size_hint().lower() > MAX_BODY_BYTES as u64 {
        return Err(too_large());
    }
    match tokio::time::timeout(READ_TIMEOUT, Limited::new(body, MAX_BODY_BYTES).collect()).await {
        Ok(Ok(whole)) => Ok(whole.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        _ => Err(Refusal::new("The request is incomplete.")),
    }
}

fn page_file(name: &str) -> Answer<Reply> {
    let wanted = if name.is_empty() { "index.html" } else { name };
    let missing = || Refusal::with_status(StatusCode::NOT_FOUND, "The page has no such file.");
    let content_type = match wanted.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("js") => "text/javascript; charset=utf-8",
        _ => return Err(missing()),
    };
    Ok(reply(content_type, PAGE.get_file(wanted).ok_or_else(missing)?.contents()))
}

/// Rejects a request, and sends the run's id so that a page from an earlier run can compute the new
/// token. The id is random, and useless without the secret.
fn wrong_token(run: &str) -> Reply {
    let mut reply =
        reply("text/plain; charset=utf-8", "Open the whole address that the editor printed.");
    *reply.status_mut() = StatusCode::FORBIDDEN;
    if let Ok(run) = HeaderValue::from_str(run) {
        reply.headers_mut().insert("bt-run", run);
    }
    reply
}

/// Redirects to the address with a trailing slash, without which relative URLs lose the token.
fn redirect(url: &str) -> Reply {
    let mut reply = reply("text/plain", "");
    *reply.status_mut() = StatusCode::TEMPORARY_REDIRECT;
    reply.headers_mut().extend(HeaderValue::from_str(url).ok().map(|url| (header::LOCATION, url)));
    reply
}

fn reply(content_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    reply
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    reply
}
