//! The part of compiling a rule that people trip over: each name must be declared, and each field in the schema.

use super::parse::Expression;
use super::value::{TYPE_NAMES, field_name};
use crate::api::budget::Budget;
use crate::api::schema::Schema;
use crate::text;

struct Scope<'s, 'a> {
    /// With the schema of each, where that is known.
    variables: Vec<(&'s str, Option<Schema<'a>>)>,
    budget: &'s Budget,
}

pub fn defect(expression: &Expression, schema: Schema<'_>, budget: &Budget) -> Option<String> {
    Scope { variables: vec![("self", Some(schema)), ("oldSelf", None)], budget }.schema_of(expression).err()
}

impl<'s, 'a> Scope<'s, 'a> {
    fn schema_of(&mut self, expression: &'s Expression) -> Result<Option<Schema<'a>>, String> {
        if self.budget.spend(1).is_err() {
            return Ok(None);
        }
        match expression {
            Expression::Int(_) | Expression::Double(_) | Expression::Text(_) => Ok(None),
            Expression::Name(name) => match self.variables.iter().rfind(|(own, _)| own == name) {
                Some((_, schema)) => Ok(*schema),
                // The last three start the full names of types.
                None if matches!(&**name, "true" | "false" | "null" | "dyn" | "google" | "kubernetes" | "net") => {
                    Ok(None)
                }
                None if TYPE_NAMES.contains(&&**name) => Ok(None),
                None => Err(format!("must not use `{}`, which is not declared", text::shortened(name, 80))),
            },
            Expression::Select { of, field, .. } => self.field(of, field),
            Expression::Has { of, field } => self.field(of, field).map(|_| None),
            Expression::List(parts) | Expression::Map(parts) => self.all(parts),
            // A name before a function may be that of a library.
            Expression::Call { arguments, is_method, .. } => match &arguments[..] {
                [Expression::Name(_), others @ ..] if *is_method => self.all(others),
                all => self.all(all),
            },
            Expression::Loop { name, over, variables, body } => {
                let list = self.schema_of(over)?.filter(|over| over.has_type("array") && !name.starts_with("opt"));
                let outer = self.variables.len();
                self.variables.extend(variables.iter().map(|name| (name.as_str(), None)));
                self.variables.last_mut().into_iter().for_each(|(_, item)| *item = list.map(Schema::items));
                self.all(body)?;
                self.variables.truncate(outer);
                Ok(None)
            }
        }
    }

    fn all(&mut self, expressions: &'s [Expression]) -> Result<Option<Schema<'a>>, String> {
        expressions.iter().try_for_each(|expression| self.schema_of(expression).map(drop)).map(|()| None)
    }

    fn field(&mut self, of: &'s Expression, name: &str) -> Result<Option<Schema<'a>>, String> {
        let is_struct =
            |owner: &Schema<'_>| owner.has_type("object") && !owner.node.get("additionalProperties").exists();
        let Some(owner) = self.schema_of(of)?.filter(|owner| is_struct(owner) && !owner.implies(name)) else {
            return Ok(None);
        };
        let field = owner.field(&field_name(name, owner));
        if self.budget.spend(owner.properties().pairs().count() / 4).is_ok() && field.is_any() {
            return Err(format!("must not read `{}`, which the schema lacks here", text::shortened(name, 80)));
        }
        Ok(Some(field))
    }
}
