//! A fail-closed webhook that is asked about an object before its backend can answer.

use crate::finding::Severity;
use crate::manifest::Kind;
use crate::manifest::selector::{self, Labels, Selector};
use crate::model::plan::{Position, order_in_step};
use crate::model::selection::namespace_labels;
use crate::model::{App, Member, Stage, Symptom};
use crate::rules::{Draft, Reporter};
use crate::yaml::Node;

/// What the API server asks a webhook about.
struct Request<'r> {
    group: &'r str,
    plural: String,
    labels: Labels,
    member: &'r Member<'r>,
}

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let mut reported = vec![false; app.members.len()];
    for configuration in app.synced().filter(|member| member.resource.kind == Kind::Webhooks) {
        for webhook in configuration.resource.root().get("webhooks").items() {
            if webhook.get("failurePolicy").is("Ignore") || webhook.get("matchConditions").items().next().is_some() {
                continue;
            }
            let Some((backend, ready)) = backend_of(app, webhook) else { continue };
            let order =
                |member: &Member<'_>| (member.position, order_in_step(member.resource).0, member.resource.name.clone());
            let exposed = app.synced().filter(|member| {
                member.position <= Some(ready)
                    && order(member) > order(configuration)
                    && member.resource.kind != Kind::Webhooks
            });
            for member in exposed {
                let own = Request {
                    group: member.resource.group(),
                    plural: app.plural(member.resource),
                    labels: selector::labels(member.resource.labels()),
                    member,
                };
                // Pods of another workload in the backend's step are only retried until it is up.
                let pod = member.started_pod().filter(|_| member.id == backend.id || member.position < Some(ready));
                let pods = pod.map(|pod| Request {
                    group: "",
                    plural: "pods".into(),
                    labels: selector::labels(pod.labels()),
                    member,
                });
                let is_refused = matches(app, webhook, &own);
                if reported[member.id] || !(is_refused || pods.is_some_and(|pods| matches(app, webhook, &pods))) {
                    continue;
                }
                reported[member.id] = true;
                let draft = describe(configuration, webhook, backend, ready, member, is_refused);
                if is_refused {
                    out.rejected(member, Stage::Apply, draft)
                } else {
                    out.stuck(member, Symptom::PodsRefused, draft)
                }
            }
        }
    }
}

/// The workload behind the webhook's Service, and the step after which it can answer.
fn backend_of<'m, 'a>(app: &'m App<'a>, webhook: Node<'_>) -> Option<(&'m Member<'a>, Position)> {
    let reference = webhook.at("clientConfig.service");
    let (name, namespace) = (reference.get("name").name()?, reference.get("namespace").name());
    let service = app
        .find("Service", &name, namespace.as_deref())
        .filter(|_| !app.cluster.has_already("Service", &name, namespace.as_deref()))?;
    let backend = app.first_backend(service)?;
    Some((backend, backend.position.max(service.position)?))
}

fn matches(app: &App<'_>, webhook: Node<'_>, request: &Request<'_>) -> bool {
    let member = request.member;
    let lists = |rule: Node<'_>, field: &str, wanted: &str| {
        // `pods/*` takes in the resource itself, not only its subresources.
        rule.get(field).items().any(|item| [wanted, "*"].contains(&item.text().trim_end_matches("/*")))
    };
    let other_scope = if member.is_namespaced { "Cluster" } else { "Namespaced" };
    let is_covered = webhook.get("rules").items().any(|rule| {
        lists(rule, "operations", "CREATE")
            && lists(rule, "apiGroups", request.group)
            && lists(rule, "resources", &request.plural)
            && !rule.get("scope").is(other_scope)
    });
    is_covered
        && Selector::new(webhook.get("objectSelector")).matches(&request.labels)
        && selects_namespace(app, webhook.get("namespaceSelector"), member)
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
    ready: Position,
    member: &Member<'_>,
    is_refused: bool,
) -> Draft {
    let what = if is_refused { member.to_string() } else { format!("the pods of {member}") };
    let name = webhook.get("name").text();
    let served_by = (backend.id != member.id).then(|| backend.step_label(format!("serves it only after {ready}")));
    // Within one step it is a race of seconds, which a retry of the sync wins.
    Draft::new(Severity::error_if(member.is_later_than(configuration)), format!("the webhook `{name}` rejects {what} before its backend is up"), member.step_label(format!("applied in {}", member.step_name())))
        .related([configuration.resource.label(webhook.get("failurePolicy").or(webhook.get("name")), format!("fails closed from {}", configuration.step_name()))])
        .related(served_by)
        .because(format!("On a first sync, {configuration} makes the API server ask {backend} about {what}, and {backend} cannot answer until {ready} is over."))
        .help(format!("Move {configuration}, or {member}, to a wave after {ready}. Or exempt it with a selector, or set `failurePolicy: Ignore`.").replace(&format!(", or {backend},"), ""))
        .cause(configuration.to_string())
}
