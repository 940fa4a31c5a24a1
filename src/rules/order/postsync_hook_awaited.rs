//! An init container that waits for a Job which runs only once its workload is Healthy.

use rustc_hash::FxHashMap;

use crate::catalog::Severity;
use crate::manifest::Kind;
use crate::manifest::annotations::Phase;
use crate::manifest::pod::command_words;
use crate::model::{App, Member, Symptom};
use crate::rules::{FindingBuilder, Reporter};
use crate::yaml::Node;

pub fn check(app: &App<'_>, out: &mut Reporter<'_, '_>) {
    let is_post_sync = |member: &&Member<'_>| member.phase() == Some(Phase::PostSync);
    let jobs: FxHashMap<&str, &Member<'_>> =
        app.of_kind(Kind::Job).filter(is_post_sync).map(|job| (&*job.resource.name, job)).collect();
    if jobs.is_empty() {
        return;
    }
    let migrations = app.synced().filter(|job| job.resource.kind == Kind::Job && job.resource.name.contains("migrat"));
    let first_migration = migrations.min_by_key(|job| (job.position, &job.resource.name)).filter(is_post_sync);
    for (member, workload) in app.workloads().filter(|(member, _)| member.is_waited_on) {
        let awaited = workload.started_pod().into_iter().flat_map(|pod| pod.init_containers()).find_map(|container| {
            let text = words_of(container);
            let waits = ["wait", "until", "while", "check"].iter().any(|word| text.contains(word));
            let named = text
                .split(|character: char| !character.is_ascii_alphanumeric() && character != '-')
                .find_map(|word| jobs.get(word).copied());
            let job = named.filter(|_| text.contains("job")).or(first_migration.filter(|_| text.contains("migrat")))?;
            (waits && job.is_later_than(member)).then_some((container, job))
        });
        let Some((container, job)) = awaited else { continue };
        let primary = member.pod_label(container.get("name"), format!("seems to wait for {job}"));
        let draft = FindingBuilder::new(Severity::Warning, format!("{member} waits for {job}, a PostSync hook"), primary)
            .related([job.step_label(format!("runs only once {member} is Healthy"))])
            .because(format!("On a first sync, {} waits for {member}, whose init container seems to wait for {job}, which waits for {0}.", member.step_name()))
            .help(format!("Annotate {job} with `argocd.argoproj.io/hook: Sync`, in wave {} or earlier. That overrides Helm's post-install.", member.sync.wave));
        out.stuck(member, Symptom::PodsNotReady, draft);
    }
}

fn words_of(container: Node<'_>) -> String {
    let fields = [container.get("name"), container.get("image")].into_iter().chain(command_words(container));
    fields.map(|field| field.text().to_lowercase()).collect::<Vec<_>>().join(" ")
}
