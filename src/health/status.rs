//! The health statuses, and how those of resources make an application's.
//!
//! Mirrors `gitops-engine/pkg/health/health.go` and `controller/health.go` of Argo CD 3.6.

use std::fmt::{self, Display};

/// Best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Health {
    /// What a script gives by returning nothing. It looks green, and never releases a wave.
    Empty,
    Healthy,
    Suspended,
    Progressing,
    Missing,
    Degraded,
    Unknown,
}

impl Health {
    pub const NAMED: [Self; 6] =
        [Self::Healthy, Self::Suspended, Self::Progressing, Self::Missing, Self::Degraded, Self::Unknown];

    pub fn name(self) -> &'static str {
        ["", "Healthy", "Suspended", "Progressing", "Missing", "Degraded", "Unknown"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMED.into_iter().find(|health| health.name() == name)
    }
}

impl Display for Health {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(if *self == Self::Empty { "without a status" } else { self.name() })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HealthStatus {
    pub health: Health,
    pub message: String,
}

impl HealthStatus {
    pub fn new(health: Health, message: impl Into<String>) -> Self {
        Self { health, message: message.into() }
    }
}

/// The worst health among the resources that count, and the ones that have it.
pub fn aggregate<T>(counted: impl IntoIterator<Item = (T, Health)>) -> (Health, Vec<T>) {
    let (mut worst, mut causes) = (Health::Healthy, Vec::new());
    for (resource, health) in counted.into_iter().filter(|(_, health)| *health > Health::Healthy) {
        if health > worst {
            worst = health;
            causes.clear();
        }
        if health == worst {
            causes.push(resource);
        }
    }
    (worst, causes)
}
