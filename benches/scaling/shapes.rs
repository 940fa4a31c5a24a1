//! The table of shapes: an input that can grow, and the command that is run on it.

use crate::inputs::{self, Files};

pub struct Shape {
    pub name: &'static str,
    /// The smaller of the two sizes. It must cost several times as much as starting up does.
    pub size: usize,
    pub input: fn(usize) -> Files,
    pub arguments: &'static str,
    pub exit: i32,
    /// A program without which the shape is passed over.
    pub needs: Option<&'static str>,
    /// A bash script that is run once in the input's folder, and is not timed.
    pub setup: Option<&'static str>,
}

const fn shape(name: &'static str, size: usize, input: fn(usize) -> Files, arguments: &'static str) -> Shape {
    Shape { name, size, input, arguments, exit: 1, needs: None, setup: None }
}

impl Shape {
    const fn passing(self) -> Self {
        Self { exit: 0, ..self }
    }

    const fn refused(self) -> Self {
        Self { exit: 2, ..self }
    }

    const fn needing(self, program: &'static str) -> Self {
        Self { needs: Some(program), ..self }
    }

    const fn after(self, script: &'static str) -> Self {
        Self { setup: Some(script), ..self }
    }
}

const DIFF: &str = "--diff --unsafe-fixes";
const JSON: &str = "--format=json";
const WRITE_BASELINE: &str = "$SYNCLINT --write-baseline=../known.yaml";
const OUTDATE_BASELINE: &str = "$SYNCLINT --write-baseline=../known.yaml && sed -i.old s/map-/new-/ app.yaml";
const COMMIT: &str = "git init -q && git add -f . && \
                      git -c user.name=a -c user.email=a@example.com -c gc.auto=0 commit -q --no-gpg-sign -m a";

pub const SHAPES: &[Shape] = &[
    shape("diff: waves in one file", 1000, inputs::waves, DIFF),
    shape("diff: waves in many files", 1000, inputs::waves_in_files, DIFF),
    shape("diff: waves in one line", 1000, inputs::waves_in_line, DIFF),
    shape("diff: annotations of one object", 2000, inputs::annotations, DIFF),
    shape("diff: withheld for anchors in one List", 2000, inputs::anchors, DIFF).passing(),
    shape("fix: waves in one file", 1000, inputs::waves, "--fix --unsafe-fixes").passing(),
    shape("fix: many files", 300, inputs::findings_in_folders, "--fix").passing(),
    shape("report: human", 4000, inputs::findings, "--format=human"),
    shape("report: short", 4000, inputs::findings, "--format=short"),
    shape("report: json", 2000, inputs::findings, JSON),
    shape("report: sarif", 1000, inputs::findings, "--format=sarif"),
    shape("report: github", 2000, inputs::findings, "--format=github"),
    shape("report: gitlab", 2000, inputs::findings, "--format=gitlab"),
    shape("report: junit", 2000, inputs::findings, "--format=junit"),
    shape("report: markdown", 4000, inputs::findings, "--format=markdown"),
    shape("report: html", 1000, inputs::findings, "--format=html"),
    shape("report: html of waves", 1000, inputs::waves, "--format=html"),
    shape("report: html of many applications", 500, inputs::findings_in_folders, "--format=html"),
    shape("one line: human", 4000, inputs::findings_in_line, "--format=human"),
    shape("one line: short", 2000, inputs::findings_in_line, "--format=short"),
    shape("one line: json", 2000, inputs::findings_in_line, JSON),
    shape("one line: sarif", 600, inputs::findings_in_line, "--format=sarif"),
    shape("one line: github", 2000, inputs::findings_in_line, "--format=github"),
    shape("one line: gitlab", 2000, inputs::findings_in_line, "--format=gitlab"),
    shape("one line: junit", 2000, inputs::findings_in_line, "--format=junit"),
    shape("one line: markdown", 4000, inputs::findings_in_line, "--format=markdown"),
    shape("one line: html", 1000, inputs::findings_in_line, "--format=html"),
    shape("plan: human", 1000, inputs::waves, "plan --full"),
    shape("plan: json", 1000, inputs::waves, "plan --format=json"),
    shape("plan: mermaid", 1000, inputs::waves, "plan --full --format=mermaid"),
    shape("baseline: writing", 2000, inputs::findings, "--write-baseline=/dev/null").passing(),
    shape("baseline: reading", 2000, inputs::findings, "--baseline=../known.yaml").passing().after(WRITE_BASELINE),
    shape("baseline: stale", 2000, inputs::findings, "--baseline=../known.yaml").after(OUTDATE_BASELINE),
    shape("since: many files", 500, inputs::findings_in_folders, "--since=HEAD").passing().needing("git").after(COMMIT),
    shape("suppressions: a comment in each document", 3000, inputs::comments, JSON).passing(),
    shape("suppressions: a comment on each item of a List", 3000, inputs::comments_in_list, JSON).passing(),
    shape("suppressions: comments in one object", 3000, inputs::comments_in_object, JSON).passing(),
    shape("suppressions: annotations", 3000, inputs::suppressing_annotations, JSON).passing(),
    shape("suppressions: settings", 2000, inputs::suppressing_settings, JSON).passing(),
    shape("suppressions: settings that start with a wildcard", 2000, inputs::suppressing_patterns, JSON).passing(),
    shape("suppressions: unused", 2000, inputs::unused_comments, JSON),
    shape("reading: broken documents", 1000, inputs::broken, "--format=human").refused(),
    shape("reading: an exclude for every other folder", 500, inputs::excluded, JSON),
    shape("reading: committed and ignored", 500, inputs::ignored, JSON).needing("git").after(COMMIT),
    shape("reading: a glob", 500, inputs::findings_in_folders, "apps/**/*.yaml"),
    shape("commands: render", 4000, inputs::findings, "render").passing(),
    shape("rules: workloads with all around them", 300, inputs::workloads, JSON),
    shape("discovery: Applications", 500, inputs::applications, JSON),
    shape("discovery: Applications, a cluster each", 500, inputs::clusters, JSON),
    shape("discovery: sets with a git directory each", 300, inputs::directory_sets, JSON),
    shape("discovery: sets with a git file each", 300, inputs::file_sets, JSON),
    shape("discovery: sets in a folder each", 300, inputs::sets_in_folders, JSON),
    shape("discovery: one set of many directories", 500, inputs::one_set, JSON),
    shape("discovery: kustomizations, not rendered", 1000, inputs::kustomizations, "--no-render"),
    shape("health checks: in one ConfigMap", 400, inputs::health_checks, JSON),
    shape("tracing: kustomize, one file and a patch each", 15, inputs::patched, JSON).needing("kustomize"),
    shape("tracing: helm, one template", 1000, inputs::chart, JSON).needing("helm"),
];
