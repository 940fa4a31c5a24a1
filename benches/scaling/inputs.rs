//! Repositories of any size. Objects are made as JSON, and written as YAML documents or as a List on one line.

use serde_json::{Value, json};

/// Each with its path and its text.
pub type Files = Vec<(String, String)>;

const WAVE: &str = "argocd.argoproj.io/sync-wave";
const COMMENT: &str = "# synclint: ignore[invalid-annotation] read by another tool\n";
const REPOSITORY: &str = "https://git.example.com/shop.git";

fn file(path: &str, text: String) -> Files {
    vec![(path.to_owned(), text)]
}

fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap_or_default()
}

fn documents(objects: impl IntoIterator<Item = Value>) -> String {
    objects.into_iter().map(|object| format!("---\n{}", yaml(&object))).collect()
}

fn one_line(objects: impl Iterator<Item = Value>) -> Files {
    file("list.json", json!({"apiVersion": "v1", "kind": "List", "items": objects.collect::<Value>()}).to_string())
}

fn list(items: impl Iterator<Item = String>) -> Files {
    file("list.yaml", format!("apiVersion: v1\nkind: List\nitems:\n{}", items.collect::<String>()))
}

fn config_map(name: &str, annotations: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "annotations": annotations}})
}

/// It draws one finding, which has a safe fix.
fn faulty(index: usize) -> Value {
    config_map(&format!("map-{index}"), json!({"revision": index}))
}

/// A Deployment, and in the next wave the ConfigMap that it needs.
fn misordered(index: usize) -> [Value; 2] {
    let (name, wave) = (format!("web-{index}"), |offset: usize| json!({WAVE: (2 * index + offset).to_string()}));
    let container = json!({"name": "web", "image": "web:1", "envFrom": [{"configMapRef": {"name": name}}]});
    let deployment = json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": name, "annotations": wave(0)},
        "spec": {
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": {"containers": [container]}},
        },
    });
    [deployment, config_map(&name, wave(1))]
}

pub fn waves(size: usize) -> Files {
    file("app.yaml", documents((0..size).flat_map(misordered)))
}

pub fn waves_in_files(size: usize) -> Files {
    (0..size).map(|index| (format!("app/{index}.yaml"), documents(misordered(index)))).collect()
}

pub fn waves_in_line(size: usize) -> Files {
    one_line((0..size).flat_map(misordered))
}

pub fn findings(size: usize) -> Files {
    file("app.yaml", documents((0..size).map(faulty)))
}

pub fn findings_in_line(size: usize) -> Files {
    one_line((0..size).map(faulty))
}

pub fn findings_in_folders(size: usize) -> Files {
    (0..size).map(|index| (format!("apps/app-{index}/map.yaml"), yaml(&faulty(index)))).collect()
}

pub fn annotations(size: usize) -> Files {
    file("app.yaml", yaml(&config_map("map", (0..size).map(|index| (format!("key-{index}"), index)).collect())))
}

pub fn anchors(size: usize) -> Files {
    list((0..size).map(|index| {
        let metadata = format!("{{name: web-{index}, annotations: {{revision: &r{index} 1}}, generation: *r{index}}}");
        format!("- apiVersion: v1\n  kind: ConfigMap\n  metadata: {metadata}\n")
    }))
}

pub fn comments(size: usize) -> Files {
    file("app.yaml", (0..size).map(|index| format!("---\n{COMMENT}{}", yaml(&faulty(index)))).collect())
}

pub fn comments_in_list(size: usize) -> Files {
    list((0..size).map(|index| format!("{COMMENT}{}", yaml(&json!([faulty(index)])))))
}

pub fn comments_in_object(size: usize) -> Files {
    file("app.yaml", annotations(size).remove(0).1.replace("    key-", &format!("    {COMMENT}    key-")))
}

pub fn suppressing_annotations(size: usize) -> Files {
    let annotations = json!({"revision": 1, "synclint/ignore": "invalid-annotation", "synclint/reason": "known"});
    file("app.yaml", documents((0..size).map(|index| config_map(&format!("map-{index}"), annotations.clone()))))
}

fn suppressed_by(size: usize, pattern: &str) -> Files {
    let entry = |index: usize| json!({"resource": format!("{pattern}{index}"), "reason": "known"});
    let settings = json!({"suppressions": (0..size).map(entry).collect::<Value>()});
    [findings(size), file("synclint.yaml", yaml(&settings))].concat()
}

pub fn suppressing_settings(size: usize) -> Files {
    suppressed_by(size, "ConfigMap/map-")
}

pub fn suppressing_patterns(size: usize) -> Files {
    suppressed_by(size, "ConfigMap/*-")
}

pub fn unused_comments(size: usize) -> Files {
    file("app.yaml", comments(size).remove(0).1.replace("invalid-annotation", "crd-missing"))
}

pub fn broken(size: usize) -> Files {
    file("app.yaml", findings(size).remove(0).1.replace("name: ", "name: ["))
}

pub fn excluded(size: usize) -> Files {
    let settings = json!({"exclude": (0..size / 2).map(|index| format!("apps/app-{index}")).collect::<Value>()});
    [findings_in_folders(size), file("synclint.yaml", yaml(&settings))].concat()
}

pub fn ignored(size: usize) -> Files {
    let ignore = |index| (format!("apps/app-{index}/.gitignore"), "*.yaml\n".to_owned());
    (0..size).map(ignore).chain(findings_in_folders(size)).collect()
}

/// Each Deployment mounts a claim of an earlier wave, and has a Service, an Ingress and an autoscaler.
pub fn workloads(size: usize) -> Files {
    let objects = |index: usize| {
        let (name, labels) = (format!("web-{index}"), json!({"app": format!("web-{index}")}));
        let object = |version: &str, kind: &str, wave: &str, spec: Value| {
            let metadata = json!({"name": name, "annotations": {WAVE: wave}});
            json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec})
        };
        let volume = json!({"name": "data", "persistentVolumeClaim": {"claimName": name}});
        let pod = json!({"containers": [{"name": "web", "image": "web:1"}], "volumes": [volume]});
        let template = json!({"metadata": {"labels": labels}, "spec": pod});
        let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": name});
        let backend = json!({"service": {"name": name, "port": {"number": 80}}});
        [
            object("v1", "PersistentVolumeClaim", "0", json!({"storageClassName": "late"})),
            object("apps/v1", "Deployment", "1", json!({"selector": {"matchLabels": labels}, "template": template})),
            object("v1", "Service", "0", json!({"type": "LoadBalancer", "selector": labels, "ports": [{"port": 80}]})),
            object("networking.k8s.io/v1", "Ingress", "0", json!({"defaultBackend": backend})),
            object("autoscaling/v2", "HorizontalPodAutoscaler", "0", json!({"scaleTargetRef": target})),
            object("policy/v1", "PodDisruptionBudget", "0", json!({"selector": {"matchLabels": labels}})),
        ]
    };
    file("app.yaml", documents((0..size).flat_map(objects)))
}

fn argo(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn deploying(path: &str, cluster: &str) -> Value {
    json!({"source": {"repoURL": REPOSITORY, "path": path}, "destination": {"name": cluster, "namespace": "default"}})
}

/// A root with these objects, and the folders that they point at.
fn rooted(size: usize, objects: impl IntoIterator<Item = Value>) -> Files {
    [file("root/apps.yaml", documents(objects)), findings_in_folders(size)].concat()
}

fn application(index: usize, cluster: &str) -> Value {
    argo("Application", &format!("app-{index}"), deploying(&format!("apps/app-{index}"), cluster))
}

pub fn applications(size: usize) -> Files {
    rooted(size, (0..size).map(|index| application(index, "in-cluster")))
}

pub fn clusters(size: usize) -> Files {
    rooted(size, (0..size).map(|index| application(index, &format!("cluster-{index}"))))
}

/// `generator` is `directories` or `files`.
fn set(index: usize, generator: &str, pattern: &str) -> Value {
    let spec = json!({
        "generators": [{"git": {"repoURL": REPOSITORY, generator: [{"path": pattern}]}}],
        "template": {"metadata": {"name": "{{path.basename}}"}, "spec": deploying("{{path}}", "in-cluster")},
    });
    argo("ApplicationSet", &format!("set-{index}"), spec)
}

fn directory_set(index: usize) -> Value {
    set(index, "directories", &format!("apps/app-{index}"))
}

pub fn directory_sets(size: usize) -> Files {
    rooted(size, (0..size).map(directory_set))
}

pub fn file_sets(size: usize) -> Files {
    rooted(size, (0..size).map(|index| set(index, "files", &format!("apps/app-{index}/*.yaml"))))
}

pub fn sets_in_folders(size: usize) -> Files {
    let sets = (0..size).map(|index| (format!("sets/set-{index}/set.yaml"), yaml(&directory_set(index))));
    sets.chain(findings_in_folders(size)).collect()
}

pub fn one_set(size: usize) -> Files {
    rooted(size, [set(0, "directories", "apps/*")])
}

pub fn kustomizations(size: usize) -> Files {
    let kustomization = |index| (format!("apps/app-{index}/kustomization.yaml"), "resources: [map.yaml]\n".to_owned());
    (0..size)
        .map(kustomization)
        .chain(findings_in_folders(size))
        .chain(file("plain/map.yaml", yaml(&faulty(0))))
        .collect()
}

/// Each check fails on an object that has no status yet, and has one such object.
pub fn health_checks(size: usize) -> Files {
    let script = "if obj.status.ready then return {status = 'Healthy'} end\nreturn {status = 'Progressing'}\n";
    let key = |index: usize| format!("resource.customizations.health.example.com_Kind{index}");
    let mut checks = config_map("argocd-cm", json!({}));
    checks["data"] = (0..size).map(|index| (key(index), script)).collect();
    let object =
        |index| json!({"apiVersion": "example.com/v1", "kind": format!("Kind{index}"), "metadata": {"name": "a"}});
    file("app.yaml", documents((0..size).map(object).chain([checks])))
}

/// kustomize is slow on many objects, so each has many findings.
pub fn patched(size: usize) -> Files {
    let misspelled: Value = (0..200).map(|index| (format!("argocd.argoproj.io/sync-wav{index}"), "1")).collect();
    let maps = (0..size).map(|index| config_map(&format!("map-{index}"), misspelled.clone()));
    let patch = |index| json!({"patch": yaml(&config_map(&format!("map-{index}"), json!({WAVE: "first"})))});
    let kustomization = json!({"resources": ["maps.yaml"], "patches": (0..size).map(patch).collect::<Value>()});
    let settings = file("synclint.yaml", "renderTimeout: 600\n".to_owned());
    [file("app/maps.yaml", documents(maps)), file("app/kustomization.yaml", yaml(&kustomization)), settings].concat()
}

pub fn chart(size: usize) -> Files {
    let maps = (0..size).map(|index| config_map(&format!("map-{index}"), json!({WAVE: "first"})));
    let template = documents(maps).replace("name: map-", "name: {{ .Release.Name }}-map-");
    let description = "apiVersion: v2\nname: shop\nversion: 1.0.0\n".to_owned();
    [file("shop/Chart.yaml", description), file("shop/templates/maps.yaml", template)].concat()
}
