//! Which workloads a selector picks, through an index of their pods' labels.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::task::Task;
use crate::cluster::may_be_same;
use crate::manifest::Kind;
use crate::manifest::selector::{self, Labels, Selector};

/// All that tells one question from another: many Services share one selector.
#[derive(PartialEq, Eq, Hash)]
struct Query<'a> {
    namespace: Option<&'a str>,
    kind: Kind,
    selector: String,
}

impl<'a> Query<'a> {
    fn of(task: &Task<'a>) -> Self {
        let selector = task.resource.spec().get("selector").to_json().to_string();
        Self { namespace: task.namespace, kind: task.resource.kind, selector }
    }
}

pub struct Selection<'a> {
    pods: Vec<(&'a Task<'a>, Labels)>,
    /// Indices of `pods`.
    by_label: FxHashMap<(String, String), Vec<usize>>,
    answers: RefCell<FxHashMap<Query<'a>, Rc<[&'a Task<'a>]>>>,
}

impl<'a> Selection<'a> {
    pub(super) fn new(tasks: &'a [Task<'a>]) -> Self {
        let pods: Vec<_> =
            tasks.iter().filter_map(|task| Some((task, selector::labels(task.pod()?.labels())))).collect();
        let mut by_label: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, (_, labels)) in pods.iter().enumerate() {
            labels.clone().into_iter().for_each(|label| by_label.entry(label).or_default().push(index));
        }
        Self { pods, by_label, answers: RefCell::default() }
    }

    /// The workloads whose pods a Service or a disruption budget selects.
    pub fn selected_by(&self, task: &Task<'a>) -> Rc<[&'a Task<'a>]> {
        let field = task.resource.spec().get("selector");
        let selector = match task.resource.kind {
            Kind::Service if field.pairs().next().is_some() => Selector::exactly(field),
            kind if kind != Kind::Service && field.exists() => Selector::new(field),
            _ => return Rc::new([]),
        };
        let mut answers = self.answers.borrow_mut();
        Rc::clone(answers.entry(Query::of(task)).or_insert_with(|| self.matching(&selector, task.namespace)))
    }

    fn matching(&self, selector: &Selector, namespace: Option<&str>) -> Rc<[&'a Task<'a>]> {
        let with_label = |label: (String, String)| self.by_label.get(&label).map_or(&[][..], Vec::as_slice);
        let fewest = selector.required.clone().into_iter().map(with_label).min_by_key(|list| list.len());
        let candidates = fewest.map_or_else(|| (0..self.pods.len()).collect(), <[usize]>::to_vec);
        let pods = candidates.into_iter().map(|index| &self.pods[index]);
        pods.filter(|(task, labels)| may_be_same(task.namespace, namespace) && selector.matches(labels))
            .map(|(task, _)| *task)
            .collect()
    }

    /// Of the workloads that answer for a Service, the one that the sync applies first.
    pub fn first_backend(&self, service: &Task<'a>) -> Option<&'a Task<'a>> {
        let selected = self.selected_by(service);
        let backends = selected.iter().copied().filter(|backend| backend.wave.is_some() && backend.is_long_running());
        backends.min_by_key(|backend| (backend.wave, &backend.resource.name))
    }

    /// For the id of each workload that one selects, the first of these that does. Services come first.
    pub fn selectors_by_workload(&self, among: impl Iterator<Item = &'a Task<'a>>) -> FxHashMap<usize, &'a Task<'a>> {
        let mut candidates: Vec<&Task<'a>> = among.filter(|task| task.wave.is_some()).collect();
        candidates.sort_by_key(|task| (task.resource.kind != Kind::Service, &task.resource.name));
        let (mut selectors, mut asked) = (FxHashMap::default(), FxHashSet::default());
        for task in candidates.into_iter().filter(|task| asked.insert(Query::of(task))) {
            for workload in self.selected_by(task).iter() {
                selectors.entry(workload.id).or_insert(task);
            }
        }
        selectors
    }
}
