//! A DigitalOcean load balancer: from the wanted one and the account's listing, the next request or none.

mod listing;
mod ownership;
mod request;
mod rules;
mod settings;
#[cfg(test)]
mod tests;
mod wanted;

pub use settings::DigitalOcean;
pub use wanted::KOPS_TAG_PREFIX;

use std::net::IpAddr;

use serde_json::Value as Json;

use super::footprint::Footprint;
use super::installer::Installer;
use crate::document::Document;
use crate::findings::Findings;
use crate::job::Job;
use crate::model::{Addressing, Balancer, Cluster, Entry, Failover, Host, Local, Ports};
use crate::response::ProviderBalancer;
use crate::rules::RuleSet;
use crate::secrets::passwords;
use crate::state::installed::{Listener, OwnedObject, Server};
use crate::state::{Action, Artifact, Condition, ObjectRef, Phase, Purpose, Step, Target, sha256};
use crate::values::{HostSet, Port};
use listing::Listed;
use ownership::Ownership;
use settings::CheckProtocol;

const API: &str = "https://api.digitalocean.com/v2/load_balancers";
const LISTING: &str = "https://api.digitalocean.com/v2/load_balancers?per_page=200";
const POLL_SECONDS: u32 = 10;
const LIST: &str = "list-balancers";
const WHY_LIST: &str = "Only the account's listing tells whether the balancer is there, and whose it is.";

impl Balancer for DigitalOcean {
    fn entry(&self) -> Entry {
        Entry::Provider
    }

    fn local_proxy(&self) -> Option<Local<'_>> {
        Local::beside(self.local_proxy, &self.local_proxy_settings)
    }

    fn ports(&self, document: &Document, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        self.wanted_ports(self.ours_in(document), api, endpoint)
    }

    fn addressing(&self, _: &Cluster, _: &Host) -> Addressing {
        Addressing::Nothing
    }

    fn outside_name(&self, _: &Cluster) -> Option<(String, &'static str)> {
        Some((format!("the balancer `{}` at DigitalOcean", self.name.as_ref()?), "cluster.balancer.name"))
    }

    fn failover(&self, cluster: &Cluster) -> Option<Failover> {
        let probe = self.probe(cluster);
        Some(Failover::ProviderProbes {
            out_seconds: probe.interval * probe.fall,
            back_seconds: probe.interval * probe.rise,
        })
    }

    fn checked_path<'c>(&'c self, cluster: &'c Cluster) -> Option<&'c str> {
        let probe = self.probe(cluster);
        probe.path.filter(|_| probe.protocol == CheckProtocol::Https && probe.port == cluster.api_port)
    }

    fn implies_no_anonymous_auth(&self) -> bool {
        self.is_for_kops()
    }

    fn address(&self, cluster: &Cluster) -> Option<IpAddr> {
        self.ours(cluster)?.ready_address()
    }
}

impl Installer for DigitalOcean {
    fn install(&self, job: &mut Job) {
        let cluster = job.cluster;
        self.state(job);
        let why = match self.ownership(cluster) {
            Ownership::Unobserved => return job.plan.add(step(LIST, render_again(0), WHY_LIST)),
            Ownership::Absent => {
                let body = request::create(self, cluster);
                send(job, "create-balancer", "POST", API.into(), &body, "No balancer of this name is known.".into());
                "The API servers' certificates need the address that DigitalOcean will assign."
            }
            Ownership::Ours(ours) if ours.ready_address().is_none() => {
                "The balancer is not yet active with an address, and takes no change until it is."
            }
            Ownership::Ours(ours) => {
                let drift = request::drift(self, cluster, ours);
                if drift.is_empty() {
                    return;
                }
                let why = format!("It differs from the document in {}.", drift.join(", "));
                send(job, "update-balancer", "PUT", url_of(ours), &request::update(self, cluster, ours), why);
                "DigitalOcean applies a change in the background."
            }
            // The rules have refused these.
            _ => return,
        };
        job.plan.add(step("wait-for-balancer", render_again(POLL_SECONDS), why));
    }

    fn footprint(&self, footprint: &mut Footprint) {
        footprint.installed.objects.push(self.object(footprint.cluster));
    }

    fn at_provider(&self, cluster: &Cluster) -> Option<ProviderBalancer> {
        let (status, drift, id) = match self.ownership(cluster) {
            Ownership::Unidentified | Ownership::Unobserved => return None,
            Ownership::Absent | Ownership::Gone => ("absent", Vec::new(), None),
            Ownership::Ours(ours) => (ours.status(), request::drift(self, cluster, ours), Some(ours.id().into())),
            _ => ("unknown", Vec::new(), None),
        };
        Some(ProviderBalancer { status: status.into(), drift, id })
    }

    fn rules(&self) -> Option<&'static RuleSet> {
        Some(&rules::RULES)
    }

    fn check_removal(&self, cluster: &Cluster, is_whole: bool, findings: &mut Findings) {
        if is_whole {
            rules::check_for_removal(cluster, findings);
        }
    }

    fn check_change(&self, old: &Cluster, new: &Cluster, findings: &mut Findings) {
        rules::immutable_field::compare(old, new, findings);
    }
}

fn url_of(balancer: Listed) -> String {
    format!("{API}/{}", balancer.id())
}

fn render_again(seconds: u32) -> Action {
    Action::Wait(Condition::RenderAgain { url: LISTING.into(), seconds })
}

fn step(id: &str, action: Action, why: impl Into<String>) -> Step {
    Step::new(id, Phase::Prepare, &HostSet::default(), action, why).target(Target::Provider)
}

fn send(job: &mut Job, id: &str, method: &str, url: String, body: &Json, why: String) {
    let is_secret = body["health_check"]["path"].as_str().is_some_and(passwords::any_in);
    let artifact = Artifact::new(id, Purpose::ProviderRequest, body_text(body)).secret_if(is_secret);
    job.plan.add(step(id, Action::HttpRequest { method: method.into(), url, artifact: Some(id.into()) }, why));
    job.keep(artifact);
}

fn body_text(body: &Json) -> String {
    format!("{body:#}\n")
}

/// A balancer that no listing has shown yet.
pub fn unlisted(name: &str) -> OwnedObject {
    let object = ObjectRef::new("digitalocean.com/v2", "LoadBalancer", None, name);
    OwnedObject { listing: Some(LISTING.into()), ..OwnedObject::new(Target::Provider, object) }
}

impl DigitalOcean {
    fn object(&self, cluster: &Cluster) -> OwnedObject {
        let object = unlisted(self.name.as_deref().unwrap_or_default());
        match self.ownership(cluster) {
            Ownership::Unobserved => object,
            Ownership::Ours(ours) => OwnedObject { url: Some(url_of(ours)), listing: None, ..object },
            _ => OwnedObject { listing: None, ..object },
        }
    }

    fn state(&self, job: &mut Job) {
        let Some(tag) = &self.droplet_tag else { return };
        let sha256 = Some(sha256(&body_text(&request::create(self, job.cluster))));
        job.installed.objects.push(OwnedObject { sha256, ..self.object(job.cluster) });
        let rules = self.forwards(job.cluster).into_iter().filter(|rule| !rule.is_udp());
        let listeners =
            rules.map(|rule| Listener::new(rule.entry_port, Vec::new(), vec![Server::tagged(tag, rule.target_port)]));
        job.installed.listeners.extend(listeners);
    }
}
