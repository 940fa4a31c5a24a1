//! Changes one thing in a valid object, as a slip of the hand or a template would. Many changes leave it valid.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

const WORDS: &str = "x Web web_1 web.v2 -web 1web 80 0 -1 1.5 true 10% 101% 0% 100m 2Gi 1GB 64Gi 1h30m 1d / /a/b a/b \
    ../up a/../b * *.example.com example.com example.com/name https://example.com/a 10.0.0.1 127.0.0.1 300.1.1.1 ::1 \
    10.0.0.0/8 10.0.0.0/33 None Always Never TCP Exists 2026-01-31 2026-01-31T12:00:00Z aGk= a@example.com é a=b";
const NUMBERS: [i64; 16] = [-1, 0, 1, 2, 3, 5, 31, 80, 101, 512, 601, 30080, 65535, 65536, 100_001, 1 << 31];

/// A place in an object: its JSON pointer, and the key that it or its list has.
struct Place {
    pointer: String,
    key: String,
}

fn places(value: &Value, pointer: String, key: &str, found: &mut Vec<Place>) {
    for (name, field) in value.as_object().into_iter().flatten() {
        places(field, format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1")), name, found);
    }
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        places(item, format!("{pointer}/{index}"), &format!("{key}[]"), found);
    }
    found.push(Place { pointer, key: key.to_owned() });
}

/// Without what says where the object is sent.
fn places_in(object: &Value) -> Vec<Place> {
    let mut found = Vec::new();
    places(object, String::new(), "", &mut found);
    found.retain(|place| !["", "/apiVersion", "/kind", "/metadata", "/metadata/namespace"].contains(&&*place.pointer));
    found
}

pub struct Mutator {
    pub rng: Rng,
    /// All values that the valid objects have under a key. One from another object often fits the type, and no more.
    by_key: BTreeMap<String, Vec<Value>>,
}

impl Mutator {
    pub fn new(seed: u64, valid: &[Value]) -> Self {
        let mut by_key: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        for object in valid {
            for place in places_in(object) {
                by_key.entry(place.key).or_default().extend(object.pointer(&place.pointer).cloned());
            }
        }
        Self { rng: Rng::with_seed(seed), by_key }
    }

    /// Tells what it changed.
    pub fn mutate(&mut self, object: &mut Value) -> String {
        let place = self.rng.choice(places_in(object)).unwrap();
        let (parent, last) = place.pointer.rsplit_once('/').unwrap();
        let key = last.replace("~1", "/").replace("~0", "~");
        let (old, choice) = (object.pointer(&place.pointer).unwrap().clone(), self.rng.u8(..20));
        match (choice, object.pointer_mut(parent).unwrap()) {
            (0..3, Value::Object(fields)) => drop(fields.shift_remove(&key)),
            (0..3, Value::Array(items)) => drop(items.remove(key.parse().unwrap())),
            (3..6, Value::Array(items)) => items.push(old),
            (3, Value::Object(fields)) => {
                fields.shift_remove(&key);
                fields.insert(self.respelled(&key), old);
            }
            _ => *object.pointer_mut(&place.pointer).unwrap() = self.changed(old, &place.key, choice),
        }
        let new = object.pointer(&place.pointer).map_or("nothing".to_owned(), Value::to_string);
        format!("{} ({choice}) is {}", place.pointer, String::from_iter(new.chars().take(160)))
    }

    fn respelled(&mut self, text: &str) -> String {
        match self.rng.u8(..8) {
            0 => text.to_uppercase(),
            1 => text.to_lowercase(),
            2 => text.chars().skip(1).collect(),
            3 => format!("{text}{}", "x".repeat(*self.rng.choice(&[12, 50, 64, 254]).unwrap())),
            _ => format!("{text}{}", self.rng.choice(["s", "-", "_", " ", "/", ".a", "+1", ":80"]).unwrap()),
        }
    }

    fn changed(&mut self, old: Value, key: &str, choice: u8) -> Value {
        let other = self.by_key.get(key).and_then(|values| self.rng.choice(values)).cloned().unwrap_or_default();
        match (choice, old) {
            (6, _) => Value::Null,
            (7, _) => self.rng.choice([json!("7"), json!(7), json!(0.5), json!(true), json!([]), json!({})]).unwrap(),
            (8, Value::String(_)) => json!(""),
            (8, Value::Array(_)) => json!([]),
            (8, Value::Object(_)) => json!({}),
            (9..12, _) => other,
            (12..15, Value::String(text)) => self.respelled(&text).into(),
            (_, Value::String(_)) => self.rng.choice(Vec::from_iter(WORDS.split_whitespace())).into(),
            (_, Value::Number(_)) => self.rng.choice(NUMBERS).into(),
            (_, Value::Bool(flag)) => (!flag).into(),
            (_, Value::Object(mut fields)) => {
                fields.extend(self.rng.choice(other.as_object().cloned().unwrap_or_default()));
                fields.into()
            }
            (_, Value::Array(mut items)) => {
                items.extend(self.rng.choice(other.as_array().cloned().unwrap_or_default()));
                items.into()
            }
            (_, Value::Null) => other,
        }
    }
}
