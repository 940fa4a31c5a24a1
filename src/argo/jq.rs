//! As much of jq as `jqPathExpressions` needs: the slips that are sure not to compile, and plain paths.

/// The keywords and functions of gojq 0.12, apart from those of mathematics.
const WORDS: &str = "IN INDEX JOIN abs add all and any arrays as ascii ascii_downcase ascii_upcase booleans break \
    bsearch builtins capture catch combinations contains debug def del delpaths elif else empty end endswith env \
    error explode false finites first flatten foreach from_entries fromdate fromdateiso8601 fromjson fromstream \
    getpath gmtime group_by gsub halt halt_error has if implode in index indices infinite input inputs inside \
    isempty isfinite isinfinite isnan isnormal iterables join keys keys_unsorted label last leaf_paths length limit \
    localtime ltrim ltrimstr map map_values match max max_by min min_by mktime nan normals not now nth null nulls \
    numbers objects or path paths pick range recurse reduce repeat reverse rindex rtrim rtrimstr scalars scan \
    select setpath skip sort sort_by split splits startswith strflocaltime strftime strings strptime sub test then \
    to_entries toboolean todate todateiso8601 tojson tonumber tostream tostring transpose trim trimstr true \
    truncate_stream try type unique unique_by until utf8bytelength values walk while with_entries";

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Why an expression does not compile, where that is plain. The clause is about the expression.
pub fn slip(expression: &str) -> Option<String> {
    // Interpolation, comments and definitions would need the whole grammar.
    if ["\\(", "#", "def "].iter().any(|sign| expression.contains(sign)) {
        return None;
    }
    let (mut rest, mut open, mut previous) = (expression.trim(), Vec::new(), ' ');
    if rest.is_empty() || rest.starts_with(['/', '|', ',']) || rest.starts_with("$.") {
        return Some("does not start as a jq path does, with `.`".to_owned());
    }
    while let Some(next) = rest.chars().next() {
        let mut length = next.len_utf8();
        match next {
            '"' => match quoted(rest) {
                Some(text) => length = text.len() + 2,
                None => return Some("leaves a string open".to_owned()),
            },
            '\'' | '`' | '\\' => return Some(format!("has `{next}` outside a string; jq's strings take `\"`")),
            '(' | '[' | '{' => open.push(next),
            ')' | ']' | '}' if open.pop().is_none_or(|own| !["()", "[]", "{}"].contains(&&*format!("{own}{next}"))) => {
                return Some(format!("has a `{next}` that closes nothing"));
            }
            _ if is_in_name(next) => {
                length = rest.find(|character| !is_in_name(character)).unwrap_or(rest.len());
                let is_call = !next.is_ascii_digit() && !".$@".contains(previous) && !open.contains(&'{');
                let is_part_of_key = "-/".contains(previous) || !rest[length..].starts_with('(');
                let word = &rest[..length];
                let may_be_mathematics = !"-/[".contains(previous) && rest.len() < expression.trim().len();
                if is_call && is_part_of_key && !may_be_mathematics && WORDS.split(' ').all(|own| own != word) {
                    return Some(format!("reads `{word}` as a function; write such a key as `[\"a-b/c\"]`"));
                }
            }
            _ => {}
        }
        (previous, rest) = (next, &rest[length..]);
    }
    match open.last() {
        Some(bracket) => Some(format!("leaves a `{bracket}` open")),
        None => "|,=+-*/<>".contains(previous).then(|| format!("ends in `{previous}`")),
    }
}

/// The text between the quotes that `text` starts with.
fn quoted(text: &str) -> Option<&str> {
    let (inner, mut is_escaped) = (text.strip_prefix('"')?, false);
    let is_end = |character: char| {
        !std::mem::replace(&mut is_escaped, false) && {
            is_escaped = character == '\\';
            character == '"'
        }
    };
    Some(&inner[..inner.find(is_end)?])
}

#[derive(Debug, PartialEq)]
pub enum Step<'a> {
    Key(&'a str),
    Item(usize),
    Each,
}

/// The path of an expression, with each `select` taken to hold. `None` if it does anything else.
pub fn path(expression: &str) -> Option<Vec<Step<'_>>> {
    let (mut rest, mut steps) = (expression, Vec::new());
    loop {
        rest = rest.trim_start_matches([' ', '\n', '|', '?']);
        if rest.is_empty() {
            return Some(steps);
        }
        if let Some(condition) = rest.strip_prefix("select(") {
            let mut depth = 1;
            let closes = |character: char| {
                depth += i32::from(character == '(') - i32::from(character == ')');
                depth == 0
            };
            rest = &condition[condition.find(closes)? + 1..];
        } else if let Some(inner) = rest.strip_prefix('[').filter(|_| rest.len() < expression.len()) {
            let key = quoted(inner);
            let end = key.map_or_else(|| inner.find(']'), |key| Some(key.len() + 2))?;
            steps.push(match key {
                Some(key) => Step::Key(key),
                None if end == 0 => Step::Each,
                None => Step::Item(inner[..end].parse().ok()?),
            });
            rest = inner[end..].strip_prefix(']')?;
        } else {
            let after = rest.strip_prefix('.').filter(|after| !after.starts_with('.'))?;
            let bare = &after[..after.find(|character| !is_in_name(character)).unwrap_or(after.len())];
            let (key, length) = quoted(after).map_or((bare, bare.len()), |key| (key, key.len() + 2));
            steps.extend((length > 0).then_some(Step::Key(key)));
            rest = &after[length..];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_jq_refuses_is_a_slip() {
        for sound in [
            ".spec.replicas",
            r#".metadata.annotations."a-b/c""#,
            r#".webhooks[]? | select(.name == "it's (a)" and (.x | not)) | .clientConfig["caBundle"]"#,
            r#".. | .image? // empty"#,
            r#".spec.containers[-1], .data[keys[0]], (.a | floor)"#,
            r#".rules[] | select(.n-1 > 1e3) | select(. == {a: $x})"#,
        ] {
            assert_eq!(slip(sound), None, "{sound}");
        }
        for broken in [
            "spec.replicas",
            "/spec/replicas",
            "$.spec",
            ".metadata.annotations.example.com/key",
            ".data.tls-key",
            ".a[] | select(.name == 'web')",
            r#".a[] | select(.name == "web""#,
            r#".a["b]"#,
            ".a[b]",
            ".a |",
        ] {
            assert!(slip(broken).is_some(), "{broken}");
        }
    }

    #[test]
    fn a_plain_path_is_read_in_steps() {
        let steps = path(r#".a."b.c"[]? | select(.x == (1)) | .["d"][2]"#).unwrap();
        assert_eq!(steps, [Step::Key("a"), Step::Key("b.c"), Step::Each, Step::Key("d"), Step::Item(2)]);
        assert_eq!([path(".. | .a"), path(".a, .b")], [None, None]);
    }
}
