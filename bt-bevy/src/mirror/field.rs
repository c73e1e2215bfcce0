//! Finds a component's field by its path.

use bevy_ecs::prelude::*;
use bevy_reflect::{PartialReflect, ReflectRef, TypeInfo, TypeRegistration, TypeRegistry};
use bt_core::Value;
use bt_core::names::{quote, suggest};

use super::value::to_value;

pub(super) struct Field {
    component: ReflectComponent,
    /// The index of the field at each level.
    steps: Vec<usize>,
}

impl Field {
    /// `path` is a component's short or full type path, then fields, all joined by dots.
    pub fn find(path: &str, registry: &TypeRegistry) -> Result<Field, String> {
        let mut parts = path.split('.');
        let (registration, component) = component(parts.next().unwrap_or_default(), registry)?;
        let (mut info, mut steps) = (registration.type_info(), Vec::new());
        for name in parts {
            let fields = fields_of(info);
            let found = fields.iter().enumerate().find(|(_, (own, _))| own == name);
            let Some((index, (_, Some(inner)))) = found else {
                let owner = quote(info.type_path_table().short_path());
                let help = suggest(name, fields.iter().map(|(name, _)| name.as_str()));
                return Err(with_help(format!("{owner} has no field {}", quote(name)), help));
            };
            steps.push(index);
            info = inner;
        }
        Ok(Field { component: component.clone(), steps })
    }

    /// Returns `None` if the entity lacks the component.
    pub fn read(&self, entity: EntityRef) -> Result<Option<Value>, String> {
        let component = self.component.reflect(entity).map(|found| found.as_partial_reflect());
        let field = component.and_then(|found| self.steps.iter().copied().try_fold(found, step));
        field.map(to_value).transpose()
    }
}

fn component<'r>(
    name: &str,
    registry: &'r TypeRegistry,
) -> Result<(&'r TypeRegistration, &'r ReflectComponent), String> {
    let paths = |registration: &TypeRegistration| {
        let table = registration.type_info().type_path_table();
        [table.short_path(), table.path()]
    };
    let components: Vec<_> = registry.iter_with_data::<ReflectComponent>().collect();
    let called: Vec<_> = components.iter().filter(|(one, _)| paths(one).contains(&name)).collect();
    match &called[..] {
        [only] => Ok(**only),
        [] => {
            let form = usize::from(name.contains("::"));
            let known = components.iter().map(|(one, _)| paths(one)[form]);
            let help = match bt_core::names::nearest(name, known) {
                Some(near) => format!("did you mean {}?", quote(near)),
                None => "it needs `#[reflect(Component)]` and `register_type`".into(),
            };
            Err(format!("there is no component {}; {help}", quote(name)))
        }
        several => {
            let mut full: Vec<_> = several.iter().map(|(one, _)| quote(paths(one)[1])).collect();
            full.sort();
            Err(format!("several components are {}; choose from {}", quote(name), full.join(", ")))
        }
    }
}

fn with_help(problem: String, help: Option<String>) -> String {
    help.into_iter().fold(problem, |problem, help| format!("{problem}; {help}"))
}

fn fields_of(info: &TypeInfo) -> Vec<(String, Option<&'static TypeInfo>)> {
    let numbered =
        |field: &bevy_reflect::UnnamedField| (field.index().to_string(), field.type_info());
    match info {
        TypeInfo::Struct(info) => {
            info.iter().map(|field| (field.name().into(), field.type_info())).collect()
        }
        TypeInfo::TupleStruct(info) => info.iter().map(numbered).collect(),
        TypeInfo::Tuple(info) => info.iter().map(numbered).collect(),
        _ => Vec::new(),
    }
}

fn step(value: &dyn PartialReflect, index: usize) -> Option<&dyn PartialReflect> {
    match value.reflect_ref() {
        ReflectRef::Struct(value) => value.field_at(index),
        ReflectRef::TupleStruct(value) => value.field(index),
        ReflectRef::Tuple(value) => value.field(index),
        _ => None,
    }
}
