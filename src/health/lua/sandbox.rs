//! Runs a script in embedded Lua 5.2, with no way out to files, processes or the network.
//!
//! It bounds memory but not time: no hook fires inside a C function such as a pattern match. So
//! this runs only in a process of its own, which a watchdog can end.

use std::time::Instant;

use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value as LuaValue};
use serde_json::Value;

use super::{Run, Script, ScriptResult, clock};
use crate::limits;
use crate::text;

const LONGEST_MESSAGE: usize = 4000;

/// One script, compiled. Its runs share library tables, so it can disturb only itself.
pub struct Sandbox {
    lua: Lua,
    run: Function,
}

impl Sandbox {
    pub fn new(script: &Script<'_>) -> Result<Self, ScriptResult> {
        let build = || -> mlua::Result<_> {
            let lua = Lua::new_with(StdLib::TABLE | StdLib::STRING | StdLib::MATH, LuaOptions::default())?;
            lua.set_memory_limit(limits::SCRIPT_MEMORY)?;
            let arguments = (
                script.code.as_ref(),
                script.open_libs,
                lua.create_function(clock::time)?,
                lua.create_function(clock::date)?,
            );
            let built: (Option<Function>, LuaValue) =
                lua.load(include_str!("environment.lua")).set_name("=environment").call(arguments)?;
            Ok((lua, built))
        };
        match build().map_err(failure)? {
            (lua, (Some(run), _)) => Ok(Self { lua, run }),
            (_, (None, error)) => {
                let (message, line) = split_line(&describe(&error));
                Err(ScriptResult::SyntaxError { message, line })
            }
        }
    }

    pub fn run(&self, object: &Value) -> Run {
        let start = Instant::now();
        let outcome = self.to_lua(object).and_then(|object| self.run.call::<(Vec<LuaValue>, bool, LuaValue)>(object));
        let (missing, result) = match outcome {
            Ok((missing, true, value)) => (missing, returned(&value)),
            Ok((missing, false, error)) => (missing, thrown(&describe(&error))),
            Err(error) => (Vec::new(), failure(error)),
        };
        Run { result, missing: missing.iter().map(describe).collect(), took: start.elapsed() }
    }

    /// As in Argo CD, all numbers are doubles and null is nil.
    fn to_lua(&self, value: &Value) -> mlua::Result<LuaValue> {
        Ok(match value {
            Value::Null => LuaValue::Nil,
            Value::Bool(value) => LuaValue::Boolean(*value),
            Value::Number(number) => LuaValue::Number(number.as_f64().unwrap_or_default()),
            Value::String(text) => LuaValue::String(self.lua.create_string(text)?),
            Value::Array(items) => {
                let table = self.lua.create_table()?;
                items.iter().filter(|item| !item.is_null()).try_for_each(|item| table.raw_push(self.to_lua(item)?))?;
                LuaValue::Table(table)
            }
            Value::Object(fields) => {
                let table = self.lua.create_table()?;
                fields.iter().try_for_each(|(name, field)| table.raw_set(name.as_str(), self.to_lua(field)?))?;
                LuaValue::Table(table)
            }
        })
    }
}

fn describe(value: &LuaValue) -> String {
    let text = match value {
        LuaValue::String(text) => text.to_string_lossy(),
        LuaValue::Error(error) => error.to_string().lines().next().unwrap_or_default().to_owned(),
        other => format!("a {}", other.type_name()),
    };
    text::shortened(&text, LONGEST_MESSAGE).into_owned()
}

fn split_line(error: &str) -> (String, Option<usize>) {
    let placed = error.strip_prefix("check:").and_then(|rest| rest.split_once(": "));
    placed.map_or((error.to_owned(), None), |(line, message)| (message.to_owned(), line.parse().ok()))
}

fn thrown(error: &str) -> ScriptResult {
    if error.contains("not enough memory") {
        return ScriptResult::Stopped(format!("needs more than {} MB of memory", limits::SCRIPT_MEMORY >> 20));
    }
    let (message, line) = split_line(error);
    ScriptResult::Threw { message, line }
}

fn failure(error: mlua::Error) -> ScriptResult {
    thrown(error.to_string().lines().next().unwrap_or_default())
}

fn returned(value: &LuaValue) -> ScriptResult {
    match value {
        LuaValue::Nil => ScriptResult::Nothing,
        LuaValue::Table(table) => status(table).unwrap_or(ScriptResult::Nothing),
        other => ScriptResult::NotATable(other.type_name().replace("integer", "number")),
    }
}

/// Argo CD reads the table as JSON: field names in any case, and a wrong type as no status at all.
fn status(table: &Table) -> Option<ScriptResult> {
    let fields: Vec<(LuaValue, LuaValue)> = table.pairs().flatten().collect();
    let field = |wanted: &str| match fields.iter().find(|(name, _)| describe(name).eq_ignore_ascii_case(wanted)) {
        Some((_, value)) => value.is_string().then(|| describe(value)),
        None => Some(String::new()),
    };
    fields
        .iter()
        .any(|(name, _)| name.is_string())
        .then_some(ScriptResult::Status { status: field("status")?, message: field("message")? })
}
