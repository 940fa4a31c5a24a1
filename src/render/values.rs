//! Helm values, as far as synclint reads them itself.

use std::fmt::{self, Debug};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::{Value, json};

use crate::argo::json::merge;
use crate::argo::source::values_in;
use crate::argo::{RenderError, encrypted};
use crate::span::SourceFile;
use crate::vfs::Files;

/// Always a map. `path` was listed or reached.
pub fn read(files: &Files, path: &Path) -> Value {
    files.text(path).map_or_else(|_| json!({}), |file| values_in(&file))
}

/// A file that helm is given. It may be of another repository or revision than the chart.
#[derive(Clone)]
pub struct GivenFile {
    pub path: PathBuf,
    pub file: Arc<SourceFile>,
}

impl GivenFile {
    /// `path` was listed or reached.
    pub fn read(files: &Files, path: PathBuf) -> Result<Self, RenderError> {
        Ok(Self { file: files.text(&path).map_err(RenderError::Unreadable)?, path })
    }
}

/// Without the text, so that an editor keeps a render while the file is being typed in.
impl Debug for GivenFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.file.path.fmt(formatter)
    }
}

/// One `--values`.
#[derive(Clone, Debug)]
pub enum Layer {
    File(GivenFile),
    /// What can be read of an encrypted file.
    Encrypted(GivenFile, Value),
    Inline(Value),
}

impl Layer {
    pub fn of(given: GivenFile) -> Self {
        let values = given.file.text.contains("ENC[").then(|| values_in(&given.file));
        match values.filter(encrypted::is_encrypted) {
            Some(values) => Self::Encrypted(given, encrypted::readable_part(&values)),
            None => Self::File(given),
        }
    }

    pub fn file(&self) -> Option<&GivenFile> {
        match self {
            Self::File(given) | Self::Encrypted(given, _) => Some(given),
            Self::Inline(_) => None,
        }
    }
}

/// Later ones win.
pub fn merged(layers: &[Layer]) -> Value {
    let mut all = json!({});
    for layer in layers {
        match layer {
            Layer::File(given) => merge(&mut all, &values_in(&given.file)),
            Layer::Encrypted(_, values) | Layer::Inline(values) if values.is_object() => merge(&mut all, values),
            _ => {}
        }
    }
    all
}
