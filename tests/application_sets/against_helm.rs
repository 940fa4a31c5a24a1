//! Helm has the same template engine and Sprig as Argo CD, so it vouches for the results that the unit tests expect.

use std::process::Command;

use crate::common::{Sandbox, project_path};

#[test]
#[ignore = "needs helm"]
fn helm_gives_the_recorded_results_of_go_templates() {
    let read = |name: &str| std::fs::read_to_string(project_path("fixtures/go-templates").join(name)).unwrap();
    let chart = Sandbox::with(&[("Chart.yaml", "apiVersion: v2\nname: oracle\nversion: 1.0.0\n")]);
    let start = format!("result: {{{{ include `case` (fromJson `{}`) | toJson }}}}", read("data.json"));
    for line in read("results.tsv").lines() {
        let (template, expected) = line.split_once('\t').unwrap();
        chart.write("templates/case.yaml", format!("{start}\n{{{{- define `case` }}}}{template}{{{{ end }}}}"));
        let output = Command::new("helm").arg("template").arg(chart.path()).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        let [result, expected] = [printed.split_once("result: ").map_or("null", |(_, result)| result), expected]
            .map(|json| serde_json::from_str::<Option<String>>(json).unwrap());
        assert_eq!(result, expected, "{template}");
    }
}
