//! What a CRD says about the status of its kind.

use crate::manifest::Resource;
use crate::yaml::Node;

#[derive(Clone, Copy)]
pub struct StatusSchema<'a> {
    root: Node<'a>,
    status: Node<'a>,
}

impl<'a> StatusSchema<'a> {
    /// Of the version that is stored.
    pub fn of(crd: &'a Resource) -> Self {
        let versions = crd.spec().get("versions");
        let stored = versions.items().find(|version| version.get("storage").is_true()).or(versions.items().next());
        let root =
            stored.unwrap_or(versions).at("schema.openAPIV3Schema").or(crd.spec().at("validation.openAPIV3Schema"));
        Self { root, status: root.at("properties.status") }
    }

    pub fn field(self, name: &str) -> Node<'a> {
        self.status.get("properties").get(name)
    }

    /// The field by which the kind says whether it works.
    pub fn readiness_field(self) -> Option<(&'static str, Node<'a>)> {
        ["conditions", "ready", "phase"].into_iter().find_map(|name| Some((name, self.field(name).existing()?)))
    }

    fn is_closed(schema: Node<'_>) -> bool {
        !schema.get("x-kubernetes-preserve-unknown-fields").is_true() && !schema.get("additionalProperties").exists()
    }

    /// The API server prunes any status that a controller might write.
    pub fn has_no_status(self) -> bool {
        self.root.get("properties").exists() && Self::is_closed(self.root) && !self.status.exists()
    }

    /// Whether a field that an object lacks, given by its JSON pointer, gets no default.
    pub fn leaves_absent(self, pointer: &str) -> bool {
        let step = |schema: Node<'a>, key: &str| schema.get("properties").get(key).or(schema.get("items"));
        self.root.exists() && !pointer.split('/').skip(1).fold(self.root, step).get("default").exists()
    }

    /// `None` where the schema is open or absent.
    pub fn reports_readiness(self) -> Option<bool> {
        if self.readiness_field().is_some() {
            return Some(true);
        }
        (self.has_no_status() || (self.status.exists() && Self::is_closed(self.status))).then_some(false)
    }

    pub fn observed_generation(self) -> Option<Node<'a>> {
        self.field("observedGeneration")
            .or(self.field("conditions").at("items.properties.observedGeneration"))
            .existing()
    }

    /// The status that a new object is given.
    pub fn default_status(self) -> Option<serde_json::Value> {
        let mut status = self.status.get("default").existing()?.to_json();
        for field in self.status.get("properties").entries() {
            if let (Some(default), Some(map)) = (field.value.get("default").existing(), status.as_object_mut()) {
                map.entry(field.name).or_insert_with(|| default.to_json());
            }
        }
        Some(status)
    }
}
