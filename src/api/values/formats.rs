//! The `format` of a string in a CRD's schema. The server passes over one that it does not know.
//!
//! Mirrors `pkg/validation/strfmt` of kube-openapi. Of a long grammar, only what is surely outside it fails.

use super::names::{Reason, unless};
use super::{address, base64, time};

pub fn check(format: &str, text: &str) -> Reason {
    match format {
        "date-time" | "datetime" => unless(is_date_and_time(text), "must be a time such as `2026-01-31T12:00:00Z`"),
        "date" => unless(is_date(text), "must be a date such as `2026-01-31`"),
        "duration" => unless(is_duration(text), "must be a duration such as `90s` or `1h30m`"),
        "byte" => unless(base64::is_valid(text), "must be base64, with its padding"),
        "ipv4" => unless(address::ip(text).is_some() && text.contains('.'), "must be an IPv4 address"),
        "ipv6" => unless(address::ip(text).is_some() && text.contains(':'), "must be an IPv6 address"),
        "cidr" => unless(address::cidr(text).is_some(), "must be a range such as `10.0.0.0/8`"),
        "uri" => unless(may_be_url(text), "must be a URL with its scheme, or a path that starts with `/`"),
        "email" => unless(may_be_mail_address(text), "must be a mail address"),
        "hostname" => unless(may_be_host_name(text), "must be a host name"),
        "mac" => unless(matches!(hex_digits(text, ":-."), Some(12 | 16 | 40)), "must be a MAC address"),
        "uuid" | "uuid3" | "uuid4" | "uuid5" => unless(hex_digits(text, "-") == Some(32), "must be a UUID"),
        "hexcolor" => unless(matches!(hex_digits(text, "#"), Some(3 | 6)), "must be a colour such as `#ff8800`"),
        _ => None,
    }
}

/// How many there are, if the text has only those and these separators.
fn hex_digits(text: &str, separators: &str) -> Option<usize> {
    let digits = text.chars().filter(|own| !separators.contains(*own));
    digits.map(|own| own.is_ascii_hexdigit().then_some(1)).sum()
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.as_bytes()[4] == b'-' && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_date_and_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let (date, time) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    let is_within =
        |at: usize, most: u8| time.get(at..at + 2).and_then(|digits| digits.parse::<u8>().ok()) <= Some(most);
    let has_zone = time.ends_with(['Z', 'z']) || matches!(time.as_bytes().iter().nth_back(5), Some(b'+' | b'-'));
    is_date(date) && time.len() > 8 && has_zone && is_within(0, 23) && is_within(3, 59) && is_within(6, 59)
}

/// Beside Go's form, any text will do that has a number and then a unit, as `3 days` does.
fn is_duration(text: &str) -> bool {
    const SHORT: [&str; 10] = ["ns", "us", "µs", "ms", "s", "m", "h", "hr", "d", "w"];
    const LONG: [&str; 9] = ["nano", "micro", "milli", "sec", "min", "hour", "day", "wk", "week"];
    let is_unit = |after: &str| {
        let word = after.trim_start().split(|own: char| !own.is_ascii_alphabetic() && own != 'µ').next();
        let word = word.unwrap_or_default().to_lowercase();
        SHORT.contains(&&*word) || LONG.iter().any(|long| word.starts_with(long))
    };
    time::duration(text).is_some() || text.split(|own: char| own.is_ascii_digit()).skip(1).any(is_unit)
}

/// As `ParseRequestURI` of Go has it.
pub fn may_be_url(text: &str) -> bool {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic())
            && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    let host = |rest: &str| rest.strip_prefix("//").and_then(|rest| Some(rest.split(['/', '?']).next()?.contains(' ')));
    let is_absolute = text.split_once(':').is_some_and(|(scheme, rest)| is_scheme(scheme) && host(rest) != Some(true));
    (is_absolute || text.starts_with('/') || text == "*") && !text.bytes().any(|byte| byte.is_ascii_control())
}

fn may_be_mail_address(text: &str) -> bool {
    text.rsplit_once('@').is_some_and(|(user, domain)| !user.is_empty() && !domain.is_empty())
}

fn may_be_host_name(text: &str) -> bool {
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && !label.starts_with('-')
            && !label.contains([' ', '_', '/', ':', '*', '@', '!'])
    };
    text.len() <= 255 && text.split('.').all(is_label)
}
