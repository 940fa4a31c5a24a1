//! Functions with regular expressions.
//!
//! Mirrors `regex.go` of Sprig 3.3. As in Go, `\w` and `\d` of regex-lite are ASCII.

use std::rc::Rc;

use regex_lite::{Captures, Regex, RegexBuilder};

use super::call::{Call, Outcome, Table};
use crate::argo::go_template::scope::STEP;
use crate::argo::go_template::value::{Stop, Value};

pub const FUNCTIONS: Table = &[
    ("regexMatch", |call| {
        let search = Search::of(call)?;
        Ok((!search.matches(call, 1)?.is_empty()).into())
    }),
    ("regexFind", |call| {
        let search = Search::of(call)?;
        Ok(search.matches(call, 1)?.first().map_or("", |found| &found[0]).into())
    }),
    ("regexFindAll", |call| {
        let (search, most) = (Search::of(call)?, call.int()?);
        Ok(Value::list(search.matches(call, most as usize)?.iter().map(|found| &found[0])))
    }),
    ("regexReplaceAll", |call| replace(call, true)),
    ("regexReplaceAllLiteral", |call| replace(call, false)),
    ("regexSplit", split),
    ("regexQuoteMeta", |call| {
        let escaped = |own: char| r"\.+*?()|[]{}^$".contains(own).then_some('\\').into_iter().chain([own]);
        Ok(call.text()?.chars().flat_map(escaped).collect::<String>().into())
    }),
];

struct Search {
    regex: Regex,
    text: Rc<str>,
    /// What a byte of the text may cost.
    cost: usize,
}

impl Search {
    fn of(call: &mut Call<'_>) -> Result<Self, Stop> {
        let (pattern, text) = call.two_texts()?;
        // The smallest size that suffices is all that the crate tells of what a search costs.
        for size in [1 << 11, 1 << 14, 1 << 17] {
            call.scope.spend(size + pattern.len() * STEP)?;
            if let Ok(regex) = RegexBuilder::new(&pattern).size_limit(size).build() {
                let cost = (size >> 9) * regex.captures_len();
                call.makes(cost, 1 << 9)?;
                return Ok(Self { regex, text, cost });
            }
        }
        Err(call.unknown("this expression"))
    }

    fn matches(&self, call: &mut Call<'_>, most: usize) -> Result<Vec<Captures<'_>>, Stop> {
        let (mut all, mut found, mut from) = (self.regex.captures_iter(&self.text), Vec::new(), 0);
        while found.len() < most {
            // Each search may read to the end.
            call.makes(self.text.len() - from + STEP, self.cost)?;
            let Some(captures) = all.next() else { break };
            from = range(&captures).end;
            found.push(captures);
        }
        Ok(found)
    }
}

fn range(captures: &Captures<'_>) -> std::ops::Range<usize> {
    captures.get(0).map_or(0..0, |whole| whole.range())
}

fn replace(call: &mut Call<'_>, expands: bool) -> Outcome {
    let (search, replacement) = (Search::of(call)?, call.text()?);
    let (mut text, mut from) = (String::new(), 0);
    for found in search.matches(call, usize::MAX)? {
        call.scope.spend(replacement.len())?;
        text += &search.text[from..range(&found).start];
        if expands {
            call.makes(replacement.matches('$').count(), found[0].len() + replacement.len())?;
            found.expand(&replacement, &mut text);
        } else {
            text += &replacement;
        }
        from = range(&found).end;
    }
    Ok((text + &search.text[from..]).into())
}

fn split(call: &mut Call<'_>) -> Outcome {
    let (search, most) = (Search::of(call)?, call.int()? as usize);
    let (mut parts, mut from, mut last_start) = (Vec::new(), 0, None);
    for found in search.matches(call, most)?.iter().map(range) {
        if parts.len() + 1 == most {
            break;
        }
        parts.extend((found.end > 0).then(|| &search.text[from..found.start]));
        (from, last_start) = (found.end, Some(found.start));
    }
    parts.extend((most > 0 && last_start != Some(search.text.len())).then(|| &search.text[from..]));
    Ok(Value::list(parts))
}
