//! Templates against recorded results, and against their limits.

use super::{MissingKey, Scope, Stop, Template, Value, evaluate};

fn run_with(text: &str, missing_key: MissingKey) -> Result<String, Stop> {
    let data = serde_json::from_str(include_str!("../../../fixtures/go-templates/data.json")).unwrap();
    let mut scope = Scope::default();
    scope.missing_key = missing_key;
    let result = Template::parse(text).and_then(|template| evaluate(&template, &Value::from_json(&data), &mut scope));
    result.map_err(|error| error.stop)
}

fn run(text: &str) -> Result<String, Stop> {
    run_with(text, MissingKey::NoValue)
}

/// Each line has a template, and what Helm made of it: a string, or `null` where it failed.
#[test]
fn templates_give_what_go_and_sprig_give() {
    let mut wrong = String::new();
    for line in include_str!("../../../fixtures/go-templates/results.tsv").lines() {
        let (template, expected) = line.split_once('\t').unwrap();
        match (run_with(template, MissingKey::Zero), serde_json::from_str::<Option<String>>(expected).unwrap()) {
            (Ok(text), Some(expected)) if text == expected => {}
            (Err(Stop::Fails(_) | Stop::Lacks(_)), None) => {}
            (result, expected) => wrong += &format!("{template}\n  {result:?}\n  {expected:?}\n"),
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn an_absent_key_follows_the_option() {
    for (template, no_value, zero, error) in [
        ("{{ .absent }}", Some("<no value>"), Some("<no value>"), None),
        ("{{ .absent.deeper | default 1 }}", Some("1"), None, None),
        ("{{ (split `-` `a`)._1 }}", Some("<no value>"), Some(""), None),
        ("{{ (index . `absent`).deeper }}", Some("<no value>"), Some("<no value>"), None),
        (
            "{{ .null }} {{ index . `absent` | default 1 }}",
            Some("<no value> 1"),
            Some("<no value> 1"),
            Some("<no value> 1"),
        ),
    ] {
        let results =
            [MissingKey::NoValue, MissingKey::Zero, MissingKey::Error].map(|own| run_with(template, own).ok());
        assert_eq!(results.each_ref().map(Option::as_deref), [no_value, zero, error], "{template}");
    }
}

#[test]
fn what_helm_has_otherwise_or_not_at_all() {
    for (template, expected) in [
        ("{{ normalize `_My App/v1.2_` }}", "my-app-v1.2"),
        ("{{ slugify `Feat/A..very_long-name` }}", "feat-a-very-long-name"),
        ("{{ slugify 13 `feat/a-very-long-name` }}", "feat-a-very"),
        ("{{ slugify 13 false `feat/a-very-long-name` }}", "feat-a-very-l"),
        ("{{ define `a` }}<{{ $ }}>{{ end }}{{ template `a` .n }}{{ block `b` 1 }}{{ . }}{{ end }}", "<3>1"),
    ] {
        assert_eq!(run(template).as_deref(), Ok(expected), "{template}");
    }
    for template in ["{{ getHostByName `a` }}", "{{ required `a` 1 }}", "{{ tpl `a` . }}", "{{ fromYaml `[` }}"] {
        assert!(matches!(run(template), Err(Stop::Fails(_))), "{template}");
    }
    for template in
        ["{{ now }}", "{{ randAlpha 5 }}", "{{ uuidv4 }}", "{{ if ($a := 1) }}{{ end }}", "{{ trunc 1 `é` }}"]
    {
        assert!(matches!(run(template), Err(Stop::Unknown(_))), "{template}");
    }
}

#[test]
fn a_template_that_asks_too_much_is_stopped() {
    let doubling = |step: &str| format!("{{{{ $a := list `a` }}}}{{{{ range 60 }}}}{{{{ $a = {step} }}}}{{{{ end }}}}");
    for template in [
        "{{ range 1000000000000 }}{{ end }}",
        "{{ until 1000000000000 }}",
        "{{ seq 1000000000000 }}",
        "{{ repeat 1000000000000 `a` }}",
        "{{ indent 1000000000000 `a` }}",
        "{{ printf `%999999999999d` 1 }}",
        "{{ $a := repeat 100000 `a` }}{{ replace `a` $a $a }}",
        "{{ $a := repeat 100000 `a` }}{{ regexReplaceAll `a` $a $a }}",
        "{{ $a := repeat 100000 `a` }}{{ join $a (until 10000) }}",
        "{{ define `a` }}{{ template `a` }}{{ end }}{{ template `a` }}",
        "{{ $a := dict }}{{ set $a `a` $a }}",
        "{{ $a := list }}{{ range 1000 }}{{ $a = list $a }}{{ end }}",
        "{{ $a := dict }}{{ range 1000000 }}{{ $b := dict }}{{ $_ := set $a `a` $b }}{{ $a = $b }}{{ end }}",
        &doubling("list $a $a"),
        &doubling("print $a $a"),
        &doubling("concat $a $a"),
        &doubling("quote $a"),
        &format!("{{{{ {}1{} }}}}", "(".repeat(10_000), ")".repeat(10_000)),
        &format!("{{{{ if 0 }}}}{}{{{{ end }}}}", "{{ else if 0 }}".repeat(10_000)),
        &"{{ 1 }}".repeat(200_000),
    ] {
        assert_eq!(run(template).map(|text| text.len()), Err(Stop::PastLimit), "{template:.100}");
    }
}
