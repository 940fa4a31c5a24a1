//! Which check judges a kind. Mirrors `GetHealthScript` in `util/lua/lua.go` of Argo CD 3.6.

use std::sync::Arc;

use super::builtin;
use super::customizations::{Customizations, UserCheck};
use super::lua::Script;
use crate::argo::glob::glob_matches;
use crate::knowledge::{self, ArgoVersion};
use crate::manifest::Kind;

#[derive(Clone, Copy, Debug)]
pub enum HealthCheck<'a> {
    /// The kind has no health: it holds no wave, and is left out of the application's.
    None,
    BuiltIn,
    Bundled,
    User(&'a Arc<UserCheck>),
}

impl HealthCheck<'_> {
    pub fn exists(self) -> bool {
        !matches!(self, Self::None)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::BuiltIn => "built-in",
            Self::Bundled => "bundled",
            Self::User(_) => "user",
        }
    }
}

/// The checks of one Argo CD. Of several layers of customizations, the first that has a check wins.
pub struct HealthChecks<'a> {
    pub version: ArgoVersion,
    pub layers: Vec<&'a Customizations>,
}

impl<'a> HealthChecks<'a> {
    pub fn for_kind(&self, group_kind: &str) -> HealthCheck<'a> {
        let user = self.layers.iter().find_map(|layer| {
            let exact = layer.checks.iter().rfind(|check| check.key == group_kind);
            // Between two wildcards Argo CD's choice is not defined; the narrower is the likelier intent.
            let covering = layer.checks.iter().filter(|check| check.is_pattern && glob_matches(&check.key, group_kind));
            exact.or_else(|| covering.max_by_key(|check| check.key.len()))
        });
        let (group, kind) = group_kind.split_once('/').unwrap_or(("", group_kind));
        match user {
            Some(check) => HealthCheck::User(check),
            None if builtin::check_for(Kind::of(group, kind)).is_some() => HealthCheck::BuiltIn,
            None if !group.is_empty()
                && knowledge::bundled_since(group, kind).is_some_and(|since| since <= self.version) =>
            {
                HealthCheck::Bundled
            }
            None => HealthCheck::None,
        }
    }

    /// A patch may open the libraries for a script that stands in another file.
    pub fn script<'c>(&self, check: &'c UserCheck) -> Script<'c> {
        check.script(check.open_libs || self.layers.iter().any(|layer| layer.open_libs_keys.contains(&check.key)))
    }
}
