//! Enough of the shell to tell a script that only serves kube-vip from one that does more.

use crate::spelling::lists;

/// Words that a command may follow.
const OPENERS: &str = "if then elif else ! { }";
/// Programs that change nothing unless their output is sent somewhere.
const READERS: &str = "fi [ [[ test grep echo printf cut sort head tr true :";

/// A program with its arguments, without their quotes.
#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    writes: bool,
}

/// Every command of a script, also those inside `$(…)`.
pub fn commands(script: &str) -> Vec<Command> {
    let (mut all, mut outer) = (Vec::new(), Vec::new());
    let (mut command, mut word, mut quote) = (Command::default(), String::new(), None);
    let mut letters = script.chars().chain(['\n']).peekable();
    while let Some(letter) = letters.next() {
        match (letter, quote) {
            (_, Some(open)) if letter == open => quote = None,
            (_, Some('\'')) => word.push(letter),
            ('\\', _) => word.extend(letters.next().filter(|next| *next != '\n')),
            ('$', _) if letters.next_if_eq(&'(').is_some() => {
                outer.push((std::mem::take(&mut command), std::mem::take(&mut word), quote.take()));
            }
            // What these run is not followed.
            ('`', _) => command.writes = true,
            (_, Some(_)) => word.push(letter),
            ('\'' | '"', _) => quote = Some(letter),
            ('#', _) if word.is_empty() => while letters.next_if(|next| *next != '\n').is_some() {},
            (' ' | '\t' | '\r' | '>' | '\n' | ';' | '&' | '|' | '(' | ')', _) => {
                let is_opener = command.words.is_empty() && lists(OPENERS, &word);
                command.words.extend(Some(std::mem::take(&mut word)).filter(|it| !it.is_empty() && !is_opener));
                command.writes |= letter == '>';
                if !matches!(letter, ' ' | '\t' | '\r' | '>') {
                    all.extend(Some(std::mem::take(&mut command)).filter(|it| !it.words.is_empty() || it.writes));
                }
                if let Some(resumed) = (letter == ')').then(|| outer.pop()).flatten() {
                    (command, word, quote) = resumed;
                }
            }
            _ => word.push(letter),
        }
    }
    // A quote or a bracket that never ends hides the rest.
    all.extend((quote.is_some() || !outer.is_empty()).then_some(Command { words: vec![script.into()], writes: true }));
    all
}

impl Command {
    fn program(&self) -> &str {
        self.words.first().map_or("", |path| path.rsplit('/').next().unwrap_or(path))
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.words.iter().any(|word| word.contains(text))
    }

    /// The variable that it sets, if that is all it does.
    pub fn assigned(&self) -> Option<&str> {
        let [word] = &self.words[..] else { return None };
        word.split_once('=')
            .map(|(name, _)| name)
            .filter(|name| name.chars().all(|it| it.is_alphanumeric() || it == '_'))
    }

    /// Whether it leaves the machine as it is.
    pub fn only_reads(&self) -> bool {
        let is_version = self.program() == "kubeadm" && self.words.get(1).is_some_and(|word| word == "version");
        !self.writes && (is_version || self.assigned().is_some() || lists(READERS, self.program()))
    }

    /// Whether it bears only on the script that it is in. Cluster API makes one script of all commands.
    pub fn steers_script(&self) -> bool {
        !self.writes && lists("set exit", self.program())
    }

    /// Whether it only changes a manifest from one of kubeadm's two kubeconfigs to the other.
    pub fn switches_kubeconfig(&self, manifest: &str) -> bool {
        let operands: Vec<_> = self.words.iter().skip(1).filter(|word| !word.starts_with('-')).collect();
        let [expression, file] = operands[..] else { return false };
        let is_switch = expression.contains("super-admin") && !expression.contains([';', '\n']);
        self.program() == "sed" && !self.writes && is_switch && file == manifest
    }

    /// Whether it only runs a script, or makes it executable.
    pub fn runs(&self, script: &str) -> bool {
        let Some((last, before)) = self.words.split_last() else { return false };
        let is_runner =
            |word: &String| lists("sudo sh bash", word.rsplit('/').next().unwrap_or(word)) || word.starts_with('-');
        !self.writes && last == script && (self.program() == "chmod" || before.iter().all(is_runner))
    }
}
