//! An annotation that Argo CD cannot read, or does not read as it was meant.

use crate::catalog::Severity;
use crate::fault::Fault;
use crate::finding::{Change, Edit, Effect, Fix};
use crate::knowledge::{self, Annotation};
use crate::manifest::Kind;
use crate::manifest::annotations::{self as keys, split_commas};
use crate::rules::builder::FindingBuilder;
use crate::rules::reporter::Reporter;
use crate::target::{Target, Task};
use crate::text;
use crate::yaml::{Entry, Node};

const HELM_HOOKS: [&str; 12] = [
    "pre-install",
    "post-install",
    "pre-upgrade",
    "post-upgrade",
    "pre-delete",
    "post-delete",
    "pre-rollback",
    "post-rollback",
    "test",
    "test-success",
    "test-failure",
    "crd-install",
];
const HELM_POLICIES: [&str; 3] = ["before-hook-creation", "hook-succeeded", "hook-failed"];

pub fn check<'a>(target: &'a Target<'a>, out: &mut Reporter<'a>) {
    for task in &target.tasks {
        for entry in task.resource.annotations().entries_if_any(|key, _| may_direct(&key.text())) {
            let is_read = entry.value.is_text() || (target.application.is_unrendered && entry.value.scalar().is_some());
            if is_read && let Some(builder) = misread(target, task, &entry) {
                out.report(Effect::Drift, builder.subject(entry.name));
            }
        }
        misplaced(task, out);
    }
}

/// Whether a key may be meant for Argo CD, however it is misspelled.
fn may_direct(key: &str) -> bool {
    ["argo", "Argo"].iter().any(|word| key.contains(word)) || key.starts_with(keys::HELM_HOOK)
}

fn known(key: &str) -> Option<&'static Annotation> {
    key.starts_with(keys::PREFIX)
        .then(|| knowledge::annotations().iter().find(|annotation| annotation.key == key))
        .flatten()
}

fn short(key: &str) -> &str {
    key.strip_prefix(keys::PREFIX).unwrap_or(key)
}

fn rewrite(title: String, safe: bool, field: Node<'_>, text: String) -> Option<Fix> {
    Some(Fix { title, safe, edits: vec![Edit { location: field.location(), change: Change::SetText(text) }] })
}

pub fn not_a_string(fault: &Fault<'_>, key: Node<'_>, value: Node<'_>, is_on_template: bool) -> FindingBuilder {
    let (task, key) = (fault.task, key.text());
    let written = match value.bool() {
        Some(flag) if key.starts_with(keys::PREFIX) => flag.to_string(),
        _ if value.is_alias() || !value.exists() => value.text().into_owned(),
        _ => value.location().text().to_owned(),
    };
    let title = format!("`{}` on {task} is {}, not a string", short(&key), value.type_name());
    let builder = FindingBuilder::of(fault, title, task.resource.label(value, "annotations must be strings"));
    let builder = match is_on_template {
        true => builder.subject(format!("template {key}")).because("The API server rejects the object."),
        false => builder.subject(key),
    };
    if value.scalar().is_none() || !value.exists() {
        return builder.help("Give it a string, or remove it.");
    }
    builder.help(format!("Quote it: `\"{written}\"`.")).fix(rewrite("Quote the value".to_owned(), true, value, written))
}

pub fn force_with_server_side_apply(fault: &Fault<'_>) -> FindingBuilder {
    let task = fault.task;
    let primary = task.resource.label(task.annotations.options_node, "cannot go with server-side apply");
    FindingBuilder::of(fault, format!("{task} has `Force=true` and is applied server-side"), primary)
        .because("kubectl refuses the two options together.")
        .help("Add `Replace=true` to have it made anew on every sync, or `ServerSideApply=false`; or remove `Force`.")
        .subject("Force with ServerSideApply")
}

fn misread(target: &Target<'_>, task: &Task<'_>, entry: &Entry<'_>) -> Option<FindingBuilder> {
    let key = entry.name.as_ref();
    if !may_direct(key) {
        return None;
    }
    let value = entry.value.text();
    let warning = |title: String, label: &str| {
        FindingBuilder::new(Severity::Warning, title, task.resource.label(entry.value, label))
    };
    let since = known(key).and_then(|annotation| {
        split_commas(&value).filter_map(|item| *annotation.values.get(item)?).chain(annotation.since).max()
    });
    match key {
        _ if text::is_placeholder(&value) => None,
        _ if let Some(since) = since.filter(|since| *since > target.version()) => Some(
            warning(format!("`{}: {value}` on {task} needs Argo CD {since}", short(key)), "not known yet")
                .because(format!("Argo CD {} does not act on it.", target.version()))
                .help("Upgrade Argo CD, or correct `--argocd-version`."),
        ),
        keys::HELM_WEIGHT if task.annotations.wave_node.exists() => None,
        keys::WAVE | keys::HELM_WEIGHT => value.parse::<i64>().is_err().then(|| {
            let meant = value.trim().parse::<i64>().ok();
            warning(format!("the wave of {task} is not an integer"), "not read")
                .because(format!("Argo CD puts it in wave {} without a word.", task.annotations.wave))
                .help("Write a whole number in quotes, such as \"2\".")
                .fix(
                    meant.and_then(|wave| rewrite("Remove the blanks".to_owned(), true, entry.value, wave.to_string())),
                )
        }),
        keys::HELM_HOOK if task.resource.annotation(keys::HOOK).exists() => None,
        keys::HELM_HOOK => unknown_hook(task, entry, &HELM_HOOKS),
        keys::HOOK => unknown_hook(task, entry, &keys::HOOK_TYPES),
        keys::HELM_DELETE_POLICY => unknown_item(task, entry, HELM_POLICIES.to_vec()),
        keys::IGNORE_HEALTH | keys::IGNORE_RESTART_POLICY => (value != "true" && !value.eq_ignore_ascii_case("false"))
            .then(|| {
                let is_meant = value.trim().eq_ignore_ascii_case("true");
                warning(
                    format!("`{}: {value}` on {task} does nothing", short(key)),
                    "only \"true\" counts, in lower case",
                )
                .help("Write \"true\".")
                .fix(
                    rewrite("Write \"true\"".to_owned(), is_meant, entry.value, "true".to_owned()).filter(|_| is_meant),
                )
            }),
        _ => match known(key) {
            Some(annotation) => unknown_item(task, entry, annotation.values.keys().map(String::as_str).collect()),
            None => near_miss(task, entry),
        },
    }
}

fn unknown_hook(task: &Task<'_>, entry: &Entry<'_>, types: &[&str]) -> Option<FindingBuilder> {
    let value = entry.value.text();
    if split_commas(&value).any(|item| types.contains(&item)) || task.annotations.is_applied() {
        return unknown_item(task, entry, types.to_vec());
    }
    let meant = text::nearest(&value, types.iter().copied(), 2);
    let builder = FindingBuilder::new(
        Severity::Error,
        format!("{task} has the unknown hook type `{value}`, so it is never applied"),
        task.resource.label(entry.value, "no such hook type"),
    )
    .because("Argo CD drops the object without a word, and the application shows Synced.")
    .help(meant.map_or_else(
        || format!("Use one of {}.", text::list(types, 12)),
        |meant| format!("Write `{meant}`; case matters."),
    ));
    Some(builder.fix(meant.and_then(|meant| rewrite(format!("Write {meant}"), false, entry.value, meant.to_owned()))))
}

fn unknown_item(task: &Task<'_>, entry: &Entry<'_>, valid: Vec<&str>) -> Option<FindingBuilder> {
    let value = entry.value.text();
    let is_default = |item: &str| {
        item.split_once('=').is_some_and(|(name, setting)| {
            matches!(setting, "true" | "false") && valid.iter().any(|option| option.split('=').next() == Some(name))
        })
    };
    let item = split_commas(&value).find(|item| !valid.contains(item) && !is_default(item))?;
    let help = match text::nearest(item, valid.iter().copied(), 3) {
        Some(meant) => format!("Write `{meant}`; case matters."),
        None if item.starts_with("SkipHealthCheck") => {
            "No option keeps a wave from waiting. Remove it, and mend what keeps the resource from being Healthy."
                .to_owned()
        }
        None => format!("Remove it. The values are {}, with commas between them.", text::list(&valid, 20)),
    };
    let title = format!("`{item}` is not a value of `{}`, on {task}", short(&entry.name));
    Some(
        FindingBuilder::new(Severity::Warning, title, task.resource.label(entry.value, "Argo CD passes over it"))
            .help(help)
            .cause(format!("{} {item}", entry.name)),
    )
}

fn near_miss(task: &Task<'_>, entry: &Entry<'_>) -> Option<FindingBuilder> {
    let (domain, name) = entry.name.split_once('/')?;
    let is_argo_cd = domain == "argoproj.io"
        || domain.starts_with("argocd.")
        || text::nearest(domain, ["argocd.argoproj.io"], 3).is_some();
    if !is_argo_cd {
        return None;
    }
    let name = match name {
        "hook-weight" | "wave" => "sync-wave",
        "sync-phase" | "sync-hook" | "phase" => "hook",
        _ => name,
    };
    let names = knowledge::annotations().iter().map(|annotation| short(&annotation.key));
    let meant = format!("{}{}", keys::PREFIX, text::nearest(name, names, if name.len() > 6 { 2 } else { 1 })?);
    let builder = FindingBuilder::new(
        Severity::Warning,
        format!("Argo CD does not know the annotation `{}` on {task}", entry.name),
        task.resource.label(entry.key, "passed over"),
    );
    (!task.resource.annotation(&meant).exists())
        .then(|| builder.help(format!("Write `{meant}`.")).cause(entry.name.clone()))
}

/// Argo CD reads only the annotations of the object itself.
fn misplaced(task: &Task<'_>, out: &mut Reporter<'_>) {
    let resource = task.resource;
    let on_pod = task.own_pod_template().map(|pod| pod.metadata.get("annotations"));
    let on_job = (resource.kind == Kind::CronJob).then(|| resource.spec().at("jobTemplate.metadata.annotations"));
    for (place, map) in
        [("under labels", Some(resource.labels())), ("on the pod template", on_pod), ("on the job template", on_job)]
    {
        for (key, _) in map.iter().flat_map(|map| map.pairs()) {
            let name = key.text();
            if known(&name).is_some() && !resource.annotation(&name).is_written() {
                let builder = FindingBuilder::new(
                    Severity::Warning,
                    format!("`{}` is {place} of {task}, where it does nothing", short(&name)),
                    resource.label(key, "not read here"),
                )
                .help(format!("Move it to the `metadata.annotations` of {task} itself."));
                out.report(Effect::Drift, builder.subject(format!("{place} {name}")));
            }
        }
    }
}
