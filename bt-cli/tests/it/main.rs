//! Runs the `bt` command as a user does.

mod edit;
mod formats;
mod rules;
mod running;
mod saving;
