//! Runs the `bt` command as a user does.

mod formats;
mod rules;
mod saving;
