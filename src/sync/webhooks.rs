//! The objects and pods that an application's own fail-closed webhooks are asked about while nothing can answer.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::controllers::{Live, Presence};
use crate::fact::Unknown;
use crate::fault::{Cause, Dependency, Fault, Symptom, SyncStage, WebhookFault};
use crate::manifest::Kind;
use crate::manifest::annotations::Wave;
use crate::manifest::selector::{self, Labels, NAMESPACE_NAME, Selector, namespace_labels};
use crate::target::{Target, Task, order_in_step};
use crate::yaml::Node;

/// What a webhook's rules are matched against. Requests for pods sort last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Endpoint<'a> {
    /// For a task's pods, and not for the task itself.
    is_for_pods: bool,
    group: &'a str,
    plural: String,
    is_namespaced: bool,
}

type Requests<'a> = BTreeMap<Endpoint<'a>, Vec<(&'a Task<'a>, Labels)>>;

/// By endpoint, so that a webhook's rules are read once for each.
fn requests<'a>(target: &'a Target<'a>) -> Requests<'a> {
    let mut requests = Requests::new();
    for task in target.synced().filter(|task| task.resource.kind != Kind::WebhookConfiguration) {
        let own = (false, task.resource.group(), target.plural(task.resource), task.resource.labels());
        let pods = task.started_pod().map(|pod| (true, "", "pods".to_owned(), pod.labels()));
        for (is_for_pods, group, plural, labels) in std::iter::once(own).chain(pods) {
            let endpoint = Endpoint { is_for_pods, group, plural, is_namespaced: task.is_namespaced };
            requests.entry(endpoint).or_default().push((task, selector::labels(labels)));
        }
    }
    requests
}

/// Where a task comes among all that the sync applies.
fn order<'a>(task: &Task<'a>) -> (Option<Wave>, (usize, &'a str)) {
    (task.wave, order_in_step(task.resource))
}

/// The first refusal of each task, by its id. They follow from the order of the steps alone.
pub fn refusals<'a>(live: &Live<'a>) -> FxHashMap<usize, Fault<'a>> {
    let (mut all, mut refusals) = (None, FxHashMap::default());
    for configuration in live.target.synced().filter(|task| task.resource.kind == Kind::WebhookConfiguration) {
        for webhook in configuration.resource.root().get("webhooks").items() {
            if let Some(unanswered) = unanswered(live, configuration, webhook) {
                let requests = all.get_or_insert_with(|| requests(live.target));
                add_refusals(live.target, unanswered, requests, &mut refusals);
            }
        }
    }
    refusals
}

/// `None` for a webhook that lets requests pass, or whose backend may be there from the start.
fn unanswered<'a>(live: &Live<'a>, configuration: &'a Task<'a>, webhook: Node<'a>) -> Option<WebhookFault<'a>> {
    if webhook.get("failurePolicy").is("Ignore") || webhook.get("matchConditions").items().next().is_some() {
        return None;
    }
    let (target, reference) = (live.target, webhook.at("clientConfig.service"));
    let field = reference.get("name");
    let service = Dependency::new("Service", field.non_empty_str()?, None, field, Symptom::PodsRefused);
    let service = Dependency { namespace: reference.get("namespace").non_empty_str(), ..service };
    // In another namespace than the application's own, something else may run it.
    let is_own_to_run = || {
        service.namespace.is_some()
            && service.namespace.as_deref() == target.destination
            && !target.is_incomplete()
            && !live.may_write("Service", &service.name)
    };
    let backend = match live.find(&service).believed() {
        Some(Presence::NotYetApplied(own)) if own.resource.kind == Kind::Service => {
            let backend = target.selection().first_backend(own)?;
            Some((backend, backend.wave.max(own.wave)?))
        }
        None | Some(Presence::Absent) if is_own_to_run() => None,
        _ => return None,
    };
    Some(WebhookFault { configuration, webhook, backend })
}

fn add_refusals<'a>(
    target: &Target<'a>,
    unanswered: WebhookFault<'a>,
    requests: &Requests<'a>,
    refusals: &mut FxHashMap<usize, Fault<'a>>,
) {
    let WebhookFault { configuration, webhook, backend } = unanswered;
    let objects = Selector::new(webhook.get("objectSelector"));
    let mut namespaces = FxHashMap::default();
    for (endpoint, tasks) in requests.iter().filter(|(endpoint, _)| covers(webhook, endpoint)) {
        for (task, labels) in tasks.iter().filter(|(task, _)| order(task) > order(configuration)) {
            // Pods of another workload in the backend's step are only retried until it is up.
            let is_too_early = backend.is_none_or(|(backend, ready)| {
                task.wave < Some(ready)
                    || (task.wave == Some(ready) && (!endpoint.is_for_pods || task.id == backend.id))
            });
            let place =
                (task.namespace, (task.resource.kind == Kind::Namespace).then_some(task.id), task.is_namespaced);
            let in_namespace = || selects_namespace(target, webhook.get("namespaceSelector"), task);
            if !is_too_early || !objects.matches(labels) || !*namespaces.entry(place).or_insert_with(in_namespace) {
                continue;
            }
            let symptom = if endpoint.is_for_pods { Symptom::PodsRefused } else { Symptom::Refused(SyncStage::Apply) };
            // Within one step it is a race of seconds, which a retry of the sync wins.
            let doubt = match backend {
                Some(_) => (!task.is_later_than(configuration)).then_some(Unknown::Race),
                None => Some(Unknown::Webhook(webhook.get("name").text().into())),
            };
            refusals
                .entry(task.id)
                .or_insert_with(|| Fault::new(task, Cause::Webhook(unanswered), symptom).unless(doubt));
        }
    }
}

fn covers(webhook: Node<'_>, endpoint: &Endpoint<'_>) -> bool {
    let lists = |rule: Node<'_>, field: &str, wanted: &str| {
        // `pods/*` takes in the resource itself, not only its subresources.
        rule.get(field).items().any(|item| [wanted, "*"].contains(&item.text().trim_end_matches("/*")))
    };
    let other_scope = if endpoint.is_namespaced { "Cluster" } else { "Namespaced" };
    webhook.get("rules").items().any(|rule| {
        lists(rule, "operations", "CREATE")
            && lists(rule, "apiGroups", endpoint.group)
            && lists(rule, "resources", &endpoint.plural)
            && !rule.get("scope").is(other_scope)
    })
}

/// False too where the namespace or its labels are not known, since an error must not rest on a guess.
fn selects_namespace(target: &Target<'_>, field: Node<'_>, task: &Task<'_>) -> bool {
    let selector = Selector::new(field);
    if task.resource.kind == Kind::Namespace {
        return selector.matches(&namespace_labels(task.resource));
    }
    if selector.selects_all() || !task.is_namespaced {
        return true;
    }
    let Some(name) = task.namespace else { return false };
    let asks_only_the_name = selector.required.keys().all(|key| key == NAMESPACE_NAME)
        && field.get("matchExpressions").items().all(|expression| expression.get("key").is(NAMESPACE_NAME));
    match target.cluster.sure_object(Kind::Namespace, name, None) {
        Some(namespace) => selector.matches(&namespace_labels(namespace)),
        None => asks_only_the_name && selector.matches(&Labels::from([(NAMESPACE_NAME.to_owned(), name.to_owned())])),
    }
}
