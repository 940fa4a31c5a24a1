//! ConfigMaps, Secrets, Namespaces, ServiceAccounts and Leases.
//!
//! Mirrors the validation in `pkg/apis/{core,coordination}` of Kubernetes 1.34.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{QUALIFIED_NAME, Rule, Table};
use crate::api::objection::{FieldError, Part};
use crate::api::review::{Review, is_set};
use crate::api::values::{base64, names};
use crate::yaml::Node;

const DATA_KEY: Rule = Form(names::data_key);
const DATA_BYTES: usize = 1 << 20;

pub(super) const CHECKS: Table = &[
    (
        "ConfigMap",
        &[
            Keys("data", DATA_KEY),
            Keys("binaryData", DATA_KEY),
            With("binaryData", distinct_keys),
            Also(|review, map| {
                size(review, map.get("data"), map.get("binaryData"));
            }),
        ],
    ),
    (
        "Secret",
        &[
            Keys("data", DATA_KEY),
            Keys("stringData", DATA_KEY),
            With("type", keys_of_type),
            Also(|review, secret| {
                size(review, secret.get("stringData"), secret.get("data"));
            }),
        ],
    ),
    ("Namespace", &[Also(|review, _| pod_security_labels(review))]),
    ("NamespaceSpec", &[Is("finalizers", QUALIFIED_NAME)]),
    ("ServiceAccount", &[ListKeys("secrets", &["name"])]),
    ("LeaseSpec", &[Is("leaseDurationSeconds", AtLeast(1)), Is("leaseTransitions", AtLeast(0))]),
];

fn distinct_keys<'a>(review: &mut Review<'a>, map: Node<'a>) {
    let mut seen = crate::api::review::Seen::default();
    for entry in map.get("data").entries().into_iter().chain(map.get("binaryData").entries()) {
        review.unique(&mut seen, &entry.name, entry.key);
    }
}

/// A key in `plain` replaces the same key in `encoded`.
fn size<'a>(review: &mut Review<'a>, plain: Node<'a>, encoded: Node<'a>) {
    // No escape gives more than three bytes for two.
    if review.resource.root().target().range().len() < DATA_BYTES / 3 * 2 && !review.resource.root().has_aliases() {
        return;
    }
    let mut sizes = rustc_hash::FxHashMap::default();
    for entry in encoded.entries() {
        sizes.insert(entry.name, base64::decode(&entry.value.text()).map_or(0, |bytes| bytes.len()));
    }
    sizes.extend(plain.entries().into_iter().map(|entry| (entry.name, entry.value.text().len())));
    let bytes = sizes.values().sum();
    if bytes > DATA_BYTES {
        review.refuse(plain.or(encoded), FieldError::TooLarge { part: Part::Data, bytes, limit: DATA_BYTES });
    }
}

fn keys_of_type<'a>(review: &mut Review<'a>, secret: Node<'a>) {
    let [kind, plain, encoded] = secret.get_each(["type", "stringData", "data"]);
    let value = |key: &str| Some(plain.get(key)).filter(|value| value.is_written()).unwrap_or(encoded.get(key));
    let (keys, when): (&[&'static str], _) = match &*kind.text() {
        "kubernetes.io/tls" => (&["tls.crt", "tls.key"], "in a TLS Secret"),
        "kubernetes.io/dockerconfigjson" => (&[".dockerconfigjson"], "in a Secret of this type"),
        "kubernetes.io/dockercfg" => (&[".dockercfg"], "in a Secret of this type"),
        "kubernetes.io/ssh-auth" if !is_set(value("ssh-privatekey")) => {
            return review.missing(plain.or(encoded).or(secret), "ssh-privatekey", "in a Secret of this type");
        }
        "kubernetes.io/basic-auth" if !value("password").is_written() => (&["username"], "unless it has a `password`"),
        "kubernetes.io/service-account-token" => {
            const ACCOUNT: &str = "kubernetes.io/service-account.name";
            if !is_set(review.resource.annotation(ACCOUNT)) {
                review.missing(review.resource.metadata(), ACCOUNT, "as an annotation of a Secret of this type");
            }
            return;
        }
        _ => return,
    };
    for key in keys {
        let field = value(key);
        if !field.is_written() {
            review.missing(plain.or(encoded).or(secret), *key, when);
        } else if key.starts_with(".docker") {
            let text = field.text();
            let bytes = if plain.get(key).is_written() {
                Some(Cow::Borrowed(text.as_bytes()))
            } else {
                base64::decode(&text).map(Cow::Owned)
            };
            let is_json = |bytes: &[u8]| {
                serde_json::from_slice::<Option<std::collections::BTreeMap<String, IgnoredAny>>>(bytes).is_ok()
            };
            let is_placeholder = |bytes: &[u8]| crate::text::is_placeholder(String::from_utf8_lossy(bytes).trim());
            if bytes.is_some_and(|bytes| !is_json(&bytes) && !is_placeholder(&bytes)) {
                review.invalid(field, "must hold a JSON object");
            }
        }
    }
}

/// Mirrors `ValidateNamespace` in `admission/admission.go` of Kubernetes' pod-security-admission 0.34.
fn pod_security_labels(review: &mut Review<'_>) {
    const PREFIX: &str = "pod-security.kubernetes.io/";
    for entry in review.resource.labels().entries_if_any(|key, _| key.text().starts_with(PREFIX)) {
        let version = entry.value.text();
        let is_version =
            version == "latest" || version.strip_prefix("v1.").is_some_and(|minor| minor.parse::<u32>().is_ok());
        match entry.name.strip_prefix(PREFIX).filter(|_| review.is_sent(entry.value)) {
            Some("enforce" | "audit" | "warn") => {
                OneOf(&["privileged", "baseline", "restricted"]).apply(review, entry.value)
            }
            Some("enforce-version" | "audit-version" | "warn-version") if !is_version => {
                review.invalid(entry.value, "must be `latest` or a version such as `v1.34`");
            }
            _ => {}
        }
    }
}
