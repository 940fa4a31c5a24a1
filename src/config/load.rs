//! From the text of `synclint.yaml` to settings whose values are checked and whose paths are absolute.

use std::sync::Arc;

use super::{Settings, Suppression, parse_date, read_validated, schema};
use crate::catalog;
use crate::knowledge::{ArgoVersion, Knowledge};
use crate::span::{InputError, SourceFile};
use crate::yaml::Node;

const FORMAT_VERSION: u32 = 1;

impl Settings {
    pub fn parse(file: &Arc<SourceFile>) -> Result<Self, InputError> {
        let (mut settings, tree) = read_validated::<Self>(file, FORMAT_VERSION)?;
        settings.knowledge = Knowledge::with(std::mem::take(&mut settings.facts));
        let root = tree.root();
        settings.check_values(root)?;
        for (suppression, node) in settings.suppressions.iter_mut().zip(root.get("suppressions").items()) {
            suppression.location = Some(node.location());
        }
        Ok(settings)
    }

    /// Makes every path absolute. `folder` is where the file is.
    pub fn anchor_paths(&mut self, folder: &str) {
        let clusters =
            self.clusters.iter_mut().flat_map(|cluster| cluster.paths.iter_mut().chain(cluster.facts.paths_mut()));
        let paths = (self.everywhere.paths_mut().chain(clusters))
            .chain(&mut self.health_checks)
            .chain(self.rendered.values_mut())
            .chain(&mut self.baseline)
            .chain(&mut self.output)
            .chain(self.suppressions.iter_mut().filter_map(|suppression| suppression.path.as_mut()));
        for path in paths.filter(|path| std::path::Path::new(path.as_str()).is_relative()) {
            let relative = path.strip_prefix("./").unwrap_or(path).trim_end_matches('/');
            *path = if matches!(relative, "" | ".") {
                folder.to_owned()
            } else {
                format!("{}/{relative}", folder.trim_end_matches('/'))
            };
        }
    }

    fn check_values(&self, root: Node<'_>) -> Result<(), InputError> {
        let check = |paths: &[&str], test: &dyn Fn(&str) -> Result<(), String>| {
            let mut nodes = paths.iter().flat_map(|path| root.select(path));
            nodes.try_for_each(|node| {
                test(&schema::as_written(node)).map_err(|message| InputError::at(node.location(), message))
            })
        };
        check(&["argocdVersion"], &|text| ArgoVersion::supported(text).map(drop))?;
        check(&["cluster", "clusters[].cluster"], &|name| self.knowledge.preset(name).map(drop))?;
        check(&["select[]", "ignore[]", "suppressions[].rule"], &|pattern| catalog::matching(pattern).map(drop))?;
        check(&["suppressions[].expires"], &|date| parse_date(date).map(drop))?;
        for rule in root.get("rules").entries() {
            catalog::page(&rule.name).map_err(|message| InputError::at(rule.key.location(), message))?;
            if let Some(max) = rule.value.get("max").existing().filter(|_| rule.name != "progress-deadline-too-long") {
                return Err(InputError::at(max.location(), format!("`{}` has no option `max`", rule.name)));
            }
        }
        for (suppression, node) in self.suppressions.iter().zip(root.get("suppressions").items()) {
            let Suppression { rule, resource, application, path, reason, .. } = suppression;
            if [rule, resource, application, path].iter().all(|part| part.is_none()) || reason.trim().is_empty() {
                return Err(InputError::at(
                    node.location(),
                    "a suppression needs a reason, and a rule, resource, application or path",
                ));
            }
        }
        Ok(())
    }
}
