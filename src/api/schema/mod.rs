//! The schema of a custom kind, read in place from its CRD or from a JSON schema. Nothing is compiled.

mod stored;

pub use self::stored::Stored;
use crate::manifest::Resource;
use crate::yaml::Node;

/// References that lead to references. A longer chain is a circle.
const MAX_REFERENCES: usize = 8;

/// What says which objects of a custom kind the server takes.
#[derive(Clone, Copy)]
pub enum Definition<'a> {
    Crd(&'a Resource),
    /// The schema of one version, as kubeconform reads it.
    JsonSchema(Node<'a>),
}

impl<'a> Definition<'a> {
    /// The item of the CRD's `versions` that an object is written in. It may not be served.
    pub(super) fn version_of(crd: &'a Resource, object: &Resource) -> Option<Node<'a>> {
        let name = object.api_version.rsplit('/').next()?;
        crd.spec().get("versions").items().find(|version| version.get("name").is(name))
    }

    /// The schema of the version that an object is written in.
    pub fn schema_of(self, object: &Resource) -> Option<Schema<'a>> {
        match self {
            Self::Crd(crd) => {
                Some(Schema::of_version(Self::version_of(crd, object)?)).filter(|root| root.node.is_map())
            }
            Self::JsonSchema(root) => Some(Schema { document: Some(root), ..Schema::of_root(root) }.resolved()),
        }
    }
}

/// One level of a schema. Where there is none, its node is absent, and it takes anything.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    pub node: Node<'a>,
    /// The root of a JSON schema, from which `$ref` is followed. A CRD has no references.
    document: Option<Node<'a>>,
    /// It is that of a whole object, which has `apiVersion`, `kind` and `metadata` whatever it lists.
    is_resource: bool,
    /// The list that it is the item of preserves unknown fields.
    is_preserved: bool,
    /// The status has an endpoint of its own, so an apply does not store it.
    ignores_status: bool,
}

impl<'a> Schema<'a> {
    pub(super) fn of_crd(node: Node<'a>) -> Self {
        Self { node, document: None, is_resource: false, is_preserved: false, ignores_status: false }
    }

    pub(super) fn of_root(node: Node<'a>) -> Self {
        Self { is_resource: true, ..Self::of_crd(node) }
    }

    fn of_version(version: Node<'a>) -> Self {
        let ignores_status = version.at("subresources.status").exists();
        Self { ignores_status, ..Self::of_root(version.at("schema.openAPIV3Schema")) }
    }

    /// Another schema of the same document.
    #[inline]
    pub fn part(self, node: Node<'a>) -> Self {
        let node = if node.is_map() { node } else { node.absent() };
        Self { document: self.document, ..Self::of_crd(node) }.resolved()
    }

    /// A reference to another file takes anything.
    #[inline]
    fn resolved(self) -> Self {
        self.document.map_or(self, |document| self.followed(document))
    }

    fn followed(mut self, document: Node<'a>) -> Self {
        for _ in 0..MAX_REFERENCES {
            let Some(reference) = self.node.get("$ref").str() else { return self };
            let steps = reference.strip_prefix('#').map(|pointer| pointer.split('/').skip(1));
            self.node = steps.map_or(document.absent(), |steps| steps.fold(document, Node::get));
        }
        Self { node: document.absent(), ..self }
    }

    pub fn is_of_crd(self) -> bool {
        self.document.is_none()
    }

    pub fn is_any(self) -> bool {
        !self.node.is_written()
    }

    pub fn properties(self) -> Node<'a> {
        self.node.get("properties")
    }

    /// The schema of a field that it lists, or else of all the values of a map.
    pub fn field(self, name: &str) -> Self {
        let [properties, others] = self.node.get_each(["properties", "additionalProperties"]);
        self.part(properties.get(name).or(others))
    }

    pub fn items(self) -> Self {
        Self { is_preserved: self.preserves_unknown_fields(), ..self.part(self.node.get("items")) }
    }

    pub fn default(self) -> Node<'a> {
        self.node.get("default")
    }

    pub fn has_type(self, name: &str) -> bool {
        let written = self.node.get("type");
        written.is(name) || written.items().any(|one| one.is(name))
    }

    pub fn is_nullable(self) -> bool {
        self.node.get("nullable").is_true() || self.has_type("null")
    }

    pub fn preserves_unknown_fields(self) -> bool {
        self.is_preserved || self.node.get("x-kubernetes-preserve-unknown-fields").is_true()
    }

    pub fn is_embedded_resource(self) -> bool {
        self.node.get("x-kubernetes-embedded-resource").is_true()
    }

    /// Whether a field is one that every whole object has.
    pub fn implies(self, name: &str) -> bool {
        matches!(name, "apiVersion" | "kind" | "metadata") && (self.is_resource || self.is_embedded_resource())
    }

    /// Whether the server sets a field aside before it validates or stores the object.
    pub fn ignores(self, name: &str) -> bool {
        self.ignores_status && name == "status"
    }

    /// Whether the server drops a field for which [`Self::field`] has no schema. A JSON schema must say so.
    pub fn prunes(self, name: &str) -> bool {
        let others = self.node.get("additionalProperties").bool();
        let is_closed = if self.is_of_crd() { others != Some(true) } else { others == Some(false) };
        is_closed
            && !self.is_any()
            && !self.preserves_unknown_fields()
            && !self.implies(name)
            && !self.node.get("patternProperties").exists()
    }

    /// `atomic`, `set` or `map`.
    pub fn list_type(self) -> Node<'a> {
        self.node.get("x-kubernetes-list-type")
    }

    pub fn list_keys(self) -> Node<'a> {
        self.node.get("x-kubernetes-list-map-keys")
    }

    pub fn rules(self) -> Node<'a> {
        self.node.get("x-kubernetes-validations")
    }
}
