//! Label selectors. There is one implementation, kube-core's.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, LabelSelectorRequirement};
use kube_core::SelectorExt;

use super::Resource;
use crate::yaml::Node;

pub const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

pub type Labels = BTreeMap<String, String>;

pub fn labels(map: Node<'_>) -> Labels {
    map.entries().into_iter().map(|entry| (entry.name.into_owned(), entry.value.text().into_owned())).collect()
}

/// With the one that the API server adds.
pub fn namespace_labels(namespace: &Resource) -> Labels {
    let mut all = labels(namespace.labels());
    all.insert(NAMESPACE_NAME.to_owned(), namespace.name.to_string());
    all
}

pub struct Selector {
    /// `None` if the API server would refuse it.
    parsed: Option<kube_core::Selector>,
    /// The labels that every match must have, by which an index finds candidates.
    pub required: Labels,
}

impl Selector {
    /// From `matchLabels` and `matchExpressions`. An absent or empty one selects everything.
    pub fn new(selector: Node<'_>) -> Self {
        let requirement = |expression: Node<'_>| LabelSelectorRequirement {
            key: expression.get("key").text().into_owned(),
            operator: expression.get("operator").text().into_owned(),
            values: expression
                .get("values")
                .existing()
                .map(|values| values.items().map(|value| value.text().into_owned()).collect()),
        };
        Self::from_parts(
            labels(selector.get("matchLabels")),
            selector.get("matchExpressions").items().map(requirement).collect(),
        )
    }

    /// `None` if Kubernetes would refuse it.
    pub fn of_json(selector: &serde_json::Value) -> Option<Self> {
        let written = serde_json::from_value::<Option<LabelSelector>>(selector.clone()).ok()?.unwrap_or_default();
        let selector =
            Self::from_parts(written.match_labels.unwrap_or_default(), written.match_expressions.unwrap_or_default());
        selector.parsed.is_some().then_some(selector)
    }

    /// From a plain map of labels, as a Service has.
    pub fn exactly(map: Node<'_>) -> Self {
        Self::from_parts(labels(map), Vec::new())
    }

    fn from_parts(required: Labels, expressions: Vec<LabelSelectorRequirement>) -> Self {
        let parsed = LabelSelector { match_labels: Some(required.clone()), match_expressions: Some(expressions) }
            .try_into()
            .ok();
        Self { parsed, required }
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.parsed.as_ref().is_some_and(|selector| selector.matches(labels))
    }

    /// False for a selector that is not valid.
    pub fn excludes(&self, labels: &Labels) -> bool {
        self.parsed.as_ref().is_some_and(|selector| !selector.matches(labels))
    }

    pub fn selects_all(&self) -> bool {
        self.parsed.as_ref().is_some_and(kube_core::Selector::selects_all)
    }
}
