//! Argo CD's own settings, wherever they are kept: `argocd-cm`, `argocd-cmd-params-cm`, a patch of either, the values
//! of Argo CD's chart, and the operator's `ArgoCD` resource.

use crate::manifest::{Kind, Resource};
use crate::text::AnyOf;
use crate::yaml::{self, Node, Tree};

/// Values inside an Application inside a patch is as deep as real files go.
const EMBEDDING_DEPTH: usize = 4;
/// Fields of the operator's resource, and the keys that it writes them under.
const OPERATOR_FIELDS: [(&str, &str); 5] = [
    ("resourceCustomizations", "resource.customizations"),
    ("resourceExclusions", "resource.exclusions"),
    ("resourceInclusions", "resource.inclusions"),
    ("kustomizeBuildOptions", "kustomize.buildOptions"),
    ("resourceTrackingMethod", "application.resourceTrackingMethod"),
];

pub fn is_argocd_cm(name: &str) -> bool {
    name.ends_with("argocd-cm")
}

fn holds_settings(config_map: &str) -> bool {
    is_argocd_cm(config_map) || config_map.ends_with("argocd-cmd-params-cm")
}

pub fn are_mentioned_in(tree: &Tree) -> bool {
    static KEYS: AnyOf = AnyOf::new(&[
        "resource.customizations",
        "resource.compareoptions",
        "Exclusions",
        ".exclusions",
        ".inclusions",
        "uildOptions",
        "diff.server.side",
        "globalProjects",
        "resourceTrackingMethod",
    ]);
    KEYS.is_in(&tree.file.text[tree.range.clone()])
}

pub fn may_be_in(resource: &Resource) -> bool {
    match resource.kind {
        Kind::ConfigMap => holds_settings(&resource.name),
        Kind::Application | Kind::ApplicationSet => are_mentioned_in(resource.tree()),
        kind => kind == Kind::ArgoCd,
    }
}

/// Calls `visit` with each key, the place that names it, and its value.
pub fn each_setting(root: Node<'_>, visit: &mut dyn FnMut(&str, Node<'_>, Node<'_>)) {
    Search(visit).document(root, EMBEDDING_DEPTH);
}

struct Search<'v>(&'v mut dyn FnMut(&str, Node<'_>, Node<'_>));

impl Search<'_> {
    fn document(&mut self, root: Node<'_>, depth: usize) {
        match root.get("kind").text().as_ref() {
            "ConfigMap" if holds_settings(&root.at("metadata.name").text()) => return self.data(root.get("data")),
            "ArgoCD" => return self.operator_spec(root.get("spec")),
            _ => {}
        }
        let may_hold = |text: &str| ["resource", "kustomize", "diff"].iter().any(|word| text.contains(word));
        root.walk(&mut |key, value| match key.text().as_ref() {
            "configs" => [value.get("cm"), value.get("params")].into_iter().for_each(|map| self.data(map)),
            "server" => self.data(value.get("config")),
            "values" | "patch" | "" if depth > 0 && value.str().is_some_and(|text| may_hold(&text)) => {
                if let Ok(tree) = yaml::read_one(&value.embedded()) {
                    self.document(tree.root(), depth - 1);
                }
            }
            "" if value.get("op").is("add") || value.get("op").is("replace") => {
                self.json_patch(value.get("path"), value.get("value"))
            }
            _ => {}
        });
    }

    fn json_patch(&mut self, path: Node<'_>, value: Node<'_>) {
        let text = path.text();
        match text.trim_start_matches('/').split('/').collect::<Vec<_>>()[..] {
            ["data"] | ["spec", "extraConfig"] => self.data(value),
            ["data", key] | ["spec", "extraConfig", key] => self.0(&key.replace("~1", "/"), path, value),
            ["spec", "resourceHealthChecks"] => value.items().for_each(|check| self.operator_check(check)),
            ["spec", "resourceHealthChecks", _] => self.operator_check(value),
            ["spec", field] if let Some((_, key)) = OPERATOR_FIELDS.iter().find(|(own, _)| *own == field) => {
                self.0(key, path, value)
            }
            _ => {}
        }
    }

    fn operator_spec(&mut self, spec: Node<'_>) {
        for (value, key) in OPERATOR_FIELDS.iter().filter_map(|(field, key)| Some((spec.get(field).existing()?, key))) {
            self.0(key, value, value);
        }
        spec.get("resourceHealthChecks").items().for_each(|check| self.operator_check(check));
        if let Some(all) = spec.at("resourceIgnoreDifferences.all").existing() {
            self.0("resource.customizations.ignoreDifferences.all", all, all);
        }
        for entry in spec.at("resourceIgnoreDifferences.resourceIdentifiers").items() {
            self.0(&split_key("ignoreDifferences", entry), entry.get("kind"), entry.get("customization"));
        }
        for variable in spec.at("controller.env").items() {
            if variable.get("name").is("ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF") {
                self.0("controller.diff.server.side", variable, variable.get("value"));
            }
        }
        self.data(spec.get("extraConfig"));
    }

    fn operator_check(&mut self, check: Node<'_>) {
        self.0(&split_key("health", check), check.get("kind"), check.get("check"));
    }

    fn data(&mut self, map: Node<'_>) {
        for entry in map.entries() {
            self.0(&entry.name, entry.key, entry.value);
        }
    }
}

/// The key that the operator writes for an item with a `group` and a `kind`.
fn split_key(customization: &str, item: Node<'_>) -> String {
    let (group, kind) = (item.get("group").text(), item.get("kind").text());
    format!("resource.customizations.{customization}.{group}{}{kind}", if group.is_empty() { "" } else { "_" })
}
