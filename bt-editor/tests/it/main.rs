//! The editor's server as its page uses it, and the page itself in a browser.

mod browser;
mod client;
mod editing;
mod game;
mod safety;
mod simulation;
