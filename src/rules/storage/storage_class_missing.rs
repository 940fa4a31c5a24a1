//! A claim or claim template whose storage class the cluster lacks.

use crate::fault::Fault;
use crate::kinds::Pvc;
use crate::rules::builder::FindingBuilder;

pub fn explain(fault: &Fault<'_>, claim: Pvc<'_>) -> FindingBuilder {
    let task = fault.task;
    let (title, lacks, settings) = match claim.class_name() {
        Some(name) => (
            format!("{task} asks for the storage class `{name}`, which the cluster lacks"),
            format!("no class `{name}`"),
            format!("  storageClasses: {{{name}: WaitForFirstConsumer}}"),
        ),
        None => (
            format!("{task} names no storage class, and the cluster has no default"),
            "no default class".to_owned(),
            "  defaultStorageClass: gp3".to_owned(),
        ),
    };
    let primary = task.resource.label(claim.class_field(), "no volume is ever made for this");
    let unless = if fault.doubt.is_none() { "" } else { ", unless someone has added one" };
    let builder = FindingBuilder::of(fault, title, primary)
        .because(format!("By {}, the cluster has {lacks}{unless}.", fault.provenance))
        .help("Name a class that exists, or add the StorageClass to the manifests.")
        .cause(lacks);
    match fault.doubt {
        None => builder,
        Some(_) => builder.help(format!("If the cluster has it, say so in synclint.yaml:\n{settings}")),
    }
}
