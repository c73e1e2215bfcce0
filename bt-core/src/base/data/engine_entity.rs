//! Knows the entity types of hecs and Bevy, so that those in a node's state are remapped too.
//!
//! Each writes its bits as a bare `u64`, the same bits that [`Entity`](crate::Entity) has for it. Only
//! the type's name tells it from a number, and a name needs no dependency on any version of either.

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
