//! Argo CD's own kinds, as far as they can be understood without the files of a repository.

pub mod application;
pub mod application_set;
pub mod budget;
pub mod go_template;
pub mod json;
mod render_error;
pub mod source;
mod sync_options;

pub use application::{Application, Spec};
pub use render_error::{Limit, RenderError, Tool};
pub use source::{Source, SourceType};

/// The address of the cluster that Argo CD runs in.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";
