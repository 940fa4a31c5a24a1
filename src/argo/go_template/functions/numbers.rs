//! Functions on numbers.
//!
//! Mirrors `numeric.go` of Sprig 3.3, in which what is no number counts as 0.

use super::call::{Call, Outcome, Table};
use crate::argo::go_template::value::{Stop, Value};

pub const FUNCTIONS: Table = &[
    ("int int64", |call| Ok(int(call)?.into())),
    ("float64", |call| Ok(float(call)?.into())),
    ("atoi", |call| Ok(call.text()?.parse::<i64>().unwrap_or(0).into())),
    ("toDecimal", |call| Ok(i64::from_str_radix(&call.any()?.to_string(), 8).unwrap_or(0).into())),
    ("add", |call| Ok(call.rest(int)?.into_iter().fold(0, i64::wrapping_add).into())),
    ("add1", |call| Ok(int(call)?.wrapping_add(1).into())),
    ("sub", |call| Ok(int(call)?.wrapping_sub(int(call)?).into())),
    ("mul", |call| ints(call, i64::wrapping_mul)),
    ("div", |call| Ok(int(call)?.checked_div(int(call)?).ok_or_else(|| call.fails("divides by 0"))?.into())),
    ("mod", |call| Ok(int(call)?.checked_rem(int(call)?).ok_or_else(|| call.fails("divides by 0"))?.into())),
    ("max biggest", |call| ints(call, i64::max)),
    ("min", |call| ints(call, i64::min)),
    ("addf", |call| floats(call, |one, other| one + other)),
    ("add1f", |call| Ok(as_decimal(float(call)? + 1.0).into())),
    ("subf", |call| floats(call, |one, other| one - other)),
    ("mulf", |call| floats(call, |one, other| one * other)),
    ("divf", |call| floats(call, |one, other| one / other)),
    ("maxf", |call| floats(call, f64::max)),
    ("minf", |call| floats(call, f64::min)),
    ("ceil", |call| Ok(float(call)?.ceil().into())),
    ("floor", |call| Ok(float(call)?.floor().into())),
    ("round", |call| {
        let (number, scale) = (float(call)?, 10_f64.powf(call.int()? as f64));
        let threshold = call.rest(float)?.first().copied().unwrap_or(0.5);
        let scaled = number * scale;
        Ok((if scaled.fract() >= threshold { scaled.ceil() } else { scaled.floor() } / scale).into())
    }),
    ("until", |call| {
        let end = call.int()?;
        call.list_of(steps(0, end, end.signum()))
    }),
    ("untilStep", |call| {
        let (start, end, step) = (call.int()?, call.int()?, call.int()?);
        call.list_of(steps(start, end, step))
    }),
    ("seq", sequence),
];

pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Int(number) => *number,
        Value::Float(number) => *number as i64,
        Value::Bool(value) => i64::from(*value),
        Value::Text(text) => parsed_int(text).unwrap_or(0),
        _ => 0,
    }
}

/// Written as in Go's source, so that `010` is 8; a fraction of zeros may follow.
fn parsed_int(text: &str) -> Option<i64> {
    let text = match text.split_once('.') {
        Some((whole, fraction)) if !fraction.is_empty() && fraction.bytes().all(|digit| digit == b'0') => whole,
        _ => text,
    };
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let prefixes = [("0x", 16), ("0b", 2), ("0o", 8), ("0", 8), ("", 10)];
    let (digits, radix) = prefixes.iter().find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, *radix)))?;
    i64::from_str_radix(&digits.replace('_', ""), radix).ok()?.checked_mul(sign)
}

fn int(call: &mut Call<'_>) -> Result<i64, Stop> {
    Ok(to_int(&call.any()?))
}

fn float(call: &mut Call<'_>) -> Result<f64, Stop> {
    Ok(match call.any()? {
        Value::Float(number) => number,
        Value::Text(text) => text.parse().unwrap_or(0.0),
        other => to_int(&other) as f64,
    })
}

fn ints(call: &mut Call<'_>, combine: fn(i64, i64) -> i64) -> Outcome {
    let first = int(call)?;
    Ok(call.rest(int)?.into_iter().fold(first, combine).into())
}

/// Sprig reckons in decimals, where 0.1 and 0.2 make 0.3.
fn as_decimal(number: f64) -> f64 {
    let rounded: f64 = format!("{number:.11e}").parse().unwrap_or(number);
    if (rounded - number).abs() <= number.abs() * 1e-15 { rounded } else { number }
}

fn floats(call: &mut Call<'_>, combine: fn(f64, f64) -> f64) -> Outcome {
    let first = float(call)?;
    let result = call.rest(float)?.into_iter().fold(first, combine);
    if result.is_finite() { Ok(as_decimal(result).into()) } else { Err(call.fails("gives no number")) }
}

fn steps(start: i64, end: i64, step: i64) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(start), move |number| number.checked_add(step))
        .take_while(move |number| (step > 0 && *number < end) || (step < 0 && *number > end))
}

fn sequence(call: &mut Call<'_>) -> Outcome {
    let (start, step, last) = match call.rest(Call::int)?[..] {
        [last] => (1, None, last),
        [start, last] => (start, None, last),
        [start, step, last] => (start, Some(step), last),
        _ => return Ok("".into()),
    };
    let direction = if last < start { -1 } else { 1 };
    let numbers = call.list_of(steps(start, last.saturating_add(direction), step.unwrap_or(direction)))?;
    Ok(numbers.to_string().trim_matches(['[', ']']).into())
}
