//! The Services that a pod is told to connect to, going by its variables and arguments.

use crate::manifest::pod::{PodTemplate, command_words};
use crate::yaml::Node;

/// Below this, `name:7` is an image and its tag.
const LOWEST_PORT: u16 = 21;

pub struct Connection<'a> {
    pub service: String,
    pub namespace: Option<String>,
    pub field: Node<'a>,
}

/// The hosts of each URL and `host:port` in a text.
fn hosts(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|next: char| next.is_whitespace() || matches!(next, ',' | ';' | '=' | '"' | '\''));
    words.filter(|word| word.bytes().any(|byte| byte == b':')).filter_map(|word| {
        let (is_url, rest) = word.split_once("://").map_or((false, word), |(_, rest)| (true, rest));
        let authority = rest.split(['/', '?']).next()?.rsplit('@').next()?;
        match authority.split_once(':') {
            Some((host, port)) => (is_url || port.parse::<u16>().is_ok_and(|port| port >= LOWEST_PORT)).then_some(host),
            None => is_url.then_some(authority),
        }
    })
}

fn connection<'a>(host: &str, field: Node<'a>) -> Option<Connection<'a>> {
    let (service, namespace) = match host.split('.').collect::<Vec<_>>()[..] {
        [service] => (service, None),
        [service, namespace] | [service, namespace, "svc", ..] | [_, service, namespace, "svc", ..] => {
            (service, Some(namespace.to_owned()))
        }
        _ => return None,
    };
    Some(Connection { service: service.to_owned(), namespace, field })
}

pub fn of(pod: PodTemplate<'_>) -> Vec<Connection<'_>> {
    let mut connections = Vec::new();
    for container in pod.all_containers() {
        let variables = container
            .get("env")
            .items()
            .map(|variable| (variable.get("name").text().contains("HOST"), variable.get("value")));
        for (names_host, field) in variables.chain(command_words(container).map(|word| (false, word))) {
            let text = field.text();
            connections.extend(
                hosts(&text).chain(names_host.then_some(text.as_ref())).filter_map(|host| connection(host, field)),
            );
        }
    }
    connections
}
