//! The one model of a sync that the rules ask: applications, their steps and needs, and their cluster.

pub mod addresses;
mod application;
pub mod claims;
mod cluster;
mod declared;
mod effect;
mod evidence;
mod existing;
mod index;
pub mod ingress;
mod installed;
mod member;
pub mod needs;
pub mod plan;
mod pools;
mod providers;
pub mod rbac;
pub mod selection;
pub mod servers;
pub mod storage;
mod workload;

pub use application::App;
pub use cluster::{Cluster, Provenance};
pub use declared::Declared;
pub use effect::{Outcome, Stage, Symptom};
pub use evidence::Evidence;
pub use existing::Existing;
pub use index::may_be_same;
pub use member::{Member, Role};
pub use providers::listed_kind;
pub use workload::{Start, Workload};
