//! What LimitRanges and ResourceQuotas refuse of a pod or a claim, in a namespace that holds nothing else.
//!
//! Mirrors `plugin/pkg/admission/limitranger` and `pkg/quota/v1/evaluator/core` of Kubernetes 1.34.

use super::values::quantity::Quantity;
use crate::manifest::pod::PodTemplate;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

const RESOURCES: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];

#[derive(Clone)]
pub struct Excess<'a> {
    pub field: Node<'a>,
    /// The LimitRange or ResourceQuota, and its field.
    pub by: (&'a Resource, Node<'a>),
    /// Completes "the workload ...".
    pub clause: String,
    /// A value is left out, which something else may fill in.
    pub is_lacking: bool,
}

#[derive(Clone, Copy)]
struct Amount<'a> {
    value: Quantity,
    /// In the container, or else the container itself.
    field: Node<'a>,
}

/// The LimitRanges and ResourceQuotas of a namespace.
#[derive(Clone, Copy)]
pub struct Limits<'l, 'a>(pub &'l [&'a Resource]);

impl<'a> Limits<'_, 'a> {
    fn ranges(self, of: &'static str) -> impl Iterator<Item = (&'a Resource, Node<'a>)> {
        let ranges = self.0.iter().copied().filter(|own| own.kind == Kind::LimitRange);
        let items = ranges.flat_map(|range| range.spec().get("limits").items().map(move |item| (range, item)));
        items.filter(move |(_, item)| item.get("type").is(of))
    }

    /// One with scopes is about only some pods.
    fn hard(self, names: &[String]) -> impl Iterator<Item = (&'a Resource, Node<'a>, Quantity)> {
        let is_whole =
            |quota: &&Resource| !quota.spec().get_each(["scopes", "scopeSelector"]).iter().any(|own| own.exists());
        let quotas = self.0.iter().copied().filter(|own| own.kind == Kind::ResourceQuota).filter(is_whole);
        let fields =
            quotas.flat_map(move |quota| names.iter().map(move |name| (quota, quota.spec().get("hard").get(name))));
        fields.filter_map(|(quota, field)| Some((quota, field, Quantity::of(field.existing()?)?)))
    }

    /// A container's request or limit once the defaults are filled in. A missing request is first taken from the limit.
    fn amount(self, container: Node<'a>, side: &str, resource: &str) -> Option<Amount<'a>> {
        let written = |side: &str| container.get("resources").get(side).get(resource);
        let is_request = side == "requests";
        let own = written(side).existing().or(written("limits").existing().filter(|_| is_request));
        let sources: &[&str] =
            if is_request { &["defaultRequest", "default", "max", "min"] } else { &["default", "max"] };
        let default =
            |(_, item): (_, Node<'a>)| sources.iter().find_map(|source| item.get(source).get(resource).existing());
        let value = Quantity::of(own.or_else(|| self.ranges("Container").find_map(default))?)?;
        Some(Amount { value, field: own.unwrap_or(container.get("name")) })
    }

    /// Sidecars run beside the containers, and each other init container before them.
    fn total(self, pod: PodTemplate<'a>, side: &str, resource: &str) -> Option<Amount<'a>> {
        let amounts = |containers: &mut dyn Iterator<Item = Node<'a>>| -> Vec<Amount<'a>> {
            containers.filter_map(|container| self.amount(container, side, resource)).collect()
        };
        let running = amounts(&mut pod.running_containers());
        let largest = running.iter().max_by_key(|amount| amount.value);
        let sum = largest.map(|largest| Amount { value: running.iter().map(|one| one.value).sum(), ..*largest });
        amounts(&mut pod.init_containers()).into_iter().chain(sum).max_by_key(|amount| amount.value)
    }

    pub fn of_pods(self, pod: PodTemplate<'a>, replicas: (i64, Node<'a>)) -> Option<Excess<'a>> {
        // Resources of the whole pod change all of this.
        if pod.spec.get("resources").exists() {
            return None;
        }
        let by_count = || {
            let (quota, field, most) =
                self.hard(&["pods".into(), "count/pods".into()]).min_by_key(|(.., most)| *most)?;
            let clause = format!("needs {} pods, and the quota allows {most}", replicas.0);
            (Quantity::whole(replicas.0) > most).then_some(Excess {
                field: replicas.1,
                by: (quota, field),
                clause,
                is_lacking: false,
            })
        };
        (RESOURCES.iter().find_map(|resource| self.by_ranges(pod, resource)))
            .or_else(|| RESOURCES.iter().find_map(|resource| self.by_quotas(pod, resource, replicas.0)))
            .or_else(by_count)
    }

    fn by_ranges(self, pod: PodTemplate<'a>, resource: &str) -> Option<Excess<'a>> {
        let of_containers = self.ranges("Container").flat_map(|range| {
            pod.all_containers().map(move |container| {
                (range, ["requests", "limits"].map(|side| self.amount(container, side, resource)))
            })
        });
        let of_pod =
            self.ranges("Pod").map(|range| (range, ["requests", "limits"].map(|side| self.total(pod, side, resource))));
        of_containers.chain(of_pod).find_map(|((range, item), [request, limit])| {
            let excess = |amount: Amount<'a>, by: Node<'a>, clause: String| {
                Some(Excess { field: amount.field, by: (range, by), clause, is_lacking: false })
            };
            let bound = |name: &str| {
                item.get(name).get(resource).existing().and_then(|field| Some((field, Quantity::of(field)?)))
            };
            let (largest, smallest) = (limit.or(request)?, request.or(limit)?);
            match (bound("max"), bound("min"), bound("maxLimitRequestRatio")) {
                _ if smallest.value > largest.value && item.get("type").is("Container") => {
                    let by = item.get("default").get(resource).existing()?;
                    excess(smallest, by, format!("requests more {resource} than its default limit of {}", by.text()))
                }
                (Some((by, most)), ..) if largest.value > most => {
                    excess(largest, by, format!("may use more {resource} than the maximum of {}", by.text()))
                }
                (_, Some((by, least)), _) if smallest.value < least => {
                    excess(smallest, by, format!("requests less {resource} than the minimum of {}", by.text()))
                }
                (.., Some((by, ratio)))
                    if largest.value.0.saturating_mul(1000) > smallest.value.0.saturating_mul(ratio.0) =>
                {
                    excess(largest, by, format!("has a {resource} limit of over {} times its request", by.text()))
                }
                _ => None,
            }
        })
    }

    fn by_quotas(self, pod: PodTemplate<'a>, resource: &str, replicas: i64) -> Option<Excess<'a>> {
        ["requests", "limits"].into_iter().find_map(|side| {
            let names =
                [format!("{side}.{resource}"), if side == "requests" { resource.into() } else { String::new() }];
            let (quota, field, most) = self.hard(&names).min_by_key(|(.., most)| *most)?;
            let lacking = pod.all_containers().find(|container| self.amount(*container, side, resource).is_none());
            if let Some(container) = lacking.filter(|_| resource != "ephemeral-storage") {
                let clause = format!("states no `{side}.{resource}`, which the quota demands of each container");
                return Some(Excess { field: container.get("name"), by: (quota, field), clause, is_lacking: true });
            }
            let each = self.total(pod, side, resource)?;
            let fitting = most.0.checked_div(each.value.0).filter(|fitting| *fitting < replicas.into())?;
            let clause =
                format!("has room for {fitting} of its {replicas} pods in a `{side}.{resource}` of {}", field.text());
            Some(Excess { field: each.field, by: (quota, field), clause, is_lacking: false })
        })
    }

    pub fn of_claim(self, claim: Node<'a>) -> Option<Excess<'a>> {
        let field = claim.at("spec.resources.requests.storage").existing()?;
        let size = Quantity::of(field)?;
        let of_class =
            format!("{}.storageclass.storage.k8s.io/requests.storage", claim.at("spec.storageClassName").text());
        let names = ["requests.storage".to_owned(), of_class];
        let bounds = |name: &'static str| {
            let fields =
                self.ranges("PersistentVolumeClaim").map(move |(range, item)| (range, item.get(name).get("storage")));
            fields.filter_map(|(range, bound)| Some((range, bound, Quantity::of(bound.existing()?)?)))
        };
        let above = self.hard(&names).chain(bounds("max")).find(|(.., most)| size > *most).map(|found| (found, "more"));
        let ((holder, bound, _), side) =
            above.or_else(|| Some((bounds("min").find(|(.., least)| size < *least)?, "less")))?;
        let clause = format!("asks for {side} storage than the {} that are allowed", bound.text());
        Some(Excess { field, by: (holder, bound), clause, is_lacking: false })
    }
}
