//! Helm values, as far as synclint reads them itself.

use std::path::Path;

use serde_json::{Value, json};

use crate::argo::source::values_in;
use crate::vfs::Files;

/// Always a map. `path` was listed or reached.
pub fn read(files: &Files, path: &Path) -> Value {
    files.text(path).map_or_else(|_| json!({}), |file| values_in(&file))
}
