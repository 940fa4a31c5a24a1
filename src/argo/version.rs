//! Ranges of versions, as Helm and Argo CD write them (Masterminds/semver).

use semver::{Version, VersionReq};

/// A leading `v` is dropped, and a missing minor or patch number is 0.
pub fn parse(text: &str) -> Option<Version> {
    let text = text.trim().trim_start_matches('v');
    let (numbers, rest) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let missing = 2_usize.checked_sub(numbers.matches('.').count())?;
    Version::parse(&format!("{numbers}{}{rest}", ".0".repeat(missing))).ok()
}

/// Any one of its alternatives must fit.
pub struct VersionRange(Vec<VersionReq>);

impl VersionRange {
    pub fn parse(text: &str) -> Option<Self> {
        text.split("||").map(requirement).collect::<Option<_>>().map(Self)
    }

    pub fn fits(&self, version: &Version) -> bool {
        self.0.iter().any(|requirement| requirement.matches(version))
    }
}

/// Unlike in Cargo, a space means "and", and a version without an operator means itself.
fn requirement(text: &str) -> Option<VersionReq> {
    let text = text.split_once(" - ").map_or_else(|| text.to_owned(), |(from, to)| format!(">={from} <={to}"));
    let (mut comparators, mut operator) = (Vec::new(), "");
    for word in text.split([' ', ',']).filter(|word| !word.is_empty()) {
        let version = word.trim_start_matches(['<', '>', '=', '~', '^']);
        if version.len() < word.len() {
            operator = &word[..word.len() - version.len()];
        }
        match version.trim_start_matches('v') {
            "" => continue,
            "*" | "x" | "X" => comparators.push(">=0".to_owned()),
            version => comparators.push(format!("{}{version}", if operator.is_empty() { "=" } else { operator })),
        }
        operator = "";
    }
    VersionReq::parse(&comparators.join(", ")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_read_as_helm_reads_them() {
        for (range, inside, outside) in [
            ("1.2.3", "v1.2.3", "1.2.4"),
            ("v1.2.*", "1.2.9", "1.3.0"),
            ("1.x", "1.9", "2"),
            (">= 1.2 <2", "1.2.0", "2.0.0"),
            ("~1.2.3 || ^3", "3.4.0", "1.3.0"),
            ("1.0 - 1.4.5", "1.4.5", "1.4.6"),
            ("*", "7.0.0", "7.0.0-rc.1"),
        ] {
            let fits = |version: &str| VersionRange::parse(range).unwrap().fits(&parse(version).unwrap());
            assert!(fits(inside) && !fits(outside), "{range}");
        }
        assert!(VersionRange::parse("main").is_none());
    }
}
