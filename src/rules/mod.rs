//! The rules. Each is one plain function that asks the model, and one row in this table.

mod api;
mod endless_job;
mod reporter;

mod addresses {
    pub mod gateway_without_address;
    pub mod ingress_without_address;
    pub mod loadbalancer_without_provider;
    pub mod route_not_accepted;
}
mod blind_spots {
    pub mod app_of_apps_ungated;
    pub mod ignore_healthcheck_still_gates;
    pub mod ignored_critical_workload;
    pub mod missing_health_check;
}
mod health_checks {
    pub mod error;
    pub mod key;
    pub mod never_healthy;
    pub mod premature;
    pub mod stale;
    pub mod tested;
}
mod mistakes {
    pub mod duplicate_resource;
    pub mod invalid_annotation;
}
mod order {
    pub mod connections;
    pub mod controller_after_resource;
    pub mod crd_missing;
    pub mod dependency_after_consumer;
    pub mod hook_deleted_before_use;
    pub mod hook_never_completes;
    pub mod hook_recreated_in_use;
    pub mod moves;
    pub mod namespace_missing;
    pub mod postsync_hook_awaited;
    pub mod suspended_blocks_sync;
    pub mod webhook_before_backend;
}
mod storage {
    pub mod pvc_before_consumer;
    pub mod pvc_without_consumer;
    pub mod storage_class_missing;
}
mod workloads {
    pub mod hpa_cannot_scale;
    pub mod job_ttl_deletes_resource;
    pub mod ondelete_hides_rollout;
    pub mod pdb_degraded;
    pub mod pod_never_completes;
    pub mod probe_never_passes;
    pub mod progress_deadline_too_long;
    pub mod progress_deadline_too_short;
}

use reporter::{FindingBuilder, Reporter};
pub use reporter::{Impact, Results};

use crate::limits::Allowance;
use crate::model::App;

type Rule = for<'r, 'a> fn(&'r App<'a>, &mut Reporter<'r, 'a>);

/// `unused-suppression` is about findings, so `triage` has it.
const RULES: &[(&str, Rule)] = &[
    ("pvc-before-consumer", storage::pvc_before_consumer::check),
    ("pvc-without-consumer", storage::pvc_without_consumer::check),
    ("storage-class-missing", storage::storage_class_missing::check),
    ("loadbalancer-without-provider", addresses::loadbalancer_without_provider::check),
    ("ingress-without-address", addresses::ingress_without_address::check),
    ("gateway-without-address", addresses::gateway_without_address::check),
    ("route-not-accepted", addresses::route_not_accepted::check),
    ("progress-deadline-too-long", workloads::progress_deadline_too_long::check),
    ("progress-deadline-too-short", workloads::progress_deadline_too_short::check),
    ("probe-never-passes", workloads::probe_never_passes::check),
    ("pod-never-completes", workloads::pod_never_completes::check),
    ("hpa-cannot-scale", workloads::hpa_cannot_scale::check),
    ("pdb-degraded", workloads::pdb_degraded::check),
    ("job-ttl-deletes-resource", workloads::job_ttl_deletes_resource::check),
    ("ondelete-hides-rollout", workloads::ondelete_hides_rollout::check),
    ("dependency-after-consumer", order::dependency_after_consumer::check),
    ("postsync-hook-awaited", order::postsync_hook_awaited::check),
    ("controller-after-resource", order::controller_after_resource::check),
    ("webhook-before-backend", order::webhook_before_backend::check),
    ("suspended-blocks-sync", order::suspended_blocks_sync::check),
    ("hook-never-completes", order::hook_never_completes::check),
    ("hook-deleted-before-use", order::hook_deleted_before_use::check),
    ("hook-recreated-in-use", order::hook_recreated_in_use::check),
    ("crd-missing", order::crd_missing::check),
    ("namespace-missing", order::namespace_missing::check),
    ("missing-health-check", blind_spots::missing_health_check::check),
    ("ignored-critical-workload", blind_spots::ignored_critical_workload::check),
    ("app-of-apps-ungated", blind_spots::app_of_apps_ungated::check),
    ("invalid-annotation", mistakes::invalid_annotation::check),
    // Also `unknown-field`, `api-version-removed`, `object-too-large` and `pods-refused`.
    ("invalid-field", api::check),
    ("duplicate-resource", mistakes::duplicate_resource::check),
    ("health-check-key", health_checks::key::check),
    ("health-check-error", health_checks::error::check),
    ("health-check-never-healthy", health_checks::never_healthy::check),
    ("health-check-premature", health_checks::premature::check),
    ("health-check-stale", health_checks::stale::check),
    // Last, because it asks what the others found.
    ("ignore-healthcheck-still-gates", blind_spots::ignore_healthcheck_still_gates::check),
];

pub fn run(app: &App<'_>, allowance: &Allowance) -> Results {
    let mut reporter = Reporter::new(app, allowance);
    for (id, rule) in RULES.iter().take_while(|_| !allowance.is_exceeded()) {
        reporter.rule = id;
        rule(app, &mut reporter);
    }
    reporter.results
}
