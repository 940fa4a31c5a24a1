//! What a pod's containers do once they are started, as far as the manifests tell.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use crate::fact::Unknown;
use crate::fault::{Cause, Fault, ServerSign, Status, Symptom};
use crate::health::{Health, HealthCheck, builtin};
use crate::manifest::annotations::Phase;
use crate::manifest::pod::{PodTemplate, command_words};
use crate::manifest::{Kind, command};
use crate::target::{Target, Task};
use crate::text;
use crate::yaml::Node;

pub struct Containers<'a> {
    target: &'a Target<'a>,
    /// By name.
    post_sync_jobs: FxHashMap<&'a str, &'a Task<'a>>,
    /// The first Job that is named like a migration, if it is a PostSync hook.
    late_migration: Option<&'a Task<'a>>,
    /// By the id of a workload that they select.
    services: OnceCell<FxHashMap<usize, &'a Task<'a>>>,
}

impl<'a> Containers<'a> {
    pub fn new(target: &'a Target<'a>) -> Self {
        let is_post_sync = |job: &&Task<'_>| job.phase() == Some(Phase::PostSync);
        let jobs = || target.of_kind(Kind::Job).filter(|job| job.wave.is_some());
        let migrations = jobs().filter(|job| job.resource.name.contains("migrat"));
        Self {
            target,
            post_sync_jobs: jobs().filter(is_post_sync).map(|job| (&*job.resource.name, job)).collect(),
            late_migration: migrations.min_by_key(|job| (job.wave, &job.resource.name)).filter(is_post_sync),
            services: OnceCell::new(),
        }
    }

    pub fn run(&self, task: &'a Task<'a>, pod: PodTemplate<'a>, status: &mut Status<'a>) {
        status.extend(failing_command(task, pod));
        status.extend(undeclared_port(task, pod));
        status.extend(deadline_before_first_probe(task));
        status.extend(self.awaits_post_sync_hook(task, pod));
        status.extend(match task.resource.kind {
            Kind::Job => endless_job(task, pod).or_else(|| self.sidecar(task, pod)),
            Kind::Pod => self.endless_pod(task, pod),
            _ => None,
        });
    }

    fn awaits_post_sync_hook(&self, task: &'a Task<'a>, pod: PodTemplate<'a>) -> Option<Fault<'a>> {
        pod.init_containers().filter(|_| !self.post_sync_jobs.is_empty()).find_map(|container| {
            let fields = [container.get("name"), container.get("image")].into_iter().chain(command_words(container));
            let text = fields.map(|field| field.text().to_lowercase()).collect::<Vec<_>>().join(" ");
            let mut words = text.split(|character: char| !character.is_ascii_alphanumeric() && character != '-');
            let named = words.find_map(|word| self.post_sync_jobs.get(word).copied()).filter(|_| text.contains("job"));
            let job = named.or(self.late_migration.filter(|_| text.contains("migrat")))?;
            let waits = ["wait", "until", "while", "check"].iter().any(|word| text.contains(word));
            let fault = Fault::new(task, Cause::AwaitsPostSyncHook { container, job }, Symptom::PodsPending);
            (waits && job.is_later_than(task)).then(|| fault.unless(Unknown::Container))
        })
    }

    fn endless_pod(&self, task: &'a Task<'a>, pod: PodTemplate<'a>) -> Option<Fault<'a>> {
        let target = self.target;
        if builtin::pod_is_judged_running(task.resource, target.version()) {
            return None;
        }
        let services = || target.selection().selectors_by_workload(target.of_kind(Kind::Service));
        let probe = || pod.containers().find_map(|container| container.get("readinessProbe").existing());
        let sign = (command::endless_in(pod.spec).map(ServerSign::Command))
            .or_else(|| probe().map(ServerSign::ReadinessProbe))
            .or_else(|| self.services.get_or_init(services).get(&task.id).copied().map(ServerSign::Service))?;
        let health =
            if pod.spec.get("activeDeadlineSeconds").exists() { Health::Degraded } else { Health::Progressing };
        let doubt = (!matches!(sign, ServerSign::Command(_))).then_some(Unknown::Container);
        Some(Fault::new(task, Cause::EndlessPod(sign), Symptom::Stays(health)).unless(doubt))
    }

    /// A mesh's proxy outlives the work of a hook, unless it is a native sidecar.
    fn sidecar(&self, job: &'a Task<'a>, pod: PodTemplate<'a>) -> Option<Fault<'a>> {
        if !job.annotations.is_hook || pod.spec.get("hostNetwork").is_true() {
            return None;
        }
        let namespace = job.namespace.and_then(|name| self.target.cluster.sure_object(Kind::Namespace, name, None));
        let holders =
            [Some((job.resource, pod.metadata)), namespace.map(|namespace| (namespace, namespace.metadata()))];
        let marked = |markers: &[String]| {
            holders.iter().flatten().find_map(|(holder, metadata)| Some((*holder, marker(*metadata, markers)?)))
        };
        self.target.settings.knowledge.meshes().find_map(|mesh| {
            let (holder, field) = marked(&mesh.on).filter(|_| marked(&mesh.off).or(marked(&mesh.native)).is_none())?;
            let text = pod.spec.to_json().to_string();
            let fault = Fault::new(job, Cause::Sidecar { mesh, holder, field }, Symptom::PodsNotReady);
            let is_stopped = mesh.stoppers.iter().any(|word| text.contains(word));
            (!is_stopped).then(|| fault.unless(Unknown::Sidecar(mesh.name.as_str().into())))
        })
    }
}

fn marker<'a>(metadata: Node<'a>, markers: &[String]) -> Option<Node<'a>> {
    markers.iter().filter_map(|marker| marker.split_once('=')).find_map(|(key, value)| {
        let field = metadata.get("labels").get(key).or(metadata.get("annotations").get(key));
        field.existing().filter(|field| value == "*" || field.text() == value)
    })
}

fn failing_command<'a>(task: &'a Task<'a>, pod: PodTemplate<'a>) -> Option<Fault<'a>> {
    let in_init = pod.init_containers().find_map(command::failing).map(|field| (field, Symptom::InitContainerFails));
    let (field, symptom) =
        in_init.or_else(|| Some((pod.containers().find_map(command::failing)?, Symptom::ContainerFails)))?;
    Some(Fault::new(task, Cause::CommandFails(field), symptom))
}

/// Another container may end the command, or the image's entry point may do something else with the arguments.
fn endless_job<'a>(job: &'a Task<'a>, pod: PodTemplate<'a>) -> Option<Fault<'a>> {
    let field = command::endless_in(pod.spec)?;
    let is_plain = pod.containers().count() == 1 && pod.containers().all(|only| only.get("command").exists());
    Some(
        Fault::new(job, Cause::EndlessJob(field), Symptom::PodsNotReady)
            .unless((!is_plain).then_some(Unknown::Container)),
    )
}

/// Where a container declares a port of this name.
pub fn declared_port<'a>(container: Node<'a>, name: &str) -> Option<Node<'a>> {
    container.get("ports").items().map(|port| port.get("name")).find(|declared| declared.is(name))
}

/// The kubelet cannot run a probe on a named port that its own container does not declare.
fn undeclared_port<'a>(task: &'a Task<'a>, pod: PodTemplate<'a>) -> Option<Fault<'a>> {
    // A pod that runs to its end need not be ready, but its work starts only once its sidecars have.
    let (is_server, is_sidecar) =
        (task.is_long_running(), |container: &Node<'_>| container.get("restartPolicy").is("Always"));
    let probes: &[&str] = if is_server { &["readinessProbe", "startupProbe"] } else { &["startupProbe"] };
    pod.running_containers().filter(|container| is_server || is_sidecar(container)).find_map(|container| {
        let is_undeclared = |name: &str| {
            name.parse::<u16>().is_err() && !text::is_placeholder(name) && declared_port(container, name).is_none()
        };
        let handlers = probes
            .iter()
            .map(|probe| container.get(probe))
            .map(|probe| probe.get("httpGet").or(probe.get("tcpSocket")));
        let port = handlers
            .map(|handler| handler.get("port"))
            .find(|port| port.non_empty_str().is_some_and(|name| is_undeclared(&name)))?;
        Some(Fault::new(task, Cause::UndeclaredPort { container, port }, Symptom::PodsNotReady))
    })
}

fn deadline_before_first_probe<'a>(task: &'a Task<'a>) -> Option<Fault<'a>> {
    let workload = task.workload.filter(|_| !matches!(task.check, HealthCheck::User(_)))?;
    let (deadline, _) = workload.progress_deadline().filter(|(seconds, _)| *seconds > 0)?;
    (deadline < workload.startup_time()?.least.0)
        .then(|| Fault::new(task, Cause::DeadlineBeforeFirstProbe, Symptom::Stays(Health::Degraded)))
}
