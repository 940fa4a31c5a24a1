//! The life cycle, and input that must not end it.

use serde_json::{Value, json};

use super::client::{Editor, position, server};
use super::{DEADLOCK, WEB, shop};
use crate::common::{Sandbox, consumer, text};

#[test]
fn requests_are_served_only_between_initialize_and_shutdown() {
    let sandbox = shop(1);
    let mut editor = Editor::spawn(server(), sandbox.path());
    assert_eq!(editor.request("shutdown", Value::Null)["error"]["code"], -32002);
    let mut editor = editor.initialize(&json!({}));
    assert_eq!(editor.request("shutdown", Value::Null).get("result"), Some(&Value::Null));
    assert_eq!(editor.request("textDocument/hover", json!({}))["error"]["code"], -32600);
    assert_eq!(editor.exit(), Some(0));
    assert_eq!(Editor::start(sandbox.path()).exit(), Some(1));
}

#[test]
fn it_ends_when_its_input_does() {
    assert_eq!(Sandbox::with(&[]).run(&["lsp", "--stdio"]).code, 1);
}

#[test]
fn bad_messages_are_refused_and_the_next_is_served() {
    let sandbox = shop(0);
    let mut editor = Editor::start(sandbox.path());
    editor.open(WEB);
    for body in ["{\"id\":", "[]", "", &"[".repeat(10_000)] {
        editor.send(body);
        editor.wait_until(|editor| editor.received.last().unwrap()["error"]["code"] == -32700);
        editor.settle();
    }
    editor.send_bytes(b"\xff\xfe no header\r\n\r\nContent-Length: many\r\n\r\nContent-Length: 2\r\n\r\n{\"a\": 1}");
    assert_eq!(editor.request("no/such", Value::Null)["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!({"textDocument": 1}))["error"]["code"], -32602);
    editor.notify("textDocument/didChange", json!([1]));
    editor.tell("didChange", "never opened.yaml");
    editor.change(WEB, json!({"range": {"start": position(4_000_000_000, 9), "end": position(2, 900)}, "text": "é"}));
    assert_eq!(editor.ask("hover", WEB, 4_294_967_295, 4_294_967_295), Value::Null);
    editor.type_text(WEB, &consumer(1));
    assert_eq!(editor.summary(), [DEADLOCK]);
}

#[test]
fn a_file_past_the_limit_and_an_endless_script_leave_the_rest_checked() {
    let sandbox = shop(1);
    std::fs::File::create(sandbox.path().join("huge.yaml")).unwrap().set_len(200 << 20).unwrap();
    sandbox.write(
        "argocd/cm.yaml",
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: argocd-cm}\ndata:\n  \
         resource.customizations.health.example.com_Widget: while true do end\n",
    );
    let editor = Editor::start(sandbox.path());
    assert_eq!(editor.summary(), ["argocd/cm.yaml:5 health-check-error", DEADLOCK]);
    assert!(editor.said().iter().any(|said| said.contains("huge.yaml: it is past the limit")));
}

#[test]
fn a_flood_of_findings_is_cut_and_says_so() {
    let object = |number| {
        format!(
            "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: s{number}, annotations: \
             {{argocd.argoproj.io/sync-wave: 1}}}}\n"
        )
    };
    let sandbox = Sandbox::with(&[("many.yaml", &(0..1200).map(object).collect::<String>())]);
    let editor = Editor::start(sandbox.path());
    assert_eq!(editor.diagnostics("many.yaml").len(), 1001);
    assert!(text(&editor.diagnostics("many.yaml")[1000]["message"]).contains("at most 1000"));
}
