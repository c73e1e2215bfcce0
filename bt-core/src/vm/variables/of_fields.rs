//! The type and options that `Key` and `Out` fields imply for a variable.

use std::collections::BTreeSet;

use crate::base::names::fold;
use crate::{Text, Value, ValueType};

#[derive(Clone, Debug, Default)]
pub(crate) struct OfFields {
    /// The type that they expect. It is `Any` if they differ.
    pub value_type: Option<ValueType>,
    /// The names and aliases of their enums' options. Declared options take precedence.
    pub options: Vec<Text>,
    /// Other strings that the tree itself uses for it. They only cause a warning, so that existing
    /// trees keep running.
    pub tolerated: BTreeSet<Text>,
}

impl OfFields {
    pub fn add_type(&mut self, wanted: ValueType) {
        if wanted != ValueType::Any && *self.value_type.get_or_insert(wanted) != wanted {
            self.value_type = Some(ValueType::Any);
        }
    }

    pub fn add_options(&mut self, options: &[String]) {
        for option in options {
            if !self.options.iter().any(|known| **known == **option) {
                self.options.push(option.as_str().into());
            }
        }
    }

    /// Returns whether `text` is allowed. Enums accept loose spellings, and editors write an unset
    /// string as empty.
    pub fn admits(&self, text: &str) -> bool {
        let mut options = self.options.iter();
        self.options.is_empty()
            || text.is_empty()
            || options.clone().any(|option| &**option == text)
            || {
                let folded = fold(text);
                options.any(|option| fold(option) == folded)
            }
    }

    /// Returns the options if `value` violates them, or else an empty slice.
    #[inline]
    pub fn refusing(&self, value: &Value) -> &[Text] {
        if value.as_str().is_none_or(|text| self.admits(text) || self.tolerated.contains(text)) {
            &[]
        } else {
            &self.options
        }
    }
}
