//! Keeps credentials and a Secret's values out of the lines that a report quotes. Logs and audits are passed on.

use std::ops::Range;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::manifest::Label;
use crate::manifest::annotations::{DELETE_POLICY, HOOK, SYNC_OPTIONS, WAVE};
use crate::span::SourceFile;

/// What the groups match is starred out: the login and the tokens of a URL, and a value whose key calls it secret.
static CREDENTIALS: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let login = r"(?:https?|oci)://([^\s/@]+|[^\s/@:]+:[^\s/@\d][^\s@]*)@";
    let in_query = r#"[?&][\w-]*(?:token|sig|signature|key)=([^\s&'"]+)"#;
    let key = "(?:password|passwd|token|(?:api|secret|access|private)_?key|client_?secret)";
    Regex::new(&format!(r#"(?i){login}|{in_query}|{key}['"]?: +([^\s{{\[|>#][^\s,}}]{{5,}})"#)).ok()
});
/// Each match holds one of these, which spares most lines the pattern.
const SIGNS: [&str; 6] = ["@", "=", "passw", "token", "key", "secret"];
/// So far around a piece of a line, credentials are looked for that may reach into it.
const LONGEST_CREDENTIAL: usize = 1000;

const HARMLESS_KEYS: [&str; 9] =
    ["apiVersion", "kind", "name", "chart", "namespace", HOOK, DELETE_POLICY, SYNC_OPTIONS, WAVE];

pub(super) fn is_on_secret(label: &Label) -> bool {
    label.resource.as_ref().is_some_and(|resource| resource.kind == "Secret")
}

/// Whether the label's own line may hold a value. Its neighbours always may.
pub(super) fn hides_line(label: &Label) -> bool {
    if !is_on_secret(label) {
        return false;
    }
    let (file, number) = (&label.location.file, label.location.start().line);
    let key = file.text[file.line_range(number)].trim_start().split_once(": ").map(|(key, _)| key);
    let is_value = ["data.", "stringData."].iter().any(|path| label.message.starts_with(path));
    is_value || key.is_none_or(|key| !HARMLESS_KEYS.contains(&key))
}

/// A piece of a line, with a star for each byte of a credential, so that offsets still hold.
pub(super) fn starred(file: &SourceFile, piece: Range<usize>) -> String {
    let line = file.line_range(file.position(piece.start).line);
    let from = file.text.floor_char_boundary(piece.start.saturating_sub(LONGEST_CREDENTIAL).max(line.start));
    let to = file.text.ceil_char_boundary((piece.end + LONGEST_CREDENTIAL).min(line.end).max(piece.end));
    let (from, mut text) = (from.min(piece.start), file.text[from.min(piece.start)..to].to_owned());
    let lowered = text.to_ascii_lowercase();
    let pattern = if SIGNS.iter().any(|sign| lowered.contains(sign)) { CREDENTIALS.as_ref() } else { None };
    for found in pattern.iter().flat_map(|pattern| pattern.captures_iter(&file.text[from..to])) {
        let secrets = found.iter().skip(1).flatten();
        secrets.for_each(|secret| text.replace_range(secret.range(), &"*".repeat(secret.len())));
    }
    text[piece.start - from..piece.end - from].to_owned()
}
