//! From a place in rendered output back to the line that the user must edit.

pub mod kustomize;
mod names;
mod template;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use self::names::NameIndex;
use self::template::Template;
use crate::manifest::{ManifestFile, Resource};
use crate::span::{Location, SourceFile};
use crate::yaml::{Node, Segment};

/// A renderer's output, with the sources that it was made from.
#[derive(Debug)]
pub struct SourceMap {
    pub output: Arc<ManifestFile>,
    /// The kustomization or Chart.yaml, for what cannot be traced further.
    pub entry: Arc<SourceFile>,
    /// The file that each resource of the output came from.
    pub origins: Vec<Option<Source>>,
    /// In the order in which they were applied.
    pub patches: Vec<kustomize::Patch>,
}

#[derive(Clone, Debug)]
pub enum Source {
    Manifest(Arc<ManifestFile>),
    Template(Arc<SourceFile>),
}

impl Source {
    pub fn file(&self) -> &Arc<SourceFile> {
        match self {
            Self::Manifest(manifest) => &manifest.file,
            Self::Template(file) => file,
        }
    }
}

impl SourceMap {
    pub fn source_files(&self) -> impl Iterator<Item = &Arc<SourceFile>> {
        self.origins.iter().flatten().map(Source::file).chain(self.patches.iter().map(|patch| &patch.written_in))
    }
}

/// A field of a rendered resource.
struct Field<'a> {
    resource: &'a Resource,
    node: Node<'a>,
    path: Vec<Segment>,
    /// The key is pointed at, and not the value.
    on_key: bool,
}

#[derive(Default)]
pub struct Tracer<'a> {
    /// With the names that its patches are about.
    by_output: FxHashMap<usize, (&'a SourceMap, OnceLock<NameIndex>)>,
    /// Sources are indexed when a place is first traced to them.
    objects: Memo<NameIndex>,
    templates: Memo<Template>,
}

/// By the address of a file.
type Memo<T> = Mutex<FxHashMap<usize, Arc<T>>>;

fn remembered<T>(memo: &Memo<T>, file: &Arc<SourceFile>, make: impl FnOnce() -> T) -> Arc<T> {
    let mut known = memo.lock().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(known.entry(address(file)).or_insert_with(|| Arc::new(make())))
}

fn address(file: &Arc<SourceFile>) -> usize {
    Arc::as_ptr(file) as usize
}

impl<'a> Tracer<'a> {
    pub fn new(renderings: impl IntoIterator<Item = &'a Arc<SourceMap>>) -> Self {
        Self {
            by_output: renderings
                .into_iter()
                .map(|rendering| (address(&rendering.output.file), (&**rendering, OnceLock::new())))
                .collect(),
            ..Self::default()
        }
    }

    pub fn rendering_of(&self, file: &Arc<SourceFile>) -> Option<&'a SourceMap> {
        self.by_output.get(&address(file)).map(|(rendering, _)| *rendering)
    }

    pub fn is_from_patch(&self, location: &Location) -> bool {
        let mut patches = self.rendering_of(&location.file).into_iter().flat_map(|rendering| &rendering.patches);
        let traced = self.trace(location);
        patches.any(|patch| patch.written_in.path == traced.file.path)
    }

    /// Never a place in rendered output.
    pub fn trace(&self, location: &Location) -> Location {
        let Some((rendering, patch_names)) = self.by_output.get(&address(&location.file)) else {
            return location.clone();
        };
        let offset = location.range.start;
        let resources = &rendering.output.resources;
        let index = resources
            .partition_point(|resource| resource.root().range().start <= offset)
            .checked_sub(1)
            .filter(|index| offset <= resources[*index].root().range().end);
        let found = index.and_then(|index| {
            let resource = &*resources[index];
            let (node, path) = resource.root().descend_to(offset);
            let field =
                Field { resource, node, path, on_key: node.key().is_some_and(|key| key.range().contains(&offset)) };
            let file = match rendering.origins.get(index)? {
                Some(Source::Template(file)) => {
                    return Some(remembered(&self.templates, file, || Template::of(file)).find(&field, location));
                }
                Some(Source::Manifest(file)) => Some(&**file),
                None => None,
            };
            let origin = file.and_then(|file| self.original(resource, file));
            let names = patch_names.get_or_init(|| NameIndex::of(rendering.patches.iter().map(kustomize::Patch::name)));
            let patches = names.within([resource].into_iter().chain(origin).map(|object| &*object.name));
            let patches: Vec<_> = patches.into_iter().map(|index| &rendering.patches[index]).collect();
            kustomize::find(&field, origin, &patches, location)
                .or_else(|| file.map(|file| Location::line(&file.file, 1).approximately()))
        });
        found.unwrap_or_else(|| Location::line(&rendering.entry, 1).approximately())
    }

    /// The object of a file that a rendered one was made from.
    fn original<'f>(&self, rendered: &Resource, file: &'f ManifestFile) -> Option<&'f Resource> {
        let index = || NameIndex::of(file.resources.iter().map(|resource| &resource.name));
        let named = remembered(&self.objects, &file.file, index).within([&*rendered.name]);
        let is_of_kind = |resource: &&Resource| resource.group_kind == rendered.group_kind;
        let by_name = (named.into_iter().map(|index| &*file.resources[index]).filter(is_of_kind))
            .max_by_key(|resource| (resource.name.len(), resource.namespace == rendered.namespace));
        let mut of_kind = file.resources.iter().map(AsRef::as_ref).filter(is_of_kind);
        by_name.or_else(|| of_kind.next().filter(|_| of_kind.next().is_none()))
    }
}

/// For a place on one line of a longer string, the source's line with that text at or after `from`.
fn line_within(field: &Field<'_>, rendered: &Location, from: &Location) -> Option<Location> {
    let wanted = Location::line(&rendered.file, rendered.start().line);
    if field.on_key || wanted.range.start <= field.node.range().start {
        return None;
    }
    let earlier = rendered.file.text[field.node.range().start..wanted.range.start].matches(wanted.text()).count();
    let (at, _) = from.file.text[from.range.start..].match_indices(wanted.text()).nth(earlier)?;
    let start = from.range.start + at + rendered.range.start.saturating_sub(wanted.range.start);
    Some(Location::new(&from.file, start..start + rendered.range.len()))
}
