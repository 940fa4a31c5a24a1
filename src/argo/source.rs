//! One source of an Application: where its files are, and the options of the tool that renders them.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::span::SourceFile;
use crate::yaml::{self, Node};

/// The blocks of a source that hold a tool's options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceType {
    Helm,
    Kustomize,
    Directory,
    Plugin,
}

impl SourceType {
    pub fn key(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::Kustomize => "kustomize",
            Self::Directory => "directory",
            Self::Plugin => "plugin",
        }
    }
}

#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub node: Node<'a>,
}

impl<'a> Source<'a> {
    pub fn new(node: Node<'a>) -> Self {
        Self { node }
    }

    pub fn repo_url(self) -> Cow<'a, str> {
        self.node.get("repoURL").text()
    }

    pub fn path(self) -> Cow<'a, str> {
        self.node.get("path").text()
    }

    /// The chart in a Helm repository, or the artifact in a registry.
    pub fn chart(self) -> Option<String> {
        let artifact = || self.repo_url().strip_prefix("oci://").map(str::to_owned);
        self.node.get("chart").non_empty_str().map(Cow::into_owned).or_else(artifact)
    }

    /// Whether it yields no objects, and only lends its files to the other sources.
    pub fn is_only_ref(self) -> bool {
        self.node.get("ref").exists() && !self.node.get("path").exists() && !self.node.get("chart").exists()
    }

    pub fn block(self, tool: SourceType) -> Node<'a> {
        self.node.get(tool.key())
    }

    /// The Helm values that it holds in itself. `valuesObject` replaces `values`.
    pub fn inline_values(self) -> Value {
        let helm = self.block(SourceType::Helm);
        match helm.get("valuesObject") {
            object if object.is_map() => object.to_json(),
            _ => values_in(&SourceFile::unnamed(helm.get("values").text())),
        }
    }
}

/// Always a map; an empty one if the file holds anything else.
pub fn values_in(file: &Arc<SourceFile>) -> Value {
    yaml::read_one(file).ok().map(|tree| tree.root().to_json()).filter(Value::is_object).unwrap_or_else(|| json!({}))
}
