//! Runs the `bt` command as a user does.

mod browser;
mod edit;
mod flags;
mod formats;
mod json_lines;
mod machines;
mod project;
mod rules;
mod running;
mod saving;
mod scenarios;
