//! The variables that Argo CD replaces in a source's options.
//!
//! Mirrors `newEnv` in `reposerver/repository/repository.go` of Argo CD 3.6, and Go's `os.Expand`.

use super::application::Application;
use super::source::Source;

/// The work tree is no commit yet. With one value for it, an unchanged application renders the same.
const WORK_TREE_COMMIT: &str = "ffffffffffffffffffffffffffffffffffffffff";

pub struct BuildEnvironment(Vec<(&'static str, String)>);

impl BuildEnvironment {
    pub fn new(application: &Application, source: Source<'_>, commit: Option<&str>) -> Self {
        let (spec, commit) = (application.spec(), commit.unwrap_or(WORK_TREE_COMMIT));
        Self(vec![
            ("NAME", application.name.clone()),
            ("NAMESPACE", spec.destination().namespace().unwrap_or_default().into_owned()),
            ("PROJECT_NAME", spec.project().into_owned()),
            ("REVISION", commit.to_owned()),
            ("REVISION_SHORT", commit.chars().take(7).collect()),
            ("REVISION_SHORT_8", commit.chars().take(8).collect()),
            ("SOURCE_REPO_URL", source.repo_url().into_owned()),
            ("SOURCE_PATH", source.path().into_owned()),
            ("SOURCE_TARGET_REVISION", source.target_revision().into_owned()),
        ])
    }

    fn value(&self, name: &str) -> &str {
        let known = self.0.iter().find(|(own, _)| name.strip_prefix("ARGOCD_APP_") == Some(own));
        known.map_or(if name == "$" { "$" } else { "" }, |(_, value)| value)
    }

    /// `$NAME` and `${NAME}`. An unknown name gives nothing, and `$$` gives `$`.
    pub fn substitute(&self, text: &str) -> String {
        let (mut result, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once('$') {
            result += before;
            let word = after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
            let name;
            (name, rest) = match after.as_bytes().first() {
                Some(b'{') => after[1..].split_once('}').unwrap_or(("", &after[1..])),
                Some(b'*' | b'#' | b'$' | b'@' | b'!' | b'?' | b'-' | b'0'..=b'9') => after.split_at(1),
                _ if word == 0 => ("$", after),
                _ => after.split_at(word),
            };
            result += self.value(name);
        }
        result + rest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_are_replaced_as_by_go() {
        let environment = BuildEnvironment(vec![("NAME", "shop".to_owned())]);
        for (text, expected) in [
            ("$ARGOCD_APP_NAME-${ARGOCD_APP_NAME}x", "shop-shopx"),
            ("$ARGOCD_APP_NAMEx$HOME.", "."),
            ("$$HOME $ $1a ${} é$", "$HOME $ a  é$"),
            ("${open", "open"),
        ] {
            assert_eq!(environment.substitute(text), expected);
        }
    }
}
