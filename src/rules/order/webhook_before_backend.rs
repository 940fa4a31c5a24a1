//! A fail-closed webhook that is asked about an object before its backend can answer.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::Severity;
use crate::manifest::Kind;
use crate::manifest::selector::{self, Labels, Selector};
use crate::model::plan::{Wave, order_in_step};
use crate::model::selection::namespace_labels;
use crate::model::{App, Member, Stage, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::yaml::Node;

/// What the API server asks a webhook about.
struct Request<'r> {
    member: &'r Member<'r>,
    /// For the member's pods, and not for the member itself.
    is_for_pods: bool,
    labels: Labels,
    /// Where it comes among the objects that the sync applies.
    order: (Option<Wave>, (usize, &'r str)),
}

/// The API group, the plural, and whether it has a namespace.
type Endpoint<'r> = (&'r str, String, bool);

fn order<'r>(member: &Member<'r>) -> (Option<Wave>, (usize, &'r str)) {
    (member.position, order_in_step(member.resource))
}

/// By endpoint, so that a webhook's rules are read once for each. Those for pods come last.
fn requests<'r>(app: &'r App<'_>) -> BTreeMap<(bool, Endpoint<'r>), Vec<Request<'r>>> {
    let mut requests: BTreeMap<_, Vec<Request<'r>>> = BTreeMap::new();
    for member in app.synced().filter(|member| member.resource.kind != Kind::WebhookConfiguration) {
        let own = (false, member.resource.group(), app.plural(member.resource), member.resource.labels());
        let pods = member.started_pod().map(|pod| (true, "", "pods".to_owned(), pod.labels()));
        for (is_for_pods, group, plural, labels) in std::iter::once(own).chain(pods) {
            let request = Request { member, is_for_pods, labels: selector::labels(labels), order: order(member) };
            requests.entry((is_for_pods, (group, plural, member.is_namespaced))).or_default().push(request);
        }
    }
    requests
}

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let (mut all, mut reported) = (None, FxHashSet::default());
    for configuration in app.synced().filter(|member| member.resource.kind == Kind::WebhookConfiguration) {
        let installed = order(configuration);
        for webhook in configuration.resource.root().get("webhooks").items() {
            if webhook.get("failurePolicy").is("Ignore") || webhook.get("matchConditions").items().next().is_some() {
                continue;
            }
            let Some((backend, ready)) = backend_of(app, webhook) else { continue };
            // Pods of another workload in the backend's step are only retried until it is up.
            let is_too_early = |request: &&Request<'_>| match request.is_for_pods && request.member.id != backend.id {
                true => request.member.position < Some(ready),
                false => request.member.position <= Some(ready),
            };
            let objects = Selector::new(webhook.get("objectSelector"));
            let mut namespaces = FxHashMap::default();
            let by_endpoint = all.get_or_insert_with(|| requests(app)).iter();
            let asked = by_endpoint.filter(|((_, endpoint), _)| covers(webhook, endpoint)).flat_map(|(_, some)| some);
            for request in asked.filter(is_too_early).filter(|request| request.order > installed) {
                let member = request.member;
                let place = (
                    member.namespace,
                    (member.resource.kind == Kind::Namespace).then_some(member.id),
                    member.is_namespaced,
                );
                let is_selected = objects.matches(&request.labels)
                    && *namespaces
                        .entry(place)
                        .or_insert_with(|| selects_namespace(app, webhook.get("namespaceSelector"), member));
                if !is_selected || !reported.insert(member.id) {
                    continue;
                }
                let draft = describe(configuration, webhook, backend, ready, member, !request.is_for_pods);
                match request.is_for_pods {
                    true => out.stuck(member, Symptom::PodsRefused, draft),
                    false => out.rejected(member, Stage::Apply, draft),
                }
            }
        }
    }
}

/// The workload behind the webhook's Service, and the step after which it can answer.
fn backend_of<'m, 'a>(app: &'m App<'a>, webhook: Node<'_>) -> Option<(&'m Member<'a>, Wave)> {
    let reference = webhook.at("clientConfig.service");
    let (name, namespace) = (reference.get("name").non_empty_str()?, reference.get("namespace").non_empty_str());
    let service = app
        .find("Service", &name, namespace.as_deref())
        .filter(|_| !app.cluster.has_already("Service", &name, namespace.as_deref()))?;
    let backend = app.first_backend(service)?;
    Some((backend, backend.position.max(service.position)?))
}

fn covers(webhook: Node<'_>, (group, plural, is_namespaced): &Endpoint<'_>) -> bool {
    let lists = |rule: Node<'_>, field: &str, wanted: &str| {
        // `pods/*` takes in the resource itself, not only its subresources.
        rule.get(field).items().any(|item| [wanted, "*"].contains(&item.text().trim_end_matches("/*")))
    };
    let other_scope = if *is_namespaced { "Cluster" } else { "Namespaced" };
    webhook.get("rules").items().any(|rule| {
        lists(rule, "operations", "CREATE")
            && lists(rule, "apiGroups", group)
            && lists(rule, "resources", plural)
            && !rule.get("scope").is(other_scope)
    })
}

/// False too where the namespace or its labels are not known, since an error must not rest on a guess.
fn selects_namespace(app: &App<'_>, field: Node<'_>, member: &Member<'_>) -> bool {
    const NAME: &str = "kubernetes.io/metadata.name";
    let selector = Selector::new(field);
    if member.resource.kind == Kind::Namespace {
        return selector.matches(&namespace_labels(member.resource));
    }
    if selector.selects_all() || !member.is_namespaced {
        return true;
    }
    let Some(name) = member.namespace else { return false };
    let asks_only_the_name = selector.required.keys().all(|key| key == NAME)
        && field.get("matchExpressions").items().all(|expression| expression.get("key").is(NAME));
    match app.cluster.sure_object("Namespace", name, None) {
        Some(namespace) => selector.matches(&namespace_labels(namespace)),
        None => asks_only_the_name && selector.matches(&Labels::from([(NAME.to_owned(), name.to_owned())])),
    }
}

fn describe(
    configuration: &Member<'_>,
    webhook: Node<'_>,
    backend: &Member<'_>,
    ready: Wave,
    member: &Member<'_>,
    is_refused: bool,
) -> FindingBuilder {
    let what = if is_refused { member.to_string() } else { format!("the pods of {member}") };
    let name = webhook.get("name").text();
    let served_by = (backend.id != member.id).then(|| backend.step_label(format!("serves it only after {ready}")));
    // Within one step it is a race of seconds, which a retry of the sync wins.
    FindingBuilder::new(Severity::error_if(member.is_later_than(configuration)), format!("the webhook `{name}` rejects {what} before its backend is up"), member.step_label(format!("applied in {}", member.step_name())))
        .related([configuration.resource.label(webhook.get("failurePolicy").or(webhook.get("name")), format!("fails closed from {}", configuration.step_name()))])
        .related(served_by)
        .because(format!("On a first sync, {configuration} makes the API server ask {backend} about {what}, and {backend} cannot answer until {ready} is over."))
        .help(format!("Move {configuration}, or {member}, to a wave after {ready}. Or exempt it with a selector, or set `failurePolicy: Ignore`.").replace(&format!(", or {backend},"), ""))
        .cause(configuration.to_string())
}
