//! One kube-vip container, by its variables and flags.

use std::collections::BTreeMap;
use std::net::IpAddr;

use super::stated::Stated;
use crate::balancers::kube_vip::LeaseSeconds;
use crate::limits;
use crate::observe::kube_vip::{FLAGS, NAME, is_true};
use crate::observe::pod::{self, Pod};
use crate::order::IntoOrdered;
use crate::syntax::{Node, Span};
use crate::values::{Image, Scalar, Version};

pub struct KubeVip {
    pub image: Stated,
    pub pull_policy: Option<Stated>,
    /// Those that are not empty, with the flags under their variables' names.
    pub variables: BTreeMap<String, Stated>,
    /// Its `envFrom`, which may set any other variable.
    pub more_variables: Option<Span>,
    /// Before v0.4, the command `start` held the API's address with no `cp_enable`.
    pub has_old_command: bool,
    pub is_static_pod: bool,
    /// The kubeconfig on the host that it mounts.
    pub kubeconfig: Option<Stated>,
    /// If Cluster API writes the pod to new machines.
    pub machines: Option<Machines>,
    /// Whether anything else in the input deals with `super-admin.conf`.
    pub is_kubeconfig_switched: bool,
}

#[derive(Clone)]
pub struct Machines {
    /// Of Kubernetes, if it is known.
    pub version: Option<Version>,
    pub is_single: bool,
}

fn stated(node: &Node) -> Option<Stated> {
    Some(Stated { text: node.str()?.into(), span: node.span })
}

impl KubeVip {
    /// Those in a pod, or in a workload's pods.
    pub fn all_in(object: &Node) -> Vec<Self> {
        let spec = pod::spec(object);
        let read = |container: &Node| {
            let pod = Pod::read(spec, container, "").filter(|pod| pod.program == NAME)?;
            // Its cloud provider hands out Services' addresses, and holds none.
            (!pod.image.contains("cloud-provider")).then(|| Self::read(object, container, &pod))
        };
        spec.get("containers").items().iter().filter_map(read).take(limits::AUDITED_PARTS + 1).collect()
    }

    fn read(object: &Node, container: &Node, pod: &Pod) -> Self {
        let words = || ["command", "args"].into_iter().flat_map(|key| container.get(key).items());
        let flag = |(name, flag): (&str, &str)| {
            let span = words().find(|word| word.str().is_some_and(|word| word.starts_with(flag)))?.span;
            Some((name.to_owned(), Stated { text: pod.flag(flag)?.into(), span }))
        };
        let variable = |variable: &Node| {
            let name = variable.get("name");
            let looked_up = variable.get("valueFrom").is_map().then(|| Stated { text: "$".into(), span: name.span });
            Some((name.str()?.to_owned(), stated(variable.get("value")).or(looked_up)?))
        };
        let flags = FLAGS.into_iter().filter_map(flag);
        let volumes = pod::spec(object).get("volumes").items().iter().take(limits::AUDITED_PARTS);
        let mut paths = volumes.filter_map(|volume| stated(volume.at("hostPath.path")));
        Self {
            image: stated(container.get("image")).unwrap_or_default(),
            pull_policy: stated(container.get("imagePullPolicy")),
            variables: flags.chain(container.get("env").items().iter().filter_map(variable)).into_map(),
            more_variables: container.entry("envFrom").map(|entry| entry.key_span),
            has_old_command: words().any(|word| word.is("start")),
            is_static_pod: object.get("kind").is("Pod"),
            kubeconfig: paths.find(|path| path.text.ends_with("admin.conf")),
            machines: None,
            is_kubeconfig_switched: false,
        }
    }

    pub fn get(&self, name: &str) -> Option<&Stated> {
        self.variables.get(name)
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| is_true(&value.text))
    }

    /// Whether a switch is on, or may turn out to be.
    pub fn may_be_on(&self, name: &str) -> bool {
        self.get(name).map_or(self.more_variables.is_some(), |value| value.is_unknown() || is_true(&value.text))
    }

    pub fn serves_api(&self) -> bool {
        self.has_old_command || self.may_be_on("cp_enable")
    }

    pub fn address(&self) -> Option<&Stated> {
        self.get("address").or(self.get("vip_address"))
    }

    /// The first, if it has one of each family.
    pub fn vip(&self) -> Option<IpAddr> {
        IpAddr::parse(self.address()?.text.split(',').next()?.trim())
    }

    pub fn vips(&self) -> impl Iterator<Item = IpAddr> {
        self.address()
            .into_iter()
            .flat_map(|list| list.text.split(',').take(2))
            .filter_map(|it| IpAddr::parse(it.trim()))
    }

    pub fn placed_vips(&self) -> impl Iterator<Item = (IpAddr, Span)> {
        self.vips().filter_map(|vip| Some((vip, self.address()?.span)))
    }

    /// The first of the lease's times that is stated.
    pub fn stated_lease(&self) -> Option<&Stated> {
        ["vip_leaseduration", "vip_renewdeadline", "vip_retryperiod"].iter().find_map(|name| self.get(name))
    }

    pub fn tag(&self) -> Option<String> {
        Some(Image::parse(&self.image.text)?.tag()?.to_owned())
    }

    pub fn version(&self) -> Option<Version> {
        Version::parse(&self.tag()?)
    }

    /// An image of unknown version is taken to be a current one.
    pub fn is_at_least(&self, major: u32, minor: u32) -> bool {
        self.version().is_none_or(|version| version.is_at_least(major, minor))
    }

    /// Nothing if a part is not known.
    pub fn lease(&self) -> Option<LeaseSeconds> {
        let [duration, renew_deadline, retry_period] = if self.is_at_least(1, 1) { [15, 10, 2] } else { [5, 3, 1] };
        let seconds = |name, default| match self.get(name) {
            Some(value) => value.text.parse().ok(),
            None => self.more_variables.is_none().then_some(default),
        };
        Some(LeaseSeconds {
            duration: seconds("vip_leaseduration", duration)?,
            renew_deadline: seconds("vip_renewdeadline", renew_deadline)?,
            retry_period: seconds("vip_retryperiod", retry_period)?,
        })
    }
}
