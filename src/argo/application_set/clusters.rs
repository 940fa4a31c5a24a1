//! The clusters that the cluster generator picks from: cluster Secrets in sight, and those of the settings.
//!
//! Mirrors `applicationset/generators/cluster.go` of Argo CD 3.6.

use std::collections::BTreeMap;
use std::rc::Rc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::element::{Element, MayLack};
use crate::argo::IN_CLUSTER;
use crate::argo::go_template::{Map, MapType, Value, normalized};
use crate::config::ClusterSettings;
use crate::manifest::Resource;
use crate::manifest::selector::{Labels, Selector, labels};
use crate::span::Location;
use crate::text::is_placeholder;
use crate::yaml::Node;

const SECRET_TYPE: &str = "argocd.argoproj.io/secret-type";
const LOCAL_NAME: &str = "in-cluster";

#[derive(Default, PartialEq)]
struct Cluster {
    server: String,
    project: String,
    labels: Labels,
    annotations: Labels,
    /// Of its Secret. Only a Secret tells all of a cluster's labels and annotations.
    location: Option<Location>,
    is_guess: bool,
}

#[derive(Default)]
pub struct Clusters {
    by_name: BTreeMap<String, Cluster>,
    /// The labels and the maker of each Secret whose name or server cannot be read.
    unreadable: Vec<(Labels, String)>,
    has_secrets: bool,
    has_settings: bool,
    /// Secrets of one name or one server differ, so they belong to more than one Argo CD.
    is_ambiguous: bool,
}

/// Whether a set has a cluster generator.
pub fn uses_clusters(set: &Resource) -> bool {
    fn is_in(generators: Node<'_>) -> bool {
        let nested = |item: Node<'_>| is_in(item.at("matrix.generators")) || is_in(item.at("merge.generators"));
        generators.items().any(|item| item.get("clusters").exists() || nested(item))
    }
    is_in(set.spec().get("generators"))
}

/// A cluster's Secret, or the template of one that an operator makes.
fn secret_in(resource: &Resource) -> Option<Node<'_>> {
    let secret = match resource.group_kind.as_str() {
        "Secret" => resource.root(),
        "external-secrets.io/ExternalSecret" => resource.at("spec.target.template"),
        "bitnami.com/SealedSecret" => resource.at("spec.template"),
        _ => return None,
    };
    secret.at("metadata.labels").get(SECRET_TYPE).is("cluster").then_some(secret)
}

/// `None` if it is encrypted, or still to be filled in.
fn readable(secret: Node<'_>, key: &str) -> Option<String> {
    let stored = secret.get("data").get(key).text();
    let text = match secret.get("stringData").get(key).existing() {
        Some(plain) => plain.text().into_owned(),
        None if secret.get("kind").exists() => String::from_utf8(BASE64_STANDARD.decode(stored.trim()).ok()?).ok()?,
        None => stored.into_owned(),
    };
    (!is_placeholder(&text) && !text.starts_with("ENC[")).then_some(text)
}

impl Clusters {
    pub fn is_secret(resource: &Resource) -> bool {
        secret_in(resource).is_some()
    }

    /// Each Secret comes with whether it is only a guess that Argo CD has it.
    pub fn new<'a>(settings: &[ClusterSettings], secrets: impl IntoIterator<Item = (&'a Resource, bool)>) -> Self {
        let mut clusters = Self::default();
        secrets.into_iter().for_each(|(resource, is_guess)| clusters.add_secret(resource, is_guess));
        let servers: rustc_hash::FxHashSet<_> = clusters.by_name.values().map(|cluster| &cluster.server).collect();
        clusters.is_ambiguous |= servers.len() < clusters.by_name.len();
        for stated in settings.iter().filter(|stated| !stated.name.is_empty()) {
            let server = if stated.name == LOCAL_NAME { IN_CLUSTER } else { &stated.name };
            let unseen = || Cluster { server: server.to_owned(), ..Cluster::default() };
            let cluster = clusters.by_name.entry(stated.name.clone()).or_insert_with(unseen);
            cluster.server = stated.server.clone().unwrap_or(std::mem::take(&mut cluster.server));
            cluster.is_guess = false;
            cluster.labels.insert(SECRET_TYPE.to_owned(), "cluster".to_owned());
            cluster.labels.extend(stated.labels.clone());
            cluster.annotations.extend(stated.annotations.clone());
            clusters.has_settings = true;
        }
        clusters
    }

    fn add_secret(&mut self, resource: &Resource, is_guess: bool) {
        let Some(secret) = secret_in(resource) else { return };
        let own_labels = labels(secret.at("metadata.labels"));
        let known = |key: &str| readable(secret, key).filter(|text| !text.is_empty());
        let (Some(name), Some(server)) = (known("name"), known("server")) else {
            self.unreadable.push((own_labels, resource.to_string()));
            return;
        };
        self.has_secrets = true;
        let cluster = Cluster {
            server,
            project: known("project").unwrap_or_default(),
            labels: own_labels,
            annotations: labels(secret.at("metadata.annotations")),
            location: Some(resource.location()),
            is_guess,
        };
        match self.by_name.get(&name) {
            Some(_) if is_guess => {}
            Some(first) => self.is_ambiguous |= *first != Cluster { location: first.location.clone(), ..cluster },
            None => _ = self.by_name.insert(name, cluster),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.by_name.len() + self.unreadable.len()
    }

    pub(super) fn selected<'a>(&'a self, selector: &'a Selector) -> impl Iterator<Item = Element> + 'a {
        let chosen = self.by_name.iter().filter(|(_, cluster)| selector.matches(&cluster.labels));
        let registered = chosen.map(|(name, cluster)| Element {
            is_guess: self.is_ambiguous || cluster.is_guess,
            ..element(name, cluster)
        });
        registered.chain(self.local().filter(|_| selector.selects_all()))
    }

    /// Argo CD's own cluster needs no Secret. If the settings alone list the clusters, they list that one too.
    fn local(&self) -> Option<Element> {
        let is_listed = self.by_name.iter().any(|(name, cluster)| name == LOCAL_NAME || cluster.server == IN_CLUSTER);
        if is_listed || (self.has_settings && !self.has_secrets) {
            return None;
        }
        let local = element(LOCAL_NAME, &Cluster { server: IN_CLUSTER.to_owned(), ..Cluster::default() });
        if !self.has_secrets || !self.unreadable.is_empty() {
            return Some(Element { is_guess: true, ..local });
        }
        local.values.entries.borrow_mut().remove("metadata");
        Some(Element { may_lack: MayLack::Nothing, is_guess: self.is_ambiguous, ..local })
    }

    /// Why a selector may pick more than it does here.
    pub(super) fn why_more(&self, selector: &Selector) -> Option<String> {
        let unreadable = self.unreadable.iter().find(|(labels, _)| selector.matches(labels));
        let why = match unreadable {
            _ if self.has_settings => return None,
            Some((_, maker)) => format!("the name or server in {maker} cannot be read"),
            None if self.has_secrets => return None,
            None => "no cluster Secret is in sight".to_owned(),
        };
        Some(format!("{why}, so the cluster generator needs `clusters` in synclint.yaml"))
    }

    /// What to say of a selector that picks none: clusters can also be added with no Secret in Git.
    pub(super) fn why_none(&self) -> Option<String> {
        let why = "no cluster Secret in sight fits the cluster generator; `clusters` in synclint.yaml can list others";
        (!self.has_settings).then(|| why.to_owned())
    }
}

fn element(name: &str, cluster: &Cluster) -> Element {
    let is_whole = cluster.location.is_some();
    let strings = |entries: &Labels| {
        let entries = entries.iter().map(|(key, value)| (key.as_str(), value.as_str().into()));
        Value::Map(Map::new(if is_whole { MapType::Strings } else { MapType::SomeStrings }, entries))
    };
    // Whatever applies a Secret annotates it, so neither map is ever left out.
    let metadata = Value::map([("labels", strings(&cluster.labels)), ("annotations", strings(&cluster.annotations))]);
    let values = [
        ("name", name.into()),
        ("nameNormalized", normalized(name).into()),
        ("server", cluster.server.as_str().into()),
        ("project", cluster.project.as_str().into()),
        ("metadata", metadata),
    ];
    let may_lack = if is_whole { MayLack::Nothing } else { MayLack::Metadata };
    Element { may_lack, ..Element::new(Map::new(MapType::Any, values), cluster.location.clone()) }
}

/// What `flatList` gives.
pub(super) fn as_one(elements: &[Element]) -> Element {
    let clusters = Value::list(elements.iter().map(|element| Value::Map(Rc::clone(&element.values))));
    let mut one = Element::new(Map::new(MapType::Any, [("clusters", clusters)]), None);
    elements.iter().for_each(|element| one.rest_on(element));
    one
}
