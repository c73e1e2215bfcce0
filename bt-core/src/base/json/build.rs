//! Builds JSON objects whose keys keep their order.

use super::{Json, JsonKind, Member};

/// An object under construction.
#[derive(Clone, Default)]
pub(crate) struct Object(Vec<Member>);

/// An [`Object`] with these members, as in `object! { "type": "string" }`.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::base::json::Object::default()$(.with($key, $value))*
    };
}
pub(crate) use object;

impl Object {
    /// Sets a member. An existing member keeps its position.
    pub(crate) fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        match self.0.iter_mut().find(|member| member.key == key) {
            Some(member) => member.value = value.into(),
            None => self.0.push(Member::new(key, value)),
        }
        self
    }

    pub(crate) fn with_optional(self, key: &str, value: Option<impl Into<Json>>) -> Self {
        match value {
            Some(value) => self.with(key, value),
            None => self,
        }
    }

    /// Sets a member, unless its value is empty.
    pub(crate) fn with_filled(self, key: &str, value: impl Into<Json>) -> Self {
        self.with_optional(key, Some(value.into()).filter(|value| !value.is_blank()))
    }
}

impl From<Object> for Json {
    fn from(mut object: Object) -> Json {
        object.0.shrink_to_fit();
        JsonKind::Object(object.0).into()
    }
}

impl<K: Into<String>, V: Into<Json>> FromIterator<(K, V)> for Object {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(members: I) -> Self {
        Object(members.into_iter().map(|(key, value)| Member::new(key, value)).collect())
    }
}
