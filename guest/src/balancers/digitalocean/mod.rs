//! A DigitalOcean load balancer: from the wanted one and the account's listing, the next request or none.

pub mod listing;
pub mod ownership;
mod request;
mod settings;
#[cfg(test)]
mod tests;
pub mod wanted;

pub use settings::{CheckProtocol, DigitalOcean, Network, Protocol, Requirement};
pub use wanted::KOPS_TAG_PREFIX;

use std::net::IpAddr;

use serde_json::Value as Json;

use self::listing::Listed;
use self::ownership::Standing;
use super::{Addressing, Balancer, Entry, Job, Ports, Slowness};
use crate::artifact::{Artifact, Kind};
use crate::document::Document;
use crate::model::{Cluster, Host};
use crate::plan::teardown::{Extent, Trace};
use crate::plan::{Action, Condition, Phase, Step, Target};
use crate::syntax::passwords;
use crate::values::{HostSet, Port};

const API: &str = "https://api.digitalocean.com/v2/load_balancers";
const POLL_SECONDS: u32 = 10;
const LIST: &str = "list-balancers";
const WHY_LIST: &str = "Only the account's listing tells whether the balancer is there, and whose it is.";

impl Balancer for DigitalOcean {
    fn entry(&self) -> Entry {
        Entry::Provider
    }

    fn ports(&self, document: &Document, api: Option<Port>, endpoint: Option<Port>) -> Ports {
        self.wanted_ports(self.ours_in(document), api, endpoint)
    }

    fn addressing(&self, _: &Cluster, _: &Host) -> Addressing {
        Addressing::Nothing
    }

    fn slowness(&self, cluster: &Cluster) -> Option<Slowness> {
        const SLOW_SECONDS: u32 = 60;
        let probe = self.probe(cluster);
        let (out, back) = (probe.interval * probe.fall, probe.interval * probe.rise);
        (out > SLOW_SECONDS).then(|| Slowness {
            path: "cluster.balancer.healthCheck",
            message: format!(
                "with these checks, a dead droplet keeps its share of connections for about {out} seconds, and a recovered one waits about {back}"
            ),
            hint: "Set `healthCheck: {interval: 5s, timeout: 3s, fall: 2, rise: 2}`, for about 10 seconds each.".into(),
        })
    }

    fn address(&self, cluster: &Cluster) -> Option<IpAddr> {
        self.ours(cluster)?.ready_address()
    }

    fn install(&self, job: &mut Job) {
        let cluster = job.cluster;
        let why = match self.standing(cluster) {
            Standing::Unobserved => return job.plan.add(step(LIST, render_again(0), WHY_LIST)),
            Standing::Absent => {
                let body = request::create(self, cluster);
                send(job, "create-balancer", "POST", API.into(), &body, "No balancer of this name is known.".into());
                "The API servers' certificates need the address that DigitalOcean will assign."
            }
            Standing::Ours(ours) if ours.ready_address().is_none() => {
                "The balancer is not yet active with an address, and takes no change until it is."
            }
            Standing::Ours(ours) => {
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

    fn footprint(&self, cluster: &Cluster, _: &HostSet, extent: Extent) -> Vec<Trace> {
        let (id, action, why) = match (extent, self.standing(cluster)) {
            (Extent::Everywhere, Standing::Unobserved) => (LIST, render_again(0), WHY_LIST),
            (Extent::Everywhere, Standing::Ours(ours)) => {
                let delete = Action::HttpRequest { method: "DELETE".into(), url: url_of(ours), artifact: None };
                ("delete-balancer", delete, "It has this cluster's name and tag. Its address is lost for good.")
            }
            _ => return Vec::new(),
        };
        vec![Trace::undone_by(id, Target::Provider, &HostSet::default(), action, why)]
    }
}

fn url_of(balancer: Listed) -> String {
    format!("{API}/{}", balancer.id())
}

fn render_again(seconds: u32) -> Action {
    Action::Wait(Condition::RenderAgain { url: format!("{API}?per_page=200"), seconds })
}

fn step(id: &str, action: Action, why: impl Into<String>) -> Step {
    Step::new(id, Phase::Prepare, &HostSet::default(), action, why).target(Target::Provider)
}

fn send(job: &mut Job, id: &str, method: &str, url: String, body: &Json, why: String) {
    let is_secret = body["health_check"]["path"].as_str().is_some_and(passwords::any_in);
    let artifact = Artifact::new(id, Kind::Request, format!("{body:#}\n")).secret_if(is_secret);
    job.plan.add(step(id, Action::HttpRequest { method: method.into(), url, artifact: Some(id.into()) }, why));
    job.keep(artifact);
}
