//! The static pod of a node's own proxy, and the steps that start and change it.

use serde_json::json;

use crate::balancers::footprint::{Footprint, rivals};
use crate::balancers::proxy::config::{self, Site};
use crate::balancers::proxy::route::Route;
use crate::findings::Findings;
use crate::findings::input::invalid_template;
use crate::job::Job;
use crate::model::{Cluster, Local, names_of};
use crate::plan;
use crate::state::installed::{Program, Runner};
use crate::state::{Action, Artifact, Condition, Container, Fact, Phase, Purpose, Step};
use crate::syntax::{self, Budget, Span};
use crate::values::{HostSet, Mode};

impl Local<'_> {
    pub(super) fn config_dir(&self) -> String {
        let default = || format!("/etc/fairlead/{}", self.tuning.program.name());
        self.config_dir.map_or_else(default, |dir| dir.trim_end_matches('/').into())
    }

    fn config_path(&self) -> String {
        format!("{}/{}", self.config_dir(), self.tuning.program.config_name())
    }

    fn spare_path(&self, cluster: &Cluster) -> String {
        format!("{}/{}-spare.yaml", cluster.static_pod_dir(), self.tuning.program.name())
    }

    pub fn footprint(&self, footprint: &mut Footprint) {
        footprint.static_pod(self.tuning.program.name(), false);
        footprint.file(self.spare_path(footprint.cluster), Purpose::StaticPod);
        footprint.file(self.config_path(), Purpose::ProxyConfig);
    }

    pub(super) fn install(&self, job: &mut Job, hosts: &HostSet, site: Site) {
        if hosts.is_empty() {
            return;
        }
        let (cluster, program) = (job.cluster, self.tuning.program.name());
        let name = match site {
            _ if cluster.has_proxy_beside => format!("local-{program}"),
            Site::Loopback => program.into(),
            _ => format!("control-plane-{program}"),
        };
        let mut routes = vec![Route::api(cluster, &self.tuning, cluster.local_port())];
        routes.extend(Route::supervisor(cluster).filter(|_| site == Site::Loopback));
        routes.extend(Route::listeners(cluster, &self.tuning));
        let rendered = config::render(job, &self.tuning, site, &routes, self.health_port);
        let starts_as_root = rendered.starts_as_root;
        let config =
            job.file(format!("{name}-config"), Purpose::ProxyConfig, hosts, self.config_path(), rendered.text.clone());

        let image = self.tuning.image_in(cluster);
        let context = json!({
            "program": program,
            "mountPath": self.tuning.program.config_dir_in_image(),
            "image": image,
            "checksum": config.sha256,
            "configDir": self.config_dir(),
            "healthPort": self.health_port,
            "startsAsRoot": starts_as_root,
        });
        let (manifest, container) = job.static_pod(program, context);
        if starts_as_root && cluster.document.templates.is_some() {
            require_root(&manifest, job.findings);
        }
        let pod_path = format!("{}/{program}.yaml", cluster.static_pod_dir());
        let pod =
            job.file(format!("{name}-pod"), Purpose::StaticPod, hosts, &pod_path, manifest).with_container(program);
        let runner = Runner::StaticPod { manifest: pod_path, container: program.into(), image: image.clone() };
        let listeners = rendered.listeners.clone();
        job.installed.add(
            hosts,
            Fact::Program(Program {
                listeners,
                shares_ports: container.manifest_id.is_some(),
                ..Program::new(program, runner)
            }),
        );

        let step = |id: String, action, why| Step::new(id, Phase::Joined, hosts, action, why);
        let make_dir = Action::MakeDir { path: self.config_dir(), mode: Mode::EXECUTABLE };
        let why = "The proxy does not run as root, and must be able to read it.";
        let make_dir = step(format!("make-{name}-dir"), make_dir, why);
        let write_config = Step::write(Phase::Joined, &config, "Lists every control-plane host.");
        let write_pod = write_pod(&pod);
        // `kubeadm init` dials the endpoint, so the first server needs its proxy from the start.
        let first = names_of(cluster.init_host().filter(|_| site == Site::ControlPlanePod));
        [&make_dir, &write_config, &write_pod]
            .iter()
            .for_each(|step| job.plan.add(step.before_joining(cluster, &first)));

        let written = [write_config.id.clone(), write_pod.id.clone()];
        let paths = rivals(cluster, program).into_iter().map(|(manifest, _)| manifest).collect();
        let why = "Two pods would share the port, and one of them would not be looked after.";
        job.plan.add(step(format!("check-{name}-rivals"), Action::CheckNoRival { paths }, why));
        let why = "It could not start on a port that is taken.";
        job.plan.add(step(format!("check-{name}-ports"), rendered.ports_are_free(None), why));
        // A user's pod that carries the config's checksum is replaced with each config.
        let reloads = !pod.content.contains(&config.sha256);
        let why = "With the image at hand, replacing the pod takes seconds.";
        job.plan.add(step(format!("pull-{name}-image"), Action::PullImage { image }, why));
        if reloads {
            let check = Action::CheckProxyConfig {
                artifact: config.id.clone(),
                path: self.config_path(),
                mode: config.mode.unwrap_or(Mode::PRIVATE),
                mount_path: self.tuning.program.config_dir_in_image().into(),
                container: container.clone(),
            };
            job.plan.add(step(
                format!("check-{name}-config"),
                check,
                "After a reboot, it could not start on a bad one.",
            ));
        }
        job.plan.add(make_dir);
        job.plan.add(write_config);
        if reloads {
            let reload = rendered.reload(container.clone(), &routes, self.health_port);
            let why = "A new pod would leave the node without the API for many seconds.";
            job.plan
                .add(step(format!("reload-{name}"), reload, why).if_changed(&written[..1]).or_restore(&written[..1]));
        }
        self.replace_pod(job, &name, &pod, container, &written[0]);
        let why = "The new config must be the one that runs, or the old files come back.";
        job.plan.add(step(format!("wait-for-{name}"), rendered.test(self.health_port), why).or_restore(&written));
        if let Some(route) = plan::Route::of_nodes(&job.installed.cluster) {
            let test = route.test(&job.installed.cluster);
            let why = "The API must answer through it, or the old files come back.";
            job.plan.add(step(format!("verify-{name}"), test, why).if_changed(&written).or_restore(&written));
        }
        job.own(config);
        job.own(pod);
    }

    /// Writes the manifest, while a spare pod serves.
    fn replace_pod(&self, job: &mut Job, name: &str, pod: &Artifact, container: Container, write_config: &str) {
        let write = write_pod(pod);
        if container.manifest_id.is_none() {
            return job.plan.add(write);
        }
        let step = |id: String, action, why| Step::new(id, Phase::Joined, &pod.hosts, action, why);
        let (spare_path, spare) = (self.spare_path(job.cluster), format!("{}-spare", container.name));
        let (started, written) = (format!("start-spare-{name}"), write.id.clone());
        let start = Action::StartSpareProxy {
            artifact: pod.id.clone(),
            path: pod.path.clone().unwrap_or_default(),
            spare_path: spare_path.clone(),
            mode: pod.mode.unwrap_or(Mode::PRIVATE),
            container: container.clone(),
        };
        let why = "kubelet ends the old pod before it starts the new one.";
        job.plan.add(step(started.clone(), start, why).or_restore(&[write_config, &started]));
        job.plan.add(write);

        let is_new = Action::Wait(Condition::ContainerRunning { container, seconds: 1 });
        let why = "Until kubelet has replaced the old pod, that one would answer the tests.";
        let wait = step(format!("wait-for-{name}-pod"), is_new, why).if_changed(&[&written]);
        job.plan.add(wait.or_restore(&[write_config, &started, &written]));

        let remove = Action::RemoveFile { path: spare_path };
        job.plan.add(step(format!("remove-spare-{name}"), remove, "The new pod serves.").if_changed(&[&started]));
        let is_gone = Action::Wait(Condition::ContainerStopped { container: spare });
        let why = "It would answer the tests.";
        job.plan.add(step(format!("wait-for-spare-{name}-to-stop"), is_gone, why).if_changed(&[&started]));
    }
}

fn write_pod(pod: &Artifact) -> Step {
    Step::write(Phase::Joined, pod, "kubelet starts the proxy from it.")
}

/// The image's own user could neither bind a low port nor read a secret config.
fn require_root(manifest: &str, findings: &mut Findings) {
    for pod in syntax::parse(manifest, Span::NONE, &mut Budget::default()).unwrap_or_default() {
        let own = pod.at("spec.containers").items().first().map(|container| container.at("securityContext.runAsUser"));
        let shared = pod.at("spec.securityContext.runAsUser");
        if !own.unwrap_or(shared).or(shared).is("0") {
            let message =
                "haproxy must start as root, for a low port or a config with a password, and this pod does not";
            let hint = "Keep the built-in `securityContext`: extend `haproxy.yaml`, and call `super()` in `container`.";
            findings.add(invalid_template::RULE.finding("templates", message, hint));
        }
    }
}
