//! What may have been meant by a field that a built-in type lacks.

use super::types::{ApiType, Struct};
use crate::api::objection::Hint;
use crate::yaml::Node;

/// A struct that the walk is in, and those around it.
pub struct Scope<'s> {
    pub own: &'s Struct,
    /// The struct that holds this one, and the position of the field.
    pub parent: Option<(&'s Scope<'s>, usize)>,
}

/// How many levels up and down, in all, a field is looked for.
const MAX_STEPS: usize = 4;
/// So many types have these that one further away says nothing.
const COMMON_NAMES: [&str; 12] =
    ["name", "namespace", "type", "kind", "apiVersion", "key", "value", "path", "port", "mode", "spec", "metadata"];

fn struct_in(wanted: &ApiType) -> Option<&Struct> {
    match wanted {
        ApiType::Struct(own) => Some(own),
        ApiType::List(item) => struct_in(item),
        _ => None,
    }
}

fn step(path: &str, owner: &Struct, position: usize) -> String {
    let field = &owner.fields[position];
    let (dot, brackets) =
        (if path.is_empty() { "" } else { "." }, if matches!(field.wanted, ApiType::List(_)) { "[]" } else { "" });
    format!("{path}{dot}{}{brackets}", field.name)
}

impl Scope<'_> {
    fn path(&self) -> String {
        self.parent.map_or_else(String::new, |(parent, position)| step(&parent.path(), parent.own, position))
    }

    pub fn hint<'a>(&self, name: &str, value: Node<'_>) -> Hint<'a> {
        let names = self.own.fields.iter().map(|field| field.name);
        let misspelt = |distance| Hint::nearest(name, names.clone().map(Into::into), distance);
        misspelt(0)
            .or_else(|| self.other_place(name, value).map(Hint::Misplaced))
            .or_else(|| misspelt(2))
            .unwrap_or(Hint::None)
    }

    fn other_place(&self, name: &str, value: Node<'_>) -> Option<String> {
        let most = if COMMON_NAMES.contains(&name) { 1 } else { MAX_STEPS };
        let around = || std::iter::successors(Some(self), |scope| Some(scope.parent?.0));
        (1..=most).find_map(|steps| {
            let mut starts = around().take(steps + 1).enumerate();
            starts.find_map(|(up, scope)| place_below(scope.own, &|| scope.path(), steps - up, name, value))
        })
    }
}

/// The path of a struct just so many levels down that has a field of this name, and of about this type.
fn place_below(own: &Struct, path: &dyn Fn() -> String, levels: usize, name: &str, value: Node<'_>) -> Option<String> {
    if levels == 0 {
        let wanted = &own.fields[own.position(name.as_bytes())?].wanted;
        let shape = (matches!(wanted, ApiType::List(_)), matches!(wanted, ApiType::Map(_) | ApiType::Struct(_)));
        return (!value.exists() || shape == (value.is_list(), value.is_map())).then(path);
    }
    let mut fields =
        own.fields.iter().enumerate().filter(|(_, field)| !matches!(field.name, "status" | "managedFields"));
    fields.find_map(|(position, field)| {
        place_below(struct_in(&field.wanted)?, &|| step(&path(), own, position), levels - 1, name, value)
    })
}
