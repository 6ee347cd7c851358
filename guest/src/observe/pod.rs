//! The containers of a pod, or of a workload's pods.

use std::collections::BTreeMap;

use crate::order::IntoOrdered;
use crate::state::installed::Place;
use crate::syntax::{self, Budget, Node, Span};

/// The programs that a balancer's pod may run.
const PROGRAMS: [&str; 4] = ["kube-vip", "keepalived", "haproxy", "nginx"];
/// Makes a node's span one more than its offset in the text.
pub const ORIGIN: Span = Span { start: 1, end: 1 };

/// One container that runs a balancer's program.
pub struct Pod {
    pub program: &'static str,
    pub container: String,
    pub image: String,
    /// Its command and arguments.
    words: Vec<String>,
    /// The variables that have a value of their own.
    pub variables: BTreeMap<String, (String, Place)>,
    /// Each path in the container, and that path on the host. A volume that is not mounted has an empty first part.
    pub mounts: Vec<(String, String)>,
}

/// The objects in a manifest, or none if it does not parse.
pub fn objects(text: &str) -> Vec<Node<'_>> {
    let bare = text.trim_start_matches('\u{feff}');
    let origin = ORIGIN.slice(text.len() - bare.len(), text.len());
    let documents = syntax::parse(bare, origin, &mut Budget::default()).unwrap_or_default();
    documents
        .into_iter()
        .flat_map(
            |document| {
                if document.get("kind").is("List") { document.get("items").items().to_vec() } else { vec![document] }
            },
        )
        .collect()
}

/// The `spec` of a pod, or of a workload's pods.
pub fn spec<'n, 'a>(object: &'n Node<'a>) -> &'n Node<'a> {
    object.at("spec.template.spec").or(object.get("spec"))
}

/// Those of every container in a manifest.
pub fn images(text: &str) -> Vec<String> {
    let objects = objects(text);
    let lists = objects.iter().flat_map(|object| ["initContainers", "containers"].map(|key| spec(object).get(key)));
    lists.flat_map(Node::items).filter_map(|container| container.get("image").parsed()).collect()
}

fn named_by(text: &str) -> Option<&'static str> {
    PROGRAMS.into_iter().find(|program| text.contains(program))
}

impl Pod {
    /// `path` is the manifest's.
    pub fn all_in(object: &Node, path: &str) -> Vec<Self> {
        let spec = spec(object);
        spec.get("containers").items().iter().filter_map(|container| Self::read(spec, container, path)).collect()
    }

    /// Stands for a manifest that is named after a program, and in which no container can be found.
    pub fn by_file_name(path: &str) -> Option<Self> {
        let (name, _) = path.rsplit('/').next()?.split_once('.')?;
        let (program, container) = (named_by(name)?, name.into());
        Some(Self {
            program,
            container,
            image: String::new(),
            words: Vec::new(),
            variables: BTreeMap::new(),
            mounts: Vec::new(),
        })
    }

    pub fn read(spec: &Node, container: &Node, path: &str) -> Option<Self> {
        let (image, name) = (container.get("image").str()?, container.get("name").str().unwrap_or_default());
        let image_name = image.rsplit('/').next().unwrap_or(image);
        let variable = |variable: &Node| {
            let value = variable.get("value");
            // kubelet reads `$$` as one dollar sign.
            let (text, offset) = (value.str()?.replace("$$", "$"), value.span.start.saturating_sub(ORIGIN.start));
            Some((variable.get("name").str()?.into(), (text, Place::new(path, offset as usize))))
        };
        let mount = |volume: &Node| {
            let outside = volume.at("hostPath.path").str()?;
            let is_its = |mount: &&Node| mount.get("name").str() == volume.get("name").str();
            let inside = container
                .get("volumeMounts")
                .items()
                .iter()
                .find(is_its)
                .and_then(|mount| mount.get("mountPath").str());
            Some((inside.unwrap_or_default().into(), outside.into()))
        };
        let words = ["command", "args"].into_iter().flat_map(|key| container.get(key).items()).filter_map(Node::str);
        Some(Self {
            program: named_by(name).filter(|program| *program == name).or(named_by(image_name)).or(named_by(name))?,
            container: name.into(),
            image: image.into(),
            words: words.map(String::from).collect(),
            variables: container.get("env").items().iter().filter_map(variable).into_map(),
            mounts: spec.get("volumes").items().iter().take(64).filter_map(mount).collect(),
        })
    }

    /// The value of a flag. One that has none is a switch, and gives `true`.
    pub fn flag(&self, flag: &str) -> Option<&str> {
        self.words.iter().enumerate().find_map(|(at, word)| match word.strip_prefix(flag)? {
            "" => Some(self.words.get(at + 1).filter(|next| !next.starts_with('-')).map_or("true", |next| next)),
            rest => rest.strip_prefix('='),
        })
    }
}
