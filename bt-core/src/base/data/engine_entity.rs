//! Recognizes the entity types of hecs and Bevy, so that those in a node's state are remapped too.
//!
//! Both serialize as a bare `u64`, with the same bits as [`Entity`](crate::Entity). Only the type's
//! name distinguishes them from numbers, and matching the name needs no dependency on either crate.

/// Returns whether a name from `type_name` is that of such an entity, or of a pointer to one.
pub(super) fn is_engine_entity(mut name: &str) -> bool {
    loop {
        let in_pointer = ["alloc::boxed::Box<", "alloc::sync::Arc<"]
            .iter()
            .find_map(|pointer| name.strip_prefix(pointer)?.strip_suffix('>'));
        match name.strip_prefix('&').or(in_pointer) {
            Some(inner) => name = inner,
            None => break,
        }
    }
    (name.starts_with("hecs::") || name.starts_with("bevy_ecs::")) && name.ends_with("::Entity")
}
