//! Sends seeded mutations of valid objects to a real API server and to synclint, and compares what they refuse.
//!
//! `MUTATIONS` and `SEED` in the environment set their number and their choice. `docs/api-server.md` has the figures.

mod mutations;
mod server;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use self::mutations::Mutator;
use self::server::{Answer, Method, Server};
use crate::common::{Outcome, Sandbox, command, finish, name, project_path, text};

const RULES: &str = "--select=invalid-field,immutable-field-changed,\
    unknown-field,api-version-removed,object-too-large,pods-refused,invalid-annotation";
/// The server refuses these for the lack of another object, which synclint knows only from a snapshot.
const ABSENT: [&str; 2] = ["no PriorityClass with name", "pod rejected: RuntimeClass"];

struct Case {
    valid: Value,
    object: Value,
    method: Method,
    change: String,
}

fn fixture(name: &str) -> Vec<Value> {
    let text = fs::read_to_string(project_path(&format!("fixtures/api-server/{name}.yaml"))).unwrap();
    serde_yaml::Deserializer::from_str(&text).map(|document| Value::deserialize(document).unwrap()).collect()
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// An object without a name, or with an annotation that is no string, does not get past Argo CD.
fn reaches_server(object: &Value) -> bool {
    let annotations = &object["metadata"]["annotations"];
    !text(&object["metadata"]["name"]).is_empty()
        && annotations.as_object().map_or(annotations.is_null(), |all| all.values().all(Value::is_string))
}

fn with_method(mut object: Value, method: Method) -> Value {
    if method == Method::ServerSide {
        object["metadata"]["annotations"]["argocd.argoproj.io/sync-options"] = json!("ServerSideApply=true");
    }
    object
}

/// Larger objects are taken more often, and every one now and then. `prepare` is given the number of the case.
fn cases(valid: &[Value], count: usize, prepare: impl Fn(&mut Value, usize)) -> Vec<Case> {
    let mut mutator = Mutator::new(setting("SEED", 1) as u64, valid);
    let shares = valid.iter().flat_map(|object| vec![object; 1 + object.to_string().len() / 400]);
    let (shares, mut cases) = (Vec::from_iter(shares), Vec::new());
    while cases.len() < count {
        let mut valid = Value::clone(mutator.rng.choice(&shares).unwrap());
        prepare(&mut valid, cases.len());
        let (mut object, method) =
            (valid.clone(), mutator.rng.choice([Method::ClientSide, Method::ServerSide]).unwrap());
        let change = mutator.mutate(&mut object);
        if object != valid && reaches_server(&object) {
            cases.push(Case { valid: with_method(valid, method), object: with_method(object, method), method, change });
        }
    }
    cases
}

/// The first pod that a workload's controller would make.
fn pod_of(workload: &Value) -> Option<Value> {
    let spec = workload.pointer("/spec/jobTemplate/spec").unwrap_or(&workload["spec"]);
    let is_idle = |spec: &Value| {
        ["replicas", "parallelism", "completions"].iter().any(|count| spec[count] == 0)
            || ["paused", "suspend"].iter().any(|switch| spec[switch] == true)
    };
    if !["apps/v1", "batch/v1"].contains(&text(&workload["apiVersion"])) || is_idle(spec) || is_idle(&workload["spec"])
    {
        return None;
    }
    let metadata = json!({"name": "first", "namespace": workload["metadata"]["namespace"]});
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec["template"]["spec"]});
    for part in ["labels", "annotations"] {
        pod["metadata"][part] = spec["template"]["metadata"][part].clone();
    }
    // The admission plugin that names the account is off, since no controller makes accounts.
    if let Some(spec) = pod["spec"].as_object_mut().filter(|spec| !spec.contains_key("serviceAccount")) {
        spec.entry("serviceAccountName").or_insert("default".into());
    }
    let mut volumes = pod["spec"]["volumes"].as_array().cloned().unwrap_or_default();
    for claim in spec["volumeClaimTemplates"].as_array().into_iter().flatten() {
        volumes.retain(|volume| volume["name"] != claim["metadata"]["name"]);
        volumes.push(json!({"name": claim["metadata"]["name"], "persistentVolumeClaim": {"claimName": "own"}}));
    }
    pod["spec"]["volumes"] = volumes.into();
    Some(pod)
}

/// A workload whose pods are refused counts as refused.
fn with_pods(server: &Server, object: &Value, answer: Answer) -> Answer {
    let pod = if matches!(answer, Answer::Refused(_)) { None } else { pod_of(object) };
    pod.map(|pod| server.create(&pod, Method::ClientSide))
        .filter(|own| matches!(own, Answer::Refused(_)))
        .unwrap_or(answer)
}

/// Each object is an application by itself.
fn write<'a>(sandbox: &Sandbox, objects: impl Iterator<Item = &'a Value>) {
    objects
        .enumerate()
        .for_each(|(number, object)| sandbox.write(&format!("cases/{number}.json"), format!("{object:#}")));
}

/// What synclint says of each case that it objects to.
fn check(sandbox: &Sandbox, more: &[&str]) -> BTreeMap<usize, Answer> {
    let context = project_path("fixtures/api-server/cluster.yaml");
    let arguments = ["cases", "--app-per=file", "--kube-version=1.34", RULES, "--context", context.to_str().unwrap()];
    let (report, mut answers) = (sandbox.check(&[&arguments, more].concat()).json(), BTreeMap::new());
    for said in ["findings", "errors"].iter().flat_map(|list| report[list].as_array().unwrap()) {
        let number = text(&said["location"]["path"]).trim_start_matches("cases/").trim_end_matches(".json").parse();
        let answer = answers.entry(number.unwrap_or_else(|_| panic!("{said}"))).or_insert(Answer::Accepted);
        if said["severity"] == "error" || said["severity"].is_null() {
            *answer = Answer::Refused(text(said.get("title").unwrap_or(&said["message"])).to_owned());
        } else if said["rule"] == "unknown-field" && *answer == Answer::Accepted {
            *answer = Answer::Dropped;
        }
    }
    answers
}

#[derive(Default)]
struct Comparison {
    refused: usize,
    missed: Vec<String>,
    false_errors: Vec<String>,
}

impl Comparison {
    fn of(cases: &[Case], real: &[Answer], said: &BTreeMap<usize, Answer>) -> Self {
        let mut all = Self::default();
        for (number, (case, real)) in cases.iter().zip(real).enumerate() {
            let line = |why: &str| format!("{} {:?} {}: {why}", name_of(case), case.method, case.change);
            match (real, said.get(&number).unwrap_or(&Answer::Accepted)) {
                (Answer::Refused(why), _) if ABSENT.iter().any(|words| why.contains(words)) => {}
                (Answer::Refused(_), Answer::Refused(_)) => all.refused += 1,
                (Answer::Refused(why), _) => {
                    all.refused += 1;
                    all.missed.push(line(why));
                }
                (_, Answer::Refused(why)) => all.false_errors.push(line(why)),
                _ => {}
            }
        }
        all.missed.sort();
        all.false_errors.sort();
        let (count, missed, wrong) = (cases.len(), all.missed.len(), all.false_errors.len());
        let lines = all.missed.iter().map(|line| format!("missed: {line}\n")).collect::<String>();
        println!("{lines}{count} sent, {} refused, {missed} of those missed, {wrong} false errors", all.refused);
        all
    }

    fn assert_no_false_error(&self) {
        assert!(
            self.false_errors.is_empty(),
            "synclint refuses what the server takes:\n{}",
            self.false_errors.join("\n")
        );
    }
}

fn name_of(case: &Case) -> String {
    name(&json!({"kind": case.valid["kind"], "name": case.valid["metadata"]["name"]}))
}

fn started() -> Server {
    let server = Server::start();
    server.install(&fixture("cluster"));
    server
}

#[test]
fn the_valid_objects_get_no_finding() {
    let (sandbox, valid) = (Sandbox::with(&[]), fixture("valid"));
    let both = [Method::ClientSide, Method::ServerSide]
        .map(|method| valid.iter().map(move |one| with_method(one.clone(), method)));
    write(&sandbox, Vec::from_iter(both.into_iter().flatten()).iter());
    assert_eq!(check(&sandbox, &[]), BTreeMap::new());
}

#[test]
fn a_null_counts_only_where_it_reaches_the_server() {
    let metadata = json!({"name": "one", "namespace": "plain"});
    let resources = json!({"requests": {"cpu": "1"}, "limits": {"cpu": null}});
    let spec = json!({"containers": [{"name": "main", "image": "main", "resources": resources}]});
    for object in [
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"a b": null}}),
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}),
    ] {
        let sandbox = Sandbox::with(&[]);
        write(&sandbox, [object.clone(), with_method(object, Method::ServerSide)].iter());
        assert_eq!(Vec::from_iter(check(&sandbox, &[]).into_keys()), [1]);
    }
}

#[test]
fn an_object_is_too_large_by_its_json_however_it_is_written() {
    let items = [json!("word"), json!("<&>"), json!("\"one\"\n\ttwo\\\n"), json!({"a": {"b": {"c": null}}}), json!([])];
    for (item, bytes) in items.iter().flat_map(|item| [(item, 261_000), (item, 263_000)]) {
        let size = item.to_string().replace(['<', '&', '>'], "\\u0000").len() + 1;
        let spec = json!({"items": vec![item; bytes / size]});
        let object =
            json!({"apiVersion": "example.com/v1", "kind": "Shelf", "metadata": {"name": "one"}, "spec": spec});
        for text in [serde_yaml::to_string(&object).unwrap(), object.to_string()] {
            let outcome = Sandbox::with(&[("one.yaml", &text)]).check(&[RULES]);
            assert_eq!(outcome.findings().len(), usize::from(bytes > 256 << 10), "{item} in {bytes} bytes");
        }
    }
}

#[test]
fn a_placeholder_counts_where_no_plugin_is_in_sight() {
    let secret =
        |value: &str| format!("apiVersion: v1\nkind: Secret\nmetadata: {{name: one}}\ndata: {{key: '{value}'}}\n");
    let severities = |outcome: Outcome| Vec::from_iter(outcome.findings().iter().map(|one| one["severity"].clone()));
    for (value, piped, followed) in [("${KEY}", vec!["error"], vec!["warning"]), ("<path:a#b>", vec![], vec![])] {
        let sandbox = Sandbox::with(&[("web/secret.yaml", &secret(value))]);
        let mut pipe = command(sandbox.path(), &["check", "-", "--format=json", RULES]);
        assert_eq!(severities(finish(&mut pipe, secret(value).as_bytes())), piped);
        assert!(sandbox.check(&[RULES]).findings().is_empty());
        for (plugin, expected) in [(Value::Null, followed), (json!({"name": "fill"}), vec![])] {
            let source = json!({"repoURL": "https://git.example.com/gitops.git", "path": "web", "plugin": plugin});
            let spec = json!({"project": "default", "source": source, "destination": {"name": "in-cluster"}});
            let application = json!({
                "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "web"}, "spec": spec,
            });
            sandbox.write("argocd/web.yaml", format!("{application:#}"));
            assert_eq!(severities(sandbox.check(&[RULES])), expected, "{value}");
        }
    }
}

#[test]
fn oddities_that_the_server_takes_are_no_error() {
    let valid = fixture("valid");
    let changed = |kind: &str, name: &str, pointer: &str, change: &dyn Fn(&Value) -> Value| {
        let mut object =
            valid.iter().find(|one| one["kind"] == kind && one["metadata"]["name"] == name).unwrap().clone();
        *object.pointer_mut(pointer).unwrap() = change(object.pointer(pointer).unwrap());
        object
    };
    let twice = |list: &Value| json!([list[0], list[0]]);
    let default = "/spec/versions/1/schema/openAPIV3Schema/properties/spec/properties/marks/default";
    let objects = [
        changed("Basket", "formats", "/spec/formats/day", &|_| json!([])),
        changed("ConfigMap", "settings", "/metadata/ownerReferences", &twice),
        changed("CustomResourceDefinition", "shelves.store.example.com", default, &twice),
        with_method(changed("PriorityClass", "batch", "/value", &|_| json!(1_i64 << 31)), Method::ServerSide),
        changed("Namespace", "tenant", "/metadata/labels/pod-security.kubernetes.io~1enforce", &|_| Value::Null),
        changed("Deployment", "hardened", "/spec/template/spec/securityContext", &|context| {
            let mut context = context.clone();
            context["privileged"] = json!(true);
            context
        }),
    ];
    let sandbox = Sandbox::with(&[]);
    write(&sandbox, objects.iter());
    assert_eq!(check(&sandbox, &[]), BTreeMap::from([(3, Answer::Accepted), (5, Answer::Dropped)]));
}

#[test]
#[ignore = "needs kube-apiserver 1.34, etcd, kubectl and openssl"]
fn new_objects_are_refused_as_the_server_refuses_them() {
    let (server, sandbox, valid) = (started(), Sandbox::with(&[]), fixture("valid"));
    let send = |object: &Value, method: Method| with_pods(&server, object, server.create(object, method));
    for object in &valid {
        let answers = [Method::ClientSide, Method::ServerSide].map(|method| send(object, method));
        assert_eq!(answers, [Answer::Accepted, Answer::Accepted], "{} {}", object["kind"], object["metadata"]["name"]);
    }
    let cases = cases(&valid, setting("MUTATIONS", 1500), |_, _| {});
    let real: Vec<Answer> = cases.iter().map(|case| send(&case.object, case.method)).collect();
    write(&sandbox, cases.iter().map(|case| &case.object));
    let said = check(&sandbox, &[]);
    let comparison = Comparison::of(&cases, &real, &said);
    comparison.assert_no_false_error();
    assert!(comparison.refused > cases.len() / 4, "the mutations are too mild to tell");
    assert!(comparison.missed.len() * 10 <= comparison.refused, "synclint misses more than a tenth");

    // Only client-side apply is told of each field that is dropped.
    let dropping =
        |answer: &Answer, number: usize| *answer == Answer::Dropped && cases[number].method == Method::ClientSide;
    let really: BTreeSet<usize> = (0..cases.len()).filter(|number| dropping(&real[*number], *number)).collect();
    let warned = said.iter().filter(|(number, answer)| dropping(answer, **number)).map(|(number, _)| *number);
    let warned: BTreeSet<usize> = warned.filter(|number| !matches!(real[*number], Answer::Refused(_))).collect();
    let changes = |numbers: Vec<&usize>| Vec::from_iter(numbers.into_iter().map(|number| &cases[*number].change));
    let (kept, unseen) = (changes(warned.difference(&really).collect()), changes(really.difference(&warned).collect()));
    assert!(kept.is_empty(), "the server keeps these: {kept:#?}");
    assert!(unseen.len() * 10 <= really.len(), "the server drops these: {unseen:#?}");
}

#[test]
#[ignore = "needs kube-apiserver 1.34, etcd, kubectl, openssl and git"]
fn no_update_is_refused_that_the_server_takes() {
    /// Their names are not free, or storing them would change how the server treats other objects.
    const UNSTORED: [&str; 7] =
        ["CustomResourceDefinition", "APIService", "Webhook", "Admission", "Quota", "LimitRange", "FlowSchema"];
    let is_stored = |object: &Value| {
        !UNSTORED.iter().any(|word| text(&object["kind"]).contains(word))
            && object["metadata"]["namespace"].as_str().is_none_or(|namespace| namespace == "plain")
            && !["nodePort", "10.96.", "globalDefault"].iter().any(|unique| object.to_string().contains(unique))
    };
    let (server, sandbox) = (started(), Sandbox::with(&[]));
    let valid: Vec<Value> = fixture("valid").into_iter().filter(is_stored).collect();
    let rename = |object: &mut Value, number: usize| object["metadata"]["name"] = json!(format!("case-{number}"));
    let mut cases = cases(&valid, setting("MUTATIONS", 300), rename);
    cases.retain(|case| case.object["metadata"]["name"] == case.valid["metadata"]["name"]);
    cases.sort_by_key(|case| case.method == Method::ServerSide);
    let mut real = Vec::new();
    for alike in cases.chunk_by(|one, other| one.method == other.method) {
        let answers =
            server.update(&Vec::from_iter(alike.iter().map(|case| (&case.valid, &case.object))), alike[0].method);
        real.extend(alike.iter().zip(answers).map(|(case, answer)| with_pods(&server, &case.object, answer)));
    }
    write(&sandbox, cases.iter().map(|case| &case.valid));
    sandbox.commit();
    write(&sandbox, cases.iter().map(|case| &case.object));
    let comparison = Comparison::of(&cases, &real, &check(&sandbox, &["--since=HEAD"]));
    comparison.assert_no_false_error();
    assert!(comparison.refused > cases.len() / 4, "the mutations are too mild to tell");
}
