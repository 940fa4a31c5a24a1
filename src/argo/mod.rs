//! Argo CD's own kinds, as far as they can be understood without the files of a repository.

pub mod application;
pub mod application_set;
pub mod budget;
mod build_environment;
pub mod config;
pub mod encrypted;
pub mod fields;
pub mod glob;
pub mod go_template;
pub mod ignore_differences;
pub mod jq;
pub mod json;
pub mod project;
mod render_error;
pub mod resource_filter;
pub mod source;
pub mod version;

pub use application::{Application, Pruning, Spec};
pub use build_environment::BuildEnvironment;
pub use render_error::{BuildOption, Limit, RenderError, SourceFault, Tool};
pub use source::{Source, SourceType};

/// The address of the cluster that Argo CD runs in.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";
