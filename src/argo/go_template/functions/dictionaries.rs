//! Functions on dictionaries.
//!
//! Mirrors `dict.go` of Sprig 3.3. Where Go's order is left to chance, keys come sorted.

use super::call::{Call, Outcome, Table};
use crate::argo::go_template::value::{MapType, Value};

pub const FUNCTIONS: Table = &[
    ("dict", |call| {
        let values = call.rest(Call::any)?;
        let entry = |pair: &[Value]| (pair[0].to_string(), pair.get(1).cloned().unwrap_or_else(|| "".into()));
        Ok(Value::map(values.chunks(2).map(entry)))
    }),
    ("get", |call| Ok(call.map()?.get(&call.text()?).unwrap_or_else(|| "".into()))),
    ("hasKey", |call| Ok(call.map()?.get(&call.text()?).is_some().into())),
    ("set", |call| {
        let (map, key, value) = (call.map()?, call.text()?, call.any()?);
        call.scope.will_change(&map)?;
        map.insert(key, value);
        Ok(Value::Map(map))
    }),
    ("unset", |call| {
        let (map, key) = (call.map()?, call.text()?);
        call.scope.will_change(&map)?;
        map.entries.borrow_mut().remove(&key);
        Ok(Value::Map(map))
    }),
    ("keys", |call| {
        let maps = call.rest(Call::whole_map)?;
        Ok(Value::list(maps.iter().flat_map(|map| map.pairs()).map(|(key, _)| Value::Text(key))))
    }),
    ("values", |call| Ok(Value::list(call.whole_map()?.pairs().into_iter().map(|(_, value)| value)))),
    ("pluck", |call| {
        let (key, maps) = (call.text()?, call.rest(Call::whole_map)?);
        Ok(Value::list(maps.iter().filter_map(|map| map.get(&key))))
    }),
    ("pick", |call| {
        let (map, keys) = (call.whole_map()?, call.rest(Call::text)?);
        Ok(Value::map(keys.into_iter().filter_map(|key| map.get(&key).map(|value| (key, value)))))
    }),
    ("omit", |call| {
        let mut entries = call.whole_map()?.entries.borrow().clone();
        for key in call.rest(Call::text)? {
            entries.remove(&key);
        }
        Ok(Value::map(entries))
    }),
    ("merge", |call| merge(call, false)),
    ("mergeOverwrite", |call| merge(call, true)),
    ("dig", dig),
];

fn merge(call: &mut Call<'_>, overrides: bool) -> Outcome {
    let into = call.map()?;
    for from in call.rest(Call::whole_map)? {
        call.scope.merge(&into, &from, overrides, 0)?;
    }
    Ok(Value::Map(into))
}

fn dig(call: &mut Call<'_>) -> Outcome {
    let mut keys = vec![call.text()?];
    while call.left() > 2 {
        keys.push(call.text()?);
    }
    let (fallback, mut value) = (call.shallow()?, call.shallow()?);
    for key in keys {
        let found = match &value {
            Value::Map(map) if map.map_type == MapType::Any => map.get(&key),
            other => return Err(call.needs(&format!("a dictionary to look for `{key}` in"), other)),
        };
        let Some(found) = found else { return Ok(fallback) };
        value = found;
    }
    Ok(value)
}
