//! What an editor keeps between runs, and which of it still holds.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Checked, Fleet};
use crate::fleet::Application;
use crate::model::Evidence;
use crate::yaml::Tree;

pub(super) struct Cached {
    input: Application,
    pub evidence: Arc<Evidence>,
    pub checked: Checked,
}

/// It holds only while the settings do.
#[derive(Default)]
pub struct Cache {
    by_name: FxHashMap<String, Cached>,
    /// The documents of the given objects. If they change, every application is checked again.
    given: Vec<Arc<Tree>>,
    /// How many applications the last run had to check.
    pub checked_anew: usize,
}

impl Cache {
    pub(super) fn unchanged(&self, application: &Application) -> Option<&Cached> {
        self.by_name.get(&application.name).filter(|cached| cached.input.is_same_as(application))
    }

    /// Whether every cluster has what it had, so that an unchanged application needs no new check.
    pub(super) fn has_same_clusters(&self, input: &Fleet, evidence: &[Arc<Evidence>]) -> bool {
        let lends_the_same = |(application, evidence): (&Application, &Arc<Evidence>)| {
            self.by_name.get(&application.name).is_some_and(|cached| {
                Arc::ptr_eq(&cached.evidence, evidence)
                    || (cached.input.cluster == application.cluster && cached.evidence.says_the_same_as(evidence))
            })
        };
        self.given.iter().map(Arc::as_ptr).eq(input.given_trees().map(Arc::as_ptr))
            && self.by_name.len() == evidence.len()
            && input.applications.iter().zip(evidence).all(lends_the_same)
    }

    pub(super) fn store(&mut self, input: &Fleet, evidence: &[Arc<Evidence>], checked: &[Checked], reused: &[bool]) {
        self.checked_anew = reused.iter().filter(|is_reused| !**is_reused).count();
        self.given = input.given_trees().cloned().collect();
        let mut old = std::mem::take(&mut self.by_name);
        for (index, application) in input.applications.iter().enumerate() {
            let (name, cached) = old.remove_entry(&application.name).filter(|_| reused[index]).unwrap_or_else(|| {
                let (evidence, checked) = (Arc::clone(&evidence[index]), checked[index].clone());
                (application.name.clone(), Cached { input: application.clone(), evidence, checked })
            });
            self.by_name.insert(name, cached);
        }
    }
}
