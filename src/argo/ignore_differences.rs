//! An entry of `ignoreDifferences`: the objects that it is about, and the fields that it hides from the comparison.
//!
//! Mirrors `util/argo/normalizers/diff_normalizer.go` of Argo CD 3.6.

use super::glob::glob_matches;
use super::jq::{self, Step};
use crate::manifest::Resource;
use crate::yaml::{Node, Segment};

#[derive(Clone, Copy)]
pub struct IgnoreDifferences<'a>(pub Node<'a>);

impl<'a> IgnoreDifferences<'a> {
    pub fn has_kind(self, object: &Resource) -> bool {
        glob_matches(&self.0.get("kind").text(), object.kind_name())
    }

    pub fn has_group(self, object: &Resource) -> bool {
        glob_matches(&self.0.get("group").text(), object.group())
    }

    pub fn has_name(self, object: &Resource) -> bool {
        self.0.get("name").non_empty_str().is_none_or(|name| name == object.name.as_str())
    }

    pub fn has_namespace(self, namespace: Option<&str>) -> bool {
        self.0.get("namespace").non_empty_str().zip(namespace).is_none_or(|(own, namespace)| own == namespace)
    }

    pub fn is_about(self, object: &Resource, namespace: Option<&str>) -> bool {
        self.has_kind(object) && self.has_group(object) && self.has_name(object) && self.has_namespace(namespace)
    }

    pub fn pointers(self) -> impl Iterator<Item = Node<'a>> {
        self.0.get("jsonPointers").items()
    }

    pub fn expressions(self) -> impl Iterator<Item = Node<'a>> {
        self.0.get("jqPathExpressions").items()
    }

    pub fn managers(self) -> impl Iterator<Item = Node<'a>> {
        self.0.get("managedFieldsManagers").items()
    }

    /// Whether it hides the field at the end of a path, or may.
    pub fn covers(self, path: &[Segment]) -> bool {
        let by_pointer = |pointer: Node<'_>| {
            let keys = keys_of(&pointer.text());
            let fits = |(key, segment): (&String, &Segment)| match segment {
                Segment::Key(own) => own == key,
                Segment::Item { index, .. } => key.parse() == Ok(*index),
            };
            (1..=path.len()).contains(&keys.len()) && keys.iter().zip(path).all(fits)
        };
        let fits = |(step, segment): (&Step<'_>, &Segment)| match (step, segment) {
            (Step::Key(key), Segment::Key(own)) => own == key,
            (Step::Item(wanted), Segment::Item { index, .. }) => wanted == index,
            (step, _) => *step == Step::Each,
        };
        let by_expression = |expression: Node<'_>| {
            jq::path(&expression.text())
                .is_none_or(|steps| steps.len() <= path.len() && steps.iter().zip(path).all(fits))
        };
        self.pointers().any(by_pointer) || self.expressions().any(by_expression)
    }
}

/// Whatever stands before the first slash is passed over.
pub fn keys_of(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect()
}

pub fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}
