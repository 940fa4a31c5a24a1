//! The `kustomize` options of a source (`util/kustomize/kustomize.go`, Argo CD 3.6).

use serde_json::{Value, json};

use crate::argo::json::{items, merge, text};

/// Argo CD edits the kustomization itself before it builds.
pub(super) fn apply_options(kustomization: &mut Value, options: &Value) {
    for key in ["namePrefix", "nameSuffix", "namespace", "commonLabels", "commonAnnotations"]
        .into_iter()
        .filter(|key| !options[key].is_null())
    {
        merge(&mut kustomization[key], &options[key]);
    }
    let image = |written: &Value| {
        let (old, new) = text(written).split_once('=').unwrap_or((text(written), text(written)));
        let name = crate::manifest::pod::image_repository(new);
        let mut image = json!({"name": crate::manifest::pod::image_repository(old), "newName": name});
        match new[name.len()..].split_at_checked(1) {
            Some((":", tag)) => image["newTag"] = tag.into(),
            Some((_, digest)) => image["digest"] = digest.into(),
            None => {}
        }
        image
    };
    let replicas = |written: &Value| {
        let count = written["count"].as_i64().or(text(&written["count"]).parse().ok());
        json!({"name": written["name"], "count": count})
    };
    let additions = [
        ("images", items(&options["images"]).iter().map(image).collect()),
        ("replicas", items(&options["replicas"]).iter().map(replicas).collect()),
        ("patches", items(&options["patches"]).to_vec()),
        ("components", items(&options["components"]).to_vec()),
    ];
    for (key, added) in additions.into_iter().filter(|(_, added): &(_, Vec<Value>)| !added.is_empty()) {
        kustomization[key] = items(&kustomization[key]).iter().cloned().chain(added).collect();
    }
}
