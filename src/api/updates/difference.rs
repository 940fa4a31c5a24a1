//! The fields in which two versions of an object differ.

use std::borrow::Cow;
use std::fmt::Write;

use indexmap::IndexMap;

use super::defaults;
use crate::api::values::quantity::Quantity;
use crate::text;
use crate::yaml::Node;

/// Maps whose keys are the user's own, so that none has a default.
const FREE_MAPS: [&str; 10] = [
    "annotations",
    "binaryData",
    "data",
    "labels",
    "matchLabels",
    "nodeSelector",
    "options",
    "parameters",
    "stringData",
    "volumeAttributes",
];

#[derive(Clone)]
pub struct Difference<'a> {
    /// `spec.containers[web].image`. An item is told by its name where it has one.
    pub path: String,
    pub old: Node<'a>,
    pub new: Node<'a>,
}

/// All that reads differently. Null and nothing are the same, and so are two spellings of a quantity.
pub fn as_written<'a>(old: Node<'a>, new: Node<'a>) -> Vec<Difference<'a>> {
    let mut comparison = Comparison { fills_defaults: false, path: String::new(), found: Vec::new() };
    comparison.values("", old, new);
    comparison.found
}

/// What differs in a field of a built-in kind once the server has filled in its defaults. `path` has dots.
pub fn as_stored<'a>(old: Node<'a>, new: Node<'a>, path: &str) -> Vec<Difference<'a>> {
    let (owner_path, key) = path.rsplit_once('.').unwrap_or(("", path));
    let owners = [old, new].map(|root| if owner_path.is_empty() { root } else { root.at(owner_path) });
    let mut comparison = Comparison { fills_defaults: true, path: owner_path.to_owned(), found: Vec::new() };
    let owner_key = owner_path.rsplit('.').next().unwrap_or_default();
    comparison.field(owner_key, owners, key, owners.map(|owner| owner.get(key)));
    comparison.found
}

struct Comparison<'a> {
    fills_defaults: bool,
    path: String,
    found: Vec<Difference<'a>>,
}

impl<'a> Comparison<'a> {
    fn add(&mut self, old: Node<'a>, new: Node<'a>) {
        self.found.push(Difference { path: self.path.clone(), old, new });
    }

    fn field(&mut self, owner_key: &str, owners: [Node<'a>; 2], key: &str, mut values: [Node<'a>; 2]) {
        let has_defaults = self.fills_defaults && !FREE_MAPS.contains(&owner_key);
        if has_defaults && key.starts_with("serviceAccount") && owner_key == "spec" {
            values = owners.map(|pod| pod.get("serviceAccountName").or(pod.get("serviceAccount")));
        }
        let [old, new] = values;
        let is_quantity = matches!(owner_key, "requests" | "limits" | "hard" | "capacity") || key == "sizeLimit";
        let is_scalar = |node: Node<'_>| !node.is_map() && !node.is_list();
        let stored = |side: usize| stored_text(owner_key, owners[side], key, values[side]);
        let is_same = (is_quantity && Quantity::of(old).is_some_and(|old| Some(old) == Quantity::of(new)))
            || (has_defaults && !old.exists() && !new.exists())
            || (has_defaults && defaults::is_overwritten(owner_key, key))
            || (has_defaults && is_scalar(old) && is_scalar(new) && stored(0) == stored(1));
        if !is_same {
            let (length, dot) = (self.path.len(), if self.path.is_empty() { "" } else { "." });
            let _ = write!(self.path, "{dot}{}", text::short_key(key));
            self.values(key, old, new);
            self.path.truncate(length);
        }
    }

    fn values(&mut self, key: &str, old: Node<'a>, new: Node<'a>) {
        let are = |is_of_shape: fn(Node<'a>) -> bool, may_be_absent: bool| {
            [old, new].iter().all(|node| is_of_shape(*node) || (may_be_absent && !node.exists()))
        };
        if are(Node::is_map, self.fills_defaults || FREE_MAPS.contains(&key)) {
            let mut fields: IndexMap<Cow<'a, str>, [Node<'a>; 2]> = IndexMap::new();
            for (side, map) in [(1, new), (0, old)] {
                for entry in map.entries() {
                    fields.entry(entry.name).or_insert([old.absent(), new.absent()])[side] = entry.value;
                }
            }
            fields.iter().for_each(|(name, values)| self.field(key, [old, new], name, *values));
        } else if are(Node::is_list, true) {
            self.lists(key, old, new);
        } else if old.is_map() || new.is_map() || old.to_json() != new.to_json() {
            self.add(old, new);
        }
    }

    fn lists(&mut self, key: &str, old: Node<'a>, new: Node<'a>) {
        let pairs: Vec<(String, Node<'a>, Node<'a>)> = match (by_name(old), by_name(new)) {
            (Some(before), Some(after)) => {
                let is_in_both = |name: &&Cow<'_, str>| before.contains_key(*name) && after.contains_key(*name);
                if !before.keys().filter(is_in_both).eq(after.keys().filter(is_in_both)) {
                    self.add(old, new);
                }
                let names = after.keys().chain(before.keys().filter(|name| !after.contains_key(*name)));
                let pair = |name: &Cow<'a, str>| {
                    let [old, new] = [(&before, old), (&after, new)]
                        .map(|(items, list)| items.get(name).copied().unwrap_or(list.absent()));
                    (text::short_key(name).into_owned(), old, new)
                };
                names.map(pair).collect()
            }
            _ if old.items().count() != new.items().count() => return self.add(old, new),
            _ => old.items().zip(new.items()).zip(0..).map(|((old, new), at)| (format!("{at}"), old, new)).collect(),
        };
        for (name, old, new) in pairs {
            let length = self.path.len();
            let _ = write!(self.path, "[{name}]");
            if old.exists() == new.exists() {
                self.values(key, old, new)
            } else {
                self.add(old, new)
            }
            self.path.truncate(length);
        }
    }
}

/// `None` unless each item has a name of its own.
fn by_name(list: Node<'_>) -> Option<IndexMap<Cow<'_, str>, Node<'_>>> {
    let mut items = IndexMap::new();
    for item in list.items() {
        let name = item.get("name").or(item.at("metadata.name")).non_empty_str()?;
        items.insert(name, item).is_none().then_some(())?;
    }
    Some(items)
}

fn stored_text<'a>(owner_key: &str, owner: Node<'_>, key: &str, value: Node<'a>) -> Cow<'a, str> {
    let is_zero = value.bool() == Some(false) || value.int() == Some(0);
    match value.int() {
        _ if value.text().is_empty() || (is_zero && defaults::drops_zero(key)) => {
            defaults::of(owner_key, owner, key).unwrap_or_default().into()
        }
        Some(number) => number.to_string().into(),
        None => value.bool().map_or_else(|| value.text(), |flag| flag.to_string().into()),
    }
}
