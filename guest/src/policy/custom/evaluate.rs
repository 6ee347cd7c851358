//! Runs the user's rules. They share one context, and one budget of fuel, which is minijinja's count of instructions.

use minijinja::{Environment, Value};

use super::{compile, fields};
use crate::document::{CustomRule, RuleSubject, Text};
use crate::findings::{Finding, Findings, Severity};
use crate::limits;
use crate::model::{Cluster, Host};
use crate::policy::severity;
use crate::syntax::Span;
use crate::templates::fault::{Fault, one_line};
use crate::templates::{self, environment};
use crate::words::quoted;

/// Starting an evaluation is work that minijinja does not count.
const FUEL_OF_A_START: u64 = 10;
/// A finding stays in memory, and is printed.
const FUEL_OF_A_FINDING: u64 = 500;
const MESSAGE_BYTES: usize = 64 << 10;

pub struct Evaluator<'c> {
    cluster: &'c Cluster<'c>,
    cluster_value: Value,
    hosts_value: Value,
    templates_value: Value,
    environment: Environment<'static>,
    /// `None` once a rule has been refused for wanting too much. Later rules are then only compiled.
    fuel_left: Option<u64>,
}

/// A fault, and the field of the rule that has it.
type Failure = (&'static str, Fault);

impl<'c> Evaluator<'c> {
    pub fn new(cluster: &'c Cluster<'c>) -> Self {
        let mut environment = environment::for_rules();
        environment.set_fuel(Some(limits::fuel_of_an_evaluation(cluster.hosts.len())));
        let texts = cluster.document.custom_rules().iter().flat_map(CustomRule::texts);
        Self {
            cluster,
            cluster_value: fields::cluster(cluster),
            hosts_value: fields::hosts(cluster, texts.map(|(_, text)| text.0)).into(),
            templates_value: fields::templates(cluster),
            environment,
            fuel_left: Some(limits::fuel_of_all_rules(cluster.hosts.len())),
        }
    }

    pub fn apply(&mut self, rule: &CustomRule, path: &str, findings: &mut Findings) {
        let is_for_hosts = rule.subject == Some(RuleSubject::Host);
        let sample = self.variables(is_for_hosts.then_some(0));
        self.environment.clear_templates();
        let compile = |(field, text): (_, Text)| {
            Some((field, compile::add(&mut self.environment, field, text.0, &sample).err()?))
        };
        let mut failures: Vec<Failure> = rule.texts().filter_map(compile).collect();
        let mut failed_on = None;

        if failures.is_empty() && self.fuel_left.is_some() && !severity::is_off(self.cluster, code(rule)) {
            let result = match is_for_hosts {
                true => self.apply_to_hosts(rule, &mut failed_on, findings),
                false => self.apply_to_cluster(rule, findings),
            };
            failures.extend(result.err());
            if failures.iter().any(|(_, fault)| fault.over_limit) {
                self.fuel_left = None;
            }
        }
        for (field, fault) in failures {
            let (_, text) = rule.texts().find(|(name, _)| *name == field).expect("only a stated field can fail");
            let on_host = failed_on.map_or(String::new(), |host: &Host| format!(" on {}", host.name));
            let subject = format!("`{field}` of the rule `{}`{on_host}", code(rule));
            findings.add(fault.finding(format!("{path}.{field}"), &subject, text, self.cluster.sources));
        }
    }

    /// `host` is an index into `hosts`.
    fn variables(&self, host: Option<usize>) -> Vec<(&'static str, Value)> {
        let host = host.map(|index| ("host", self.hosts_value.get_item_by_index(index).unwrap_or_default()));
        let shared =
            [("cluster", &self.cluster_value), ("hosts", &self.hosts_value), ("templates", &self.templates_value)];
        shared.into_iter().map(|(name, value)| (name, value.clone())).chain(host).collect()
    }

    fn apply_to_cluster(&mut self, rule: &CustomRule, findings: &mut Findings) -> Result<(), Failure> {
        let context = Value::from_pairs(self.variables(None));
        if self.is_broken(rule, &context)? {
            let is_about_templates = rule.assert.is_some_and(|text| text.0.contains("templates"));
            let path = if is_about_templates { "templates" } else { "cluster" };
            findings.add(self.finding(rule, &context, path.into(), "the cluster")?);
        }
        Ok(())
    }

    fn apply_to_hosts(
        &mut self,
        rule: &CustomRule,
        current: &mut Option<&'c Host<'c>>,
        findings: &mut Findings,
    ) -> Result<(), Failure> {
        for (index, host) in self.cluster.present().enumerate() {
            *current = Some(host);
            let context = Value::from_pairs(self.variables(Some(index)));
            let hosts = std::slice::from_ref(host.name);
            if self.is_broken(rule, &context)?
                && !findings.count_if_full(code(rule).to_owned().into(), level(rule), hosts)
            {
                findings.add(self.finding(rule, &context, host.path(""), host.name)?.host(host.name));
            }
        }
        Ok(())
    }

    fn is_broken(&mut self, rule: &CustomRule, context: &Value) -> Result<bool, Failure> {
        let applies = rule.when.is_none() || !self.run(rule, "when", context)?.is_empty();
        Ok(applies && self.run(rule, "assert", context)?.is_empty())
    }

    fn finding(&mut self, rule: &CustomRule, context: &Value, path: String, subject: &str) -> Result<Finding, Failure> {
        self.spend(FUEL_OF_A_FINDING).map_err(|fault| ("assert", fault))?;
        let mut say = |field, is_stated: bool| match is_stated {
            true => self.run(rule, field, context).map(|text| Some(one_line(&text)).filter(|line| !line.is_empty())),
            false => Ok(None),
        };
        let (message, hint) = (say("message", rule.message.is_some())?, say("hint", rule.hint.is_some())?);
        let assertion = || quoted(&one_line(rule.assert.map_or("", |text| text.0)));
        let message = message.unwrap_or_else(|| format!("{subject} breaks the rule `{}`", code(rule)));
        Ok(finding(rule, path, message, hint.unwrap_or_else(|| format!("Your policy requires {}.", assertion()))))
    }

    fn run(&mut self, rule: &CustomRule, field: &'static str, context: &Value) -> Result<String, Failure> {
        let result = templates::run(&self.environment, field, context, MESSAGE_BYTES).map_err(|error| {
            let text = rule.texts().find(|(name, _)| *name == field).map_or("", |(_, text)| text.0);
            Fault::of(&error, text)
        });
        // minijinja does not say how much fuel a failed run used, so it is charged the most that it could have used.
        let fuel = result.as_ref().map_or(self.environment.fuel().unwrap_or_default(), |(_, fuel)| *fuel);
        let paid = self.spend(FUEL_OF_A_START + fuel);
        result.and_then(|(text, _)| paid.map(|()| text)).map_err(|fault| (field, fault))
    }

    fn spend(&mut self, fuel: u64) -> Result<(), Fault> {
        self.fuel_left = self.fuel_left.and_then(|left| left.checked_sub(fuel));
        let hint = "A rule for each host should not go through `hosts`. Write it as one rule for the cluster.";
        self.fuel_left.map(drop).ok_or_else(|| Fault::limit("the rules together run out of fuel", hint))
    }
}

fn code<'r>(rule: &'r CustomRule) -> &'r str {
    rule.code.as_deref().unwrap_or_default()
}

fn level(rule: &CustomRule) -> Severity {
    rule.severity.unwrap_or(Severity::Error)
}

fn finding(rule: &CustomRule, path: String, message: String, hint: String) -> Finding {
    Finding {
        code: code(rule).to_owned().into(),
        severity: level(rule),
        path,
        message,
        hint,
        hosts: Vec::new(),
        span: Span::NONE,
        cluster: None,
        invalidates: None,
    }
}
