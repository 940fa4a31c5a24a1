//! The Applications that an application's objects define, by themselves or through a set.

use std::path::PathBuf;
use std::sync::Arc;

use super::scope::Scope;
use crate::argo::application_set::{self, Failure, Generated};
use crate::argo::budget::Budget;
use crate::fleet::Gap;
use crate::manifest::{Kind, Resource};
use crate::span::{InputError, slashed};
use crate::vfs::paths::parent;
use crate::{argo, fleet};

pub(super) fn defines_applications(resource: &Resource) -> bool {
    matches!(resource.kind, Kind::Application | Kind::ApplicationSet)
}

pub(super) struct Definition {
    pub application: argo::Application,
    /// The folder of the file, kustomization or chart that defines it.
    pub defined_in: PathBuf,
    pub gaps: Vec<Gap>,
}

impl Definition {
    /// Equal for the same Application met twice. Paths with placeholders depend on where they are written.
    pub fn identity(&self) -> Arc<str> {
        let spec = self.application.spec().0;
        let text = spec.to_json().to_string();
        let is_relative = text.contains('<') || text.contains("cnoe://") || !spec.exists();
        let relative_to = if is_relative { slashed(&self.defined_in) } else { String::new() };
        format!("{} {relative_to} {text}", self.application.name).into()
    }
}

#[derive(Default)]
pub(super) struct Defined {
    pub definitions: Vec<Definition>,
    pub may_be_more: bool,
    pub errors: Vec<InputError>,
}

impl Defined {
    pub fn by(scope: &Scope<'_>, owner: &fleet::Application, budget: &Budget) -> Self {
        let mut defined = Self::default();
        for resource in owner.resources.iter().filter(|resource| defines_applications(resource)) {
            let file = resource.tree().file.disk_path();
            let defined_in = file.map_or_else(|| PathBuf::from(&owner.path), |path| parent(path).to_owned());
            if resource.kind == Kind::Application {
                let application = argo::Application::written(resource);
                defined.definitions.push(Definition { application, defined_in, gaps: Vec::new() });
            } else {
                defined.add_set(scope, resource, defined_in, budget);
            }
        }
        defined
    }

    fn add_set(&mut self, scope: &Scope<'_>, set: &Arc<Resource>, defined_in: PathBuf, budget: &Budget) {
        let (generated, failures) = application_set::expand(scope, set, budget);
        tracing::info!("{set} generates {}", crate::text::count(generated.len(), "Application"));
        self.may_be_more |= !failures.is_empty() || generated.iter().any(|generated| !generated.gaps.is_empty());
        self.definitions.extend(generated.into_iter().map(|Generated { application, gaps }| Definition {
            application: argo::Application::generated(set, &application),
            defined_in: defined_in.clone(),
            gaps: gaps.into_iter().map(Gap::Generator).collect(),
        }));
        let mut gaps = Vec::new();
        for failure in failures {
            if let Failure::PastLimit(why) = &failure {
                self.errors.push(InputError::at(set.location(), format!("{set} is refused: {why}")));
            }
            let (Failure::Unknown(why) | Failure::PastLimit(why)) = failure;
            gaps.push(Gap::Generator(why));
        }
        if !gaps.is_empty() {
            self.definitions.push(Definition { application: argo::Application::unexpanded(set), defined_in, gaps });
        }
    }
}
