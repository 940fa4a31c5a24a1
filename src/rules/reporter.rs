//! How a rule words a finding and hands it in. The model, not the rule, decides its effect.

use std::cell::OnceCell;
use std::rc::Rc;

use super::health_checks::tested::{self, TestedCheck};
use crate::catalog::Severity;
use crate::finding::{Change, Edit, Effect, Finding, Fix};
use crate::health::Health;
use crate::limits::Allowance;
use crate::manifest::Label;
use crate::model::{App, Member, Outcome, Provenance, Role, Stage, Symptom};
use crate::yaml::Node;

/// What a finding does to the sync, for the forecast.
#[derive(Clone, Copy, Debug)]
pub struct Impact {
    pub finding: usize,
    pub member: usize,
    pub effect: Effect,
    pub stops: Option<Stage>,
    pub health: Option<Health>,
}

#[derive(Default)]
pub struct Results {
    pub findings: Vec<Finding>,
    pub impacts: Vec<Impact>,
}

pub struct FindingBuilder {
    severity: Severity,
    title: String,
    primary: Label,
    related: Vec<Label>,
    detail: String,
    help: String,
    subject: String,
    cause: Option<String>,
    fix: Option<Fix>,
}

impl FindingBuilder {
    /// The finding is about the resource that `primary` names.
    pub fn new(severity: Severity, title: impl Into<String>, primary: Label) -> Self {
        Self {
            severity,
            title: title.into(),
            primary,
            related: Vec::new(),
            detail: String::new(),
            help: String::new(),
            subject: String::new(),
            cause: None,
            fix: None,
        }
    }

    pub fn related(mut self, labels: impl IntoIterator<Item = Label>) -> Self {
        self.related.extend(labels);
        self
    }

    /// Points at the object that a cluster fact came from, if it came from one.
    pub fn with_provenance(self, provenance: &Provenance, message: &str) -> Self {
        self.related(provenance.label.clone().map(|label| Label { message: message.to_owned(), ..label }))
    }

    pub fn because(mut self, sentence: impl Into<String>) -> Self {
        append(&mut self.detail, " ", sentence.into());
        self
    }

    /// Adds a paragraph. Lines that start with a space are code, and are never wrapped.
    pub fn help(mut self, paragraph: impl Into<String>) -> Self {
        append(&mut self.help, "\n", paragraph.into());
        self
    }

    pub fn subject(self, subject: impl Into<String>) -> Self {
        Self { subject: subject.into(), ..self }
    }

    pub fn cause(self, cause: impl Into<String>) -> Self {
        Self { cause: Some(cause.into()), ..self }
    }

    pub fn fix(self, fix: Option<Fix>) -> Self {
        Self { fix: fix.filter(|fix| !fix.edits.is_empty()), ..self }
    }

    /// A fix of one field that changes the sync.
    pub fn unsafe_fix(self, title: impl Into<String>, field: Node<'_>, change: Change) -> Self {
        self.fix(Some(Fix {
            title: title.into(),
            safe: false,
            edits: vec![Edit { location: field.location(), change }],
        }))
    }
}

pub struct Reporter<'r, 'a> {
    app: &'r App<'a>,
    allowance: &'r Allowance,
    pub(super) rule: &'static str,
    pub(super) results: Results,
    examined: OnceCell<Rc<[TestedCheck<'a>]>>,
}

impl<'r, 'a> Reporter<'r, 'a> {
    pub(super) fn new(app: &'r App<'a>, allowance: &'r Allowance) -> Self {
        Self { app, allowance, rule: "", results: Results::default(), examined: OnceCell::new() }
    }

    /// The application's own health checks, tried once for all the rules about them.
    pub fn tested_checks(&self) -> Rc<[TestedCheck<'a>]> {
        Rc::clone(self.examined.get_or_init(|| tested::test_all(self.app).into()))
    }

    fn has_room(&self) -> bool {
        !self.allowance.is_exceeded()
    }

    /// A trap that leaves the first sync's course as it is.
    pub fn report(&mut self, effect: Effect, draft: FindingBuilder) {
        let Some(resource) = draft.primary.resource.clone().filter(|_| self.has_room()) else { return };
        self.results.findings.push(Finding {
            rule: self.rule,
            severity: draft.severity,
            effect,
            application: self.app.input.name.clone(),
            resource,
            title: draft.title,
            detail: draft.detail,
            help: draft.help,
            primary: draft.primary,
            related: draft.related,
            subject: draft.subject,
            cause: draft.cause,
            fix: draft.fix,
        });
        self.allowance.add_finding(self.results.findings.last().map_or(0, Finding::weight));
    }

    /// A trap that leaves `member` in a bad state. If that has no effect, there is no finding.
    pub fn stuck(&mut self, member: &Member<'_>, symptom: Symptom, draft: FindingBuilder) {
        if let Some(outcome) = self.app.outcome(member, symptom, member.is_waited_on) {
            self.with_outcome(member, outcome, draft);
        }
    }

    pub fn rejected(&mut self, member: &Member<'_>, stage: Stage, draft: FindingBuilder) {
        self.with_outcome(member, Outcome::rejected(member, stage), draft);
    }

    pub fn with_outcome(&mut self, member: &Member<'_>, outcome: Outcome, mut draft: FindingBuilder) {
        let Outcome { effect, stops, health, shown } = outcome;
        if member.role != Role::Applied && stops != Some(Stage::Comparison) {
            draft.severity = draft.severity.min(Severity::Warning);
            return self.report(effect, draft.because("For now, a later definition of the object hides this one."));
        }
        if draft.severity > Severity::Note && self.has_room() {
            self.results.impacts.push(Impact {
                finding: self.results.findings.len(),
                member: member.id,
                effect,
                stops,
                health,
            });
        }
        let is_hypothetical = draft.severity < Severity::Error && effect != Effect::Drift;
        self.report(
            effect,
            draft.because(if is_hypothetical { format!("In that case {}", lowered(&shown)) } else { shown }),
        );
    }
}

fn append(text: &mut String, separator: &str, addition: String) {
    *text = if text.is_empty() { addition } else { [text, separator, &addition].concat() };
}

/// Lowers "The", and leaves a name as it is.
fn lowered(sentence: &str) -> String {
    sentence.strip_prefix("The ").map_or_else(|| sentence.to_owned(), |rest| format!("the {rest}"))
}
