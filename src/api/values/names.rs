//! The forms that names and keys must have. Each function gives what is wrong, to complete "the field ...".
//!
//! Mirrors `pkg/util/validation/validation.go` of Kubernetes apimachinery 0.34.

pub type Reason = Option<&'static str>;

/// The reason, unless the condition holds.
pub fn unless(holds: bool, reason: &'static str) -> Reason {
    (!holds).then_some(reason)
}

const LOWER: u8 = 1;
const IN_LABEL: u8 = 2;
const IN_WORD: u8 = 4;

/// The classes above that each byte is of. Every name and label of every object is looked up here.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'0'..=b'9' => LOWER | IN_LABEL | IN_WORD,
            b'-' => IN_LABEL | IN_WORD,
            b'A'..=b'Z' | b'_' | b'.' => IN_WORD,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn are_all(class: u8, bytes: &[u8]) -> bool {
    bytes.iter().fold(class, |shared, byte| shared & CLASSES[usize::from(*byte)]) != 0
}

#[inline]
fn is_label(text: &[u8]) -> bool {
    text.first().zip(text.last()).is_some_and(|(first, last)| are_all(LOWER, &[*first, *last]))
        && are_all(IN_LABEL, text)
}

#[inline]
fn is_word(text: &[u8]) -> bool {
    text.first().is_some_and(u8::is_ascii_alphanumeric)
        && text.last().is_some_and(u8::is_ascii_alphanumeric)
        && are_all(IN_WORD, text)
}

pub fn dns_label(text: &str) -> Reason {
    unless(text.len() <= 63, "must be at most 63 characters").or(unless(
        is_label(text.as_bytes()),
        "must be lower-case letters, digits and `-`, with a letter or digit at each end",
    ))
}

/// A DNS label as RFC 1035 has it.
pub fn letter_first_label(text: &str) -> Reason {
    dns_label(text).or(unless(text.starts_with(|first: char| first.is_ascii_lowercase()), "must start with a letter"))
}

pub fn dns_subdomain(text: &str) -> Reason {
    unless(text.len() <= 253, "must be at most 253 characters").or(unless(
        text.as_bytes().split(|byte| *byte == b'.').all(is_label),
        "must be lower-case letters, digits, `-` and `.`, with a letter or digit at each end of each part",
    ))
}

/// A host name that may start with `*.`.
pub fn wildcard_host(text: &str) -> Reason {
    dns_subdomain(text.strip_prefix("*.").unwrap_or(text))
}

pub fn three_part_domain(text: &str) -> Reason {
    let has_three = text.split('.').count() >= 3;
    dns_subdomain(text).or(unless(has_three, "must be a domain of at least three parts, such as `check.example.com`"))
}

/// The key of a label, and whatever else has its form.
pub fn qualified_name(text: &str) -> Reason {
    let name = match text.bytes().position(|byte| byte == b'/') {
        Some(slash) if dns_subdomain(&text[..slash]).is_some() => {
            return Some("must have a lower-case domain before its `/`");
        }
        Some(slash) => &text[slash + 1..],
        None => text,
    };
    unless(name.len() <= 63, "must be at most 63 characters, after any `domain/`").or(unless(
        is_word(name.as_bytes()),
        "must be letters, digits, `-`, `_` and `.`, with a letter or digit at each end, after at most one `domain/`",
    ))
}

/// A qualified name in which the domain too may have capitals.
pub fn annotation_key(text: &str) -> Reason {
    qualified_name(text).and_then(|_| qualified_name(&text.to_lowercase()))
}

pub fn label_value(text: &str) -> Reason {
    unless(text.len() <= 63, "must be at most 63 characters").or(unless(
        text.is_empty() || is_word(text.as_bytes()),
        "must be letters, digits, `-`, `_` and `.`, with a letter or digit at each end",
    ))
}

pub fn port_name(text: &str) -> Reason {
    let has_letter = text.bytes().any(|byte| byte.is_ascii_lowercase());
    unless(text.len() <= 15, "must be at most 15 characters")
        .or_else(|| dns_label(text))
        .or(unless(has_letter, "must be a number without quotes, or a name with a letter in it"))
        .or_else(|| unless(!text.contains("--"), "must not have two hyphens in a row"))
}

/// A key of a ConfigMap or a Secret.
pub fn data_key(text: &str) -> Reason {
    unless(text.len() <= 253, "must be at most 253 characters")
        .or(unless(!text.is_empty() && are_all(IN_WORD, text.as_bytes()), "must be letters, digits, `-`, `_` and `.`"))
        .or(unless(text != "." && !text.starts_with(".."), "must not be `.` or start with `..`"))
}

pub fn variable_name(text: &str) -> Reason {
    unless(text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='), "must be printable ASCII without `=`")
}

/// What was asked of a variable's name before [`variable_name`] was enough.
pub fn is_strict_variable_name(text: &str) -> bool {
    are_all(IN_WORD, text.as_bytes()) && !text.starts_with(|first: char| first.is_ascii_digit())
}

pub fn identifier(text: &str) -> Reason {
    let is_identifier = text.starts_with(|first: char| !first.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    unless(is_identifier, "must be letters, digits and `_`, and not start with a digit")
}

pub fn header_name(text: &str) -> Reason {
    unless(text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-'), "must be letters, digits and `-`")
}

/// The least that is asked of any object's name.
pub fn path_segment(text: &str) -> Reason {
    unless(!matches!(text, "." | "..") && !text.contains(['/', '%']), "must not be `.` or `..`, or have a `/` or `%`")
}

pub fn without_parent_steps(path: &str) -> Reason {
    unless(!path.split('/').any(|step| step == ".."), "must not have a `..` step")
}

pub fn relative_path(path: &str) -> Reason {
    unless(!path.starts_with('/'), "must be a relative path").or_else(|| without_parent_steps(path))
}

pub fn absolute_path(path: &str) -> Reason {
    unless(path.starts_with('/'), "must start with `/`")
}

/// The path of a file in a volume, where the kubelet keeps the names that start with `..`.
pub fn file_path(path: &str) -> Reason {
    relative_path(path).or(unless(!path.starts_with(".."), "must not start with `..`"))
}

/// As in `example.com/controller`.
pub fn domain_and_path(text: &str) -> Reason {
    let is_in_path = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~%!$&'()*+,;=:".contains(&byte);
    let fits = text.split_once('/').is_some_and(|(domain, path)| {
        dns_subdomain(domain).is_none() && !path.is_empty() && path.bytes().all(is_in_path)
    });
    unless(fits, "must be a domain and a path, such as `example.com/controller`")
}

pub fn driver_name(text: &str) -> Reason {
    unless(text.len() <= 63, "must be at most 63 characters").or_else(|| dns_subdomain(&text.to_lowercase()))
}
