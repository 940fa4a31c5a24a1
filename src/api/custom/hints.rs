//! What may have been meant by a field that a custom kind's schema lacks.

use crate::api::objection::Hint;
use crate::api::schema::{Schema, Stored};
use crate::yaml::{Node, Segment};

/// How many levels up a field is looked for.
const MAX_LEVELS: usize = 2;
/// More fields than any real schema has on one level.
const MAX_FIELDS: usize = 500;

/// `around` ends with the map that has the field.
pub fn hint<'a>(name: &str, root: Node<'a>, around: &[Stored<'a>]) -> Hint<'a> {
    let Some(own) = around.last() else { return Hint::None };
    let fields = || own.schema.properties().pairs().take(MAX_FIELDS);
    let misspelt = |edits| Hint::nearest(name, fields().map(|(key, _)| key.text()), edits);
    let has_it = |schema: Schema<'_>| schema.properties().get(name).exists();
    let above = || around.iter().rev().skip(1).take(MAX_LEVELS).find(|outer| has_it(outer.schema));
    let below = || {
        let mut places = fields().filter(|(key, schema)| !key.is("status") && has_it(own.schema.part(*schema)));
        let (only, _) = places.next().filter(|_| places.next().is_none())?;
        Some([path(root, own.node), only.text().into_owned()].join(".").trim_start_matches('.').to_owned())
    };
    let misplaced = || above().map(|outer| path(root, outer.node)).or_else(below).map(Hint::Misplaced);
    misspelt(0).or_else(misplaced).or_else(|| misspelt(2)).unwrap_or(Hint::None)
}

fn path(root: Node<'_>, node: Node<'_>) -> String {
    let step = |segment| if let Segment::Key(key) = segment { format!(".{key}") } else { "[]".to_owned() };
    root.path_to(node).into_iter().map(step).collect::<String>().trim_start_matches('.').to_owned()
}
