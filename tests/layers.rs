//! Holds the shape of the code: a module imports only from those that `src/lib.rs` declares before it, the files
//! of a folder import each other in no circle, and no line is too wide for rustfmt.

use std::collections::{BTreeMap, BTreeSet};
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
            && position("sync") < position("rules")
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

/// The paths in `a::{b, c::{d, e}}`, and the text after it.
fn paths_at(code: &str) -> (Vec<Vec<&str>>, &str) {
    let code = code.trim_start();
    if let Some(mut rest) = code.strip_prefix('{') {
        let mut paths = Vec::new();
        loop {
            let (more, after) = paths_at(rest);
            paths.extend(more);
            let end = after.find([',', '}']).unwrap();
            rest = &after[end + 1..];
            if after[end..].starts_with('}') {
                return (paths, rest);
            }
        }
    }
    let (name, rest) = code.split_at(code.find(|next: char| !next.is_alphanumeric() && next != '_').unwrap_or(0));
    let (tails, rest) = rest.strip_prefix("::").map_or((vec![Vec::new()], rest), paths_at);
    (tails.into_iter().map(|tail| [vec![name], tail].concat()).collect(), rest)
}

/// What a module's code names by `crate::` and `super::`, from the top of the crate.
fn named_by<'a>(module: &[&'a str], code: &'a str) -> Vec<Vec<&'a str>> {
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let paths = starts.filter(|(at, _)| !code[..*at].ends_with("::")).flat_map(|(at, _)| paths_at(&code[at..]).0);
    let from_top = |path: Vec<&'a str>| match path.iter().take_while(|name| **name == "super").count() {
        0 => path[1..].to_vec(),
        up => [&module[..module.len().saturating_sub(up)], &path[up..]].concat(),
    };
    paths.map(from_top).collect()
}

/// The child module that a folder's `mod.rs` takes a name from; or else the name, which may be a child's.
fn child_with(folder: &str, name: &str) -> String {
    let code = fs::read_to_string(project_path(&format!("src/{folder}/mod.rs"))).unwrap_or_default();
    let mut used = code.match_indices("use ").flat_map(|(at, _)| paths_at(&code[at + 4..]).0);
    let path = used.find(|path| path.last() == Some(&name) && !["crate", "super", "std"].contains(&path[0]));
    path.map_or(name, |path| path[usize::from(path[0] == "self")]).to_owned()
}

/// What is left when those that import nothing, or that nothing imports, are taken away again and again.
fn circles(mut imports: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    loop {
        let (importers, imported): (BTreeSet<String>, BTreeSet<String>) = imports.iter().cloned().unzip();
        let before = imports.len();
        imports.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if imports.len() == before {
            return imports;
        }
    }
}

/// A sub-folder counts as one file. A module and its own child may import each other.
#[test]
fn files_of_a_folder_import_each_other_in_no_circle() {
    let mut by_folder: BTreeMap<String, BTreeSet<(String, String)>> = BTreeMap::new();
    for file in rust_files(&project_path("src")) {
        let inner = file.strip_prefix(project_path("src")).unwrap().with_extension("");
        let module: Vec<&str> = inner.iter().map(|name| name.to_str().unwrap()).filter(|name| *name != "mod").collect();
        let code = fs::read_to_string(&file).unwrap();
        for path in named_by(&module, code.split("#[cfg(test)]\nmod tests").next().unwrap()) {
            let shared = module.iter().zip(&path).take_while(|(one, other)| one == other).count();
            if let (1.., Some(from), Some(name)) = (shared, module.get(shared), path.get(shared)) {
                let folder = module[..shared].join("/");
                let to = child_with(&folder, name);
                by_folder.entry(folder).or_default().extend((to != *from).then(|| ((*from).to_owned(), to)));
            }
        }
    }
    assert!(by_folder["vfs"].contains(&("files".to_owned(), "revision".to_owned())), "imports are seen");
    let found = by_folder.into_iter().map(|(folder, imports)| (folder, circles(imports)));
    let found: Vec<_> = found.filter(|(_, left)| !left.is_empty()).collect();
    assert!(found.is_empty(), "{found:?}");
}

/// rustfmt leaves alone the whole statement around a string that does not fit.
#[test]
fn no_line_is_wider_than_120_columns() {
    let mut wide = Vec::new();
    for file in ["src", "tests", "benches", "fuzz/targets"].iter().flat_map(|top| rust_files(&project_path(top))) {
        let code = fs::read_to_string(&file).unwrap();
        let lines = code.lines().zip(1..).filter(|(line, _)| line.chars().count() > 120);
        wide.extend(lines.map(|(_, number)| format!("{}:{number}", file.display())));
    }
    assert!(wide.is_empty(), "break long strings with a backslash:\n{}", wide.join("\n"));
}
