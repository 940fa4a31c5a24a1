//! Follows one Application to the objects that its sources yield.
//!
//! Mirrors `GenerateManifests` in `reposerver/repository/repository.go` of Argo CD 3.6.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::definitions::Definition;
use super::loaded::{Blame, Loaded, UnreadFiles};
use super::scope::Scope;
use super::{grouping, passed_over, references};
use crate::argo::application_set::SetError;
use crate::argo::{self, BuildEnvironment, RenderError, Source, SourceFault, SourceType};
use crate::fleet::{Application, Condition, ConditionCause, Doubt, Gap, Grouping, RemoteChart};
use crate::manifest::Label;
use crate::render::helm_options::{HelmOptions, Lender, Shortfall};
use crate::render::jsonnet::JsonnetRequest;
use crate::render::{HelmRequest, KustomizeOptions, RenderRequest, directory};
use crate::source_map::FollowedSource;
use crate::sources::{Identity, SourceTree, repository_name};
use crate::span::slashed;
use crate::vfs::{CHART, FileType, KUSTOMIZATIONS, Unreachable};
use crate::yaml::{self, Node, Tree};

struct Follower<'a> {
    scope: &'a Scope<'a>,
    definition: &'a Definition,
    application: &'a argo::Application,
    lenders: &'a [Lender],
    loaded: Loaded,
    /// Nothing is rendered, since the settings give the objects or Argo CD would not get so far.
    skips_rendering: bool,
}

/// A source whose folder is at hand.
#[derive(Clone, Copy)]
struct Local<'a> {
    source: Source<'a>,
    /// Its place among the Application's sources.
    index: usize,
    tree: &'a SourceTree,
    folder: &'a Path,
    /// `None` where a fault here says nothing of Argo CD.
    blame: Option<&'a Blame>,
}

pub(super) fn follow(scope: &Scope<'_>, definition: &Definition) -> Loaded {
    let application = &definition.application;
    let (name, spec) = (&application.name, application.spec());
    let read = Application {
        name: name.clone(),
        path: slashed(&definition.defined_in),
        grouping: Grouping::Application,
        owner: Some(Arc::clone(&application.resource)),
        conditions: definition.errors.iter().map(condition_of_set).collect(),
        definition: Some(application.clone()).filter(|_| definition.gaps.is_empty()),
        namespace: spec.destination().namespace().map(Cow::into_owned),
        sync_options: spec.sync_options(),
        gaps: definition.gaps.clone(),
        ..Application::default()
    };
    let mut loaded = Loaded { application: read, ..Loaded::default() };
    let sources = Vec::from_iter(spec.sources().into_iter().enumerate().filter(|(_, source)| source.yields_objects()));
    if sources.is_empty() && definition.gaps.is_empty() {
        loaded.application.gaps.push(Gap::NoSource);
    }
    let skips_rendering = loaded.add_prerendered(scope, name);
    let lenders = &references::lenders(&scope.sources, spec);
    let mut follower = Follower { scope, definition, application, lenders, loaded, skips_rendering };
    for (field, fault) in references::faults(&scope.sources, spec) {
        follower.loaded.add_gap(fault.at(None).into(), follower.blame(field, None).as_ref());
        follower.skips_rendering = true;
    }
    sources.into_iter().for_each(|(index, source)| follower.add_source(index, source));
    let Application { gaps, assumptions, .. } = &follower.loaded.application;
    gaps.iter().for_each(|gap| tracing::info!("{name}: {gap}"));
    assumptions.iter().for_each(|assumption| tracing::info!("{name}: {assumption}"));
    follower.loaded
}

fn condition_of_set(SetError { fault, location, element }: &SetError) -> Condition {
    let related = element.clone().map(|location| Label { location, message: String::new(), resource: None });
    Condition { related, ..Condition::new(ConditionCause::Set(fault.clone()), location.clone()) }
}

/// Whether something is yet to be filled in, outside the values and patches that may hold such text by right.
fn has_blank(node: Node<'_>) -> bool {
    let text = node.text();
    let is_free = |key: Node<'_>| ["values", "valuesObject", "patches"].iter().any(|free| key.is(free));
    text.contains("{{")
        || text.split_once('<').is_some_and(|(_, rest)| rest.contains('>'))
        || node.items().any(has_blank)
        || node.pairs().any(|(key, value)| !is_free(key) && has_blank(value))
}

impl Follower<'_> {
    /// `tree` is the repository that the fault is in, if it is in one.
    fn blame(&self, field: Node<'_>, tree: Option<&SourceTree>) -> Option<Blame> {
        let is_known = self.definition.gaps.is_empty() && !has_blank(field) && tree.is_none_or(SourceTree::is_evidence);
        let assumed = tree.filter(|tree| tree.identity != Identity::Known);
        let doubt = assumed.map(|tree| Doubt::Repository(tree.url.clone()));
        is_known.then(|| Blame { location: self.application.locate(field), doubt })
    }

    fn note_tree(&mut self, tree: &SourceTree) {
        self.loaded.assume(&tree.assumptions);
        self.loaded.application.is_pinned |= tree.commit.is_some() && !tree.files.is_fetched();
        if let Some(revision) = &tree.lacking {
            self.loaded.add_gap(Gap::WorkTreeInstead(revision.clone()), None);
        }
    }

    fn add_source(&mut self, index: usize, source: Source<'_>) {
        let tree = match (self.scope.sources.of_source(source), source.chart()) {
            (Ok(tree), _) => tree,
            (Err(gap), Some(chart)) => return self.add_remote_chart(source, chart, gap),
            (Err(gap), None) => return self.add_absent(source, gap, None),
        };
        let is_chart = source.chart().is_some() && !source.is_artifact();
        let path = if is_chart { Cow::default() } else { source.path() };
        let field = if path.is_empty() {
            source.node.get("chart").or(source.node.get("repoURL"))
        } else {
            source.node.get("path")
        };
        // A path that a tool such as envsubst fills in may be there.
        let blame = self.blame(field, Some(&tree)).filter(|_| !path.contains('$'));
        let folder = match tree.folder(&path, &self.definition.defined_in) {
            Ok(folder) => folder,
            Err(gap) => return self.add_absent(source, gap, blame.as_ref()),
        };
        let is_own = !tree.files.is_fetched();
        if !self.skips_rendering && !tree.files.repository.is_excluded(&folder, true) {
            self.note_tree(&tree);
            let blame = blame.filter(|_| !has_blank(source.node));
            self.add_folder(Local { source, index, tree: &tree, folder: &folder, blame: blame.as_ref() });
            if is_own && self.loaded.folders.is_empty() {
                self.loaded.application.path = slashed(&folder);
            }
        }
        self.loaded.folders.extend(is_own.then_some(folder));
    }

    /// The name and the values of a source that is not here are still evidence of what it installs.
    fn add_absent(&mut self, source: Source<'_>, gap: Gap, blame: Option<&Blame>) {
        if !self.skips_rendering {
            let name = format!("{}/{}", repository_name(&source.repo_url()), source.path());
            self.loaded.add_remote_chart(self.remote(source, name, source.inline_values()));
            self.loaded.add_gap(gap, blame);
        }
    }

    fn remote(&self, source: Source<'_>, name: String, values: Value) -> RemoteChart {
        let version = source.target_revision().to_string();
        RemoteChart { version, ..RemoteChart::new(name, values, self.application.location()) }
    }

    fn add_remote_chart(&mut self, source: Source<'_>, chart: String, gap: Gap) {
        if !self.skips_rendering {
            self.loaded.add_gap(gap, None);
            let request = self.helm_request(source, None, true);
            let remote = self.remote(source, chart, request.as_ref().map_or(Value::Null, HelmRequest::given_values));
            self.loaded
                .add_remote_chart(RemoteChart { release: request.and_then(|own| own.whole_release()), ..remote });
        }
    }

    /// `None` if a file that it needs is broken or missing.
    fn helm_request(
        &mut self,
        source: Source<'_>,
        chart: Option<(&SourceTree, &Path)>,
        may_blame: bool,
    ) -> Option<HelmRequest> {
        let (application, lenders, version) = (self.application, self.lenders, self.scope.settings.version());
        let (sources, (shortfalls, assumptions)) = (&self.scope.sources, Default::default());
        let mut options =
            HelmOptions { application, source, chart, lenders, sources, version, shortfalls, assumptions };
        let request = options.request();
        self.loaded.assume(&options.assumptions);
        let mut is_usable = true;
        for Shortfall { field, gap, tree } in options.shortfalls {
            is_usable &= !matches!(gap, Gap::Render(_)) || tree.is_none();
            self.loaded.add_gap(gap, self.blame(field, tree).filter(|_| may_blame).as_ref());
        }
        for (_, name, _) in source.references() {
            let lent = lenders.iter().filter(|(own, _)| *own == name);
            lent.filter_map(|(_, tree)| tree.as_ref().ok()).for_each(|tree| self.note_tree(tree));
        }
        self.loaded.sources.extend(request.own_files().cloned());
        is_usable.then_some(request)
    }

    /// The file for all Applications of the folder, and then the one for this.
    fn overrides(&mut self, local: Local<'_>) -> Result<Vec<Arc<Tree>>, RenderError> {
        let files = &local.tree.files;
        let own = |name: &str| format!(".argocd-source-{name}.yaml");
        // Outside Argo CD's namespace, an Application is known by its namespace too.
        let (name, namespace) = (&self.application.name, self.application.resource.namespace.as_deref());
        let names = [own(&format!("{}_{name}", namespace.unwrap_or_default())), own(name)];
        let mut trees = Vec::new();
        for names in [&[".argocd-source.yaml"][..], &[&names[0], &names[1]]] {
            let Some(Ok(path)) = files.child_named(local.folder, names).map(|path| files.reach_file(&path)) else {
                continue;
            };
            let file = files.text(&path).map_err(RenderError::Unreadable)?;
            tracing::info!("{name}: {} overrides its source", file.path);
            trees.push(yaml::read_one(&file).map_err(|error| SourceFault::unparsed(&file.path, &error))?);
            self.loaded.inputs.push(path);
        }
        Ok(trees)
    }

    fn add_folder(&mut self, local: Local<'_>) {
        let overrides = match self.overrides(local) {
            Ok(overrides) => overrides,
            Err(error) => return self.loaded.add_gap(error.into(), local.blame),
        };
        let local = Local { source: local.source.with_overrides(&overrides), ..local };
        let errors_before = self.loaded.errors.len();
        let Local { index, tree, folder, .. } = local;
        self.loaded.application.sources.push(FollowedSource {
            application: self.application.clone(),
            index,
            overrides: overrides.clone(),
            fetched: tree.files.is_fetched().then(|| [tree.base.clone(), folder.to_owned()]),
            output: None,
        });
        match local.source.forced_types()[..] {
            [one, other, ..] => {
                let field = local.source.block(other).or(local.source.node.get("path"));
                self.loaded
                    .add_gap(SourceFault::TwoTypes(one, other).at(None).into(), self.blame(field, None).as_ref());
            }
            [SourceType::Plugin] => {
                self.add_as(type_by_files(local), Local { blame: None, ..local });
                self.loaded.add_gap(Gap::Plugin, None);
            }
            [tool] => self.add_as(tool, local),
            [] => self.add_as(type_by_files(local), local),
        }
        // What a plugin or a templating tool has yet to process need not be YAML, and what is fetched is not the
        // user's input. Both stay gaps.
        let is_unprocessed = local.source.forced_types() == [SourceType::Plugin] || tree.identity == Identity::Template;
        if is_unprocessed || tree.files.is_fetched() {
            self.loaded.errors.truncate(errors_before);
        }
        self.loaded.application.sources.pop_if(|source| source.output.is_none() && source.fetched.is_none());
    }

    fn add_as(&mut self, tool: SourceType, local: Local<'_>) {
        let Local { source, tree, folder, blame, .. } = local;
        tracing::info!(
            "{}: {} is a {} source",
            self.application.name,
            tree.files.repository.name_of(folder),
            tool.key()
        );
        match tool {
            SourceType::Helm => {
                if let Some(request) = self.helm_request(source, Some((tree, folder)), blame.is_some()) {
                    let blame = blame.filter(|_| request.has_all_values);
                    self.render(Local { blame, ..local }, &RenderRequest::Helm(request));
                }
            }
            SourceType::Kustomize => {
                let environment = BuildEnvironment::new(self.application, source, tree.commit.as_deref());
                let options = Box::new(KustomizeOptions::of(source, &environment, &tree.files, folder));
                self.render(local, &RenderRequest::Kustomize { folder: folder.to_owned(), options });
            }
            SourceType::Directory | SourceType::Plugin => return self.add_directory(local),
        }
        self.loaded.sources.extend((!tree.files.is_fetched()).then(|| folder.to_owned()));
    }

    fn render(&mut self, local: Local<'_>, request: &RenderRequest) {
        let outcome = self.scope.render(&local.tree.files, &self.application.name, request);
        self.loaded.add_rendered(&outcome, local.blame.filter(|_| local.tree.is_evidence()));
        if let (Some(source), Ok(Some(rendering))) = (self.loaded.application.sources.last_mut(), &outcome.result) {
            source.output = Some(Arc::clone(&rendering.output.file));
        }
    }

    fn add_directory(&mut self, Local { source, tree, folder, blame, .. }: Local<'_>) {
        let (files, loaded) = (&tree.files, &mut self.loaded);
        let before = (loaded.application.resources.len(), loaded.application.gaps.len());
        for (path, kind) in directory::chosen(files, source, folder) {
            match if kind == FileType::File { Ok(()) } else { files.reach_file(&path).map(drop) } {
                Err(Unreachable::Absent) if kind == FileType::Link => {}
                Err(_) => loaded.add_gap(Gap::NoFile(files.repository.name_of(&path)), None),
                Ok(()) if directory::is_jsonnet(&path) => {
                    let environment = BuildEnvironment::new(self.application, source, tree.commit.as_deref());
                    let file = files.reach_file(&path).unwrap_or(path);
                    let request = JsonnetRequest::new(file.clone(), source, [&tree.base, folder], &environment);
                    loaded.add_rendered(
                        &self.scope.render(files, &self.application.name, &RenderRequest::Jsonnet(request)),
                        blame,
                    );
                    loaded.sources.push(file);
                }
                Ok(()) => {
                    let manifest = files.manifest(&path);
                    if !manifest.as_ref().is_ok_and(|manifest| manifest.file.text.contains(directory::SKIP_MARKER)) {
                        let rejection = manifest.as_deref().ok().and_then(directory::rejection);
                        rejection.into_iter().for_each(|error| loaded.add_gap(error.into(), blame));
                        grouping::add_file(&mut loaded.application, &manifest, false, &mut loaded.errors);
                    }
                    loaded.sources.push(path);
                }
            }
        }
        let is_empty = before == (loaded.application.resources.len(), loaded.application.gaps.len());
        let may_be_empty = self.application.spec().0.at("syncPolicy.automated.allowEmpty").is_true();
        // What else another repository holds may be for others to deploy.
        if let Some(blame) = blame.filter(|_| if is_empty { !may_be_empty } else { !files.is_fetched() }) {
            let files = passed_over::find(files, source, folder, is_empty);
            loaded.passed_over.push(UnreadFiles { field: blame.location.clone(), folder: folder.to_owned(), files });
        }
    }
}

/// A kustomization wins over a chart.
fn type_by_files(local: Local<'_>) -> SourceType {
    let has = |names: &[&str]| local.tree.files.child_named(local.folder, names).is_some();
    match (has(&KUSTOMIZATIONS), has(&[CHART])) {
        (true, _) => SourceType::Kustomize,
        (false, true) => SourceType::Helm,
        (false, false) => SourceType::Directory,
    }
}
