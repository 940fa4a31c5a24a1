//! The operators and functions of CEL, with those of Kubernetes' libraries that CRDs use.
//!
//! Mirrors `doc/langdef.md` of cel-spec, and `pkg/cel/library` of Kubernetes apiserver 0.34.

use std::net::IpAddr;

use ipnet::IpNet;

use super::value::Value::{self, *};
use super::value::{Outcome, Stop};
use crate::api::budget::Budget;
use crate::api::values::pattern::Pattern;
use crate::api::values::quantity::Quantity as Amount;
use crate::api::values::{formats, names, time};

pub fn call<'a>(name: &str, arguments: &[Value<'a>], budget: &Budget) -> Outcome<'a> {
    match (name, arguments) {
        ("==" | "!=", [one, other]) => Ok(Bool(one.equals(other, budget)? == (name == "=="))),
        ("<" | "isLessThan", [one, other]) => Ok(Bool(one.compare(other, budget)?.is_lt())),
        (">" | "isGreaterThan", [one, other]) => Ok(Bool(one.compare(other, budget)?.is_gt())),
        ("<=", [one, other]) => Ok(Bool(one.compare(other, budget)?.is_le())),
        (">=", [one, other]) => Ok(Bool(one.compare(other, budget)?.is_ge())),
        ("compareTo", [one, other]) => Ok(Int(one.compare(other, budget)? as i64)),
        ("!", [Bool(value)]) => Ok(Bool(!value)),
        ("in", [item, List(items) | Set(items)]) => Ok(Bool(item.is_among(items, budget)?)),
        ("in", [key, map]) => Ok(Bool(map.get(key, budget)?.is_some())),
        ("size", [map @ (Map(_) | Object(_))]) => Ok(count(map.entries(budget)?.len())),
        ("type", [value]) => value.type_name().map(Type),
        ("dyn", [value]) => Ok(value.clone()),
        ("optional.of", [value]) => Ok(Value::optional(Some(value.clone()))),
        ("optional.none", []) => Ok(Optional(None)),
        ("hasValue", [Optional(value)]) => Ok(Bool(value.is_some())),
        ("value", [Optional(value)]) => {
            value.as_deref().cloned().ok_or_else(|| fails("it reads a value that is not set"))
        }
        ("format.dns1123Label", []) => Ok(Format(names::dns_label)),
        ("format.dns1123Subdomain", []) => Ok(Format(names::dns_subdomain)),
        ("format.dns1035Label", []) => Ok(Format(names::letter_first_label)),
        ("format.qualifiedName", []) => Ok(Format(names::qualified_name)),
        ("format.labelValue", []) => Ok(Format(names::label_value)),
        ("validate", [Format(form), Text(text)]) => {
            budget.spend_bytes(text.len())?;
            Ok(Value::optional(form(text).map(|reason| List([reason.into()].into()))))
        }
        (_, [Text(text), others @ ..]) => of_text(name, text, others, budget),
        (_, [List(items) | Set(items), others @ ..]) => {
            of_list(name, items, others, matches!(arguments[0], Set(_)), budget)
        }
        (_, [Ip(_) | Cidr(_), ..]) => of_address(name, arguments),
        _ => of_numbers(name, arguments),
    }
}

fn fails(why: &str) -> Stop {
    Stop::Fails(why.to_owned())
}

fn count<'a>(number: usize) -> Value<'a> {
    Int(number as i64)
}

fn of_numbers<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    let value = match (name, arguments) {
        ("/" | "%", [Int(_), Int(0)]) => return Err(fails("it divides by zero")),
        ("+", [Int(one), Int(other)]) => one.checked_add(*other).map(Int),
        ("-", [Int(one), Int(other)]) => one.checked_sub(*other).map(Int),
        ("*", [Int(one), Int(other)]) => one.checked_mul(*other).map(Int),
        ("/", [Int(one), Int(other)]) => one.checked_div(*other).map(Int),
        ("%", [Int(one), Int(other)]) => one.checked_rem(*other).map(Int),
        ("-", [Int(value)]) => value.checked_neg().map(Int),
        ("+", [Double(one), Double(other)]) => Some(Double(one + other)),
        ("-", [Double(one), Double(other)]) => Some(Double(one - other)),
        ("*", [Double(one), Double(other)]) => Some(Double(one * other)),
        ("/", [Double(one), Double(other)]) => Some(Double(one / other)),
        ("-", [Double(value)]) => Some(Double(-value)),
        ("+", [Duration(one), Duration(other)]) => one.checked_add(*other).map(Duration),
        ("-", [Duration(one), Duration(other)]) => one.checked_sub(*other).map(Duration),
        ("getSeconds", [Duration(length)]) => Some(Int(length / 1_000_000_000)),
        ("getMinutes", [Duration(length)]) => Some(Int(length / 60_000_000_000)),
        ("getHours", [Duration(length)]) => Some(Int(length / 3_600_000_000_000)),
        ("duration", [same @ Duration(_)]) | ("timestamp", [same @ Timestamp(_)]) => Some(same.clone()),
        ("int", [same @ Int(_)]) | ("double", [same @ Double(_)]) => Some(same.clone()),
        ("int", [Double(value)]) => (value.abs() < 9e18).then_some(Int(*value as i64)),
        ("double", [Int(value)]) => Some(Double(*value as f64)),
        ("string", [Int(value)]) => Some(Text(value.to_string().into())),
        ("string", [Bool(value)]) => Some(Text(value.to_string().into())),
        ("add", [Quantity(one), Quantity(other)]) => Some(Quantity(*one + *other)),
        ("sign", [Quantity(amount)]) => Some(Int(amount.0.signum() as i64)),
        _ => None,
    };
    value.ok_or(Stop::Undecided)
}

/// Stricter than elsewhere in the API: no leading zeros, and no IPv4 address within an IPv6 one.
fn ip(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn cidr(text: &str) -> Option<IpNet> {
    let (address, length) = text.split_once('/')?;
    IpNet::new(ip(address)?, length.parse().ok().filter(|number: &u8| number.to_string() == length)?).ok()
}

fn of_address<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(match (name, arguments) {
        ("family", [Ip(address)]) => Int(if address.is_ipv4() { 4 } else { 6 }),
        ("isLoopback", [Ip(address)]) => Bool(address.is_loopback()),
        ("isUnspecified", [Ip(address)]) => Bool(address.is_unspecified()),
        ("ip", [Cidr(range)]) => Ip(range.addr()),
        ("masked", [Cidr(range)]) => Cidr(range.trunc()),
        ("prefixLength", [Cidr(range)]) => Int(range.prefix_len().into()),
        ("containsIP", [Cidr(range), Ip(address)]) => Bool(range.contains(address)),
        ("containsIP", [Cidr(range), Text(text)]) => Bool(range.contains(&ip(text).ok_or(Stop::Undecided)?)),
        ("containsCIDR", [Cidr(range), Cidr(inner)]) => Bool(range.contains(inner)),
        ("containsCIDR", [Cidr(range), Text(text)]) => Bool(range.contains(&cidr(text).ok_or(Stop::Undecided)?)),
        _ => return Err(Stop::Undecided),
    })
}

fn converted<'a>(name: &str, text: &str) -> Outcome<'a> {
    let (value, what) = match name {
        "int" => (text.parse().ok().map(Int), "an integer"),
        "double" => return text.parse().map(Double).map_err(|_| Stop::Undecided),
        "duration" => (Value::duration(text), "a duration"),
        "timestamp" => return time::timestamp(text).map(Timestamp).ok_or(Stop::Undecided),
        "quantity" => (Amount::parse(text).map(Quantity), "a quantity"),
        "ip" => (ip(text).map(Ip), "an IP address"),
        "cidr" => (cidr(text).map(Cidr), "a range of addresses"),
        _ => return Err(Stop::Undecided),
    };
    value.ok_or_else(|| Stop::Fails(format!("it reads as {what} a string that is none")))
}

fn of_text<'a>(name: &str, text: &str, arguments: &[Value<'a>], budget: &Budget) -> Outcome<'a> {
    let lengths = arguments.iter().filter_map(|argument| argument.text().ok()).map(str::len);
    budget.spend_bytes(text.len() + lengths.sum::<usize>())?;
    let position = |found: Option<usize>| found.map_or(Int(-1), |at| count(text[..at].chars().count()));
    // CEL counts characters.
    let offset = |index: i64| {
        let mut offsets = text.char_indices().map(|(at, _)| at).chain([text.len()]);
        usize::try_from(index).ok().and_then(|index| offsets.nth(index))
    };
    let part = |start: Option<usize>, end: Option<usize>| {
        let part = start.zip(end).and_then(|(start, end)| text.get(start..end));
        part.map(Value::from).ok_or_else(|| fails("it reads past the end of a string"))
    };
    Ok(match (name, arguments) {
        ("size", []) => count(text.chars().count()),
        ("string", []) => text.into(),
        ("+", [Text(other)]) => Text([text, other].concat().into()),
        ("contains", [Text(other)]) => Bool(text.contains(&**other)),
        ("startsWith", [Text(other)]) => Bool(text.starts_with(&**other)),
        ("endsWith", [Text(other)]) => Bool(text.ends_with(&**other)),
        ("indexOf", [Text(other)]) => position(text.find(&**other)),
        ("lastIndexOf", [Text(other)]) => position(text.rfind(&**other)),
        ("lowerAscii", []) => Text(text.to_ascii_lowercase().into()),
        ("upperAscii", []) => Text(text.to_ascii_uppercase().into()),
        ("trim", []) => text.trim().into(),
        ("substring", [Int(start)]) => part(offset(*start), Some(text.len()))?,
        ("substring", [Int(start), Int(end)]) => part(offset(*start), offset(*end))?,
        ("charAt", [Int(at)]) => part(offset(*at), offset(at.saturating_add(1)).or(Some(text.len())))?,
        ("split", [Text(separator), most @ ..]) if !separator.is_empty() => {
            let most = if let [Int(most @ 0..)] = most { *most as usize } else { usize::MAX };
            budget.spend(text.matches(&**separator).count())?;
            List(text.splitn(most, &**separator).map(Value::from).collect())
        }
        ("replace", [Text(old), Text(new)]) => {
            budget.spend_bytes(text.matches(&**old).count().saturating_mul(new.len()))?;
            Text(text.replace(&**old, new).into())
        }
        ("matches", [Text(pattern)]) => Bool(Pattern::of(pattern).is_match(text, budget).ok_or(Stop::Undecided)?),
        ("find", [Text(pattern)]) => {
            let found = Pattern::of(pattern).for_text(text, budget).ok_or(Stop::Undecided)?.find(text);
            found.map_or("", |found| found.as_str()).into()
        }
        ("isIP", []) => Bool(ip(text).is_some()),
        ("isCIDR", []) => Bool(cidr(text).is_some()),
        ("isQuantity", []) => Bool(Amount::parse(text).is_some()),
        // Go refuses a bad escape or port too, and those are not modelled.
        ("isURL", []) if !formats::may_be_url(text) => Bool(false),
        ("isURL", []) if !text.contains(['%', '[', '@']) && text.matches(':').count() < 2 => Bool(true),
        (_, []) => converted(name, text)?,
        _ => return Err(Stop::Undecided),
    })
}

fn of_list<'a>(name: &str, items: &[Value<'a>], arguments: &[Value<'a>], is_set: bool, budget: &Budget) -> Outcome<'a> {
    if name == "size" {
        return Ok(count(items.len()));
    }
    budget.spend(items.len() + arguments.first().and_then(|other| other.items().ok()).map_or(0, <[_]>::len))?;
    Ok(match (name, arguments) {
        ("+", [List(others) | Set(others)]) if !is_set => List([items, others].concat().into()),
        ("sets.contains", [others]) => Bool(Value::are_among(others.items()?, items, budget)?),
        ("sets.equivalent", [List(others) | Set(others)]) => {
            Bool(Value::are_among(others, items, budget)? && Value::are_among(items, others, budget)?)
        }
        ("sets.intersects", [List(others) | Set(others)]) => Bool(
            items.iter().try_fold(false, |is_found, item| Ok::<_, Stop>(is_found || item.is_among(others, budget)?))?,
        ),
        ("isSorted", []) => {
            let next =
                |is_sorted, pair: &[Value<'a>]| Ok::<_, Stop>(is_sorted && pair[0].compare(&pair[1], budget)?.is_le());
            Bool(items.windows(2).try_fold(true, next)?)
        }
        ("sum", []) => items.iter().try_fold(Int(0), |sum, item| of_numbers("+", &[sum, item.clone()]))?,
        ("min" | "max", []) => {
            let first = items.first().ok_or_else(|| fails("it takes the least or most of an empty list"))?;
            let next = |best: &Value<'a>, item| Ok::<_, Stop>(best.compare(item, budget)?.is_lt() == (name == "max"));
            items
                .iter()
                .try_fold(first, |best, item| Ok::<_, Stop>(if next(best, item)? { item } else { best }))?
                .clone()
        }
        ("join", [] | [Text(_)]) => {
            let separator = arguments.first().map_or(Ok(""), Value::text)?;
            let parts = items.iter().map(Value::text).collect::<Result<Vec<_>, _>>()?;
            budget.spend_bytes(parts.iter().map(|part| part.len() + separator.len()).sum())?;
            Text(parts.join(separator).into())
        }
        _ => return Err(Stop::Undecided),
    })
}
