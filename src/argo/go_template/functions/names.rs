//! Functions on names, paths and addresses.
//!
//! Mirrors `applicationset/utils` of Argo CD 3.6, gosimple/slug 1.15, Go's `path`, and the cases of Sprig 3.3.

use super::call::{Call, Outcome, Table};
use crate::argo::go_template::value::Value;

pub const FUNCTIONS: Table = &[
    ("normalize", |call| Ok(normalized(&call.text()?).into())),
    ("slugify", slugify),
    ("title", |call| {
        let ends_word =
            |before: char| before.is_whitespace() || (before.is_ascii() && !before.is_alphanumeric() && before != '_');
        Ok(with_first_letters(&call.text()?, ends_word, str::to_uppercase).into())
    }),
    ("untitle", |call| Ok(with_first_letters(&call.text()?, char::is_whitespace, str::to_lowercase).into())),
    ("initials", |call| {
        Ok(call.text()?.split_whitespace().filter_map(|word| word.chars().next()).collect::<String>().into())
    }),
    ("swapcase", |call| {
        let swapped = |own: char| {
            if own.is_lowercase() { own.to_uppercase().to_string() } else { own.to_lowercase().to_string() }
        };
        Ok(call.text()?.chars().map(swapped).collect::<String>().into())
    }),
    ("snakecase", |call| Ok(lower_words(&call.text()?, '_').into())),
    ("kebabcase", |call| Ok(lower_words(&call.text()?, '-').into())),
    ("camelcase", |call| {
        let text = call.text()?;
        let words: Vec<&str> = text.split(is_connector).collect();
        let has_run_of_capitals = text.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
        if has_run_of_capitals || (words.contains(&"") && !text.is_empty()) {
            return Err(call.unknown("a run of capitals or separators"));
        }
        Ok(words.into_iter().map(crate::text::capitalized).collect::<String>().into())
    }),
    ("base osBase", |call| {
        let path = call.text()?;
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        Ok(if path.is_empty() {
            "."
        } else if name.is_empty() {
            "/"
        } else {
            name
        }
        .into())
    }),
    ("dir osDir", |call| {
        let path = call.text()?;
        Ok(cleaned(&path[..path.rfind('/').map_or(0, |slash| slash + 1)]).into())
    }),
    ("ext osExt", |call| {
        let path = call.text()?;
        Ok(path.rfind(['.', '/']).map(|at| &path[at..]).filter(|end| end.starts_with('.')).unwrap_or("").into())
    }),
    ("clean osClean", |call| Ok(cleaned(&call.text()?).into())),
    ("isAbs osIsAbs", |call| Ok(call.text()?.starts_with('/').into())),
    ("urlParse", url_parts),
];

/// A name that Kubernetes would take.
pub fn normalized(name: &str) -> String {
    let allowed = |own: char| if own.is_ascii_alphanumeric() || own == '.' { own.to_ascii_lowercase() } else { '-' };
    name.chars().map(allowed).take(253).collect::<String>().trim_matches(['-', '.']).to_owned()
}

/// As Go's `path.Clean`.
pub fn cleaned(path: &str) -> String {
    let (is_absolute, mut names) = (path.starts_with('/'), Vec::new());
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        match names.last() {
            Some(last) if name == ".." && *last != ".." => _ = names.pop(),
            None if name == ".." && is_absolute => {}
            _ => names.push(name),
        }
    }
    match names.join("/") {
        joined if is_absolute => format!("/{joined}"),
        joined if joined.is_empty() => ".".to_owned(),
        joined => joined,
    }
}

fn slugify(call: &mut Call<'_>) -> Outcome {
    let most = if call.left() > 1 { call.count()? } else { 50 };
    let keeps_words = if call.left() > 1 { call.bool()? } else { true };
    let mut name = normalized(&call.text()?);
    if !keeps_words {
        name.truncate(most);
    }
    let mut slug = name.split(['-', '.']).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if most > 0 && slug.len() > most {
        slug.truncate(slug[..=most].rfind('-').unwrap_or(most));
    }
    Ok(slug.into())
}

fn with_first_letters(text: &str, ends_word: impl Fn(char) -> bool, change: fn(&str) -> String) -> String {
    let changed = |word: &str| {
        let (first, rest) = word.split_at(word.ceil_char_boundary(1));
        change(first) + rest
    };
    text.split_inclusive(ends_word).map(changed).collect()
}

fn is_connector(character: char) -> bool {
    matches!(character, '-' | '_') || character.is_whitespace()
}

/// A word starts at a capital, and at digits that small letters follow.
fn lower_words(text: &str, connector: char) -> String {
    let characters: Vec<char> = text.chars().collect();
    let (mut written, mut is_in_number) = (String::new(), false);
    for (index, &own) in characters.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |before| characters[before]);
        let starts_word = if own.is_uppercase() {
            let precedes_small = characters.get(index + 1).is_some_and(|next| next.is_lowercase());
            before.is_alphanumeric() && (!before.is_uppercase() || precedes_small)
        } else {
            let after_digits = || characters[index..].iter().find(|next| !next.is_numeric());
            own.is_numeric()
                && before.is_alphabetic()
                && !is_in_number
                && after_digits().is_some_and(|next| next.is_lowercase())
        };
        is_in_number = own.is_numeric() || (is_in_number && own.is_lowercase());
        written.extend(starts_word.then_some(connector));
        written.extend(if is_connector(own) { connector } else { own }.to_lowercase());
    }
    written
}

fn url_parts(call: &mut Call<'_>) -> Outcome {
    let url = call.text()?;
    let (rest, fragment) = url.split_once('#').unwrap_or((&url, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let Some((scheme, rest)) = rest.split_once("://").filter(|_| !url.contains(['%', '[', ' '])) else {
        return Err(call.unknown("an address with escapes, or with no scheme"));
    };
    let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
    let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
    let parts = [
        ("scheme", &*scheme.to_lowercase()),
        ("userinfo", user),
        ("host", host),
        ("hostname", host.split(':').next().unwrap_or(host)),
        ("path", path),
        ("query", query),
        ("fragment", fragment),
        ("opaque", ""),
    ];
    Ok(Value::map(parts.map(|(name, part)| (name, part.into()))))
}
