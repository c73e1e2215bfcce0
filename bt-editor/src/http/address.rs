//! The server's port and token, chosen so that a page of an earlier run can find this one.
//!
//! Each run has a new token, so a program that takes the port between runs only learns an expired
//! one. The token is a digest of a persistent secret, which pages keep, and the run's public id.

use std::io;
use std::net::{Ipv4Addr, TcpListener};

use serde::{Deserialize, Serialize};

use crate::digest::{digest, random};
use crate::store::Store;

const RECORD: &str = "address-1.json";
/// A game and `bt edit` may serve one folder at once.
const MAX_PORTS: usize = 4;

#[derive(Clone, Deserialize, Serialize)]
struct Lasting {
    secret: String,
    ports: Vec<u16>,
}

#[derive(Clone)]
pub(crate) struct Address {
    pub port: u16,
    pub run: String,
    lasting: Lasting,
}

impl Address {
    /// Listens on `port`. For 0 it prefers a port that this folder was served on before.
    pub fn bind(port: u16, store: &Store) -> io::Result<(TcpListener, Address)> {
        let lasting = match store.read(RECORD) {
            Some(lasting) => lasting,
            None => Lasting { secret: random()?, ports: Vec::new() },
        };
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let earlier = lasting.ports.iter().filter(|_| port == 0).find_map(|port| bind(*port).ok());
        let listener = earlier.map_or_else(|| bind(port), Ok).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot listen on port {port}: {error}"))
        })?;
        let port = listener.local_addr()?.port();
        Ok((listener, Address { port, run: random()?, lasting }))
    }

    pub fn secret(&self) -> &str {
        &self.lasting.secret
    }

    /// Returns this run's token. `page/api.js` computes the same value.
    pub fn token(&self) -> String {
        digest(format!("{} {} {}", self.secret(), self.port, self.run))
    }

    /// Makes the next run use this port and secret.
    pub fn remember(&self, store: &Store) -> io::Result<()> {
        let mut lasting = self.lasting.clone();
        if !lasting.ports.contains(&self.port) {
            lasting.ports.truncate(MAX_PORTS - 1);
            lasting.ports.push(self.port);
        }
        store.write(RECORD, &lasting)
    }
}
