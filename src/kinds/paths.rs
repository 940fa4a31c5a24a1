//! The paths, conditions and name templates that rows of facts are written in.

use std::borrow::Cow;

use crate::knowledge::Condition;
use crate::yaml::Node;
use crate::{limits, text};

/// Names from one template; more would be a list gone wrong.
const MAX_NAMES: usize = 1000;

pub fn holds(condition: &Condition, root: Node<'_>) -> bool {
    condition.iter().any(|(path, values)| {
        root.select(path).iter().any(|field| values.iter().any(|value| value == "*" || *value == field.text()))
    })
}

/// Fills in `{path}` and `{path|other}`. A path through a list gives a name for each item.
pub fn expand(template: &str, root: Node<'_>) -> Vec<String> {
    let Some([before, paths, after]) = text::around(template, [b'{', b'}']) else { return vec![template.to_owned()] };
    let is_name = |name: &Cow<'_, str>| name.len() <= limits::NAME_CHARACTERS;
    let names = |path| Vec::from_iter(root.select(path).into_iter().filter_map(Node::non_empty_str).filter(is_name));
    let Some(values) = paths.split('|').map(names).find(|values| !values.is_empty()) else { return Vec::new() };
    let endings = expand(after, root);
    values
        .iter()
        .flat_map(|value| endings.iter().map(move |ending| [before, value, ending].concat()))
        .take(MAX_NAMES)
        .collect()
}
