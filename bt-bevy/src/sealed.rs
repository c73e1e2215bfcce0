//! Keeps the extension traits to these types, so that the traits can gain methods.

pub trait Sealed {}

impl Sealed for bevy_app::App {}
impl Sealed for bevy_ecs::entity::Entity {}
impl Sealed for bevy_ecs::system::EntityCommands<'_> {}
impl Sealed for bevy_ecs::world::EntityWorldMut<'_> {}
impl Sealed for bt_core::Context<'_> {}
impl Sealed for bt_core::Entity {}
