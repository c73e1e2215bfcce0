//! End-to-end tests, in one binary so that they link once.

mod api;
mod control;
mod crowds;
mod debugging;
mod entities;
mod expressions;
mod formats;
mod growth;
mod layers;
mod logging;
mod manual;
mod odds;
mod project;
mod properties;
mod random;
mod recipes;
mod reference;
mod reload;
mod saving;
mod scoring;
mod state_block;
mod tracing;
mod wide_choices;
