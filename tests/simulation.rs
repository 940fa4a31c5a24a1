//! What must hold of every forecast, tried on seeded applications that mix all that the simulator models.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::common::{Sandbox, text};

const APPLICATIONS: usize = 300;
const PREFIX: &str = "argocd.argoproj.io";

struct Generator {
    rng: Rng,
    /// Starts each name, so that no application lends another anything.
    application: usize,
}

impl Generator {
    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        among[self.rng.usize(..among.len())].clone()
    }

    fn rarely(&mut self) -> bool {
        self.rng.u8(..6) == 0
    }

    fn name(&self, role: &str) -> String {
        format!("a{}-{role}", self.application)
    }

    fn pod(&mut self, restart_policy: &str) -> Value {
        let commands = [vec!["true"], vec!["true"], vec!["true"], vec!["false"], vec!["sleep", "infinity"]];
        let mut container = json!({"name": "main", "image": "app:1", "resources": {"requests": {"cpu": "1"}}});
        let mut pod = json!({"restartPolicy": restart_policy});
        if restart_policy != "Always" {
            container["command"] = json!(self.pick(&commands));
        }
        if self.rng.bool() {
            let reference = json!({"name": self.name("secret"), "key": if self.rarely() { "other" } else { "key" }});
            container["env"] = json!([{"name": "KEY", "valueFrom": {"secretKeyRef": reference}}]);
        }
        if self.rarely() {
            pod["serviceAccountName"] = self.name("account").into();
        }
        if self.rng.u8(..3) == 0 {
            pod["volumes"] = json!([{"name": "data", "persistentVolumeClaim": {"claimName": self.name("claim")}}]);
        }
        pod["containers"] = json!([container]);
        pod
    }

    fn workload(&mut self, name: &str) -> Value {
        let template = json!({"metadata": {"labels": {"app": name}}, "spec": self.pod("Always")});
        json!({"replicas": self.pick(&[0, 1, 1, 2]), "selector": {"matchLabels": {"app": name}}, "template": template})
    }

    fn object(&mut self, role: &str) -> Value {
        let (name, web) = (self.name(role), self.name("web"));
        let (version, kind, spec) = match role {
            "secret" => ("v1", "Secret", Value::Null),
            "account" => ("v1", "ServiceAccount", Value::Null),
            "claim" => {
                let (class, size) = (self.pick(&["late", "late", "fast", "other"]), json!({"storage": "1Gi"}));
                let modes = ["ReadWriteOnce"];
                let spec = json!({"storageClassName": class, "accessModes": modes, "resources": {"requests": size}});
                ("v1", "PersistentVolumeClaim", spec)
            }
            "web" => ("apps/v1", "Deployment", self.workload(&name)),
            "db" => ("apps/v1", "StatefulSet", self.workload(&name)),
            "job" => ("batch/v1", "Job", json!({"suspend": self.rarely(), "template": {"spec": self.pod("Never")}})),
            "pod" => {
                let policy = self.pick(&["Always", "OnFailure", "Never"]);
                ("v1", "Pod", self.pod(policy))
            }
            "service" => {
                let (kind, port) = (self.pick(&["ClusterIP", "LoadBalancer"]), if self.rarely() { 70000 } else { 80 });
                ("v1", "Service", json!({"type": kind, "ports": [{"port": port}]}))
            }
            "ingress" => {
                let backend = json!({"service": {"name": web, "port": {"number": 80}}});
                ("networking.k8s.io/v1", "Ingress", json!({"ingressClassName": "nginx", "defaultBackend": backend}))
            }
            _ => {
                let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": web});
                ("autoscaling/v2", "HorizontalPodAutoscaler", json!({"scaleTargetRef": target, "maxReplicas": 3}))
            }
        };
        let metadata = json!({"name": name, "annotations": self.annotations()});
        match kind {
            "Secret" => json!({"apiVersion": version, "kind": kind, "metadata": metadata, "stringData": {"key": "1"}}),
            "ServiceAccount" => json!({"apiVersion": version, "kind": kind, "metadata": metadata}),
            _ => json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}),
        }
    }

    fn annotations(&mut self) -> Value {
        let mut annotations = json!({format!("{PREFIX}/sync-wave"): self.pick(&["-1", "0", "0", "0", "1"])});
        if self.rng.u8(..4) == 0 {
            let hooks = ["PreSync", "PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreSync,PostSync"];
            annotations[format!("{PREFIX}/hook")] = self.pick(&hooks).into();
            let policies = ["BeforeHookCreation", "HookSucceeded", "HookFailed"];
            annotations[format!("{PREFIX}/hook-delete-policy")] = self.pick(&policies).into();
        } else if self.rarely() {
            annotations[format!("{PREFIX}/ignore-healthcheck")] = "true".into();
        }
        annotations
    }
}

fn generate(seed: u64) -> Vec<Vec<Value>> {
    let mut generator = Generator { rng: Rng::with_seed(seed), application: 0 };
    let application = |index: usize| {
        generator.application = index;
        let mut others = ["web", "db", "job", "pod", "service", "ingress", "autoscaler"];
        generator.rng.shuffle(&mut others);
        let mut roles = others[..generator.rng.usize(1..4)].to_vec();
        roles.extend(["secret", "account", "claim"].into_iter().filter(|_| generator.rng.u8(..4) > 0));
        roles.into_iter().map(|role| generator.object(role)).collect()
    };
    (0..APPLICATIONS).map(application).collect()
}

/// `facts` go into synclint.yaml, beside the two storage classes that are always known.
fn written(applications: &[Vec<Value>], facts: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (index, objects) in applications.iter().enumerate() {
        let documents: String = objects.iter().map(|object| format!("---\n{object}\n")).collect();
        sandbox.write(&format!("apps/a{index}.yaml"), documents);
    }
    sandbox
        .write("synclint.yaml", format!("storageClasses:\n  late: WaitForFirstConsumer\n  fast: Immediate\n{facts}"));
    sandbox
}

/// By application, without the places.
fn forecasts(sandbox: &Sandbox) -> BTreeMap<String, Value> {
    let plan = sandbox.run(&["plan", "apps", "--app-per=file", "--format=json"]).json();
    let forecast = |planned: &Value| {
        let mut planned = planned.clone();
        let stoppers = planned["stoppedBy"].as_array().unwrap().iter();
        planned["stoppedBy"] = stoppers.map(|finding| finding["fingerprint"].clone()).collect();
        planned.as_object_mut().unwrap().remove("steps");
        (text(&planned["name"]).to_owned(), planned)
    };
    plan["applications"].as_array().unwrap().iter().map(forecast).collect()
}

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    sandbox.run(&["check", "apps", "--app-per=file", "--format=json"]).findings()
}

#[test]
fn a_sync_stops_if_an_error_says_so_and_only_with_a_finding() {
    let sandbox = written(&generate(1), "loadBalancer: false\n");
    let (forecasts, findings) = (forecasts(&sandbox), findings(&sandbox));
    for finding in &findings {
        if finding["severity"] == "error" && text(&finding["effect"]).starts_with("sync-") {
            assert_ne!(forecasts[text(&finding["application"])]["operation"], "Succeeded", "{finding:#}");
        }
    }
    for forecast in forecasts.values() {
        assert_eq!(forecast["operation"] == "Succeeded", forecast["stoppedBy"] == json!([]), "{forecast:#}");
        assert_eq!(forecast["certain"] == true, forecast["unknowns"] == json!([]), "{forecast:#}");
    }
    for operation in ["Succeeded", "Running", "Failed"] {
        let count = forecasts.values().filter(|forecast| forecast["operation"] == operation).count();
        assert!(count > APPLICATIONS / 20, "only {count} are {operation}");
    }
}

#[test]
fn the_order_of_documents_changes_nothing() {
    let said = |applications: &[Vec<Value>]| {
        let sandbox = written(applications, "");
        let line =
            |finding: &Value| ["fingerprint", "severity", "effect", "message"].map(|key| finding[key].to_string());
        let mut lines: Vec<_> = findings(&sandbox).iter().map(line).collect();
        lines.sort();
        (forecasts(&sandbox), lines)
    };
    let (mut applications, mut rng) = (generate(2), Rng::with_seed(3));
    let expected = said(&applications);
    applications.iter_mut().for_each(|objects| rng.shuffle(objects));
    let shuffled = said(&applications);
    expected.0.values().zip(shuffled.0.values()).for_each(|(one, other)| assert_eq!(one, other));
    assert_eq!(expected.1, shuffled.1);
}

#[test]
fn stating_an_unknown_fact_never_overturns_a_certain_forecast() {
    let applications = generate(4);
    let before = forecasts(&written(&applications, ""));
    let certain: Vec<&Value> = before.values().filter(|forecast| forecast["certain"] == true).collect();
    assert!((APPLICATIONS / 5..APPLICATIONS * 4 / 5).contains(&certain.len()), "{} are certain", certain.len());
    let unrelated = ["Secret", "ServiceAccount", "PersistentVolumeClaim"]
        .map(|kind| format!("---\napiVersion: v1\nkind: {kind}\nmetadata: {{name: unrelated, namespace: other}}\n"));
    for facts in [
        "  other: Immediate\nloadBalancer: true\ningressClasses: [nginx]\nmetrics: true\n",
        "  other: WaitForFirstConsumer\nloadBalancer: false\ningressClasses: []\nmetrics: false\n\
         snapshot: [live.yaml]\n",
    ] {
        let sandbox = written(&applications, facts);
        sandbox.write("live.yaml", unrelated.concat());
        let after = forecasts(&sandbox);
        for forecast in &certain {
            let now = &after[text(&forecast["name"])];
            for verdict in ["operation", "stoppedAt", "health", "syncStatus", "certain"] {
                assert_eq!(forecast[verdict], now[verdict], "{facts}{forecast:#}");
            }
        }
        assert!(before.iter().any(|(name, forecast)| forecast["operation"] != after[name]["operation"]), "{facts}");
    }
}
