//! Seals the extension traits, so that methods can be added to them later.

pub trait Sealed {}

impl Sealed for bevy_app::App {}
impl Sealed for bevy_ecs::entity::Entity {}
impl Sealed for bevy_ecs::system::EntityCommands<'_> {}
impl Sealed for bevy_ecs::world::EntityWorldMut<'_> {}
impl Sealed for bt_core::Context<'_> {}
impl Sealed for bt_core::Entity {}
