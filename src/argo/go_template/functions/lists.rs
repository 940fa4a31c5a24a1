//! Functions on lists.
//!
//! Mirrors `list.go` of Sprig 3.3, whose `slice` takes the place of Go's.

use super::call::{Call, Outcome, Table};
use super::numbers::to_int;
use crate::argo::go_template::value::Value;

pub const FUNCTIONS: Table = &[
    ("list tuple", |call| Ok(Value::list(call.rest(Call::any)?))),
    ("first", |call| Ok(call.list()?.first().cloned().unwrap_or(Value::Nil))),
    ("last", |call| Ok(call.list()?.last().cloned().unwrap_or(Value::Nil))),
    ("rest", |call| Ok(Value::list(call.list()?.iter().skip(1).cloned()))),
    ("initial", |call| Ok(Value::list(call.list()?.iter().rev().skip(1).rev().cloned()))),
    ("reverse", |call| Ok(Value::list(call.list()?.iter().rev().cloned()))),
    ("compact", |call| Ok(Value::list(call.list()?.iter().filter(|item| item.is_true()).cloned()))),
    ("append push", |call| Ok(Value::list(call.list()?.iter().cloned().chain([call.any()?])))),
    ("prepend", |call| {
        let items = call.list()?;
        Ok(Value::list([call.any()?].into_iter().chain(items.iter().cloned())))
    }),
    ("concat", |call| Ok(Value::list(call.rest(Call::list)?.concat()))),
    ("has", |call| match (call.any()?, call.any()?) {
        (wanted, Value::List(items)) => Ok(items.contains(&wanted).into()),
        (_, Value::Nil) => Ok(false.into()),
        (_, other) => Err(call.needs("a list", &other)),
    }),
    ("without", |call| {
        let (items, unwanted) = (call.list()?, call.rest(Call::any)?);
        let size = call.scope.weigh(&Value::List(items.clone()))?;
        call.makes(unwanted.len(), size / 32)?;
        Ok(Value::list(items.iter().filter(|item| !unwanted.contains(item)).cloned()))
    }),
    ("uniq", |call| {
        let (items, mut seen) = (call.list()?, rustc_hash::FxHashSet::default());
        Ok(Value::list(
            items.iter().filter(|item| seen.insert((item.type_name(), item.to_json().to_string()))).cloned(),
        ))
    }),
    ("chunk", |call| match (call.count()?, call.list()?) {
        (0, _) => Err(call.fails("needs a size above 0")),
        (size, items) => Ok(Value::list(items.chunks(size).map(|chunk| Value::List(chunk.into())))),
    }),
    ("slice", slice),
];

fn slice(call: &mut Call<'_>) -> Outcome {
    let (items, bounds) = (call.list()?, call.rest(Call::any)?);
    if items.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |index: usize, default: usize| bounds.get(index).map_or(default, |bound| to_int(bound) as usize);
    let part = items.get(bound(0, 0)..bound(1, items.len()));
    Ok(Value::List(part.ok_or_else(|| call.fails("reaches past the end of its list"))?.into()))
}
