//! A view of a pod template, wherever in an object it stands.

use std::borrow::Cow;

use crate::yaml::Node;

/// The kind that a volume's `claimName` names.
pub const CLAIM: &str = "PersistentVolumeClaim";
/// The seconds that pods get to make progress, unless `progressDeadlineSeconds` is set.
pub const DEFAULT_DEADLINE: i64 = 600;

#[derive(Clone, Copy)]
pub struct PodTemplate<'a> {
    pub metadata: Node<'a>,
    pub spec: Node<'a>,
}

impl<'a> PodTemplate<'a> {
    pub fn new(template: Node<'a>) -> Option<Self> {
        let [metadata, spec] = template.get_each(["metadata", "spec"]);
        Some(Self { metadata, spec: spec.existing()? })
    }

    pub fn labels(self) -> Node<'a> {
        self.metadata.get("labels")
    }

    pub fn containers(self) -> impl Iterator<Item = Node<'a>> {
        self.spec.get("containers").items()
    }

    pub fn init_containers(self) -> impl Iterator<Item = Node<'a>> {
        self.spec.get("initContainers").items()
    }

    pub fn all_containers(self) -> impl Iterator<Item = Node<'a>> {
        self.init_containers().chain(self.containers())
    }

    /// Containers and native sidecars.
    pub fn running_containers(self) -> impl Iterator<Item = Node<'a>> {
        self.init_containers().filter(|container| container.get("restartPolicy").is("Always")).chain(self.containers())
    }

    pub fn node_name(self) -> Option<Node<'a>> {
        Some(self.spec.get("nodeName")).filter(|node| node.non_empty_str().is_some())
    }

    pub fn service_account(self) -> Node<'a> {
        self.spec.get("serviceAccountName").or(self.spec.get("serviceAccount"))
    }

    pub fn service_account_name(self) -> Cow<'a, str> {
        self.service_account().non_empty_str().unwrap_or("default".into())
    }
}

/// A container's command and arguments.
pub fn command_words(container: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    container.get("command").items().chain(container.get("args").items())
}

/// An image without its tag or digest.
pub fn image_repository(image: &str) -> &str {
    let image = image.split('@').next().unwrap_or(image);
    image.rsplit_once(':').filter(|(_, tag)| !tag.contains('/')).map_or(image, |(repository, _)| repository)
}
