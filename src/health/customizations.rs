//! The user's health checks among Argo CD's settings, and what is wrong with their keys.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::keys::{self, KeyEffect, KeyError, MERGED};
use super::lua::Script;
use crate::argo::config::{each_setting, is_argocd_cm};
use crate::manifest::{Kind, Label, Resource, ResourceName};
use crate::span::{Location, SourceFile};
use crate::text::AnyOf;
use crate::yaml::{self, Node, Tree};

#[derive(Debug)]
pub struct UserCheck {
    /// `group/Kind`, perhaps with wildcards.
    pub key: String,
    pub is_pattern: bool,
    pub open_libs: bool,
    pub code: Arc<SourceFile>,
    pub key_location: Location,
    pub has_own_key: bool,
    pub owner: ResourceName,
    /// How many of its runs on an application's objects were slow.
    pub slow_runs: AtomicUsize,
}

impl UserCheck {
    pub fn script(&self, open_libs: bool) -> Script<'_> {
        Script { code: self.code.text.as_str().into(), open_libs }
    }

    /// On a line of the Lua, or else on the key.
    pub fn label(&self, line: Option<usize>, message: impl Into<String>) -> Label {
        let last = self.code.text.lines().count().max(1);
        let location = line
            .map_or_else(|| self.key_location.clone(), |line| Location::line(&self.code, line.min(last)).outermost());
        Label { location, message: message.into(), resource: Some(self.owner.clone()) }
    }
}

#[derive(Debug)]
pub struct KeyFault {
    pub key: String,
    pub location: Location,
    pub owner: ResourceName,
    pub fault: KeyError,
}

#[derive(Clone, Debug, Default)]
pub struct Customizations {
    pub checks: Vec<Arc<UserCheck>>,
    pub faults: Vec<Arc<KeyFault>>,
    /// Keys whose libraries are opened apart from any script, as a patch may do.
    pub open_libs_keys: Vec<String>,
}

pub fn mentions_checks(tree: &Tree) -> bool {
    static ENDINGS: AnyOf = AnyOf::new(&[".customizations", "HealthChecks", "Customizations"]);
    let text = &tree.file.text[tree.range.clone()];
    // The words' common start is frequent, and would slow the search.
    ENDINGS.is_in(text)
        && [MERGED, "resourceHealthChecks", "resourceCustomizations"].iter().any(|word| text.contains(word))
}

impl Customizations {
    pub fn can_be_in(resource: &Resource) -> bool {
        match resource.kind {
            Kind::ConfigMap => is_argocd_cm(&resource.name),
            Kind::ArgoCd | Kind::Application | Kind::ApplicationSet => mentions_checks(resource.tree()),
            _ => false,
        }
    }

    pub fn add_resource(&mut self, resource: &Resource) {
        if Self::can_be_in(resource) {
            self.add(resource.root(), resource.resource_name());
        }
    }

    /// Values, a patch or a kustomization: what will become `argocd-cm`.
    pub fn add_document(&mut self, tree: &Tree) {
        let root = tree.root();
        let field = |path: &str, default: &str| root.at(path).non_empty_str().map_or(default.to_owned(), Into::into);
        let owner = if root.at("metadata.name").exists() {
            ResourceName {
                api_version: field("apiVersion", "v1"),
                kind: field("kind", "ConfigMap"),
                namespace: None,
                name: field("metadata.name", ""),
            }
        } else {
            ResourceName {
                api_version: "v1".into(),
                kind: "ConfigMap".into(),
                namespace: None,
                name: "argocd-cm".into(),
            }
        };
        self.add(root, owner);
    }

    fn add(&mut self, root: Node<'_>, owner: ResourceName) {
        let mut collector = Collector::default();
        each_setting(root, &mut |key, at, value| collector.setting(key, at, value));
        for (key, mut entry) in collector.merged {
            let split = collector.split.entry(key).or_default();
            split.script = split.script.take().or(entry.script.take());
            split.open_libs = split.open_libs.or(entry.open_libs);
        }
        for (key, Entry { script, open_libs }) in collector.split {
            let open_libs = open_libs.unwrap_or_default();
            match script.filter(|(code, ..)| !code.text.is_empty()) {
                Some((code, key_location, has_own_key)) => self.checks.push(Arc::new(UserCheck {
                    slow_runs: Default::default(),
                    is_pattern: keys::is_pattern(&key),
                    key,
                    open_libs,
                    code,
                    key_location,
                    has_own_key,
                    owner: owner.clone(),
                })),
                None if open_libs => self.open_libs_keys.push(key),
                None => {}
            }
        }
        self.faults.extend(
            collector
                .faults
                .into_iter()
                .map(|(key, location, fault)| Arc::new(KeyFault { key, location, owner: owner.clone(), fault })),
        );
    }

    pub fn extend(&mut self, other: &Self) {
        self.checks.extend(other.checks.iter().cloned());
        self.faults.extend(other.faults.iter().cloned());
        self.open_libs_keys.extend(other.open_libs_keys.iter().cloned());
    }
}

#[derive(Default)]
struct Entry {
    script: Option<(Arc<SourceFile>, Location, bool)>,
    open_libs: Option<bool>,
}

#[derive(Default)]
struct Collector {
    merged: BTreeMap<String, Entry>,
    split: BTreeMap<String, Entry>,
    faults: Vec<(String, Location, KeyError)>,
}

impl Collector {
    fn fault(&mut self, key: &str, at: Node<'_>, fault: KeyError) {
        self.faults.push((key.to_owned(), at.location().outermost(), fault));
    }

    fn setting(&mut self, key: &str, at: Node<'_>, value: Node<'_>) {
        if key == MERGED {
            return self.merged_text(at, value);
        }
        if !key.starts_with(MERGED) || !value.exists() {
            return;
        }
        match keys::parse_split(key) {
            Err(fault) => self.fault(key, at, fault),
            Ok(("health", subject)) => {
                self.split.entry(subject).or_default().script =
                    Some((value.embedded(), at.location().outermost(), true))
            }
            Ok(("useOpenLibs", subject)) => match value.text().as_ref() {
                "1" | "t" | "T" | "true" | "True" | "TRUE" => {
                    self.split.entry(subject).or_default().open_libs = Some(true)
                }
                "0" | "f" | "F" | "false" | "False" | "FALSE" => {
                    self.split.entry(subject).or_default().open_libs = Some(false)
                }
                _ => self.fault(
                    key,
                    value,
                    KeyError::new(
                        KeyEffect::BreaksSettings,
                        "its value is not a boolean",
                        "Write \"true\" or \"false\", with no line break after it.",
                    ),
                ),
            },
            Ok(_) => {}
        }
    }

    fn merged_text(&mut self, at: Node<'_>, text: Node<'_>) {
        let broken = |reason: String| {
            KeyError::new(
                KeyEffect::BreaksSettings,
                reason,
                "Write a map from `group/Kind` to `health.lua`, and quote a key that starts with `*`.",
            )
        };
        let tree = match yaml::read_one(&text.embedded()) {
            Ok(tree) => tree,
            Err(error) => {
                let location = error.location.unwrap_or_else(|| at.location()).outermost();
                return self.faults.push((
                    MERGED.to_owned(),
                    location,
                    broken(format!("its text is not YAML: {}", error.message)),
                ));
            }
        };
        if tree.root().exists() && !tree.root().is_map() {
            return self.fault(MERGED, at, broken("its text is not a YAML map".to_owned()));
        }
        for subject in tree.root().entries() {
            let (script, open_libs) = (subject.value.get("health.lua"), subject.value.get("health.lua.useOpenLibs"));
            if (subject.value.exists() && !subject.value.is_map()) || (open_libs.exists() && open_libs.bool().is_none())
            {
                self.fault(
                    &subject.name,
                    subject.key,
                    broken("its entry must be a map, and `health.lua.useOpenLibs` an unquoted boolean".to_owned()),
                );
            }
            let is_misspelled = |name: &str| name.starts_with("health") && !name.starts_with("health.lua");
            if let Some(field) = subject.value.entries().iter().find(|field| is_misspelled(&field.name)) {
                self.fault(
                    &subject.name,
                    field.key,
                    KeyError::new(
                        KeyEffect::Ignored,
                        format!("Argo CD does not read `{}`", field.name),
                        "Put the script under `health.lua`.",
                    ),
                );
            }
            let script = script.existing().map(|script| (script.embedded(), subject.key.location().outermost(), false));
            self.merged.insert(subject.name.into_owned(), Entry { script, open_libs: open_libs.bool() });
        }
    }
}
