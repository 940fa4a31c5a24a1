//! An application, with what discovery needs to know about where it came from.

use std::path::PathBuf;
use std::sync::Arc;

use super::render::Rendered;
use super::{Workspace, grouping};
use crate::fleet::Application;
use crate::source_map::Rendering;
use crate::span::InputError;

#[derive(Clone, Default)]
pub struct Loaded {
    pub application: Application,
    pub errors: Vec<InputError>,
    pub renderings: Vec<Arc<Rendering>>,
    /// The folders of its kustomizations and charts, its plain files, and its values files.
    pub sources: Vec<PathBuf>,
    /// The folders that it points at.
    pub folders: Vec<PathBuf>,
}

impl Loaded {
    pub fn add_rendered(&mut self, rendered: &Rendered) {
        let application = &mut self.application;
        application.gaps.extend(rendered.gaps.iter().cloned());
        application.charts.extend(rendered.charts.iter().cloned());
        self.errors.extend(rendered.errors.iter().cloned());
        for rendering in &rendered.renderings {
            application.resources.extend(rendering.output.resources.iter().cloned());
            self.renderings.push(Arc::clone(rendering));
        }
    }

    /// Takes the file that the settings name in place of rendering, if they name one.
    pub fn add_prerendered(&mut self, workspace: &Workspace, name: &str) -> bool {
        let Some(path) = workspace.project.settings.rendered.get(name).map(PathBuf::from) else { return false };
        let manifest = workspace.files.named_manifest(&path, &workspace.project.named_in_settings);
        grouping::add_file(&mut self.application, &manifest, true, &mut self.errors);
        self.sources.push(path);
        true
    }
}
