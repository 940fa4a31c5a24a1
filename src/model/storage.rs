//! Which storage class a claim gets, and how that class binds.

use std::borrow::Cow;

use serde_json::Value;

use super::evidence::{Evidence, Seen};
use super::installed::{Installed, Sign};
use super::servers::Servers;
use super::{Cluster, Provenance, index};
use crate::knowledge::BindingMode;
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;
use crate::{limits, text};

/// Of a StatefulSet's claims, the names of about this many are worked out: those of its first replicas.
const MAX_CLAIMS: i64 = 128;
/// Among more volumes than this, one is taken to be in time, which keeps the cost linear.
const MAX_VOLUMES: usize = 100;
const DEFAULT_MARKERS: [&str; 2] =
    ["storageclass.kubernetes.io/is-default-class", "storageclass.beta.kubernetes.io/is-default-class"];

pub enum Class {
    Known {
        name: String,
        mode: BindingMode,
        provenance: Provenance,
    },
    /// The cluster has no such class, or no default one. Only a snapshot makes that `certain`.
    Missing {
        certain: bool,
        provenance: Provenance,
    },
    /// The claim asks for no class, or all that may be its class bind at once.
    Harmless,
    Unknown,
}

/// A claim, or a StatefulSet's template for one.
#[derive(Clone, Copy)]
pub struct Claim<'a>(pub Node<'a>);

impl<'a> Claim<'a> {
    /// The beta annotation overrides the field.
    pub fn class_field(self) -> Node<'a> {
        self.0
            .at("metadata.annotations")
            .get("volume.beta.kubernetes.io/storage-class")
            .or(self.0.at("spec.storageClassName"))
    }

    /// `None` if it takes the default class.
    pub fn class_name(self) -> Option<Cow<'a, str>> {
        self.class_field().existing().map(Node::text)
    }

    pub fn names_its_volume(self) -> bool {
        self.0.at("spec.volumeName").non_empty_str().is_some()
    }
}

/// The names of the claims that a StatefulSet makes, each with its template.
pub fn template_claims(resource: &Resource) -> impl Iterator<Item = (String, Claim<'_>)> {
    let spec = resource.spec();
    let templates = spec.get("volumeClaimTemplates");
    let most = (MAX_CLAIMS / templates.items().count().max(1) as i64).max(1);
    templates.items().flat_map(move |template| {
        let first = spec.at("ordinals.start").int().unwrap_or(0);
        let replicas = spec.get("replicas").int().unwrap_or(1).clamp(1, most);
        let name = template.at("metadata.name").text();
        (first..first.saturating_add(replicas)).map(move |ordinal| {
            (
                format!("{}-{}-{ordinal}", text::shortened(&name, limits::NAME_CHARACTERS), resource.name),
                Claim(template),
            )
        })
    })
}

fn from_object(class: &Resource) -> Class {
    let field = class.root().get("volumeBindingMode");
    let mode =
        if field.is("WaitForFirstConsumer") { BindingMode::WaitForFirstConsumer } else { BindingMode::Immediate };
    let provenance = Provenance { source: class.to_string(), label: Some(class.label(field, "")) };
    Class::Known { name: class.name.to_string(), mode, provenance }
}

pub fn is_default_class(class: &Resource) -> bool {
    DEFAULT_MARKERS.iter().any(|marker| class.annotation(marker).is("true"))
}

fn values_at<'v>(values: &'v Value, path: &str) -> Vec<&'v Value> {
    let at = |path: &str| path.split('.').filter(|key| !key.is_empty()).try_fold(values, |value, key| value.get(key));
    match path.split_once("[]") {
        Some((list, rest)) => {
            at(list).and_then(Value::as_array).into_iter().flatten().flat_map(|item| values_at(item, rest)).collect()
        }
        None => at(path).into_iter().collect(),
    }
}

/// The class that an unrendered chart makes under this name.
fn from_chart(installed: &Installed, name: &str) -> Option<Class> {
    let Sign::Chart { values } = &installed.sign else { return None };
    let mode = installed.addon.storage.iter().flatten().find_map(|row| {
        let described = row.values.as_ref().map(|path| values_at(values, path)).filter(|found| !found.is_empty());
        let class = described
            .unwrap_or(vec![&Value::Null])
            .into_iter()
            .find(|class| class["name"].as_str().or(row.name.as_deref()) == Some(name))?;
        serde_json::from_value(class["volumeBindingMode"].clone()).ok().or(row.mode)
    })?;
    let provenance =
        Provenance { source: format!("the chart of {}", installed.addon.name), label: Some(installed.label.clone()) };
    Some(Class::Known { name: name.to_owned(), mode, provenance })
}

impl Class {
    fn mode(&self) -> Option<BindingMode> {
        match self {
            Self::Known { mode, .. } => Some(*mode),
            _ => None,
        }
    }
}

/// One of several candidates, if they agree on the mode.
fn agreed(mut candidates: impl Iterator<Item = Class>) -> Option<Class> {
    let first = candidates.next()?;
    Some(if candidates.all(|other| other.mode() == first.mode()) { first } else { Class::Unknown })
}

fn named(evidence: &Evidence, name: &str) -> Option<Class> {
    let objects = evidence.named(&index::key("StorageClass", name)).iter().map(|seen| from_object(&seen.resource));
    agreed(objects).or_else(|| agreed(evidence.addons.iter().filter_map(|installed| from_chart(installed, name))))
}

fn defaults(evidence: &Evidence) -> impl Iterator<Item = &Seen> {
    evidence.of_kind(Kind::StorageClass).iter().filter(|seen| is_default_class(&seen.resource))
}

impl<'a> Cluster<'a> {
    pub fn class_of(&self, claim: Claim<'_>) -> Class {
        match claim.class_name() {
            Some(name) if name.is_empty() => Class::Harmless,
            Some(name) if text::is_placeholder(&name) => Class::Unknown,
            Some(name) => self.named_class(&name),
            None => self.default_class(),
        }
    }

    /// Whether any source is complete enough to give [`Class::Missing`].
    pub fn can_show_missing_class(&self) -> bool {
        self.knows_all(Kind::StorageClass)
            || self.preset().is_some()
            || self.stated(|has| has.default_storage_class.as_ref()).is_some()
    }

    /// A provisioner may make classes that no manifest shows.
    fn may_have_unseen_classes(&self, addons: impl Iterator<Item = impl AsRef<Installed>>) -> bool {
        self.unread_may_hold(&["StorageClass"])
            || addons.into_iter().any(|installed| installed.as_ref().addon.storage.is_some())
    }

    /// What the manifests of applications that may share the cluster, and the preset, leave standing.
    fn unsure(&self, elsewhere: Option<Class>, by_preset: Option<Class>, preset_lacks: Option<Provenance>) -> Class {
        match (elsewhere, by_preset) {
            (Some(class), _) if class.mode() == Some(BindingMode::Immediate) => Class::Harmless,
            (Some(class), Some(preset)) if class.mode() == preset.mode() && !self.knows_all(Kind::StorageClass) => {
                preset
            }
            (Some(_), _) => Class::Unknown,
            _ if self.knows_all(Kind::StorageClass) => match self.may_have_unseen_classes(self.far.addons.iter()) {
                true => Class::Unknown,
                false => Class::Missing { certain: true, provenance: Provenance::words("the snapshot") },
            },
            (None, Some(preset)) => preset,
            (None, None) => match preset_lacks.filter(|_| !self.may_have_unseen_classes(self.possible_addons())) {
                Some(provenance) => Class::Missing { certain: false, provenance },
                None => Class::Unknown,
            },
        }
    }

    fn named_class(&self, name: &str) -> Class {
        let known = |(mode, provenance)| Class::Known { name: name.to_owned(), mode, provenance };
        let stated = self.stated(|has| has.storage_classes.get(name).copied()).map(known);
        stated.or_else(|| self.sure().into_iter().find_map(|evidence| named(evidence, name))).unwrap_or_else(|| {
            let by_preset = self.by_preset(|has| has.storage_classes.get(name).copied()).map(known);
            let lacks = self.by_preset(|_| self.preset()?.local.then_some(())).map(|((), provenance)| provenance);
            self.unsure(named(self.far, name), by_preset, lacks)
        })
    }

    fn default_class(&self) -> Class {
        let marked = |evidence: &Evidence| agreed(defaults(evidence).map(|seen| self.named_class(&seen.resource.name)));
        let stated = self.stated(|has| has.default_storage_class.as_deref());
        if let Some((name, _)) = stated.as_ref().filter(|(name, _)| !name.is_empty()) {
            return self.named_class(name);
        }
        if let Some(class) = self.sure().into_iter().find_map(marked) {
            return class;
        }
        let elsewhere = agreed(defaults(self.far).map(|seen| from_object(&seen.resource)));
        match stated.or_else(|| self.by_preset(|has| has.default_storage_class.as_deref())) {
            Some(("", provenance)) => self.unsure(elsewhere, None, Some(provenance)),
            // A provisioner's own class may have become the default since.
            Some(_)
                if self.possible_addons().any(|installed| {
                    installed.addon.storage.as_ref().is_some_and(|rows| !rows.is_empty())
                        && installed.container().is_none()
                }) =>
            {
                Class::Unknown
            }
            Some((name, _)) => self.unsure(elsewhere, Some(self.named_class(name)), None),
            None => self.unsure(elsewhere, None, None),
        }
    }

    /// Whether a claim binds with no pod, whatever its class.
    pub fn binds_without_pod(&self, claim: &Resource, namespace: Option<&str>) -> bool {
        let [given, written] = self.possible().map(|evidence| evidence.named(&reservation_key(&claim.name)));
        let reservations = |volumes: &'a [Seen]| {
            volumes.iter().map(|volume| volume.resource.spec().get("claimRef")).filter(move |reference| {
                reference
                    .get("namespace")
                    .non_empty_str()
                    .is_some_and(|wanted| index::may_be_same(Some(&wanted), namespace))
            })
        };
        Claim(claim.root()).names_its_volume()
            || claim.annotation("volume.kubernetes.io/selected-node").exists()
            || self.has_already("PersistentVolumeClaim", &claim.name, namespace)
            || reservations(given).next().is_some()
            // In the cluster a uid may be that of the live claim. In a manifest it cannot be that of a new one.
            || reservations(written).any(|reference| reference.get("uid").non_empty_str().is_none())
    }

    /// The volumes for a claim that no provisioner serves. `None` if one may.
    pub(super) fn volume_servers(&self, resource: &Resource) -> Option<Servers<'_>> {
        let claim = Claim(resource.root());
        let are_all = match self.class_of(claim) {
            _ if claim.names_its_volume() || self.unread_may_hold(&["PersistentVolume"]) => return None,
            _ if claim.class_name().is_some_and(|name| name.is_empty()) => true,
            Class::Missing { certain, .. } => certain,
            _ => return None,
        };
        let keys = [volume_class_key(&claim.class_name().unwrap_or_default()), reservation_key(&resource.name)];
        let volumes = self.possible().into_iter().flat_map(|evidence| keys.iter().flat_map(|key| evidence.named(key)));
        let objects: Vec<&Resource> = volumes.map(|seen| &*seen.resource).take(MAX_VOLUMES + 1).collect();
        (objects.len() <= MAX_VOLUMES).then_some(Servers { objects, are_all })
    }

    /// Whether a PersistentVolume in sight has the class that a claim asks for.
    pub fn has_volume_for(&self, claim: Claim<'_>) -> bool {
        let key = volume_class_key(&claim.class_name().unwrap_or_default());
        self.possible().iter().any(|evidence| !evidence.named(&key).is_empty())
            || self.unread_may_hold(&["PersistentVolume\n", "PersistentVolume\r"])
    }
}

fn reservation_key(claim: &str) -> String {
    index::key("reserved for", claim)
}

fn volume_class_key(class: &str) -> String {
    index::key("volume of class", class)
}

/// The keys under which a PersistentVolume is looked up.
pub(super) fn volume_keys(volume: &Resource) -> Vec<String> {
    let reserved = volume.spec().at("claimRef.name").non_empty_str().map(|claim| reservation_key(&claim));
    reserved.into_iter().chain([volume_class_key(&Claim(volume.root()).class_name().unwrap_or_default())]).collect()
}
