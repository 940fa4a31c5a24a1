//! The matrix and merge generators.
//!
//! Mirrors `applicationset/generators/matrix.go` and `merge.go` of Argo CD 3.6.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::element::{Element, Field, spend};
use super::failure::{Failure, Failures, SetFault};
use super::substitution::{Filler, Step, Templates, fill_each, follow};
use crate::argo::go_template::{Error, MissingKey, Stop};
use crate::argo::json::weight;
use crate::limits;
use crate::text::shortened;

/// Gives the elements of an item of `generators`. Its selector comes apart, since Argo CD does not fill that in.
pub(super) type Child<'a> = &'a dyn Fn(Field<'_>, Field<'_>) -> Result<Vec<Element>, Failure>;

pub(super) fn matrix(
    body: Field<'_>,
    templates: &Templates<'_>,
    failures: &Failures,
    child: Child<'_>,
) -> Result<Vec<Element>, Failure> {
    let generators = body.get("generators");
    let items: Vec<_> = generators.items().collect();
    let [first, second] = items[..] else {
        return Err(generators.fails(format!("a matrix needs exactly two generators, and has {}", items.len())));
    };
    let mut elements = Vec::new();
    for mut outer in child(first, first.get("selector"))? {
        let inners = filled_in(second, &mut outer, templates).and_then(|json| {
            let mut inners = child(Field { json: &json, node: second.node }, second.get("selector"))?;
            inners.iter_mut().try_for_each(|inner| combine(inner, &outer, second, templates))?;
            Ok(inners)
        });
        let inners = inners.map_err(|failure| failure.doubted(outer.is_doubtful()));
        elements.extend(failures.recover(inners)?.into_iter().flatten());
        if elements.len() > limits::APPLICATIONS {
            return Err(Failure::too_many());
        }
    }
    Ok(elements)
}

fn is_in_values(path: &[Step<'_>]) -> bool {
    let is_in_element = path.contains(&Step::Key("elements"));
    !is_in_element && matches!(path, [.., Step::Key(_), Step::Key("values"), Step::Key(_)])
}

/// The second generator with an element of the first. Of its `values`, those that need its own parameters wait.
fn filled_in(second: Field<'_>, outer: &mut Element, templates: &Templates<'_>) -> Result<Json, Failure> {
    spend(templates.budget, weight(second.json))?;
    if outer.values.is_empty() {
        return Ok(second.json.clone());
    }
    let mut filler = Filler::new(templates, outer);
    let (missing_key, may_lack_any_key) = (filler.scope.missing_key, filler.scope.may_lack_any_key);
    let json = fill_each(second.json, &mut Vec::new(), &mut |text, path| {
        let may_wait = is_in_values(path);
        filler.scope.missing_key = if may_wait { MissingKey::Error } else { missing_key };
        filler.scope.may_lack_any_key = may_lack_any_key && !may_wait;
        match filler.fill(text) {
            Err(Error { stop: Stop::Lacks(_), .. }) if may_wait => Ok(text.to_owned()),
            other => other.map_err(|error| filler.failure(error, follow(second.node, path), SetFault::Generator)),
        }
    });
    let lacking = std::mem::take(&mut filler.scope.lacking);
    drop(filler);
    outer.lacking.extend(lacking);
    json
}

/// With `goTemplate` the first generator wins. Without it, the two must agree.
fn combine(inner: &mut Element, outer: &Element, second: Field<'_>, templates: &Templates<'_>) -> Result<(), Failure> {
    if inner.location.is_none() {
        inner.location.clone_from(&outer.location);
    }
    if templates.is_go {
        return inner.merge(outer, templates.budget);
    }
    outer.pay(templates.budget)?;
    inner.rest_on(outer);
    for (key, value) in inner.values.pairs() {
        inner.values.insert(key, value.to_string());
    }
    for (key, value) in outer.values.pairs() {
        let value = value.to_string();
        if let Some(own) = inner.values.get(&key).map(|own| own.to_string()).filter(|own| *own != value) {
            let [key, value, own] = [&*key, &value, &own].map(|text| shortened(text, 60));
            let why = format!("both generators of a matrix give `{key}`, as `{value}` and as `{own}`");
            return Err(second.fails(why).doubted(inner.is_doubtful()));
        }
        inner.values.insert(Rc::clone(&key), value);
    }
    Ok(())
}

/// The first generator decides which elements there are, and later ones override them.
pub(super) fn merge(
    body: Field<'_>,
    templates: &Templates<'_>,
    base: Child<'_>,
    overriding: Child<'_>,
) -> Result<Vec<Element>, Failure> {
    let (generators, merge_keys) = (body.get("generators"), body.get("mergeKeys"));
    let items: Vec<_> = generators.items().collect();
    let keys: BTreeSet<&str> = merge_keys.items().map(Field::text).collect();
    let [first, _, ..] = items[..] else { return Err(generators.fails("a merge needs two generators or more")) };
    if keys.is_empty() {
        return Err(merge_keys.fails("a merge needs `mergeKeys`"));
    }
    let mut elements = base(first, first.get("selector"))?;
    let places = by_key(&elements, &keys, merge_keys, templates)?;
    for item in &items[1..] {
        let overrides = overriding(*item, item.get("selector"))?;
        for (key, index) in by_key(&overrides, &keys, merge_keys, templates)? {
            if let Some(place) = places.get(&key) {
                elements[*place].merge(&overrides[index], templates.budget)?;
            }
        }
    }
    Ok(elements)
}

/// A key is looked up whole, so with `goTemplate` a dotted one finds nothing.
fn by_key(
    elements: &[Element],
    keys: &BTreeSet<&str>,
    merge_keys: Field<'_>,
    templates: &Templates<'_>,
) -> Result<FxHashMap<String, usize>, Failure> {
    let mut places = FxHashMap::default();
    for (index, element) in elements.iter().enumerate() {
        let value = |key: &str| element.values.get(key).map_or(Json::Null, |value| value.to_json());
        let key = keys.iter().map(|key| (*key, value(key))).collect::<Json>().to_string();
        spend(templates.budget, key.len())?;
        if let Some(earlier) = places.get(&key).map(|earlier: &usize| &elements[*earlier]) {
            let why = format!("two elements of one generator have the merge key {}", shortened(&key, 100));
            let failure =
                Failure::invalid(SetFault::Generator(why), merge_keys.node.location(), element.location.clone());
            let is_guess = [element, earlier].iter().any(|one| one.is_doubtful() || one.may_lack_any_key());
            return Err(failure.doubted(is_guess));
        }
        places.insert(key, index);
    }
    Ok(places)
}
