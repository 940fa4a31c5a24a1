//! Fetches one commit with the user's `git`. Nothing is checked out, and no hook, helper or submodule is used.
//!
//! Mirrors `lsRemote` in `util/git/client.go` of Argo CD 3.6.

use std::env;

use super::failure::{Deadline, Failure};
use super::http::Network;
use super::policy::Route;
use super::program;
use super::store::{Store, resolution};
use super::url::Scheme;
use crate::argo::version;
use crate::sources::{RemoteKind, Resolution};
use crate::vfs::git::is_hash;
use crate::vfs::temporary::TemporaryFolder;
use crate::vfs::{Revision, git};

/// Redirects are the policy's to judge. A pack is kept as it comes, so that its size can be watched.
const SETTINGS: [&str; 7] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "http.followRedirects=false",
    "fetch.unpackLimit=1",
    "fetch.bundleURI=",
    "maintenance.auto=false",
    "gc.auto=0",
];
const REFERENCES: &str = "/info/refs?service=git-upload-pack";

/// What a revision is, as far as the list of references tells.
#[derive(Debug, PartialEq)]
struct Target {
    /// A reference in full, or a hash.
    wanted: String,
    /// Unless it is a hash that is cut short.
    commit: Option<String>,
}

/// `listed` is the output of `git ls-remote`. A branch wins over a tag, and a range, which has a `tag_prefix`,
/// sees only tags.
fn target(listed: &str, revision: &str, tag_prefix: Option<&str>) -> Option<Target> {
    let references = listed.lines().filter_map(|line| line.split_once('\t')).filter(|(commit, _)| is_hash(commit));
    let tags = references.clone().filter_map(|(_, name)| name.strip_prefix("refs/tags/"));
    let highest = tag_prefix.and_then(|prefix| version::highest_tag(revision, prefix, tags));
    let highest = highest.map(|tag| format!("refs/tags/{tag}"));
    let names =
        highest.into_iter().chain(["", "refs/heads/", "refs/tags/"].map(|prefix| format!("{prefix}{revision}")));
    let commit_of = |name: String| references.clone().find(|(_, own)| *own == name).map(|(hash, _)| hash.to_owned());
    let found = names.filter(|name| !name.contains([':', '*'])).find_map(|wanted| {
        let commit = commit_of(format!("{wanted}^{{}}")).or_else(|| commit_of(wanted.clone()))?;
        Some(Target { wanted, commit: Some(commit) })
    });
    found.or_else(|| is_hash(revision).then(|| Target { wanted: revision.to_owned(), commit: None }))
}

struct Download<'a> {
    network: &'a Network,
    route: Route,
    folder: TemporaryFolder,
    deadline: Deadline,
}

impl Download<'_> {
    fn git(&self, arguments: &[&str]) -> Result<String, Failure> {
        let (mut command, Route { url, addresses }) = (program::command("git")?, &self.route);
        for variable in git::INHERITED.into_iter().chain(["GIT_DIR", "GIT_WORK_TREE"]) {
            command.env_remove(variable);
        }
        // The user's `insteadOf` may turn either of the first two into the other.
        command.env("GIT_ALLOW_PROTOCOL", format!("https:ssh:{}", url.scheme)).env("LC_ALL", "C");
        // A question on the terminal would go unseen until the time limit.
        command.env("GIT_TERMINAL_PROMPT", "0").env("SSH_ASKPASS_REQUIRE", "force");
        command.envs(env::var_os("SSH_ASKPASS").is_none().then_some(("SSH_ASKPASS", "false")));
        command.arg("--git-dir=.git").args(SETTINGS.into_iter().flat_map(|setting| ["-c", setting]));
        if !addresses.is_empty() && url.ip().is_none() {
            let listed = |ip: &std::net::IpAddr| if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() };
            let listed = addresses.iter().map(listed).collect::<Vec<_>>().join(",");
            command.args(["-c", &format!("http.curloptResolve={}:{}:{listed}", url.host, url.port_or_default())]);
        }
        let output = program::run(command.args(arguments), "", &self.folder, self.deadline)?;
        Ok(String::from_utf8_lossy(&output).into_owned())
    }

    /// Runs a command that contacts the repository. If that has moved, the policy judges the new place.
    fn ask(&mut self, command: &[&str], names: &[&str]) -> Result<String, Failure> {
        let attempt = |download: &Self| {
            let url = download.route.url.to_string();
            download.deadline.retrying(|| download.git(&[command, &["--", &url], names].concat()))
        };
        match attempt(self) {
            Err(failure) if failure.cause.contains("returned error: 30") => {
                let references = format!("{}{REFERENCES}", self.route.url.to_string().trim_end_matches('/'));
                let moved = self.network.get(&references, &[], self.deadline)?.url.to_string();
                self.route = self.network.route(moved.strip_suffix(REFERENCES).ok_or(failure)?)?;
                attempt(self)
            }
            result => result,
        }
    }

    fn resolve(&mut self, revision: &str, tag_prefix: Option<&str>) -> Result<Target, Failure> {
        let listed = match revision {
            _ if is_hash(revision) && matches!(revision.len(), 40 | 64) => {
                return Ok(Target { wanted: revision.to_owned(), commit: Some(revision.to_ascii_lowercase()) });
            }
            _ if revision == "HEAD" || revision.starts_with("refs/") => {
                self.ask(&["ls-remote"], &[revision, &format!("{revision}^{{}}")])?
            }
            _ => self.ask(&["ls-remote", "--heads", "--tags"], &[])?,
        };
        let what = if tag_prefix.is_some() { "no tag in that range" } else { "no such branch or tag" };
        target(&listed, revision, tag_prefix).ok_or_else(|| Failure::lasting(format!("the repository has {what}")))
    }

    /// Gives the commit. The history is fetched only from a server that will not give less.
    fn fetch(&mut self, Target { wanted, commit }: &Target) -> Result<String, Failure> {
        let is_long = commit.as_ref().is_some_and(|commit| commit.len() == 64);
        let format = if is_long { "--object-format=sha256" } else { "--object-format=sha1" };
        self.git(&["init", "--quiet", "--template=", format])?;
        let whole = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        let shallow = commit.is_some().then(|| self.ask(&[&whole[..], &["--depth=1"]].concat(), &[wanted]));
        let is_unwilling = |failure: &Failure| {
            ["shallow", "unadvertised", "not our ref"].iter().any(|words| failure.cause.contains(words))
        };
        match shallow {
            Some(Err(failure)) if !is_unwilling(&failure) => return Err(failure),
            Some(Ok(_)) => String::new(),
            _ if is_hash(wanted) => {
                self.ask(&whole, &["+refs/heads/*:refs/remotes/all/*", "+refs/tags/*:refs/tags/*"])?
            }
            _ => self.ask(&whole, &[wanted])?,
        };
        let fetched = if is_hash(wanted) { wanted } else { "FETCH_HEAD" };
        git::commit(&self.folder.path, fetched).ok_or_else(|| Failure::lasting("the repository has no such commit"))
    }
}

pub fn fetch(network: &Network, store: Store<'_>, url: &str, deadline: Deadline) -> Result<Resolution, Failure> {
    let route = deadline.retrying(|| network.route(url))?;
    if route.url.scheme == Scheme::Oci {
        return Err(Failure::lasting("a registry is no Git repository"));
    }
    let mut download = Download { network, route, folder: program::folder()?, deadline };
    let revision = store.remote.revision.as_str();
    let tag_prefix = if let RemoteKind::GitTags(prefix) = &store.remote.kind { Some(prefix.as_str()) } else { None };
    let target = download.resolve(revision, tag_prefix)?;
    let commit = match &target.commit {
        Some(commit) if store.has(commit) => commit.clone(),
        _ => {
            let commit = download.fetch(&target)?;
            let folder = if let RemoteKind::GitFolder(folder) = &store.remote.kind { vec![&**folder] } else { vec![] };
            let listed = download.git(&[&Revision::LISTING[..], &[&commit], &folder].concat())?;
            store.add(&commit, |archive| Revision::of_listing(&download.folder.path, &listed).copy_to(archive))?;
            commit
        }
    };
    let tag = target.wanted.strip_prefix("refs/tags/");
    let is_release = tag.is_some_and(|tag| revision.ends_with(tag) && version::is_exact(tag));
    let name = tag.filter(|_| tag_prefix.is_some()).unwrap_or(revision);
    Ok(Resolution { is_commit: true, ..resolution(name, &commit, is_release || is_hash(&target.wanted)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn revisions_resolve_as_in_argo_cd() {
        let listed = "aaaaaaa\tHEAD\nbbbbbbb\trefs/heads/1.x\nccccccc\trefs/heads/both\nddddddd\trefs/tags/both\n\
             eeeeeee\trefs/tags/v1.9.0\n1111111\trefs/tags/v1.10.0\n2222222\trefs/tags/v1.10.0^{}\n\
             3333333\trefs/tags/v1.11.0-rc.1\n4444444\trefs/heads/2.x\n";
        for (revision, is_range, commit) in [
            ("HEAD", false, "aaaaaaa"),
            ("both", false, "ccccccc"),
            ("refs/tags/both", false, "ddddddd"),
            ("1.x", false, "bbbbbbb"),
            ("1.x", true, "2222222"),
            ("2.x", true, "4444444"),
            (">=1.0.0-0", true, "3333333"),
        ] {
            assert_eq!(target(listed, revision, is_range.then_some("")).unwrap().commit.unwrap(), commit, "{revision}");
        }
        assert_eq!(target(listed, "abcdef12", None).unwrap().commit, None);
        assert_eq!(target(listed, "1.9.0", None), None);
    }
}
