//! Jobs and CronJobs.
//!
//! Mirrors `pkg/apis/batch/validation/validation.go` of Kubernetes 1.34.

use super::check::Check::*;
use super::check::Rule::*;
use super::check::{QUALIFIED_NAME, Table};
use super::workloads::selects_own_pods;
use crate::api::review::{Review, is_set};
use crate::api::values::names::{self, unless};
use crate::api::values::time;
use crate::manifest::Kind;
use crate::manifest::pod::PodTemplate;
use crate::yaml::Node;

pub(super) const CHECKS: Table = &[
    ("Job", &[Required(&["spec"])]),
    (
        "JobSpec",
        &[
            Required(&["template"]),
            Is("parallelism", AtLeast(0)),
            Is("completions", AtLeast(0)),
            Is("activeDeadlineSeconds", AtLeast(0)),
            Is("backoffLimit", AtLeast(0)),
            Is("backoffLimitPerIndex", AtLeast(0)),
            Is("maxFailedIndexes", AtLeast(0)),
            Is("ttlSecondsAfterFinished", AtLeast(0)),
            IsEvenEmpty("completionMode", OneOf(&["NonIndexed", "Indexed"])),
            IsEvenEmpty("podReplacementPolicy", OneOf(&["TerminatingOrFailed", "Failed"])),
            IsEvenEmpty("managedBy", Form(names::domain_and_path)),
            With("template", restart_policy),
            With("podFailurePolicy", failure_policy),
            Also(indexes),
            Also(selector),
            Since("backoffLimitPerIndex", 28),
            Since("maxFailedIndexes", 28),
            Since("podReplacementPolicy", 28),
            Since("managedBy", 30),
            Since("successPolicy", 30),
            Since("scheduling", 37),
        ],
    ),
    ("PodFailurePolicy", &[MaxItems("rules", 20)]),
    (
        "PodFailurePolicyRule",
        &[
            Required(&["action"]),
            Is("action", OneOf(&["FailJob", "FailIndex", "Ignore", "Count"])),
            ExactlyOne(&["onExitCodes", "onPodConditions"]),
        ],
    ),
    (
        "PodFailurePolicyOnExitCodesRequirement",
        &[
            Required(&["operator", "values"]),
            Is("operator", OneOf(&["In", "NotIn"])),
            Unique("values", ""),
            Also(exit_codes),
        ],
    ),
    (
        "PodFailurePolicyOnPodConditionsPattern",
        &[Required(&["type"]), Is("type", QUALIFIED_NAME), Is("status", OneOf(&["True", "False", "Unknown"]))],
    ),
    ("SuccessPolicy", &[Required(&["rules"]), MaxItems("rules", 20)]),
    ("SuccessPolicyRule", &[Is("succeededCount", AtLeast(0))]),
    ("CronJob", &[Required(&["spec"])]),
    (
        "CronJobSpec",
        &[
            Required(&["schedule", "jobTemplate"]),
            Field("schedule", |review, schedule| {
                if let Some(reason) = schedule.non_empty_str().and_then(|text| time::schedule(&text)) {
                    review.invalid(schedule, reason);
                }
            }),
            IsEvenEmpty(
                "timeZone",
                Form(|name| unless(time::is_time_zone(name), "must be a time zone such as `Europe/Lisbon`")),
            ),
            Is("concurrencyPolicy", OneOf(&["Allow", "Forbid", "Replace"])),
            Is("startingDeadlineSeconds", AtLeast(0)),
            Is("successfulJobsHistoryLimit", AtLeast(0)),
            Is("failedJobsHistoryLimit", AtLeast(0)),
        ],
    ),
    ("JobTemplateSpec", &[Required(&["spec"])]),
];

fn restart_policy<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let pod = spec.at("template.spec");
    match pod.get("restartPolicy") {
        _ if !pod.is_map() => {}
        policy if policy.is("Always") => review.invalid(policy, "must be `Never` or `OnFailure` in a Job"),
        policy if !is_set(policy) => review.missing(pod, "restartPolicy", "in a Job, as `Never` or `OnFailure`"),
        _ => {}
    }
}

fn failure_policy<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let Some(pod) = PodTemplate::new(spec.get("template")) else { return };
    for (field, wrong, reason) in [
        (pod.spec.get("restartPolicy"), "OnFailure", "must be `Never` with a `podFailurePolicy`"),
        (spec.get("podReplacementPolicy"), "TerminatingOrFailed", "must be `Failed` with a `podFailurePolicy`"),
    ] {
        if field.is(wrong) {
            review.invalid(field, reason);
        }
    }
    for rule in spec.at("podFailurePolicy.rules").items().take(20) {
        let name = rule.at("onExitCodes.containerName");
        if name.exists() && !pod.all_containers().any(|container| container.get("name").is(&name.text())) {
            review.invalid(name, "must name a container of the pod");
        }
        if rule.get("action").is("FailIndex") {
            review.require(spec, "backoffLimitPerIndex", "with the action `FailIndex`");
        }
    }
}

fn exit_codes<'a>(review: &mut Review<'a>, requirement: Node<'a>) {
    let [operator, values] = requirement.get_each(["operator", "values"]);
    if !values.items().map(|code| code.int().unwrap_or(0)).is_sorted() {
        review.invalid(values, "must be in rising order");
    }
    for zero in values.items().filter(|code| code.int() == Some(0) && operator.is("In")) {
        review.invalid(zero, "must not be 0 with `In`");
    }
}

fn indexes<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [mode, completions, parallelism, per_index, failed, success] = spec.get_each([
        "completionMode",
        "completions",
        "parallelism",
        "backoffLimitPerIndex",
        "maxFailedIndexes",
        "successPolicy",
    ]);
    if !mode.is("Indexed") {
        let reason = "may be set only with `completionMode: Indexed`";
        return [per_index, failed, success].into_iter().for_each(|field| review.forbid(field, reason));
    }
    // In a Job, `completions` defaults to 1 when `parallelism` is left out too.
    if parallelism.exists() || review.resource.kind == Kind::CronJob {
        review.require(spec, "completions", "with `completionMode: Indexed`");
    }
    if parallelism.int() > Some(100_000) {
        review.invalid(parallelism, "must be at most 100000 with `completionMode: Indexed`");
    }
    if failed.exists() {
        review.require(spec, "backoffLimitPerIndex", "with `maxFailedIndexes`");
    }
    let counts = success.get("rules").items().map(|rule| rule.get("succeededCount")).chain([failed]);
    for count in counts.filter(|count| completions.exists() && count.int() > completions.int()) {
        review.invalid(count, "must not be above `completions`");
    }
}

fn selector<'a>(review: &mut Review<'a>, spec: Node<'a>) {
    let [selector, manual] = spec.get_each(["selector", "manualSelector"]);
    let has_terms = selector.get("matchLabels").pairs().next().is_some() || is_set(selector.get("matchExpressions"));
    if review.resource.kind == Kind::CronJob {
        review.forbid(selector, "must not be set in a CronJob, whose Jobs each get their own");
        if manual.is_true() {
            review.invalid(manual, "must not be true in a CronJob");
        }
    } else if manual.is_true() {
        review.require(spec, "selector", "with `manualSelector: true`");
        if has_terms {
            selects_own_pods(review, spec);
        }
    } else if selector.get("matchLabels").pairs().any(|(key, _)| !key.text().ends_with("job-name")) {
        review.invalid(selector, "may be set only with `manualSelector: true`");
    } else if !review.resource.name_is_generated {
        let labels = spec.at("template.metadata.labels");
        for label in labels.get_each(["job-name", "batch.kubernetes.io/job-name"]) {
            if label.exists() && label.text() != review.resource.name {
                review.invalid(label, "must be the name of the Job");
            }
        }
        for label in labels.get_each(["controller-uid", "batch.kubernetes.io/controller-uid"]) {
            review.forbid(label, "must be left to the API server");
        }
    }
}
