//! The claims that an object names: in a pod's volumes, in a custom kind's fields, or in a chart's values.

use std::borrow::Cow;

use serde_json::Value;

use super::pvc::template_claims;
use crate::argo::{SourceType, Spec};
use crate::knowledge;
use crate::manifest::pod::PodTemplate;
use crate::manifest::{Kind, Resource};
use crate::text::AnyOf;
use crate::yaml::Node;

/// Longer values are scripts or dashboards, and costly to decode. A name has at most 253 bytes.
const LONGEST_MENTION: usize = 512;

fn suggests_claim(key: &str) -> bool {
    ["claim", "pvc"]
        .iter()
        .any(|word| key.as_bytes().windows(word.len()).any(|part| part.eq_ignore_ascii_case(word.as_bytes())))
}

/// Strings that chart values give under a key such as `existingClaim`.
pub fn named_in_values(values: &Value) -> Vec<String> {
    match values {
        Value::Array(items) => items.iter().flat_map(named_in_values).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| match value.as_str().or(value["name"].as_str()).filter(|_| suggests_claim(key)) {
                Some(name) => vec![name.to_owned()],
                None => named_in_values(value),
            })
            .collect(),
        _ => Vec::new(),
    }
}

/// The claims that an object names, each with the field that does.
pub fn named_claims<'a>(resource: &'a Resource, pod: Option<PodTemplate<'a>>) -> Vec<(Cow<'a, str>, Node<'a>)> {
    let mut named = Vec::new();
    if let Some(pod) = pod {
        let fields = pod.spec.get("volumes").items().map(|volume| volume.at("persistentVolumeClaim.claimName"));
        named.extend(fields.filter_map(|field| Some((field.non_empty_str()?, field))));
        named.extend(template_claims(resource).map(|(name, template)| (name.into(), template.0.at("metadata.name"))));
    } else if matches!(resource.kind, Kind::Application | Kind::ApplicationSet) && may_name_claims(resource) {
        for source in Spec::of(resource).sources() {
            let helm = source.block(SourceType::Helm);
            let field = helm.get("valuesObject").or(helm.get("values"));
            named.extend(named_in_values(&source.inline_values()).into_iter().map(|name| (name.into(), field)));
            let parameters =
                helm.get("parameters").items().filter(|parameter| suggests_claim(&parameter.get("name").text()));
            named.extend(parameters.map(|parameter| (parameter.get("value").text(), parameter.get("value"))));
        }
    } else if !knowledge::kubernetes().is_built_in(resource.group()) && may_name_claims(resource) {
        resource.spec().walk(&mut |key, value| {
            let field = if value.is_map() { value.get("name") } else { value };
            match Some(field).filter(|field| field.range().len() < LONGEST_MENTION).and_then(Node::non_empty_str) {
                Some(name) if suggests_claim(&key.text()) => named.push((name, field)),
                Some(uri) => named.extend(
                    uri.strip_prefix("pvc://")
                        .and_then(|path| path.split('/').next())
                        .map(|name| (name.to_owned().into(), field)),
                ),
                None => {}
            }
        });
    }
    named
}

/// A quick look at the text, which spares most objects a walk.
fn may_name_claims(resource: &Resource) -> bool {
    static WORDS: AnyOf = AnyOf::new(&["claim", "Claim", "CLAIM", "pvc", "Pvc", "PVC"]);
    let tree = resource.tree();
    // An alias can reach outside the object, but not outside its document; a List is one document.
    let text = &tree.file.text[if resource.root().index() == 0 { tree.range.clone() } else { resource.root().range() }];
    resource.kind != Kind::CustomResourceDefinition && WORDS.is_in(text)
}

/// A child Application's pods run in its destination, not beside it.
pub fn pod_namespace<'a>(resource: &'a Resource, own: Option<&'a str>) -> Option<Cow<'a, str>> {
    match resource.kind {
        Kind::Application => resource.spec().at("destination.namespace").non_empty_str(),
        Kind::ApplicationSet => None,
        _ => own.map(Cow::Borrowed),
    }
}
