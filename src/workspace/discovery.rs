//! Finds the applications of a repository.
//!
//! Every plain folder, top-level kustomization and chart is a unit. Those that define Applications
//! are roots, and are followed generation by generation. The other units count only if the roots
//! cannot tell what is deployed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::Workspace;
use super::applications::destination;
use super::loaded::Loaded;
use super::roots::{Descendant, Root, follow, mark_variants, outermost};
use super::survey::Survey;
use super::units::{Unit, defines_applications, units};
use crate::analyze::Fleet;
use crate::fleet::{Application, Destination, Grouping};

fn add(input: &mut Fleet, loaded: &Loaded, adjust: impl FnOnce(&mut Application)) {
    let mut application = loaded.application.clone();
    application.children_followed = true;
    adjust(&mut application);
    input.applications.push(application);
    input.errors.extend_from_slice(&loaded.errors);
    input.renderings.extend_from_slice(&loaded.renderings);
}

fn add_descendants(workspace: &Workspace, roots: &[Root], input: &mut Fleet) {
    let mut seen = FxHashSet::default();
    let descendants: Vec<&Descendant> = roots
        .iter()
        .flat_map(|root| &root.descendants)
        .filter(|descendant| seen.insert((&descendant.variant, &descendant.identity)))
        .collect();
    let mut namesakes: FxHashMap<_, usize> = FxHashMap::default();
    descendants.iter().for_each(|descendant| {
        *namesakes.entry((&descendant.variant, &descendant.loaded.application.name)).or_default() += 1
    });
    for Descendant { loaded, destination, variant, home, .. } in descendants {
        let name = &loaded.application.name;
        let prefix = variant.as_ref().map(|variant| format!("{variant}/")).unwrap_or_default();
        let suffix = if namesakes.get(&(variant, name)) > Some(&1) {
            format!(" ({})", workspace.files.repository.name_of(home))
        } else {
            String::new()
        };
        let name = format!("{prefix}{name}{suffix}");
        let mut prerendered = Loaded {
            application: Application {
                resources: Vec::new(),
                gaps: Vec::new(),
                charts: Vec::new(),
                ..loaded.application.clone()
            },
            ..Loaded::default()
        };
        let loaded = if name != loaded.application.name && prerendered.add_prerendered(workspace, &name) {
            &prerendered
        } else {
            &**loaded
        };
        add(input, loaded, |application| {
            (application.name, application.cluster) =
                (name, Some(Destination { variant: variant.clone(), destination: destination.clone() }))
        });
    }
}

pub fn discover(workspace: &Workspace, survey: &Survey<'_>, input: &mut Fleet) {
    workspace.renderer.learn_api_versions(&input.given);
    let units = units(workspace, survey, input);
    let load = |indices: Vec<usize>| {
        workspace.renderer.expect(indices.len());
        indices
            .into_par_iter()
            .map(|index| (index, workspace.renderer.counted(|| units[index].load(workspace))))
            .collect::<Vec<_>>()
    };
    let candidates = load(
        (0..units.len())
            .into_par_iter()
            .filter(|index| units[*index].may_define_applications(workspace, survey))
            .collect(),
    );
    let mut unrendered = Vec::new();
    let mut roots = Vec::new();
    for (unit, loaded) in candidates {
        match loaded.application.resources.iter().any(|resource| defines_applications(resource)) {
            true => roots.push(Root {
                unit,
                loaded: Arc::new(loaded),
                variant: units[unit].variant().map(str::to_owned),
                descendants: Vec::new(),
                reached: FxHashSet::default(),
            }),
            false => unrendered.extend(
                loaded.application.resources.is_empty().then_some(unit).filter(|_| !loaded.application.gaps.is_empty()),
            ),
        }
    }
    let is_complete = follow(workspace, &mut roots, &mut input.errors);
    let mut roots = outermost(roots);
    mark_variants(&mut roots);
    add_descendants(workspace, &roots, input);

    let descendants = || roots.iter().flat_map(|root| &root.descendants);
    let folders: FxHashSet<&Path> =
        descendants().flat_map(|descendant| &descendant.loaded.folders).map(PathBuf::as_path).collect();
    let sources: FxHashSet<&Path> = roots.iter().flat_map(|root| &root.reached).map(PathBuf::as_path).collect();
    for root in roots.iter().filter(|root| !root.is_reached_by(root)) {
        let cluster = root.variant.clone().map(|variant| Destination {
            variant: Some(variant),
            destination: destination(&workspace.project.settings, &Value::Null),
        });
        add(input, &root.loaded, |application| application.cluster = cluster);
    }

    let is_deployed = |unit: &Unit<'_>| match unit {
        Unit::Plain(group) => group.files.iter().all(|(file, _)| {
            sources.contains(file.path.as_path())
                || (!file.is_named && folders.contains(crate::vfs::paths::parent(&file.path)))
        }),
        other => folders.contains(other.path()),
    };
    let root_units: FxHashSet<usize> = roots.iter().map(|root| root.unit).collect();
    let rest = (0..units.len()).filter(|index| !root_units.contains(index) && !is_deployed(&units[*index]));
    // A root that could not be rendered is checked, so that the report says why; but what it deploys is not known.
    let knows_what_is_deployed = is_complete && !folders.is_empty();
    let (checked, left): (Vec<usize>, Vec<usize>) =
        rest.partition(|index| !knows_what_is_deployed || units[*index].is_named() || unrendered.contains(index));
    let checked = load(checked);
    // A file that stands in for an application's render is not an application of its own as well.
    let applications = || input.applications.iter().chain(checked.iter().map(|(_, loaded)| &loaded.application));
    let stand_ins: FxHashSet<&Path> = applications()
        .filter(|application| {
            matches!(application.grouping, Grouping::Application | Grouping::Kustomization | Grouping::Chart)
        })
        .filter_map(|application| workspace.project.settings.rendered.get(&application.name).map(Path::new))
        .collect();
    let stands_in = |unit: &Unit<'_>| matches!(unit, Unit::Plain(group) if group.files.iter().all(|(file, _)| stand_ins.contains(file.path.as_path())));
    for (index, mut loaded) in checked.into_iter().filter(|(index, _)| !stands_in(&units[*index])) {
        if !folders.is_empty() && !units[index].is_named() {
            loaded.errors.clear();
        }
        add(input, &loaded, |_| ());
    }
    let mut names: Vec<String> =
        left.iter().map(|index| workspace.files.repository.name_of(units[*index].path())).collect();
    names.dedup();
    if !names.is_empty() {
        input.stats.notices.push(format!(
            "Not checked, since no Application deploys them: {}. Name a folder to check it.",
            crate::text::list(names, 2)
        ));
    }
    workspace.renderer.finish();
}
