//! Functions that encode, decode and hash.
//!
//! Mirrors Sprig 3.3, and `applicationset/utils/template_functions.go` of Argo CD 3.6 for YAML.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value as Json;
use sha2::Digest;

use super::call::{Call, Outcome, Table};
use super::to_yaml::to_yaml;
use crate::argo::go_template::scope::STEP;
use crate::argo::go_template::value::{Map, Stop, Value};
use crate::span::SourceFile;
use crate::yaml;

pub const FUNCTIONS: Table = &[
    ("b64enc", |call| Ok(BASE64_STANDARD.encode(&*call.text()?).into())),
    ("b64dec", |call| {
        let bytes = BASE64_STANDARD.decode(call.text()?.replace(['\r', '\n'], "")).ok();
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        Ok(text.ok_or_else(|| call.unknown("what is no text in base64"))?.into())
    }),
    ("sha1sum", hash::<sha1::Sha1>),
    ("sha256sum", hash::<sha2::Sha256>),
    ("sha512sum", hash::<sha2::Sha512>),
    ("adler32sum", |call| {
        let (mut low, mut high) = (1_u32, 0_u32);
        for byte in call.text()?.bytes() {
            low = (low + u32::from(byte)) % 65521;
            high = (high + low) % 65521;
        }
        Ok((high << 16 | low).to_string().into())
    }),
    ("toRawJson", |call| Ok(call.any()?.to_json().to_string().into())),
    ("toJson", |call| Ok(safe_in_html(&call.any()?.to_json().to_string()))),
    ("toPrettyJson", |call| Ok(safe_in_html(&format!("{:#}", call.any()?.to_json())))),
    ("fromJson", |call| Ok(from_json(call)?.unwrap_or(Value::Nil))),
    ("mustFromJson", |call| from_json(call)?.ok_or_else(|| call.fails("is given no JSON"))),
    ("toYaml", |call| {
        let value = call.any()?.to_json();
        Ok(to_yaml(&value, call.scope)?.into())
    }),
    ("fromYaml", |call| match from_yaml(call)? {
        Value::Nil => Ok(Value::Map(Map::empty())),
        map @ Value::Map(_) => Ok(map),
        other => Err(call.needs("the YAML of a map", &other)),
    }),
    ("fromYamlArray", |call| match from_yaml(call)? {
        Value::Nil => Ok(Value::List([].into())),
        list @ Value::List(_) => Ok(list),
        other => Err(call.needs("the YAML of a list", &other)),
    }),
];

fn hash<D: Digest>(call: &mut Call<'_>) -> Outcome {
    Ok(D::digest(call.text()?.as_bytes()).iter().map(|byte| format!("{byte:02x}")).collect::<String>().into())
}

fn safe_in_html(json: &str) -> Value {
    json.replace('<', "\\u003c").replace('>', "\\u003e").replace('&', "\\u0026").into()
}

fn from_json(call: &mut Call<'_>) -> Result<Option<Value>, Stop> {
    let text = call.text()?;
    call.makes(text.len(), STEP)?;
    Ok(serde_json::from_str::<Json>(&text).ok().as_ref().map(Value::from_json))
}

fn from_yaml(call: &mut Call<'_>) -> Outcome {
    let text = call.text()?;
    call.makes(text.len(), STEP)?;
    let tree = yaml::read_one(&SourceFile::unnamed(&*text));
    let tree = tree.map_err(|error| call.fails(format_args!("is given no YAML: {}", error.message)))?;
    call.scope.spend(crate::argo::json::weight_of_node(tree.root(), crate::limits::TEMPLATE_BYTES))?;
    Ok(Value::from_json(&tree.root().to_json()))
}
