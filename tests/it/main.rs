//! End-to-end tests, in one binary so that they link once.

mod formats;
mod properties;
mod random;
mod reference;
mod reload;
mod saving;
mod support;
