//! An application, with what discovery needs to know about where it came from.

use std::path::PathBuf;
use std::sync::Arc;

use super::grouping;
use super::scope::Scope;
use crate::fleet::Application;
use crate::render::Outcome;
use crate::source_map::SourceMap;
use crate::span::InputError;

#[derive(Clone, Default)]
pub struct Loaded {
    pub application: Application,
    pub errors: Vec<InputError>,
    pub source_maps: Vec<Arc<SourceMap>>,
    /// The folders of its kustomizations and charts, its plain files, and its values files.
    pub sources: Vec<PathBuf>,
    /// The folders that it points at.
    pub folders: Vec<PathBuf>,
}

impl Loaded {
    pub fn add_rendered(&mut self, outcome: &Outcome) {
        let application = &mut self.application;
        match &outcome.result {
            Ok(Some(source_map)) => {
                application.resources.extend_from_slice(&source_map.output.resources);
                self.source_maps.push(Arc::clone(source_map));
            }
            Ok(None) => {}
            Err(error) => application.gaps.push(error.clone().into()),
        }
        application.gaps.extend_from_slice(&outcome.notes.gaps);
        application.charts.extend_from_slice(&outcome.notes.charts);
        self.errors.extend_from_slice(&outcome.notes.errors);
    }

    /// Takes the file that the settings name in place of rendering, if they name one.
    pub fn add_prerendered(&mut self, scope: &Scope<'_>, name: &str) -> bool {
        let Some(path) = scope.settings.rendered.get(name).map(PathBuf::from) else { return false };
        tracing::info!("{name}: the settings give {} in place of rendering", scope.name_of(&path));
        let manifest = scope.files.named_manifest(&path, scope.named_in_settings);
        grouping::add_file(&mut self.application, &manifest, true, &mut self.errors);
        self.sources.push(path);
        true
    }
}
