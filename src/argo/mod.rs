//! Argo CD's own kinds, as far as they can be understood without the files of a repository.

pub mod application;
pub mod application_set;
pub mod budget;
pub mod json;

/// The address of the cluster that Argo CD runs in.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";
