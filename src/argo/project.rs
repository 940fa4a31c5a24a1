//! What an AppProject permits.
//!
//! Mirrors `pkg/apis/application/v1alpha1/app_project_types.go` and `NormalizeGitURL` in `util/git/git.go` of Argo
//! CD 3.6.

use super::glob::{glob_matches, glob_matches_path};
use crate::manifest::Resource;
use crate::text::is_placeholder;
use crate::yaml::Node;

/// A project may list no more destinations and still be tried with a name or server that is not known.
const MAX_GUESSES: usize = 200;

/// Each test gives the field that refuses, or `None` if the project permits it or may.
#[derive(Clone, Copy)]
pub struct Project<'a>(pub &'a Resource);

/// Argo CD looks a cluster up, and so knows both. Git tells one.
#[derive(Clone, Copy)]
pub struct ClusterName<'a> {
    pub name: Option<&'a str>,
    pub server: Option<&'a str>,
}

fn normalized(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let is_short_ssh = !url.contains("://") && url.contains('@');
    let url = if is_short_ssh { url.replacen(':', "/", 1) } else { url };
    url.strip_suffix(".git").unwrap_or(&url).trim_start_matches("ssh://").to_owned()
}

fn fits(pattern: &str, text: &str) -> bool {
    pattern.strip_prefix('!').map_or_else(|| glob_matches(pattern, text), |denied| !glob_matches(denied, text))
}

fn has_placeholder(list: Node<'_>) -> bool {
    let mut is_found = false;
    list.walk(&mut |_, value| is_found |= is_placeholder(&value.text()));
    is_found
}

impl<'a> Project<'a> {
    /// One without either list only patches a project.
    pub fn is_whole(self) -> bool {
        self.0.spec().get_each(["sourceRepos", "destinations"]).iter().any(|list| list.is_written())
    }

    pub fn refuses_source(self, url: &str) -> Option<Node<'a>> {
        let (list, url, mut is_permitted) = (self.0.spec().get("sourceRepos"), normalized(url), false);
        for entry in list.items() {
            let text = entry.text();
            match text.strip_prefix('!') {
                Some(denied) if glob_matches_path(&normalized(denied), &url) => return Some(entry),
                Some(_) => is_permitted = true,
                None => is_permitted |= text == "*" || glob_matches_path(&normalized(&text), &url),
            }
        }
        (!is_permitted && !has_placeholder(list)).then_some(list)
    }

    /// What is not known of the cluster is tried as each thing that the project names, and as something else.
    pub fn refuses_destination(self, cluster: ClusterName<'_>, namespace: &str) -> Option<Node<'a>> {
        let list = self.0.spec().get("destinations");
        let guesses = |known: Option<&str>, key: &str| -> Vec<String> {
            let named = list.items().map(|item| item.get(key).text().trim_start_matches('!').replace(['*', '?'], "x"));
            let all = || named.filter(|guess| !guess.is_empty()).chain(["other".to_owned()]).collect();
            known.map_or_else(all, |known| vec![known.to_owned()])
        };
        let (names, servers) = (guesses(cluster.name, "name"), guesses(cluster.server, "server"));
        let is_unclear = |guess: &String| guess.contains(['[', '{']);
        if names.len() * servers.len() > MAX_GUESSES || names.iter().chain(&servers).any(is_unclear) {
            return None;
        }
        let pairs = names.iter().flat_map(|name| servers.iter().map(move |server| (name, server)));
        let refusals: Option<Vec<_>> = pairs.map(|(name, server)| refusal(list, name, server, namespace)).collect();
        refusals?.pop().filter(|_| !has_placeholder(list))
    }

    pub fn refuses_kind(self, object: [&str; 3], is_namespaced: bool) -> Option<Node<'a>> {
        let [allowed, denied] = self.0.spec().get_each(match is_namespaced {
            true => ["namespaceResourceWhitelist", "namespaceResourceBlacklist"],
            false => ["clusterResourceWhitelist", "clusterResourceBlacklist"],
        });
        let [group, kind, name] = object;
        let is_listed = |item: &Node<'_>| {
            glob_matches(&item.get("kind").text(), kind)
                && glob_matches(&item.get("group").text(), group)
                && (is_namespaced || item.get("name").non_empty_str().is_none_or(|own| glob_matches(&own, name)))
        };
        let is_allowed = (is_namespaced && !allowed.exists()) || allowed.items().any(|item| is_listed(&item));
        denied.items().find(is_listed).or((!is_allowed && !has_placeholder(allowed)).then_some(allowed))
    }
}

fn refusal<'a>(list: Node<'a>, name: &str, server: &str, namespace: &str) -> Option<Node<'a>> {
    let mut is_permitted = false;
    for item in list.items() {
        let patterns = item.get_each(["name", "server", "namespace"]).map(Node::text);
        let [by_name, by_server, by_namespace] =
            [0, 1, 2].map(|index| fits(&patterns[index], [name, server, namespace][index]));
        let [denies_name, denies_server, denies_namespace] = patterns.map(|pattern| pattern.starts_with('!'));
        if (by_name || by_server) && by_namespace {
            is_permitted = true;
        } else if (denies_name && !by_name)
            || (denies_server && !by_server && by_namespace)
            || (denies_namespace && !by_namespace && by_server)
        {
            return Some(item);
        }
    }
    (!is_permitted).then_some(list)
}
