//! Arithmetic on paths.

use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use crate::span::slashed;

/// Without `.` and `..`, which are resolved by the text alone.
pub fn absolute(base: &Path, path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in base.join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = result.pop(),
            other => result.push(other),
        }
    }
    result
}

/// The common case of [`relative`], told from the text, which is much quicker than by components.
fn below(folder: &Path, path: &Path) -> Option<String> {
    let inner = path.to_str()?.strip_prefix(folder.to_str()?)?.strip_prefix(MAIN_SEPARATOR)?;
    inner.split(MAIN_SEPARATOR).all(|part| !matches!(part, "" | ".")).then(|| slashed(Path::new(inner)))
}

/// The way from one absolute folder to an absolute path.
pub fn relative(from: &Path, to: &Path) -> String {
    if let Some(inner) = below(from, to) {
        return inner;
    }
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let way: PathBuf =
        from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect();
    if way.as_os_str().is_empty() { ".".to_owned() } else { slashed(&way) }
}

/// As reports show a path: relative, unless it has next to nothing in common with where we are.
pub fn display_path(cwd: &Path, path: &Path) -> String {
    if let Some(inner) = below(cwd, path) {
        return inner;
    }
    let shared = cwd.components().zip(path.components()).take_while(|(one, other)| one == other).count();
    if shared > 2 || path.starts_with(cwd) { relative(cwd, path) } else { slashed(path) }
}

/// With links resolved, and without the prefix that Windows adds in doing so.
pub fn resolved(path: &Path) -> std::io::Result<PathBuf> {
    let path = path.canonicalize()?;
    Ok(path
        .to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|text| !text.starts_with("UNC"))
        .map_or_else(|| path.clone(), PathBuf::from))
}

/// Orders as paths do, by their components, at a fraction of the cost.
pub fn sort_key(path: &Path) -> Vec<u8> {
    let bytes = path.as_os_str().as_encoded_bytes().iter();
    bytes.map(|byte| if char::from(*byte) == MAIN_SEPARATOR { 0 } else { *byte }).collect()
}

pub fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn parent(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}
