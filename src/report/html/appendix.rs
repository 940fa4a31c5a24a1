//! What the verdicts rest on: the checks of custom kinds, the coverage, and the cluster's facts.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::audit::Audit;
use super::{badge, plain, prose, sentence, table};
use crate::analyze::Analysis;
use crate::fleet::Coverage;
use crate::manifest::group_of;
use crate::report::summary;

pub fn custom_kinds(analysis: &Analysis) -> String {
    // A kind has two rows where two clusters judge it differently.
    let mut kinds: BTreeMap<(&str, &str, &str), (usize, BTreeSet<&str>)> = BTreeMap::new();
    for forecast in &analysis.forecasts {
        for resource in forecast.steps.iter().flat_map(|step| &step.resources).filter(|resource| resource.is_custom) {
            let group = group_of(&resource.name.api_version);
            let (resources, applications) = kinds.entry((&resource.name.kind, group, resource.check)).or_default();
            *resources += 1;
            applications.insert(&forecast.application);
        }
    }
    if kinds.is_empty() {
        return "<p>The manifests hold no custom resource.</p>".to_owned();
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|((.., check), (resources, _))| (*check != "none", Reverse(*resources)));
    let rows = kinds.iter().map(|((kind, group, check), (resources, applications))| {
        let judge = match *check {
            "none" => badge("warning", "Nothing"),
            "user" => badge("good", "Your own check"),
            _ => badge("good", "Argo CD's check"),
        };
        vec![plain(kind), plain(group), judge, resources.to_string(), applications.len().to_string()]
    });
    "<p class=\"dim\">A resource that nothing judges never holds a step back, and never turns its application red. \
     That is harmless for a kind that is only configuration.</p>"
        .to_owned()
        + &table(&["Kind", "API group", "Judged by", "#Resources", "#Applications"], rows)
}

pub(super) fn list<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    match lines.into_iter().map(|line| format!("<li>{}</li>", prose(line))).collect::<String>() {
        none if none.is_empty() => none,
        items => format!("<ul>{items}</ul>"),
    }
}

pub fn coverage(audit: &Audit<'_>) -> String {
    let analysis = audit.analysis;
    let counts = summary::coverage(analysis).0.replace("Coverage:", "Applications checked:");
    let mut html = format!("<p>{counts}</p>{}", list(&summary::notices(analysis)));
    if !analysis.errors.is_empty() {
        let rows = analysis
            .errors
            .iter()
            .map(|error| vec![sentence(&error.message), error.location.as_ref().map(plain).unwrap_or_default()]);
        html += &table(&["Problem with the input", "Place"], rows);
    }
    let mut remarked: Vec<_> = analysis.applications.iter().filter(|own| !own.reasons().is_empty()).collect();
    remarked.sort_by_key(|application| Reverse(application.coverage as usize));
    let rows = remarked.iter().map(|application| {
        let state = match application.coverage {
            Coverage::Full => badge("good", "In full"),
            Coverage::Partial => badge("warning", "In part"),
            Coverage::None => badge("quiet", "Not at all"),
        };
        vec![audit.application_link(&application.name), state, prose(&application.reasons().join("; "))]
    });
    html.extend((!remarked.is_empty()).then(|| table(&["Application", "Checked", "Why"], rows)));
    html
}

pub fn assumptions(analysis: &Analysis) -> String {
    let cluster = |(name, facts): &(String, Vec<String>)| match name.as_str() {
        "" => list(facts),
        _ if facts.is_empty() => format!("<h3>Cluster {}</h3><p>Nothing is stated.</p>", plain(name)),
        _ => format!("<h3>Cluster {}</h3>{}", plain(name), list(facts)),
    };
    format!(
        "<p>Each sync is taken to be a first sync, as into a new cluster. \
         What is neither listed here nor shown by the manifests counts as unknown, and gives a warning at most. \
         Facts are stated with <code>--cluster</code>, or in <code>synclint.yaml</code>.</p>{}",
        analysis.assumptions.iter().map(cluster).collect::<String>()
    )
}
