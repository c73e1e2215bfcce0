//! Tests on a real `App`, in one binary so that they link once.

mod ai_kit;
mod ai_plugin;
mod assets;
mod columns;
mod editor;
mod entities;
mod forms;
mod hecs_world;
mod lifecycle;
mod mirrors;
mod nodes;
mod parallel;
mod params;
mod portable;
mod projects;
mod quickload;
mod rates;
mod reload;
mod saving;
mod sleep;
mod sources;
mod squads;
mod support;
mod system_actions;
mod world_access;
