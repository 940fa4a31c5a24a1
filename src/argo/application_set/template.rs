//! Makes one Application from a set's template and an element.
//!
//! Mirrors `applicationset/controllers/template/template.go` of Argo CD 3.6.

use serde_json::{Value as Json, json};

use super::element::{Element, Field, spend};
use super::failure::{Failure, SetFault};
use super::patch;
use super::substitution::{Filler, Step, Templates, fill_each, follow, lacks};
use crate::argo::go_template::{Error, Stop};
use crate::argo::json::{items, weight};
use crate::manifest::Resource;
use crate::span::Location;
use crate::yaml::Node;

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

pub struct Generated {
    /// With `metadata` and `spec`, as an Application has them.
    pub application: Json,
    pub gaps: Vec<String>,
    /// Argo CD may generate it otherwise or not at all, so that no error can rest on its spec.
    pub is_guess: bool,
    pub(super) element: Option<Location>,
}

pub(super) struct ApplicationTemplate<'a> {
    set: &'a Resource,
    spec: Field<'a>,
    /// The generator's own.
    own: Node<'a>,
    merged: Json,
    weight: usize,
    templates: &'a Templates<'a>,
}

/// What a field that is not known means for the Application.
enum Role {
    /// It changes nothing that is synced.
    Remark,
    Option,
    /// Without it, it is not known what the Application is or what it deploys.
    Identity,
}

fn role(path: &[Step<'_>]) -> Role {
    use Step::{Item, Key};
    match path {
        [Key("metadata"), Key("name")]
        | [Key("spec"), Key("source"), Key("path" | "chart")]
        | [Key("spec"), Key("sources"), Item(_), Key("path" | "chart")] => Role::Identity,
        [Key("metadata"), ..] | [Key("spec"), Key("info"), ..] => Role::Remark,
        _ => Role::Option,
    }
}

/// A generator's own template must spell out required fields, and leaves them empty. As mergo, this takes what is
/// empty for what is not set.
fn complete(own: &mut Json, base: &Json) {
    match (own, base) {
        (Json::Object(own), Json::Object(base)) => {
            for (key, field) in base {
                if key != "valuesObject" || !own.contains_key(key) {
                    complete(own.entry(key).or_insert(Json::Null), field);
                }
            }
        }
        (own, _) if own.is_null() || *own == "" || *own == false || *own == json!([]) => *own = base.clone(),
        _ => {}
    }
}

impl<'a> ApplicationTemplate<'a> {
    pub fn new(
        set: &'a Resource,
        spec: Field<'a>,
        own: Field<'a>,
        templates: &'a Templates<'a>,
    ) -> Result<Self, Failure> {
        let mut merged = json!({"metadata": own.json["metadata"], "spec": own.json["spec"]});
        for key in ["metadata", "spec"] {
            complete(&mut merged[key], &spec.json["template"][key]);
        }
        let weight = weight(&merged);
        spend(templates.budget, weight)?;
        Ok(Self { set, spec, own: own.node, merged, weight, templates })
    }

    /// Where a field of the Applications is written.
    pub fn node(&self, path: &[Step<'_>]) -> Node<'a> {
        let own = follow(self.own, path);
        if own.exists() && !own.is("") { own } else { follow(self.spec.node.get("template"), path) }
    }

    pub fn generate(&self, element: &Element) -> Result<Generated, Failure> {
        spend(self.templates.budget, self.weight)?;
        let mut filler = Filler::new(self.templates, element);
        let mut gaps = Vec::new();
        let mut application = match element.values.is_empty() {
            true => self.merged.clone(),
            false => fill_each(&self.merged, &mut Vec::new(), &mut |text, path| {
                self.fill(&mut filler, text, path, &mut gaps)
            })?,
        };
        if !application["metadata"].is_object() {
            application["metadata"] = json!({});
        }
        let preserves = self.spec.json["syncPolicy"]["preserveResourcesOnDeletion"] == true;
        if !preserves && items(&application["metadata"]["finalizers"]).is_empty() {
            application["metadata"]["finalizers"] = json!([FINALIZER]);
        }
        match patch::apply(
            &mut application,
            self.spec.get("templatePatch"),
            &mut filler,
            element,
            self.templates.budget,
        ) {
            Err(Failure::Unknown(why)) => gaps.push(why),
            other => other?,
        }
        if let Some(metadata) = application["metadata"].as_object_mut() {
            metadata.insert("namespace".to_owned(), self.set.namespace.as_deref().into());
        }
        let lacking = [&element.lacking[..], &filler.scope.lacking].concat();
        gaps.extend((!lacking.is_empty()).then(|| lacks(&lacking)));
        gaps.dedup();
        let is_guess = element.is_guess || !gaps.is_empty();
        Ok(Generated { application, gaps, is_guess, element: element.location.clone() })
    }

    /// A field that cannot be known is left empty, if the Application can do without it.
    fn fill(
        &self,
        filler: &mut Filler<'_>,
        text: &str,
        path: &[Step<'_>],
        gaps: &mut Vec<String>,
    ) -> Result<String, Failure> {
        let lacked = filler.scope.lacking.len();
        let filled = filler.fill(text);
        let is_unknown = matches!(filled, Err(Error { stop: Stop::Unknown(_), .. }));
        match (filled.map_err(|error| filler.failure(error, self.node(path), SetFault::Template)), role(path)) {
            (Ok(_), Role::Identity) if filler.scope.lacking.len() > lacked => {
                Err(Failure::Unknown(lacks(&filler.scope.lacking[lacked..])))
            }
            (Ok(text), Role::Remark) => {
                filler.scope.lacking.truncate(lacked);
                Ok(text)
            }
            (Err(_), Role::Remark) if is_unknown => Ok(String::new()),
            (Err(Failure::Unknown(why)), Role::Remark | Role::Option) => {
                gaps.push(why);
                Ok(String::new())
            }
            (other, _) => other,
        }
    }
}
