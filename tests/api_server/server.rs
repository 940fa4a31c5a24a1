//! A real kube-apiserver and its etcd on loopback, for as long as a test needs them. No controller runs.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::common::{Outcome, Sandbox, finish, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    ClientSide,
    ServerSide,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Accepted,
    /// It is stored without a field, and the server warns of that.
    Dropped,
    Refused(String),
}

pub struct Server {
    folder: Sandbox,
    processes: Vec<Child>,
}

impl Drop for Server {
    fn drop(&mut self) {
        for process in self.processes.iter_mut().rev() {
            let _ = process.kill().and_then(|()| process.wait());
        }
    }
}

fn without_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(without_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(without_nulls),
        _ => {}
    }
}

fn collection(object: &Value) -> String {
    let version = text(&object["apiVersion"]);
    let plural = match text(&object["kind"]).to_lowercase() {
        kind if kind == "endpoints" => kind,
        kind if kind.ends_with('s') => kind + "es",
        kind if kind.ends_with("cy") => kind.replace("policy", "policies"),
        kind => kind + "s",
    };
    let namespace = object["metadata"]["namespace"].as_str().map(|name| format!("namespaces/{name}/"));
    format!("/{}/{version}/{}{plural}", if version == "v1" { "api" } else { "apis" }, namespace.unwrap_or_default())
}

fn address(object: &Value) -> String {
    format!("{}/{}", collection(object), utf8_percent_encode(text(&object["metadata"]["name"]), NON_ALPHANUMERIC))
}

impl Server {
    pub fn start() -> Self {
        let mut server = Self { folder: Sandbox::with(&[]), processes: Vec::new() };
        let listeners = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [client, peer, port] = listeners.map(|listener| listener.local_addr().unwrap().port());
        let token = format!("{:032x}", fastrand::u128(..));
        server.folder.write("tokens.csv", format!("{token},admin,admin,system:masters\n"));
        let cluster = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority": "apiserver.crt"});
        let settings = json!({
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "admin", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "admin"}}],
            "current-context": "test",
        });
        server.folder.write("kubeconfig", settings.to_string());
        assert_eq!(finish(&mut server.command("openssl genrsa -out accounts.key 2048"), b"").code, 0);
        server.launch(&format!(
            "etcd --unsafe-no-fsync --listen-client-urls=http://127.0.0.1:{client} \
             --advertise-client-urls=http://127.0.0.1:{client} --listen-peer-urls=http://127.0.0.1:{peer}"
        ));
        // With aggregator routing, a webhook or an APIService that has no endpoints is never dialled.
        server.launch(&format!(
            "kube-apiserver --etcd-servers=http://127.0.0.1:{client} --bind-address=127.0.0.1 --secure-port={port} \
             --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --enable-aggregator-routing=true \
             --cert-dir=. --token-auth-file=tokens.csv --authorization-mode=RBAC --allow-privileged=true \
             --service-account-issuer=https://127.0.0.1 --service-account-key-file=accounts.key \
             --service-account-signing-key-file=accounts.key --service-cluster-ip-range=10.96.0.0/16 \
             --disable-admission-plugins=ServiceAccount"
        ));
        server.wait_for("the API server", |server| server.kubectl("get --raw /readyz", "").code == 0);
        server.launch("kubectl proxy --unix-socket=proxy --reject-paths=^$");
        server.wait_for("kubectl proxy", |server| server.folder.path().join("proxy").exists());
        server
    }

    fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .current_dir(self.folder.path())
            .env("KUBECONFIG", "kubeconfig")
            .env("KUBECACHEDIR", "cache");
        command
    }

    fn launch(&mut self, line: &str) {
        let log = File::options().create(true).append(true).open(self.folder.path().join("log")).unwrap();
        let process = self.command(line).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).spawn();
        self.processes.push(process.unwrap_or_else(|error| panic!("{line}: {error}")));
    }

    fn wait_for(&self, what: &str, is_ready: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !is_ready(self) {
            let log = || fs::read_to_string(self.folder.path().join("log")).unwrap();
            assert!(start.elapsed() < Duration::from_secs(180), "{what} did not start:\n{}", log());
            std::thread::sleep(Duration::from_millis(500));
        }
    }

    fn kubectl(&self, arguments: &str, input: &str) -> Outcome {
        self.folder.write("input.json", input);
        finish(&mut self.command(&format!("kubectl {arguments}")), b"")
    }

    fn request(&self, verb: &str, path: &str, content_type: &str, body: &Value) -> Answer {
        let (mut stream, body) = (UnixStream::connect(self.folder.path().join("proxy")).unwrap(), body.to_string());
        let head =
            format!("Host: localhost\r\nContent-Type: application/{content_type}\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{verb} {path} HTTP/1.0\r\n{head}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        match head.split(' ').nth(1) {
            Some("200" | "201") if head.contains("unknown field") => Answer::Dropped,
            Some("200" | "201") => Answer::Accepted,
            _ => Answer::Refused(
                serde_json::from_str(body).map_or(body.to_owned(), |status: Value| status["message"].to_string()),
            ),
        }
    }

    /// Puts objects in the cluster for others to be held to, and waits until they count.
    pub fn install(&self, objects: &[Value]) {
        for object in objects {
            assert_eq!(self.request("POST", &collection(object), "json", object), Answer::Accepted);
            // A quota counts once its controller has written its status.
            if let ("ResourceQuota", Some(hard)) = (text(&object["kind"]), object["spec"]["hard"].as_object()) {
                let used: Value = hard.keys().map(|name| (name.clone(), json!("0"))).collect();
                let (path, patch) = (address(object) + "/status", json!({"status": {"hard": hard, "used": used}}));
                assert_eq!(self.request("PATCH", &path, "merge-patch+json", &patch), Answer::Accepted);
            }
        }
        assert_eq!(self.kubectl("wait --for=condition=Established --timeout=120s crd --all", "").code, 0);
        // The server holds back the first objects of a kind until its CRD is five seconds old.
        std::thread::sleep(Duration::from_secs(5));
    }

    /// Sends what kubectl sends for an object that is not there yet, and leaves nothing behind.
    pub fn create(&self, object: &Value, method: Method) -> Answer {
        // A dry run does not hold node ports to their range. No controller runs to give a quota's share back.
        let is_real = object["kind"] == "Service" && object["metadata"]["namespace"] == "plain";
        let query = if is_real { "fieldManager=test" } else { "fieldManager=test&dryRun=All" };
        let answer = if method == Method::ServerSide {
            self.request("PATCH", &format!("{}?{query}&force=true", address(object)), "apply-patch+yaml", object)
        } else {
            let mut object = object.clone();
            without_nulls(&mut object);
            self.request("POST", &format!("{}?{query}", collection(&object)), "json", &object)
        };
        if is_real && !matches!(answer, Answer::Refused(_)) {
            let freed = json!({"metadata": {"finalizers": null}});
            self.request("PATCH", &address(object), "merge-patch+json", &freed);
            assert!(!matches!(self.request("DELETE", &address(object), "json", &json!({})), Answer::Refused(_)));
        }
        answer
    }

    /// Stores the first of each pair, and tries the second as its update. kubectl works out the patches.
    /// The objects must have names that tell them apart.
    pub fn update(&self, pairs: &[(&Value, &Value)], method: Method) -> Vec<Answer> {
        let flags = if method == Method::ServerSide { "--server-side --force-conflicts" } else { "" };
        let apply = |more: &str, objects: Vec<&Value>| {
            let documents: String = objects.iter().map(|object| format!("---\n{object}\n")).collect();
            self.kubectl(&format!("apply --validate=ignore -o name -f input.json {flags} {more}"), &documents)
        };
        let stored = apply("", pairs.iter().map(|(before, _)| *before).collect());
        assert_eq!(stored.code, 0, "{}", stored.stderr);
        // kubectl gives up at some errors, and names no object in others, so the rest is sent again.
        let mut answers = vec![None; pairs.len()];
        while let Some(first) = answers.iter().position(Option::is_none) {
            let open: Vec<usize> = (first..pairs.len()).filter(|at| answers[*at].is_none()).take(100).collect();
            let tried = apply("--dry-run=server", open.iter().map(|at| pairs[*at].1).collect());
            for at in open {
                let name = text(&pairs[at].1["metadata"]["name"]);
                let about_it = tried.stderr.lines().rfind(|line| line.contains(&format!("\"{name}\"")));
                let refusal = about_it.or((at == first).then(|| tried.stderr.lines().next().unwrap_or_default()));
                let is_taken = tried.stdout.contains(&format!("/{name}\n"));
                answers[at] =
                    if is_taken { Some(Answer::Accepted) } else { refusal.map(|why| Answer::Refused(why.into())) };
            }
        }
        answers.into_iter().flatten().collect()
    }
}
