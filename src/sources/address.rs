//! The address of a Git repository, apart from how it is spelled.

use crate::text::is_placeholder;

/// In lower case, and without scheme, user, port and `.git`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Address {
    pub host: String,
    path: String,
}

impl Address {
    /// `None` for a local path, and for what a tool or a person replaces in making a repository from a template.
    pub fn parse(url: &str) -> Option<Self> {
        let url = url.trim().to_lowercase();
        let is_blank = ["<", "cnoe://", "your_", "your-", "changeme"].iter().any(|word| url.contains(word));
        if is_blank || is_placeholder(&url) {
            return None;
        }
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_at(url.find([':', '/'])?),
        };
        let host = authority.rsplit('@').next()?.split(':').next()?.trim_start_matches("www.");
        let path = path.trim_matches([':', '/']).trim_end_matches(".git");
        (host.trim_matches('.').len() > 1).then(|| Self { host: host.to_owned(), path: path.to_owned() })
    }

    pub fn name(&self) -> &str {
        repository_name(&self.path)
    }
}

pub fn repository_name(url: &str) -> &str {
    url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default()
}

/// The repository, revision and path in a URL that a kustomization names.
pub(super) fn split_kustomize_url(url: &str) -> Option<(String, &str, &str)> {
    if let Some(rest) = url.strip_prefix("https://raw.githubusercontent.com/") {
        let [owner, name, rest] = rest.splitn(3, '/').collect::<Vec<_>>()[..] else { return None };
        let (revision, path) = rest.trim_start_matches("refs/heads/").split_once('/')?;
        return Some((format!("github.com/{owner}/{name}"), revision, path));
    }
    let (url, query) = url.trim_start_matches("git::").split_once('?').unwrap_or((url, ""));
    let revision = query.split('&').find_map(|pair| pair.strip_prefix("ref=").or(pair.strip_prefix("version=")));
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let by_names = || rest.match_indices(['/', ':']).nth(2).map(|(at, _)| rest.split_at(at));
    let (repository, path) = rest.split_once("//").or(rest.split_once(".git/")).or_else(by_names)?;
    Some((repository.to_owned(), revision.unwrap_or_default(), path.trim_start_matches('/')))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_repository_are_equal() {
        let plain = Address::parse("https://example.com/team/gitops").unwrap();
        for url in [
            "git@example.com:team/gitops.git",
            "ssh://git@example.com:2222/Team/GitOps.git",
            "https://user:word@example.com/team/gitops/",
            "git@example.com/team/gitops",
        ] {
            assert_eq!(Address::parse(url).as_ref(), Some(&plain), "{url}");
        }
        for url in ["", "<URL>", "${REPOSITORY}", "/srv/gitops", "../gitops", "file:///srv/gitops", r"C:\gitops"] {
            assert_eq!(Address::parse(url), None, "{url}");
        }
    }
}
