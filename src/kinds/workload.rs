//! Objects that run pods: whether they start any, and how long those may take.

use crate::knowledge::{Knowledge, Starts, WorkloadKind};
use crate::manifest::pod::{DEFAULT_DEADLINE, PodTemplate};
use crate::manifest::{Kind, Resource};
use crate::yaml::Node;

const DEADLINE_OFF: i64 = i32::MAX as i64;

#[derive(Clone, Copy)]
pub struct Workload<'a> {
    pub row: &'a WorkloadKind,
    pub resource: &'a Resource,
    pub pod: Option<PodTemplate<'a>>,
    /// The object in which the pod template is written. A Rollout may borrow another's.
    pub pod_owner: &'a Resource,
    pub start: PodStart<'a>,
    /// It runs no pod, and a Rollout borrows its template. So it is Healthy whatever happens.
    pub only_lends: bool,
}

#[derive(Clone, Copy)]
pub enum PodStart<'a> {
    AtOnce,
    /// On a schedule or an event.
    Later,
    /// This field holds its pods back, as the words say.
    Blocked(Node<'a>, &'static str),
    Never,
}

impl<'a> PodStart<'a> {
    fn of(resource: &'a Resource, row: &WorkloadKind) -> Self {
        let field = |path: &Option<String>| path.as_ref().map(|path| resource.at(path));
        if let Some(switch) = field(&row.paused).filter(|switch| switch.is_true()) {
            return Self::Blocked(
                switch,
                if switch.key().is_some_and(|key| key.is("suspend")) { "is suspended" } else { "is paused" },
            );
        }
        let completions = (resource.kind == Kind::Job).then(|| resource.spec().get("completions"));
        if let Some(count) = completions.filter(|count| count.int() == Some(0)) {
            return Self::Blocked(count, "asks for no completions");
        }
        match (field(&row.replicas).filter(|count| count.int() == Some(0)), row.starts) {
            (Some(count), _) => Self::Blocked(count, "has no replicas"),
            (None, Starts::AtOnce) => Self::AtOnce,
            (None, Starts::Later) => Self::Later,
            (None, Starts::Never) => Self::Never,
        }
    }
}

/// How long a pod's probes let it take to be ready, in seconds.
pub struct StartupTime<'a> {
    /// No pod can be ready sooner, because of this field.
    pub least: (i64, Node<'a>),
    pub most: i64,
    /// The startup probe that allows most, and how much.
    pub budget: Option<(i64, Node<'a>)>,
}

impl<'a> Workload<'a> {
    pub fn of(resource: &'a Resource, knowledge: &'a Knowledge) -> Option<Self> {
        let row = knowledge.workload(&resource.group_kind)?;
        Some(Self {
            row,
            resource,
            pod: Self::pod_of(resource, knowledge),
            pod_owner: resource,
            start: PodStart::of(resource, row),
            only_lends: false,
        })
    }

    pub fn pod_of(resource: &'a Resource, knowledge: &Knowledge) -> Option<PodTemplate<'a>> {
        PodTemplate::new(resource.at(knowledge.workload(&resource.group_kind)?.template.as_ref()?))
    }

    pub fn is_long_running(self) -> bool {
        let restart_policy = self.resource.spec().get("restartPolicy");
        self.row.long_running
            && !(self.resource.kind == Kind::Pod && restart_policy.exists() && !restart_policy.is("Always"))
    }

    /// The pod template, if pods are made from it as soon as the object is applied.
    pub fn started_pod(self) -> Option<PodTemplate<'a>> {
        self.pod.filter(|_| matches!(self.start, PodStart::AtOnce))
    }

    /// The progress deadline in seconds and its field, for the kinds that have one.
    pub fn progress_deadline(self) -> Option<(i64, Node<'a>)> {
        let field = self.resource.spec().get("progressDeadlineSeconds");
        let seconds = if field.exists() {
            field.int().filter(|seconds| i32::try_from(*seconds).is_ok())?
        } else {
            DEFAULT_DEADLINE
        };
        matches!(self.resource.kind, Kind::Deployment | Kind::Rollout).then_some((seconds, field))
    }

    /// The field that pauses or suspends it, if that is set.
    pub fn pause_switch(self) -> Option<Node<'a>> {
        Some(self.resource.at(self.row.paused.as_ref()?)).filter(|switch| switch.is_true())
    }

    pub fn deadline_is_off(self) -> bool {
        self.progress_deadline().is_some_and(|(seconds, _)| seconds == DEADLINE_OFF)
    }

    /// Seconds after which pods that never start make it Degraded.
    pub fn deadline_seconds(self) -> Option<i64> {
        match self.resource.kind {
            Kind::Job => self.resource.spec().get("activeDeadlineSeconds").int(),
            _ => self.progress_deadline().map(|(seconds, _)| seconds).filter(|_| !self.deadline_is_off()),
        }
    }

    pub fn startup_time(self) -> Option<StartupTime<'a>> {
        let pod = self.pod?;
        let mut times = StartupTime { least: (0, pod.spec), most: 0, budget: None };
        let seconds = |field: Node<'_>, default: i64| {
            field.int().filter(|value| *value > 0).map_or(default, |value| value.min(DEADLINE_OFF))
        };
        for container in pod.running_containers() {
            let (startup, readiness) = (container.get("startupProbe"), container.get("readinessProbe"));
            // Both delays count from the container's start.
            for delay in [startup, readiness].map(|probe| probe.get("initialDelaySeconds")) {
                if seconds(delay, 0) > times.least.0 {
                    times.least = (seconds(delay, 0), delay);
                }
            }
            // Before there were startup probes, this delay was how a slow start was allowed for.
            times.most = times.most.max(seconds(container.at("livenessProbe.initialDelaySeconds"), 0));
            let allowed = seconds(startup.get("initialDelaySeconds"), 0)
                + seconds(startup.get("periodSeconds"), 10) * seconds(startup.get("failureThreshold"), 3);
            if startup.exists() && times.budget.is_none_or(|(most, _)| allowed > most) {
                times.budget = Some((allowed, startup));
            }
        }
        times.most = times.budget.map_or(0, |(allowed, _)| allowed).max(times.least.0).max(times.most)
            + seconds(self.resource.spec().get("minReadySeconds"), 0);
        Some(times)
    }
}
