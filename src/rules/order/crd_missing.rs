//! A kind that the API server does not know when Argo CD makes its dry run.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::knowledge::{self, ArgoVersion};
use crate::manifest::Kind;
use crate::manifest::annotations::{SKIP_DRY_RUN, SYNC_OPTIONS};
use crate::model::{App, Member, Stage, listed_kind};
use crate::rules::{FindingBuilder, Reporter};

/// Words that many packages and API groups share by chance.
const COMMON_WORDS: [&str; 22] = [
    "app",
    "apps",
    "certified",
    "cloud",
    "cluster",
    "com",
    "community",
    "config",
    "coreos",
    "dev",
    "k8s",
    "kubernetes",
    "manager",
    "net",
    "openshift",
    "operator",
    "operators",
    "org",
    "redhat",
    "service",
    "sigs",
    "system",
];

fn distinctive_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(['.', '-']).filter(|word| word.len() > 2 && !COMMON_WORDS.contains(word))
}

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let is_listed = app.cluster.knows_all(Kind::CustomResourceDefinition);
    let subscriptions: Vec<&Member<'_>> = app.of_kind(Kind::Subscription).collect();
    let skips_all = app.input.skips_dry_run() && app.version() >= ArgoVersion::APPLICATION_SKIPS_DRY_RUN;
    if skips_all || app.is_incomplete() || (!is_listed && subscriptions.is_empty()) {
        return;
    }
    let mut absent = FxHashMap::default();
    for member in app.synced().filter(|member| member.is_custom && !member.sync.skips_dry_run) {
        let (resource, group) = (member.resource, member.resource.group());
        if !*absent.entry(&resource.group_kind).or_insert_with(|| is_absent(app, member)) {
            continue;
        }
        let installs = |subscription: &&&Member<'_>| {
            let package = subscription.resource.spec().get("name").text();
            distinctive_words(&package).any(|word| distinctive_words(group).any(|other| other == word))
                && !app.cluster.has_already("Subscription", &subscription.resource.name, subscription.namespace)
        };
        let subscription = subscriptions.iter().filter(installs).min_by_key(|subscription| &subscription.resource.name);
        let is_certain = is_listed && !knowledge::kubernetes().may_be_aggregated(group);
        let reason = match subscription {
            _ if is_certain => "The snapshot lists every CRD, and has none for it.".to_owned(),
            Some(subscription) => {
                format!("Its CRD seems to come with {subscription}, which on a first sync has not run yet.")
            }
            None => continue,
        };
        let draft = FindingBuilder::new(Severity::error_if(is_certain), format!("the cluster does not yet know the kind of {member}"), resource.label(resource.root().get("kind"), "no CRD for this is in the application"))
            .related(subscription.map(|subscription| subscription.resource.label(subscription.resource.spec().get("name"), "installs it, but too late")))
            .because(format!("Argo CD looks up every kind before the first wave. {reason}"))
            .help(format!("Add the CRD to the application. Or, if an earlier wave installs it, annotate the object with `{SYNC_OPTIONS}: {SKIP_DRY_RUN}`."))
            .cause(group);
        out.rejected(member, Stage::DryRun, draft);
    }
}

fn is_absent(app: &App<'_>, member: &Member<'_>) -> bool {
    let resource = member.resource;
    app.cluster.possible().iter().all(|evidence| evidence.named(&resource.group_kind).is_empty())
        && !app.cluster.possible_of_kind(Kind::ApiService).any(|seen| {
            seen.resource.spec().get("group").is(resource.group()) && seen.resource.spec().get("service").exists()
        })
        && !app.cluster.has_already(listed_kind(resource), &resource.name, member.namespace)
        && !app.cluster.unread_may_hold(&["CustomResourceDefinition"])
}
