//! What `ignoreDifferences` hides from the comparison, by the Application or by `argocd-cm`.

use super::{Target, Task};
use crate::argo::ignore_differences::IgnoreDifferences;
use crate::yaml::Segment;

impl<'a> Target<'a> {
    /// A field of another manager is hidden if any of these names may be that manager's.
    pub fn ignores(&self, task: &Task<'a>, path: &[Segment], may_manage: impl Fn(&str) -> bool) -> bool {
        let own = self.application.definition.iter().flat_map(|own| own.spec().0.get("ignoreDifferences").items());
        let own = own.map(IgnoreDifferences).filter(|entry| entry.is_about(task.resource, task.namespace));
        task.resource.annotation("argocd.argoproj.io/ignore-differences").exists()
            || own
                .chain(self.cluster.argo_cd.ignored_differences(task.resource))
                .any(|entry| entry.covers(path) || entry.managers().any(|manager| may_manage(&manager.text())))
    }
}
