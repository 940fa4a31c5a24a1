//! The findings, merged by cause, each with its source and its mend.

use super::audit::Audit;
use super::{plain, prose, sentence, severity_badge, source};
use crate::finding::Finding;
use crate::report::markup::{self, Piece};
use crate::report::merge::FindingGroup;
use crate::text::count;

fn mend(finding: &Finding) -> String {
    let block = |piece: Piece| match piece {
        Piece::Prose(words) => format!("<p>{}</p>", prose(&words)),
        Piece::Code(code) => format!("<pre>{}</pre>", markup::escaped(&code)),
    };
    let fix = finding.fix.iter().map(|fix| {
        let flags = if fix.safe { "--fix" } else { "--fix --unsafe-fixes" };
        format!("<p><code>synclint {flags}</code> can do it: {}.</p>", prose(&fix.title))
    });
    markup::blocks(&finding.help).into_iter().map(block).chain(fix).collect()
}

fn others(audit: &Audit<'_>, cause: &FindingGroup<'_>) -> String {
    let item = |finding: &&Finding| {
        format!(
            r#"<li>{} in {} <span class="dim">{} at {}</span></li>"#,
            plain(&finding.resource),
            audit.application_link(&finding.application),
            finding.severity.name(),
            plain(finding.location())
        )
    };
    match cause.others.len() {
        0 => String::new(),
        more => format!(
            r#"<details class="more"><summary>{} with this cause</summary><ul>{}</ul></details>"#,
            count(more, "more finding"),
            cause.others.iter().map(item).collect::<String>()
        ),
    }
}

fn entry<'a>(audit: &Audit<'a>, index: usize, cause: &FindingGroup<'a>) -> String {
    let finding = cause.lead;
    let more = if cause.others.is_empty() { String::new() } else { format!(" · and {} more", cause.others.len()) };
    format!(
        "<details id=\"cause-{index}\" data-facets=\"{facets}\"><summary>{badge}\
         <span class=\"title\">{title}<small>{effect} · {application}{more}</small></span></summary>\n\
         <div class=\"body\"><div class=\"columns\"><div><h3>What happens</h3><p>{detail}</p>\
         <h3>How to mend it</h3>{mend}</div><div><h3>Where</h3>{source}</div></div>\n\
         <p class=\"dim\">Application {link} · Rule <code>{rule}</code></p>{others}</div></details>\n",
        facets = audit.facets(cause.findings()),
        badge = severity_badge(finding.severity),
        title = sentence(&finding.title),
        effect = finding.effect.meaning(),
        application = plain(&finding.application),
        detail = prose(&finding.detail),
        mend = mend(finding),
        source = source::excerpts(finding),
        link = audit.application_link(&finding.application),
        rule = finding.rule,
        others = others(audit, cause),
    )
}

pub fn section(audit: &Audit<'_>) -> String {
    if audit.causes.is_empty() {
        return "<p>No findings.</p>".to_owned();
    }
    format!(
        "<p class=\"dim\">{} from {}, worst first. Open one for its source and how to mend it.</p>\
         <div class=\"entries\" data-noun=\"causes\">\n{}</div>",
        count(audit.analysis.findings.len(), "finding"),
        count(audit.causes.len(), "cause"),
        audit.causes.iter().enumerate().map(|(index, cause)| entry(audit, index, cause)).collect::<String>()
    )
}
