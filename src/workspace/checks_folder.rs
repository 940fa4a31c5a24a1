//! A folder laid out as Argo CD's `resource_customizations`: `GROUP/KIND/health.lua`, with `_` for `*`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Workspace;
use crate::health::customizations::{Customizations, UserCheck};
use crate::health::keys;
use crate::manifest::ResourceName;
use crate::span::{InputError, Location, SourceFile};
use crate::vfs::paths::{absolute, display_path, file_name, parent, relative};
use crate::vfs::{FileType, refuse_committed_link};

/// That there is none is a problem.
pub fn files_named(workspace: &Workspace, folder: &Path, name: &str) -> Result<Vec<PathBuf>, InputError> {
    refuse_committed_link(&workspace.files.repository.cwd, folder)?;
    let below = workspace.files.contents(&absolute(&workspace.project.repository.cwd, folder), true);
    let files: Vec<PathBuf> = below
        .into_iter()
        .filter(|(path, kind)| *kind == FileType::File && file_name(path) == name)
        .map(|(path, _)| path)
        .collect();
    if files.is_empty() {
        Err(InputError::new(format!("there is no {name} below {}", folder.display())))
    } else {
        Ok(files)
    }
}

/// A file that a test names. Tests come from pull requests too, so it must be in the repository.
pub fn text_within(workspace: &Workspace, path: &Path) -> Result<Arc<SourceFile>, InputError> {
    let real = workspace.files.reach_file(path).ok();
    workspace.files.text(&real.ok_or_else(|| {
        InputError::new(format!(
            "{} is no file in the repository",
            display_path(&workspace.project.repository.cwd, path)
        ))
    })?)
}

pub fn scripts(workspace: &Workspace, folder: &Path) -> Result<Customizations, InputError> {
    let top = absolute(&workspace.project.repository.cwd, folder);
    let check = |path: PathBuf| {
        let code = workspace.files.text(&path)?;
        let owner = ResourceName {
            api_version: String::new(),
            kind: "File".to_owned(),
            namespace: None,
            name: code.path.clone(),
        };
        let key = relative(&top, parent(&path)).replace('_', "*");
        Ok(Arc::new(UserCheck {
            slow_runs: Default::default(),
            is_pattern: keys::is_pattern(&key),
            key,
            open_libs: true,
            key_location: Location::line(&code, 1),
            code,
            has_own_key: false,
            owner,
        }))
    };
    Ok(Customizations {
        checks: files_named(workspace, folder, "health.lua")?
            .into_iter()
            .map(check)
            .collect::<Result<_, InputError>>()?,
        ..Customizations::default()
    })
}
