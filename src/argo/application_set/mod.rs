//! Expands an ApplicationSet into Applications, as far as that can be done offline.
//!
//! Mirrors `applicationset/controllers/template/template.go` of Argo CD 3.6. An error stops the whole set there;
//! here the rest is generated all the same, as it will be once the error is mended.

mod clusters;
mod combining;
mod element;
mod failure;
mod generators;
mod git;
mod globs;
mod inputs;
mod patch;
mod substitution;
mod template;
mod validation;

pub use clusters::{Clusters, uses_clusters};
pub use failure::{Failure, SetError, SetFault};
pub use git::enables_new_globbing;
pub use inputs::{Checkout, Entry, Inputs};
pub use template::Generated;

use self::element::Field;
use self::failure::Failures;
use self::generators::Generators;
use self::substitution::Templates;
use self::template::ApplicationTemplate;
use self::validation::Names;
use super::budget::Budget;
use crate::limits;
use crate::manifest::Resource;

/// The Applications of a set, and what is wrong with it or not known of it. Past the budget, both are incomplete.
pub fn expand(inputs: &dyn Inputs, set: &Resource, budget: &Budget) -> (Vec<Generated>, Vec<Failure>) {
    let (mut generated, failures) = (Vec::new(), Failures::default());
    if let Err(failure) = generate(inputs, set, budget, &mut generated, &failures) {
        failures.add(failure);
    }
    (generated, failures.into_list())
}

fn generate(
    inputs: &dyn Inputs,
    set: &Resource,
    budget: &Budget,
    generated: &mut Vec<Generated>,
    failures: &Failures,
) -> Result<(), Failure> {
    let json = element::json_of(set.spec(), budget)?;
    let spec = Field { json: &json, node: set.spec() };
    let templates = Templates::of(spec, budget)?;
    let generators = Generators::new(inputs, &set.name, &templates, failures);
    let mut names = Names::default();
    for item in spec.get("generators").items() {
        for (kind, body) in generators.kinds(item) {
            let template = ApplicationTemplate::new(set, spec, body.get("template"), &templates)?;
            let elements = failures.recover(generators.selected(kind, body, item.get("selector"), 0))?;
            for element in elements.unwrap_or_default() {
                if generated.len() == limits::APPLICATIONS {
                    return Err(Failure::too_many());
                }
                let Some(application) = failures.recover(template.generate(&element))? else { continue };
                if names.admit(&application, &template, failures) {
                    generated.push(application);
                }
            }
        }
    }
    generators.report_unmatched();
    Ok(())
}
