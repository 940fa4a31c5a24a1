//! Templates, a generator's own template, and `templatePatch`.

use super::{generated, go, list, plain, set, with_set, with_text};
use crate::gitops::{assert_gap, objects};

#[test]
fn a_go_template_has_conditions_and_functions() {
    let path = "apps/{{ if hasKey . `folder` }}{{ .folder | lower }}{{ else }}{{ .app }}{{ end }}";
    let sandbox = with_set(&go(&list("{app: shop}, {app: My News, folder: BLOG}")), "{{ normalize .app }}", path);
    assert_eq!(generated(&sandbox), ["my-news full", "shop full"]);
    assert_eq!(objects(&sandbox), ["blog", "shop"]);
}

#[test]
fn a_change_to_the_parameters_lasts_for_one_application() {
    let name = "{{ .app }}{{ $_ := set . `folder` (.folder | default .app) }}";
    let text = set(&go(&list("{app: shop}, {app: blog}")), name, "apps/{{ .folder }}");
    assert_eq!(objects(&with_text(&text)), ["blog", "shop"]);
}

#[test]
fn a_generators_own_template_wins_where_it_is_not_empty() {
    let own = "{list: {elements: [{app: shop}], template: {metadata: {}, spec: {project: '', destination: {}, \
        source: {repoURL: '', path: apps/wiki}}}}}";
    let sandbox = with_set(&plain(&format!("{own}, {}", list("{app: blog}"))), "{{app}}", "apps/{{app}}");
    assert_eq!(generated(&sandbox), ["blog full", "shop full"]);
    assert_eq!(objects(&sandbox), ["blog", "wiki"]);
}

#[test]
fn a_patch_is_filled_as_one_text_and_merged() {
    let patch =
        r#"templatePatch: "{{ if .moved }}\nmetadata: {name: moved}\nspec: {source: {path: apps/wiki}}\n{{ end }}""#;
    let spec = format!("{}, {patch}", go(&list("{app: shop, moved: true}, {app: blog}")));
    let sandbox = with_set(&spec, "{{.app}}", "apps/{{.app}}");
    assert_eq!(generated(&sandbox), ["blog full", "moved full"]);
    assert_eq!(objects(&sandbox), ["blog", "wiki"]);
}

#[test]
fn what_varies_from_run_to_run_is_a_gap_where_it_matters() {
    let text = set(&go(&list("{app: shop}")), "{{.app}}", "apps/shop");
    let remark = text.replace("{name: '{{.app}}'", "{name: '{{.app}}', annotations: {at: '{{ now }}'}");
    assert_eq!(generated(&with_text(&remark)), ["shop full"]);
    let option = with_text(&text.replace("namespace: '{{.app}}'", "namespace: '{{ uuidv4 }}'")).check(&[]);
    assert_gap(&option, "shop", "partial", "`uuidv4` gives another result each time");
    let path = with_text(&text.replace("apps/shop", "apps/{{ randAlpha 4 }}"));
    assert_gap(&path.check(&[]), "ApplicationSet/set", "none", "`randAlpha`");
    assert_eq!(objects(&path), ["blog", "shop", "wiki"], "what is deployed is not known, so all is checked");
}
