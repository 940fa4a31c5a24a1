//! The audit report. It is written as well-formed XML too, so a strict parser can read it back.

use std::collections::BTreeSet;

use crate::common::{LATE_CLASS, LOAD_BALANCER, Sandbox, claim, consumer, project_path, run};
use base64::Engine;
use roxmltree::{Document, Node, ParsingOptions};
use sha2::{Digest, Sha256};

fn report(sandbox: &Sandbox, arguments: &[&str]) -> String {
    sandbox.run(&[&["check", LATE_CLASS, "--format=html"], arguments].concat()).stdout
}

/// The page without its own style and script, which the policy must name.
fn markup(html: &str) -> String {
    ["style", "script"].into_iter().fold(html.to_owned(), |html, name| {
        let file = if name == "style" { "report.css" } else { "report.js" };
        let asset = std::fs::read_to_string(project_path("src/report/html/page").join(file)).unwrap();
        let hash = base64::engine::general_purpose::STANDARD.encode(Sha256::digest(&asset));
        assert!(html.contains(&format!("{name}-src 'sha256-{hash}';")) && html.contains(&format!(">{asset}</{name}>")));
        html.replacen(&asset, "", 1)
    })
}

/// Parses a page, and sees that it loads nothing, runs nothing else, and links only to its own parts.
fn parsed(markup: &str) -> Document<'_> {
    let page = Document::parse_with_options(markup, ParsingOptions { allow_dtd: true, ..Default::default() }).unwrap();
    assert!(markup.contains(r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none';"#));
    let mut ids = BTreeSet::new();
    assert!(page.descendants().filter_map(|node| node.attribute("id")).all(|id| ids.insert(id)));
    for node in page.descendants() {
        assert!(!node.is_comment() && !["img", "link", "iframe", "u"].contains(&node.tag_name().name()), "{node:?}");
        assert!(node.attributes().all(|own| !own.name().starts_with("on") && !["src", "style"].contains(&own.name())));
        assert!(node.attribute("href").is_none_or(|href| href.strip_prefix('#').is_some_and(|id| ids.contains(id))));
    }
    for single in ["script", "style", "h1"] {
        assert_eq!(page.descendants().filter(|node| node.has_tag_name(single)).count(), 1);
    }
    page
}

fn words(node: Node<'_, '_>) -> String {
    Vec::from_iter(node.descendants().filter(Node::is_text).filter_map(|node| node.text())).join("|")
}

/// The words of each element with this id or these classes.
fn parts(page: &Document<'_>, name: &str) -> Vec<String> {
    let is_named = |node: &Node<'_, '_>| [node.attribute("id"), node.attribute("class")].contains(&Some(name));
    page.descendants().filter(is_named).map(words).collect()
}

fn assert_says(page: &Document<'_>, name: &str, expected: &str) {
    let parts = parts(page, name);
    assert!(parts.iter().any(|part| part.contains(expected)), "{name} lacks {expected:?}: {parts:?}");
}

fn shop(claim_wave: i64) -> Sandbox {
    Sandbox::with(&[("shop/claim.yaml", &claim(claim_wave)), ("shop/web.yaml", &consumer(0))])
}

#[test]
fn a_clean_run_gives_a_whole_page() {
    let markup = markup(&report(&shop(0), &[]));
    let page = parsed(&markup);
    assert!(
        markup.contains("<h1>Nothing was found that stops a sync</h1>") && parts(&page, "chain").concat().is_empty()
    );
    assert_says(&page, "findings", "No findings.");
    assert_says(&page, "step passed", "PersistentVolumeClaim/data");
    assert_says(&page, "coverage", "1 in full");
    assert_says(&page, "assumptions", "Storage class late: WaitForFirstConsumer");
}

#[test]
fn a_deadlock_is_summed_up_explained_and_drawn() {
    let markup = markup(&report(&shop(-1), &[]));
    let page = parsed(&markup);
    assert!(markup.contains("<h1>The application will hang or fail on a first sync</h1>"));
    assert_says(&page, "summary", "The sync waits for ever|1|1|0|0");
    assert_says(&page, "summary", "shop|Hangs|1|0|0");
    assert_says(&page, "source", "argocd.argoproj.io/sync-wave: |\"-1\"|\n|shop/claim.yaml:6");
    assert_says(&page, "cause-0", "synclint --fix --unsafe-fixes");
    assert_says(&page, "step stopped", "Sync wave -1|✗ waits for 1 of 1, and hangs here|PersistentVolumeClaim/data");
    assert_says(&page, "step unreached", "Deployment/web");
    assert_says(&page, "chain", "applied in Sync wave -1|not applied until Sync wave 0|starts only|after this");
}

#[test]
fn a_finding_that_is_left_out_still_stops_its_sync() {
    let markup = markup(&report(&shop(-1), &["--ignore=pvc-before-consumer"]));
    let page = parsed(&markup);
    assert_says(&page, "findings", "No findings.");
    assert_says(&page, "app-0", "not among the findings");
}

#[test]
fn a_long_plan_is_folded_around_its_chain() {
    let sandbox = Sandbox::with(&[("shop/claim.yaml", &claim(10)), ("shop/web.yaml", &consumer(20))]);
    for wave in 0..30 {
        let annotations = format!("{{argocd.argoproj.io/sync-wave: \"{wave}\"}}");
        let object = |index| {
            format!(
                "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: c{wave}-{index}, annotations: \
                 {annotations}}}}}\n"
            )
        };
        sandbox.write(&format!("shop/{wave}.yaml"), (0..9).map(object).collect::<String>());
    }
    let markup = markup(&report(&sandbox, &[]));
    let page = parsed(&markup);
    assert_eq!(parts(&page, "step folded"), ["7 more steps", "9 more steps", "7 more steps"]);
    assert_eq!(parts(&page, "name party"), ["Deployment/web"]);
    assert_says(&page, "step stopped", "and 5 more");
}

#[test]
fn custom_kinds_and_gaps_are_listed() {
    let sandbox = Sandbox::with(&[
        ("a/ledger.yaml", "apiVersion: example.com/v1\nkind: Ledger\nmetadata: {name: books}\n"),
        ("a/issuer.yaml", "apiVersion: cert-manager.io/v1\nkind: Issuer\nmetadata: {name: own}\n"),
        ("b/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\n"),
        ("b/bad.yaml", "apiVersion: v1\nkind: Service\nmetadata: [\n"),
    ]);
    let markup = markup(&report(&sandbox, &[]));
    let page = parsed(&markup);
    assert_says(&page, "kinds", "Ledger|example.com|Nothing|1|1");
    assert_says(&page, "kinds", "Issuer|cert-manager.io|Argo CD's check|1|1");
    assert_says(&page, "caveat warning", "This audit is incomplete: 1 problem with the input");
    assert_says(&page, "coverage", "b/bad.yaml");
    assert_says(&page, "applications", "Seen in part|b|");
}

#[test]
fn the_neighbours_of_a_line_are_not_quoted() {
    let manifest = LOAD_BALANCER.replace(
        "  type: LoadBalancer\n",
        "  selector: {a: hunter2}\n  type: LoadBalancer\n  loadBalancerIP: hunter2\n",
    );
    let html = report(&Sandbox::with(&[("edge.yaml", &manifest)]), &["--cluster=kind"]);
    assert!(html.contains("<i>5</i>spec:\n<i>7</i>  type: <mark>LoadBalancer</mark>") && !html.contains("hunter2"));
}

#[test]
fn every_case_makes_the_same_valid_page_on_any_number_of_threads() {
    let report = |jobs| run(&project_path("fixtures/cases"), &["check", "--no-render", "--format=html", jobs]).stdout;
    let html = report("--jobs=1");
    assert!(html == report("--jobs=4"));
    assert!(parts(&parsed(&markup(&html)), "step stopped").len() > 10);
}

#[test]
fn hostile_names_stay_text() {
    let markup = markup(&report(&crate::hostile::sandbox(), &[]));
    let page = parsed(&markup);
    assert!(
        !markup.contains(|character: char| (character.is_control() && character != '\n') || character == '\u{202e}')
    );
    for name in crate::hostile::printable_names() {
        ["findings", "kinds"].iter().for_each(|part| assert_says(&page, part, name));
        // A name that looks like a placeholder is not refused, so its picture is of another finding.
        let pictures = [parts(&page, "picture error"), parts(&page, "picture warning")].concat();
        assert!(pictures.iter().any(|picture| picture.contains(name)), "{name}");
    }
}

#[cfg(unix)]
mod in_chromium {
    use serde_json::{Value, json};

    use super::*;
    use crate::browser::Browser;

    fn open(sandbox: &Sandbox, arguments: &[&str]) -> Browser {
        sandbox.write("audit.html", report(sandbox, arguments));
        Browser::open(&sandbox.path().join("audit.html"))
    }

    /// How many findings and applications show.
    fn shown(browser: &mut Browser) -> Value {
        browser.value(
            "[...document.querySelectorAll('.entries')].map((list) => [...list.children].filter((entry) \
            => entry.checkVisibility()).length)",
        )
    }

    fn assert_quiet(browser: &Browser) {
        assert_eq!(browser.events("Network.requestWillBeSent").len(), 1, "only the page itself is loaded");
        for event in ["Log.entryAdded", "Runtime.exceptionThrown"] {
            assert_eq!(browser.events(event), [&Value::Null; 0]);
        }
    }

    #[test]
    #[ignore = "needs chromium"]
    fn a_thousand_applications_can_be_browsed_by_keyboard() {
        let sandbox = shop(-1);
        sandbox.write("unmounted/claim.yaml", claim(0).replace("name: data", "name: spare"));
        for index in 0..998 {
            sandbox.write(
                &format!("team-{index:03}/map.yaml"),
                "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map}\n",
            );
        }
        let mut browser = open(&sandbox, &[]);
        assert_eq!(shown(&mut browser), json!([2, 20]));

        browser.tab_to(".tile.error");
        browser.press("Enter");
        assert_eq!(shown(&mut browser), json!([1, 1]));
        browser.press("/");
        browser.tab_to("[name=clear]");
        browser.press("Enter");
        assert_eq!(shown(&mut browser), json!([2, 20]));

        browser.tab_to("#applications .pager button");
        browser.press("Enter");
        assert_eq!(shown(&mut browser), json!([2, 120]));
        assert_eq!(browser.value("document.activeElement.parentElement.id"), "app-20");

        ["/", "M", "-", "9", "9"].iter().for_each(|key| browser.press(key));
        assert_eq!(shown(&mut browser), json!([0, 8]));
        browser.tab_to("[name=severity]");
        browser.press("ArrowDown");
        assert_eq!(shown(&mut browser), json!([0, 0]));

        // A link opens its target, though the filters hide it.
        browser.value("document.querySelector('#summary a[href=\"#app-0\"]').focus()");
        browser.press("Enter");
        assert_eq!(browser.value("document.querySelector('#app-0 .chain').checkVisibility()"), true);
        browser.tab_to("#app-0 a");
        browser.press("Enter");
        assert_eq!(browser.value("document.activeElement.matches('#findings [open] > summary')"), true);
        browser.press("Enter");
        assert_eq!(browser.value("document.querySelectorAll('#findings [open]').length"), 0);
        assert_quiet(&browser);
    }

    #[test]
    #[ignore = "needs chromium"]
    fn the_theme_follows_the_system_until_it_is_switched() {
        let sandbox = shop(-1);
        let mut browser = open(&sandbox, &[]);
        let is_dark = "parseInt(getComputedStyle(document.body).backgroundColor.slice(4)) < 128";
        for scheme in ["dark", "light"] {
            browser.call(
                "Emulation.setEmulatedMedia",
                json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
            );
            assert_eq!(browser.value(is_dark), scheme == "dark");
        }
        browser.tab_to("#theme");
        browser.press("Enter");
        assert_eq!(browser.value(is_dark), true);
    }

    #[test]
    #[ignore = "needs chromium"]
    fn no_injected_script_runs() {
        let sandbox = crate::hostile::sandbox();
        let mut browser = open(&sandbox, &[]);
        browser.value("document.querySelectorAll('details').forEach((entry) => entry.open = true)");
        assert_eq!(
            browser.value("[document.title, document.scripts.length, document.images.length]"),
            json!(["Argo CD sync audit", 1, 0])
        );
        assert_quiet(&browser);

        // Had the escaping failed, the policy would still hold.
        let injected = "<main><script>document.title = 'injected'</script>";
        sandbox.write("audit.html", sandbox.read("audit.html").replace("<main>", injected));
        assert_eq!(Browser::open(&sandbox.path().join("audit.html")).value("document.title"), "Argo CD sync audit");
    }
}
