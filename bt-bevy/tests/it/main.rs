//! Tests on a real `App`, in one binary so that they link once.

mod ai_kit;
mod assets;
mod editor;
mod entities;
mod forms;
mod hecs_world;
mod lifecycle;
mod mirrors;
mod nodes;
mod parallel;
mod portable;
mod projects;
mod rates;
mod reload;
mod saving;
mod sleep;
mod sources;
mod support;
mod world_access;
