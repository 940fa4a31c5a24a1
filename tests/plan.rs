//! The plan, and properties of the model over generated applications.

use std::collections::BTreeSet;

use crate::common::{LATE_CLASS, LOAD_BALANCER, Sandbox, claim, consumer, name, text};
use fastrand::Rng;
use serde_json::{Value, json};

const APPLICATIONS: usize = 400;
const PHASES: [&str; 3] = ["PreSync", "Sync", "PostSync"];
const ORDERING_RULES: [&str; 5] = [
    "dependency-after-consumer",
    "pvc-before-consumer",
    "postsync-hook-awaited",
    "controller-after-resource",
    "webhook-before-backend",
];

#[derive(Clone)]
struct Object {
    kind: &'static str,
    name: String,
    /// The index of its phase, if it is a hook.
    hook: Option<usize>,
    wave: i64,
    /// Kinds and names.
    needs: Vec<(&'static str, String)>,
}

impl Object {
    fn step(&self) -> (usize, i64) {
        (self.hook.unwrap_or(1), self.wave)
    }

    fn manifest(&self, shift: i64) -> String {
        let mut annotations = json!({"argocd.argoproj.io/sync-wave": (self.wave + shift).to_string()});
        if let Some(phase) = self.hook {
            annotations["argocd.argoproj.io/hook"] = PHASES[phase].into();
        }
        let needed = |kind: &'static str| self.needs.iter().filter(move |(own, _)| *own == kind).map(|(_, name)| name);
        let pod = json!({
            "serviceAccountName": needed("ServiceAccount").next(),
            "restartPolicy": if self.kind == "Job" { "Never" } else { "Always" },
            "containers": [{
                "name": "main",
                "image": "main",
                "envFrom": needed("Secret").map(|name| json!({"secretRef": {"name": name}})).collect::<Value>(),
            }],
            "volumes": needed("PersistentVolumeClaim").map(|name| json!({
                "name": name,
                "persistentVolumeClaim": {"claimName": name},
            })).collect::<Value>(),
        });
        let labels = json!({"app": self.name});
        let template = json!({"metadata": {"labels": labels}, "spec": pod});
        let claim = json!({
            "storageClassName": "late",
            "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
        });
        let (version, spec) = match self.kind {
            "Job" => ("batch/v1", json!({"template": template})),
            "Deployment" | "StatefulSet" => {
                ("apps/v1", json!({"selector": {"matchLabels": labels}, "template": template}))
            }
            "PersistentVolumeClaim" => ("v1", claim),
            _ => ("v1", Value::Null),
        };
        format!(
            "---\n{}\n",
            json!({
                "apiVersion": version,
                "kind": self.kind,
                "metadata": {"name": self.name, "annotations": annotations},
                "spec": spec,
            })
        )
    }
}

/// Names are unique to an application, so that none lends another anything.
fn generate(seed: u64) -> Vec<Vec<Object>> {
    let mut rng = Rng::with_seed(seed);
    let application = |index: usize| {
        let mut objects: Vec<Object> = Vec::new();
        for (kinds, most) in
            [(["Secret", "ServiceAccount", "PersistentVolumeClaim"], 4), (["Job", "Deployment", "StatefulSet"], 3)]
        {
            let providers = objects.clone();
            for _ in 0..rng.usize(1..=most) {
                let kind = kinds[rng.usize(..3)];
                let mut needs: Vec<_> = providers
                    .iter()
                    .filter(|_| rng.bool())
                    .map(|provider| (provider.kind, provider.name.clone()))
                    .collect();
                let mut accounts = 0;
                needs.retain(|(kind, _)| *kind != "ServiceAccount" || std::mem::replace(&mut accounts, 1) == 0);
                let hook = (kind != "PersistentVolumeClaim" && rng.u8(..4) == 0).then(|| rng.usize(..3));
                objects.push(Object {
                    kind,
                    name: format!("a{index}-o{}", objects.len()),
                    hook,
                    wave: [-1, 0, 0, 0, 0, 1][rng.usize(..6)],
                    needs,
                });
            }
        }
        objects
    };
    (0..APPLICATIONS).map(application).collect()
}

/// A folder for each application, with its objects dealt out over `files` files.
fn written(applications: &[Vec<Object>], shift: i64, files: usize) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (index, objects) in applications.iter().enumerate() {
        for (file, objects) in objects.chunks(objects.len().div_ceil(files)).enumerate() {
            sandbox.write(
                &format!("a{index}/{file}.yaml"),
                objects.iter().map(|object| object.manifest(shift)).collect::<String>(),
            );
        }
    }
    sandbox
}

fn findings(sandbox: &Sandbox) -> BTreeSet<String> {
    let line = |finding: &Value| {
        let parties: BTreeSet<String> =
            finding["related"].as_array().unwrap().iter().map(|party| name(&party["resource"])).collect();
        format!(
            "{} {} {} {} {} {parties:?}",
            finding["rule"],
            finding["severity"],
            finding["effect"],
            finding["fingerprint"],
            name(&finding["resource"])
        )
    };
    sandbox.check(&[LATE_CLASS, "--app-per=dir"]).findings().iter().map(line).collect()
}

#[test]
fn findings_depend_neither_on_order_nor_on_a_common_shift_of_waves() {
    let mut applications = generate(1);
    let expected = findings(&written(&applications, 0, 1));
    assert!(expected.len() > APPLICATIONS / 4);
    assert_eq!(findings(&written(&applications, 1000, 1)), expected);
    assert_eq!(findings(&written(&applications, -7, 1)), expected);
    let mut rng = Rng::with_seed(2);
    applications.iter_mut().for_each(|objects| rng.shuffle(objects));
    assert_eq!(findings(&written(&applications, 0, 3)), expected);
}

#[test]
fn in_one_wave_without_hooks_no_ordering_rule_fires() {
    let mut applications = generate(3);
    let orders = |applications: &[Vec<Object>]| {
        findings(&written(applications, 0, 1))
            .iter()
            .filter(|line| ORDERING_RULES.iter().any(|rule| line.contains(rule)))
            .count()
    };
    assert!(orders(&applications) > 0);
    applications.iter_mut().flatten().for_each(|object| (object.hook, object.wave) = (None, 5));
    assert_eq!(orders(&applications), 0);
}

/// Plays a sync against a toy cluster, and knows nothing of the model: the step in which it sticks.
fn simulate(objects: &[Object]) -> Option<(usize, i64)> {
    let steps: BTreeSet<(usize, i64)> = objects.iter().map(Object::step).collect();
    let mut cluster: Vec<&Object> = Vec::new();
    for step in &steps {
        let applied: Vec<&Object> = objects.iter().filter(|object| object.step() == *step).collect();
        cluster.extend(&applied);
        let exists = |name: &String| cluster.iter().any(|object| object.name == *name);
        // The scheduler binds a claim for a pod that was admitted and has all its claims.
        let is_scheduled = |pod: &Object| pod.needs.iter().all(|(kind, name)| *kind == "Secret" || exists(name));
        let is_healthy = |object: &Object| match object.kind {
            "PersistentVolumeClaim" => {
                cluster.iter().any(|pod| is_scheduled(pod) && pod.needs.iter().any(|(_, name)| *name == object.name))
            }
            _ => object.needs.iter().all(|(_, name)| exists(name)),
        };
        let goes_on_waiting = Some(step) != steps.last() || applied.iter().any(|object| object.hook.is_some());
        if goes_on_waiting
            && applied.iter().any(|object| (steps.len() > 1 || object.hook.is_some()) && !is_healthy(object))
        {
            return Some(*step);
        }
    }
    None
}

#[test]
fn a_simulation_agrees_on_where_the_sync_stops() {
    let applications = generate(4);
    let plan = written(&applications, 0, 1).run(&["plan", LATE_CLASS, "--app-per=dir", "--format=json"]).json();
    let mut stopped = 0;
    for planned in plan["applications"].as_array().unwrap() {
        let objects = &applications[text(&planned["name"])[1..].parse::<usize>().unwrap()];
        let expected =
            simulate(objects).map_or(Value::Null, |(phase, wave)| json!({"phase": PHASES[phase], "wave": wave}));
        assert_eq!(
            planned["stoppedAt"],
            expected,
            "{}",
            objects.iter().map(|object| object.manifest(0)).collect::<String>()
        );
        stopped += usize::from(!expected.is_null());
    }
    assert!((APPLICATIONS / 5..APPLICATIONS * 4 / 5).contains(&stopped), "{stopped} syncs stop");
}

fn verdicts(manifests: &str, arguments: &[&str]) -> String {
    let plan = Sandbox::with(&[("app.yaml", manifests)]).run(&[&["plan", "--format=json"], arguments].concat()).json();
    ["operation", "syncStatus", "health", "certain"]
        .map(|field| plan["applications"][0][field].to_string().replace('"', ""))
        .join(" ")
}

#[test]
fn the_plan_gives_the_three_verdicts() {
    let pair = |first: i64, second: i64| format!("{}---\n{}", claim(first), consumer(second));
    assert_eq!(verdicts(&pair(1, 1), &[LATE_CLASS]), "Succeeded Synced Healthy true");
    assert_eq!(verdicts(&pair(1, 2), &[LATE_CLASS]), "Running OutOfSync Progressing true");
    assert_eq!(verdicts(&pair(1, 2), &[LATE_CLASS, "--argocd-version=3.3"]), "Running OutOfSync Missing true");
    assert_eq!(verdicts(&pair(1, 2), &[]), "Running OutOfSync Progressing false");
    assert_eq!(verdicts(&pair(2, 1), &[LATE_CLASS]), "Failed OutOfSync Degraded true");
    assert_eq!(verdicts(LOAD_BALANCER, &["--cluster=kind"]), "Succeeded Synced Progressing true");
    assert_eq!(verdicts(&consumer(1).replace("\"1\"", "1"), &[]), "Failed Unknown Unknown true");
}

#[test]
fn the_timeline_fits_80_columns_and_stays_short() {
    let many: String = (0..500)
        .map(|index| {
            format!(
                "---\n{}",
                consumer(index % 50 + 10).replacen(
                    "web",
                    &format!("a-workload-with-quite-a-long-name-indeed-{index}"),
                    1
                )
            )
        })
        .collect();
    let outcome = Sandbox::with(&[("app.yaml", &(claim(0) + &many))]).run(&["plan", LATE_CLASS]);
    assert!(outcome.says("Sync wave 0: waits for 1 of 1, and hangs here"), "{}", outcome.stdout);
    assert!(
        outcome.stdout.lines().count() < 70 && outcome.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        outcome.stdout
    );
}

#[test]
fn mermaid_stays_valid_whatever_the_names() {
    // With a placeholder in it, the name is not refused.
    let hostile = r#""a\"]) --> x[\nend\n%%{init}%% <b>`;|${a}""#;
    let manifests = format!("{}---\n{}", claim(1), consumer(2))
        .replace("name: data", &format!("name: {hostile}"))
        .replace("claimName: data", &format!("claimName: {hostile}"));
    let chart = Sandbox::with(&[("[a\"].yaml", &manifests)]).run(&["plan", LATE_CLASS, "--format=mermaid"]).stdout;
    // With each label blanked, only these statements may be left; within one, only entity codes.
    let statements = [
        "flowchart TD",
        "a([_])",
        "subgraph as[_]",
        "asr[_]",
        "asr[_]:::stopped",
        "end",
        "a --> as",
        "as -.->|_| as",
        "class as unreached",
        "asr ==>|_| asr",
    ];
    for line in chart.lines().map(str::trim).filter(|line| !line.starts_with("classDef")) {
        let parts: Vec<&str> = line.split('"').collect();
        let skeleton: String =
            parts.iter().step_by(2).copied().collect::<Vec<_>>().join("_").replace(char::is_numeric, "");
        assert!(parts.len() % 2 == 1 && statements.contains(&skeleton.as_str()), "{line}");
        assert!(
            parts.iter().skip(1).step_by(2).all(|label| !label.contains(['[', ']', '<', '`', '%', '|', '\\'])),
            "{line}"
        );
    }
    assert!(chart.contains("PersistentVolumeClaim/a#34;#93;") && chart.contains("==>"), "{chart}");
}
