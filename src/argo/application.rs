//! An Application, as it is written or as a set generates it.
//!
//! Mirrors `pkg/apis/application/v1alpha1/types.go` of Argo CD 3.6.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value, json};

use super::IN_CLUSTER;
use super::source::Source;
use crate::config::Settings;
use crate::manifest::Resource;
use crate::span::{Location, SourceFile};
use crate::yaml::{self, Node, Tree};

#[derive(Clone, Debug)]
pub struct Application {
    pub name: String,
    /// The Application itself, or the set that generates it.
    pub resource: Arc<Resource>,
    generated: Option<Arc<Tree>>,
}

impl Application {
    pub fn written(resource: &Arc<Resource>) -> Self {
        Self { name: resource.name.to_string(), resource: Arc::clone(resource), generated: None }
    }

    /// `object` has `metadata` and `spec`. One that is past the reader's limits has neither.
    pub fn generated(set: &Arc<Resource>, object: &Value) -> Self {
        let read = |text: String| yaml::read_one(&SourceFile::unnamed(text)).ok();
        Self {
            name: object["metadata"]["name"].as_str().unwrap_or_default().to_owned(),
            resource: Arc::clone(set),
            generated: read(object.to_string()).or_else(|| read(String::new())),
        }
    }

    /// Stands for the Applications that a set may generate, and that are not known.
    pub fn unexpanded(set: &Arc<Resource>) -> Self {
        Self::generated(set, &json!({"metadata": {"name": set.to_string()}}))
    }

    pub fn spec(&self) -> Spec<'_> {
        Spec(self.generated.as_ref().map_or_else(|| self.resource.spec(), |tree| tree.root().get("spec")))
    }

    pub fn metadata(&self) -> Node<'_> {
        self.generated.as_ref().map_or_else(|| self.resource.metadata(), |tree| tree.root().get("metadata"))
    }

    pub fn annotation(&self, key: &str) -> Node<'_> {
        self.metadata().get("annotations").get(key)
    }

    /// Whether deleting it deletes its objects. A set gives the finalizer unless it is told otherwise.
    ///
    /// Mirrors `RenderTemplateParams` in `applicationset/utils/utils.go` of Argo CD 3.6.
    pub fn has_finalizer(&self) -> bool {
        let mut own = self.metadata().get("finalizers").items().peekable();
        let preserves = self.resource.at("spec.syncPolicy.preserveResourcesOnDeletion").is_true();
        (self.is_generated() && own.peek().is_none() && !preserves)
            || own.any(|name| name.text().starts_with("resources-finalizer.argocd.argoproj.io"))
    }

    pub fn is_generated(&self) -> bool {
        self.generated.is_some()
    }

    pub fn location(&self) -> Location {
        self.resource.location()
    }

    /// Where one of its fields is written. For a generated one, that is the nearest field of the set's template.
    pub fn locate(&self, field: Node<'_>) -> Location {
        let Some(tree) = self.generated.as_ref().filter(|tree| Arc::ptr_eq(&tree.file, field.file())) else {
            return field.location();
        };
        let (_, path) = tree.root().descend_to(field.range().start);
        self.resource.spec().get("template").follow(&path).location()
    }

    /// Like [`Self::locate`], for a place in one of its fields or anywhere else.
    pub fn place_of(&self, location: &Location) -> Location {
        let location = location.outermost();
        match self.generated.as_ref().filter(|tree| Arc::ptr_eq(&tree.file, &location.file)) {
            Some(tree) => self.locate(tree.root().descend_to(location.range.start).0),
            None => location,
        }
    }
}

/// The `spec` of an Application.
#[derive(Clone, Copy)]
pub struct Spec<'a>(pub Node<'a>);

impl<'a> Spec<'a> {
    /// That of an Application, or of the template of an ApplicationSet.
    pub fn of(resource: &'a Resource) -> Self {
        Self(resource.at("spec.template.spec").or(resource.spec()))
    }

    /// `sources` wins over `source`. What a hydrator syncs is made from its dry source.
    pub fn sources(self) -> Vec<Source<'a>> {
        let several: Vec<Source<'a>> = self.0.get("sources").items().map(Source::new).collect();
        if !several.is_empty() {
            return several;
        }
        let single = [self.0.at("sourceHydrator.drySource"), self.0.get("source")];
        single.into_iter().find(|source| source.is_map()).map(Source::new).into_iter().collect()
    }

    pub fn has_several_sources(self) -> bool {
        self.0.get("sources").items().next().is_some()
    }

    pub fn project(self) -> Cow<'a, str> {
        self.0.get("project").non_empty_str().unwrap_or(Cow::Borrowed("default"))
    }

    pub fn destination(self) -> Destination<'a> {
        Destination(self.0.get("destination"))
    }

    pub fn pruning(self) -> Pruning {
        let automated = self.0.at("syncPolicy.automated");
        let is_on = automated.get("prune").is_true() && automated.get("enabled").bool() != Some(false);
        if is_on { Pruning::Automated } else { Pruning::ByHand }
    }

    /// Argo CD compares them as exact strings.
    pub fn sync_options(self) -> Vec<String> {
        self.0.at("syncPolicy.syncOptions").items().map(|option| option.text().into_owned()).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruning {
    Automated,
    /// Only when a person syncs with prune.
    ByHand,
    /// The Application is not in sight.
    Unknown,
}

#[derive(Clone, Copy)]
pub struct Destination<'a>(pub Node<'a>);

impl<'a> Destination<'a> {
    pub fn server(self) -> Node<'a> {
        self.0.get("server")
    }

    pub fn name(self) -> Node<'a> {
        self.0.get("name")
    }

    pub fn namespace(self) -> Option<Cow<'a, str>> {
        self.0.get("namespace").non_empty_str()
    }

    /// The cluster's name and its server, as far as the Application and the settings tell them.
    pub fn known(self, settings: &Settings) -> (Option<String>, Option<String>) {
        let key = self.cluster(settings);
        let stated = settings.clusters.iter().find(|cluster| cluster.name == key);
        let name = self.name().non_empty_str().map(Cow::into_owned).or(stated.map(|cluster| cluster.name.clone()));
        let server = self.server().non_empty_str().map(|server| server.trim_end_matches('/').to_owned());
        let local = || self.name().is("in-cluster").then(|| IN_CLUSTER.to_owned());
        (name, server.or_else(|| stated?.server.clone()).or_else(local))
    }

    pub fn cluster(self, settings: &Settings) -> String {
        cluster_of(settings, &self.server().text(), &self.name().text())
    }
}

/// One text for all the spellings of a cluster: its name in the settings, if they have it.
pub fn cluster_of(settings: &Settings, server: &str, name: &str) -> String {
    let address = cluster_address(server, name);
    let mut named = settings.clusters.iter().filter(|cluster| !cluster.name.is_empty());
    let configured = named.find(|cluster| {
        let servers = [cluster.server.as_deref().unwrap_or_default(), ""];
        servers.iter().any(|server| cluster_address(server, &cluster.name) == address)
    });
    configured.map_or(address, |cluster| cluster.name.clone())
}

fn cluster_address(server: &str, name: &str) -> String {
    match (server, name) {
        ("", "" | "in-cluster") => IN_CLUSTER.to_owned(),
        ("", name) => name.to_owned(),
        (server, _) => {
            server.trim_end_matches('/').trim_end_matches(":443").trim_end_matches(".cluster.local").to_owned()
        }
    }
}
