//! Accepts requests only from a page that was opened at the printed address.

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};

use super::Address;
use crate::refusal::{Answer, Refusal};

pub(super) struct Guard {
    token: String,
    port: u16,
}

impl Guard {
    pub fn new(address: &Address) -> Guard {
        Guard { token: address.token(), port: address.port }
    }

    /// Returns the page's address. The token starts the path, so that relative URLs include it.
    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.token)
    }

    /// Rejects a request that comes from another site.
    pub fn check_sender(&self, headers: &HeaderMap) -> Answer<()> {
        // Any other host name that resolves to this machine could be DNS rebinding.
        let hosts: Vec<_> = headers.get_all(HOST).iter().map(|host| host.to_str().ok()).collect();
        let host = match hosts[..] {
            [Some(host)] if self.is_own(host) => host,
            _ => return Err(Refusal::forbidden("This server answers only to its own address.")),
        };
        if headers.get_all(ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
            return Err(Refusal::forbidden("This server answers only to its own page."));
        }
        Ok(())
    }

    /// Returns the rest of the path if it starts with the token.
    pub fn admit<'p>(&self, path: &'p str) -> Option<&'p str> {
        let path = path.strip_prefix('/').unwrap_or(path);
        let (token, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        is_equal_in_constant_time(token, &self.token).then_some(rest)
    }

    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.rsplit_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }
}

fn is_equal_in_constant_time(a: &str, b: &str) -> bool {
    let difference =
        a.bytes().zip(b.bytes()).fold(0, |all, (a, b)| std::hint::black_box(all | (a ^ b)));
    a.len() == b.len() && difference == 0
}
