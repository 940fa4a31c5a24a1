//! Holds the one-way flow: a module imports only from those that `src/lib.rs` declares before it.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::project_path;

fn rust_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        _ if path.ends_with("node_modules") => Vec::new(),
        Ok(children) => children.flat_map(|child| rust_files(&child.unwrap().path())).collect(),
        Err(_) => Some(path.to_owned())
            .filter(|path| path.is_file() && path.extension().is_some_and(|end| end == "rs"))
            .into_iter()
            .collect(),
    }
}

/// The first name of each path after `crate::`, and of each in `crate::{a, b::c}`.
fn imported(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').map(str::trim).collect(),
        None => vec![rest],
    });
    paths
        .filter_map(|path| path.split(|character: char| !character.is_alphanumeric() && character != '_').next())
        .collect()
}

#[test]
fn modules_import_only_from_those_above() {
    let root = fs::read_to_string(project_path("src/lib.rs")).unwrap();
    let layers: Vec<&str> = root.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    let position = |name: &str| layers.iter().position(|layer| *layer == name);
    assert!(
        position("span") < position("yaml")
            && position("model") < position("rules")
            && position("analyze") < position("workspace")
    );
    for (index, layer) in layers.iter().enumerate() {
        let files: Vec<PathBuf> = [format!("src/{layer}"), format!("src/{layer}.rs")]
            .iter()
            .flat_map(|path| rust_files(&project_path(path)))
            .collect();
        assert!(!files.is_empty(), "{layer} has no files");
        for file in files {
            let code = fs::read_to_string(&file).unwrap();
            for name in imported(&code) {
                assert!(position(name) <= Some(index), "{} imports {name}, which is below it", file.display());
            }
            let product = code.split("#[cfg(test)]").next().unwrap();
            let does_io =
                ["std::fs", "std::process", "std::env", "std::io"].iter().any(|module| product.contains(module));
            assert!(!does_io || Some(index) >= position("vfs"), "{} does I/O", file.display());
        }
    }
}
