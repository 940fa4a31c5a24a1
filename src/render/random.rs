//! Output that differs at each rendering. A chart that may give some is rendered again, at another time.

use std::ops::Range;
use std::sync::Arc;

use crate::fleet::RandomFields;
use crate::manifest::ManifestFile;
use crate::yaml::Node;

const FUNCTIONS: [&str; 11] = [
    "rand",
    "uuidv4",
    "genCA",
    "genSelfSignedCert",
    "genSignedCert",
    "genPrivateKey",
    "htpasswd",
    "bcrypt",
    "shuffle",
    "encryptAES",
    "now",
];
/// It differs from any real time in each of its parts but by chance.
const OTHER_TIME: &str = r#"(toDate "2006-01-02 15:04:05" "2001-02-03 04:05:06")"#;

/// The names of the functions that a template's actions call.
fn calls(template: &str) -> impl Iterator<Item = Range<usize>> {
    let actions = template.split("{{").skip(1).filter_map(|rest| rest.split("}}").next());
    let code = actions.filter(|action| !action.contains("/*")).flat_map(|action| action.split('"').step_by(2));
    let words = code.flat_map(|code| code.split(|next: char| next.is_whitespace() || "()|-".contains(next)));
    words.map(|word| {
        let start = word.as_ptr().addr() - template.as_ptr().addr();
        start..start + word.len()
    })
}

pub(super) fn may_be_in(template: &str) -> bool {
    calls(template).any(|call| FUNCTIONS.iter().any(|name| template[call.clone()].starts_with(name)))
}

/// Two renderings within a second would not show that the time is printed.
pub(super) fn at_another_time(template: &str) -> String {
    let (mut text, mut copied) = (String::new(), 0);
    for call in calls(template).filter(|call| &template[call.clone()] == "now") {
        text.extend([&template[copied..call.start], OTHER_TIME]);
        copied = call.end;
    }
    text + &template[copied..]
}

fn differences(one: Node<'_>, other: Node<'_>, found: &mut Vec<u32>) {
    if one.is_map() {
        let pairs = one.pairs().zip(other.pairs());
        pairs.for_each(|((_, one), (_, other))| differences(one, other, found));
    } else if one.is_list() {
        one.items().zip(other.items()).for_each(|(one, other)| differences(one, other, found));
    } else if one.text() != other.text() {
        found.push(one.index());
    }
}

pub(super) fn fields(first: &ManifestFile, second: &ManifestFile) -> RandomFields {
    let mut fields = RandomFields::default();
    for (one, other) in
        first.resources.iter().zip(&second.resources).filter(|(one, other)| one.group_kind == other.group_kind)
    {
        let mut found = Vec::new();
        differences(one.root(), other.root(), &mut found);
        fields.extend((!found.is_empty()).then_some((Arc::as_ptr(one).addr(), found)));
    }
    fields
}
