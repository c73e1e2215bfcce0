//! Arrays, tuples and maps as fields.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasher, Hash};

use super::{Field, Loader, Setting, SettingKind};
use crate::base::names::{quote, suggest};
use crate::base::value::{MapKey, Spellings, for_each_tuple};
use crate::format::meta::FieldType;
use crate::{Diagnostic, Text, Value};

/// The associated constants of a collection of `T`.
macro_rules! as_its_items {
    () => {
        const RANGE: Option<(f64, f64)> = T::RANGE;
        const WRITES: bool = T::WRITES;
        const VARIABLE_OPTIONS: Spellings = T::VARIABLE_OPTIONS;
    };
}

impl<T: Field, const N: usize> Field for [T; N] {
    type Literal = [T::Literal; N];
    as_its_items!();

    fn field_type() -> FieldType {
        FieldType::Tuple { items: vec![T::field_type(); N] }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        Vec::load(setting, loader)?.try_into().ok().or_else(|| loader.mismatch(setting))
    }
}

macro_rules! tuple {
    ($($type:ident $item:ident),+) => {
        impl<$($type: Field),+> Field for ($($type,)+) {
            type Literal = ($($type::Literal,)+);
            const WRITES: bool = $($type::WRITES)||+;

            fn field_type() -> FieldType {
                FieldType::Tuple { items: vec![$($type::field_type()),+] }
            }

            fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
                let SettingKind::List(items) = &setting.kind else { return loader.mismatch(setting) };
                let [$($item),+] = &items[..] else { return loader.mismatch(setting) };
                // Load every item before failing, so that all errors are reported.
                $(let $item = $type::load($item, loader);)+
                Some(($($item?,)+))
            }
        }
    };
}

for_each_tuple!(tuple);

fn load_map<K: MapKey, T: Field, M: FromIterator<(K, T)>>(
    setting: &Setting,
    loader: &mut Loader,
) -> Option<M> {
    let mut seen = BTreeMap::new();
    let mut entry = |(name, item): &(Text, Setting)| {
        let read = || Value::from(name.clone()).to::<K>();
        let Some(key) = read() else {
            let message = format!("{} is not a valid key for this field", quote(name));
            let help = suggest(name, K::SHAPE.options().iter().map(|(option, _)| *option));
            let error = Diagnostic::error("unknown-option", message).with_optional_help(help);
            loader.report(item.span, error);
            return None;
        };
        // Two different spellings may name the same option.
        if let Some(first) = seen.insert(read()?.into().to::<Text>(), name.clone()) {
            let message = format!("{} and {} are the same key", quote(&first), quote(name));
            loader.report(item.span, Diagnostic::error("duplicate-key", message));
            return None;
        }
        Some((key, T::load(item, loader)?))
    };
    let entries: Vec<_> = setting.members().iter().map(&mut entry).collect();
    entries.into_iter().collect()
}

impl<K: MapKey + Ord, T: Field> Field for BTreeMap<K, T> {
    type Literal = BTreeMap<K, T::Literal>;
    as_its_items!();

    fn field_type() -> FieldType {
        FieldType::Map { item: Box::new(T::field_type()) }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        load_map(setting, loader)
    }
}

impl<K: MapKey + Eq + Hash, T: Field, S: BuildHasher + Default> Field for HashMap<K, T, S> {
    type Literal = HashMap<K, T::Literal, S>;
    as_its_items!();

    fn field_type() -> FieldType {
        FieldType::Map { item: Box::new(T::field_type()) }
    }

    fn load(setting: &Setting, loader: &mut Loader) -> Option<Self> {
        load_map(setting, loader)
    }
}
