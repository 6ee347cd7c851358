//! What the audit took each file for, so that the user can see that it judged the right listener.

use super::kube_vip::KubeVip;
use super::listener::{Backend, Listener};
use super::running::{Config, Program};
use super::subject::Subject;
use crate::model::API_PORT;
use crate::observe::kube_vip::metrics_listener;
use crate::order::IntoOrdered;
use crate::response::{Audited, AuditedServer};
use crate::secrets::scrub;
use crate::syntax::{Sources, Span};
use crate::values::{Port, Scalar, socket};

pub fn summary(subject: &Subject, sources: &Sources) -> Vec<Audited> {
    let blank = |program: Program, span: Span| Audited {
        source: sources.find(span).map(|(source, ..)| source.name.to_owned()).unwrap_or_default(),
        program: program.word(),
        addresses: Vec::new(),
        backends: Vec::new(),
        other_ports: Vec::new(),
        servers: Vec::new(),
        port: None,
    };
    let of_config = |config: &Config| {
        let is_its = |listener: &&Listener| std::ptr::eq(listener.config, config);
        let api = subject.apis.iter().find(is_its);
        let port = api.and_then(Listener::port);
        let all = subject.apis.iter().chain(&subject.other_listeners).chain(subject.ambiguous.iter().flatten());
        let others = all.filter(is_its).flat_map(Listener::ports).filter(|it| Some(*it) != port).into_set();
        let instances = subject.instances.iter().filter(|instance| std::ptr::eq(instance.config, config));
        let vips = instances.flat_map(|instance| &instance.vips).map(|vip| vip.address.ip.to_string());
        let sockets = api.iter().flat_map(|api| &api.sockets).filter(|it| !matches!(&*it.address, "0.0.0.0" | "::"));
        let backend = |backend: &Backend| {
            let host = scrub(&backend.host);
            backend.port.or(port).map_or_else(|| host.to_string(), |port| socket(&host, port))
        };
        Audited {
            addresses: vips.chain(sockets.map(|socket| scrub(&socket.address).into_owned())).collect(),
            backends: api.iter().flat_map(|api| &api.backends).map(backend).collect(),
            servers: api.map(|api| servers(&api.backends, sources)).unwrap_or_default(),
            other_ports: others.into_iter().collect(),
            port,
            ..blank(config.program, config.span)
        }
    };
    let of_pod = |pod: &KubeVip| {
        let metrics = pod.get("prometheus_server").and_then(|address| metrics_listener(&address.text));
        let port = pod.get("port").map_or(Some(API_PORT), |port| Port::parse(&port.text));
        Audited {
            addresses: pod.vips().filter(|_| pod.serves_api()).map(|vip| vip.to_string()).collect(),
            other_ports: metrics.iter().map(|listener| listener.port).collect(),
            port: port.filter(|_| pod.serves_api()),
            ..blank(Program::KubeVip, pod.image.span)
        }
    };
    subject.running.configs.iter().map(of_config).chain(subject.running.kube_vips.iter().map(of_pod)).collect()
}

fn servers(backends: &[Backend], sources: &Sources) -> Vec<AuditedServer> {
    let server = |(backend, location): (&Backend, _)| AuditedServer {
        name: backend.name.map(|name| scrub(name).into_owned()),
        draining: backend.is_draining,
        location,
    };
    backends.iter().zip(sources.locate_each(backends.iter().map(|backend| backend.span))).map(server).collect()
}
