//! An annotation that Argo CD cannot read, or does not read as it was meant.

use crate::catalog::Severity;
use crate::finding::{Change, Edit, Effect, Fix};
use crate::knowledge::{self, Annotation, ArgoVersion};
use crate::manifest::Kind;
use crate::manifest::annotations::{self as keys, split_commas};
use crate::model::{App, Member, Stage};
use crate::rules::{FindingBuilder, Reporter};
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
/// From here on Argo CD tracks by annotation, and so reads them all while it generates manifests.
const TRACKS_BY_ANNOTATION: ArgoVersion = ArgoVersion(3, 0);

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    for member in &app.members {
        for entry in
            member.resource.annotations().entries_if_any(|key, value| !value.is_text() || may_direct(&key.text()))
        {
            let will_be_quoted = app.input.is_unrendered && entry.value.scalar().is_some();
            if !entry.value.is_text() && !will_be_quoted {
                not_a_string(app, member, &entry, out);
            } else if let Some(draft) = misread(app, member, &entry) {
                out.report(Effect::Drift, draft.subject(entry.name));
            }
        }
        misplaced(member, out);
    }
}

/// Whether a key may be meant for Argo CD, however it is misspelled.
fn may_direct(key: &str) -> bool {
    key.contains("rgo") || key.starts_with(keys::HELM_HOOK)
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

fn unquoted(member: &Member<'_>, entry: &Entry<'_>) -> FindingBuilder {
    let value = entry.value;
    let written = match value.bool() {
        Some(flag) if entry.name.starts_with(keys::PREFIX) => flag.to_string(),
        _ if value.is_alias() || !value.exists() => value.text().into_owned(),
        _ => value.location().text().to_owned(),
    };
    let draft = FindingBuilder::new(
        Severity::Error,
        format!("`{}` on {member} is {}, not a string", short(&entry.name), value.type_name()),
        member.resource.label(value, "annotations must be strings"),
    )
    .subject(entry.name.clone());
    match value.scalar() {
        Some(_) if value.exists() => draft.help(format!("Quote it: `\"{written}\"`.")).fix(rewrite(
            "Quote the value".to_owned(),
            true,
            value,
            written,
        )),
        _ => draft.help("Give it a string, or remove it."),
    }
}

fn not_a_string(app: &App<'_>, member: &Member<'_>, entry: &Entry<'_>, out: &mut Reporter<'_, '_>) {
    let is_tracked = app.version() >= TRACKS_BY_ANNOTATION && member.resource.kind != Kind::CustomResourceDefinition;
    // kubectl itself reads null as an empty string.
    if is_tracked || (entry.value.exists() && member.position.is_some()) {
        out.rejected(member, if is_tracked { Stage::Comparison } else { Stage::DryRun }, unquoted(member, entry));
    }
}

fn misread(app: &App<'_>, member: &Member<'_>, entry: &Entry<'_>) -> Option<FindingBuilder> {
    let key = entry.name.as_ref();
    if !may_direct(key) {
        return None;
    }
    let value = entry.value.text();
    let warning = |title: String, label: &str| {
        FindingBuilder::new(Severity::Warning, title, member.resource.label(entry.value, label))
    };
    let since = known(key).and_then(|annotation| {
        split_commas(&value).filter_map(|item| *annotation.values.get(item)?).chain(annotation.since).max()
    });
    match key {
        _ if text::is_placeholder(&value) => None,
        _ if let Some(since) = since.filter(|since| *since > app.version()) => Some(
            warning(format!("`{}: {value}` on {member} needs Argo CD {since}", short(key)), "not known yet")
                .because(format!("Argo CD {} does not act on it.", app.version()))
                .help("Upgrade Argo CD, or correct `--argocd-version`."),
        ),
        keys::HELM_WEIGHT if member.sync.wave_node.exists() => None,
        keys::WAVE | keys::HELM_WEIGHT => value.parse::<i64>().is_err().then(|| {
            let meant = value.trim().parse::<i64>().ok();
            warning(format!("the wave of {member} is not an integer"), "not read")
                .because(format!("Argo CD puts it in wave {} without a word.", member.sync.wave))
                .help("Write a whole number in quotes, such as \"2\".")
                .fix(
                    meant.and_then(|wave| rewrite("Remove the blanks".to_owned(), true, entry.value, wave.to_string())),
                )
        }),
        keys::HELM_HOOK if member.resource.annotation(keys::HOOK).exists() => None,
        keys::HELM_HOOK => unknown_hook(member, entry, &HELM_HOOKS),
        keys::HOOK => unknown_hook(member, entry, &keys::HOOK_TYPES),
        keys::HELM_DELETE_POLICY => unknown_item(member, entry, HELM_POLICIES.to_vec()),
        keys::IGNORE_HEALTH | keys::IGNORE_RESTART_POLICY => (value != "true" && !value.eq_ignore_ascii_case("false"))
            .then(|| {
                let is_meant = value.trim().eq_ignore_ascii_case("true");
                warning(
                    format!("`{}: {value}` on {member} does nothing", short(key)),
                    "only \"true\" counts, in lower case",
                )
                .help("Write \"true\".")
                .fix(
                    rewrite("Write \"true\"".to_owned(), is_meant, entry.value, "true".to_owned()).filter(|_| is_meant),
                )
            }),
        _ => match known(key) {
            Some(annotation) => unknown_item(member, entry, annotation.values.keys().map(String::as_str).collect()),
            None => near_miss(member, entry),
        },
    }
}

fn unknown_hook(member: &Member<'_>, entry: &Entry<'_>, types: &[&str]) -> Option<FindingBuilder> {
    let value = entry.value.text();
    if split_commas(&value).any(|item| types.contains(&item)) || member.sync.is_applied() {
        return unknown_item(member, entry, types.to_vec());
    }
    let meant = text::nearest(&value, types.iter().copied(), 2);
    let draft = FindingBuilder::new(
        Severity::Error,
        format!("{member} has the unknown hook type `{value}`, so it is never applied"),
        member.resource.label(entry.value, "no such hook type"),
    )
    .because("Argo CD drops the object without a word, and the application shows Synced.")
    .help(meant.map_or_else(
        || format!("Use one of {}.", text::list(types, 12)),
        |meant| format!("Write `{meant}`; case matters."),
    ));
    Some(draft.fix(meant.and_then(|meant| rewrite(format!("Write {meant}"), false, entry.value, meant.to_owned()))))
}

fn unknown_item(member: &Member<'_>, entry: &Entry<'_>, valid: Vec<&str>) -> Option<FindingBuilder> {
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
    let title = format!("`{item}` is not a value of `{}`, on {member}", short(&entry.name));
    Some(
        FindingBuilder::new(Severity::Warning, title, member.resource.label(entry.value, "Argo CD passes over it"))
            .help(help)
            .cause(format!("{} {item}", entry.name)),
    )
}

fn near_miss(member: &Member<'_>, entry: &Entry<'_>) -> Option<FindingBuilder> {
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
    let draft = FindingBuilder::new(
        Severity::Warning,
        format!("Argo CD does not know the annotation `{}` on {member}", entry.name),
        member.resource.label(entry.key, "passed over"),
    );
    (!member.resource.annotation(&meant).exists())
        .then(|| draft.help(format!("Write `{meant}`.")).cause(entry.name.clone()))
}

/// Argo CD reads only the annotations of the object itself.
fn misplaced(member: &Member<'_>, out: &mut Reporter<'_, '_>) {
    let resource = member.resource;
    let pod = member
        .workload
        .filter(|workload| resource.kind != Kind::Pod && std::ptr::eq(workload.pod_owner, resource))
        .and_then(|workload| workload.pod);
    let on_pod = pod.map(|pod| pod.metadata.get("annotations"));
    for entry in on_pod
        .iter()
        .flat_map(|annotations| annotations.entries_if_any(|_, value| !value.is_text()))
        .filter(|entry| entry.value.exists() && !entry.value.is_text())
    {
        if member.position.is_some() && !member.is_custom {
            out.rejected(
                member,
                Stage::Apply,
                unquoted(member, &entry)
                    .subject(format!("template {}", entry.name))
                    .because("The API server rejects the object."),
            );
        }
    }
    let on_job = (resource.kind == Kind::CronJob).then(|| resource.spec().at("jobTemplate.metadata.annotations"));
    for (place, map) in
        [("under labels", Some(resource.labels())), ("on the pod template", on_pod), ("on the job template", on_job)]
    {
        for (key, _) in map.iter().flat_map(|map| map.pairs()) {
            let name = key.text();
            if known(&name).is_some() && !resource.annotation(&name).is_written() {
                let draft = FindingBuilder::new(
                    Severity::Warning,
                    format!("`{}` is {place} of {member}, where it does nothing", short(&name)),
                    resource.label(key, "not read here"),
                )
                .help(format!("Move it to the `metadata.annotations` of {member} itself."));
                out.report(Effect::Drift, draft.subject(format!("{place} {name}")));
            }
        }
    }
}
