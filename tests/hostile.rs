//! Manifests whose names try to become markup or commands in a report.

use serde_json::json;

use crate::common::{Sandbox, claim, consumer};

pub const NAMES: [&str; 12] = [
    "</script><script>document.title='injected'</script>",
    "\"><img src=x onerror=\"document.title='injected'\">",
    "</title></text></svg></pre></details><h1>injected</h1>",
    "]]><!-- &lt; &#x1b; '",
    "[injected](page.html) ![injected](image.png) [injected](1) {0}",
    "`` `<u>` **injected** ~~injected~~ _injected_ \\",
    "`a` <u>b</u> @name #1 www.example.com",
    "a\n::error::injected\n  ::warning::injected ##[error]injected",
    "a\n\n# injected\n- injected\n```\n<u>injected</u>\n/close",
    "%0A::error::injected,line=9 100%",
    "\u{1b}[31m\u{7}\r\u{9b}\u{202e}\u{ffff}",
    "1. 😀 é",
];

/// For each name, an application in which it names a claim, its consumer, its class and a custom kind.
pub fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (index, name) in NAMES.iter().enumerate() {
        let quoted = json!(name).to_string().replace('\u{9b}', "\\u009b").replace('\u{ffff}', "\\uffff");
        let custom = format!(
            "apiVersion: example.com/v1\nkind: {quoted}\nmetadata:\n  name: {quoted}\n  annotations:\n    \
             argocd.argoproj.io/sync-wave: \"-2\"\n"
        );
        let manifests = [claim(-1), consumer(0)].join("---\n");
        let named = [": data\n", ": web\n", ": late\n"]
            .iter()
            .fold(manifests, |text, value| text.replace(value, &format!(": {quoted}\n")));
        // Windows allows few of these characters in a file's name.
        let folder = if cfg!(windows) { String::new() } else { name.replace('/', "") };
        sandbox.write(&format!("{folder}{index}/app.yaml"), format!("{named}---\n{custom}"));
    }
    sandbox
}

/// The names that a report can show unchanged.
pub fn printable_names() -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().filter(|name| !name.contains(char::is_control) && !name.contains('`'))
}
