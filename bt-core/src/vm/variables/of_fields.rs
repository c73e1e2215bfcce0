//! What the `Key`s and `Out`s that name a variable say of it.

use std::collections::BTreeSet;

use crate::base::names::fold;
use crate::{Text, Value, ValueType};

#[derive(Clone, Debug, Default)]
pub(crate) struct OfFields {
    /// The type that they expect. It is `Any` if they differ.
    pub value_type: Option<ValueType>,
    /// The names and aliases of their enums' options. Declared options count in place of these.
    pub options: Vec<Text>,
    /// Other texts that the tree itself has for it. They get a warning, since such trees have always run.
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

    /// An enum reads loose spellings, and editors write a string that has no value as empty.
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

    /// Returns the options to refuse a value by, or none if it is admitted.
    #[inline]
    pub fn refusing(&self, value: &Value) -> &[Text] {
        if value.as_str().is_none_or(|text| self.admits(text) || self.tolerated.contains(text)) {
            &[]
        } else {
            &self.options
        }
    }
}
