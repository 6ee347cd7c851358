//! One walk over a syntax tree: the names that it mentions, and the places where it uses a value.

use minijinja::machinery::ast::{BinOpKind, Call, CallArg, Expr, Macro, Stmt};

use super::meter::{TEXT, WHOLE};
use crate::order::Order;
use crate::templates::built_in;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A variable that is read or called.
    Variable,
    /// A variable that the template sets.
    Local,
    Attribute,
    Filter,
    Test,
    /// A block that is not inside another.
    Block,
    InnerBlock,
    Parent,
    /// A template that is included or imported.
    Part,
    /// Output that is in no block.
    LooseText,
}

pub struct Mention<'t> {
    pub role: Role,
    pub name: &'t str,
    pub offset: usize,
    /// For an attribute: the variable and the attributes before it, if nothing else comes between.
    pub owner: Vec<&'t str>,
}

#[derive(Clone, Copy)]
enum Insertion {
    Open,
    Close,
    Filter(&'static str),
    BuiltInPrefix,
}

#[derive(Default)]
pub struct Outline<'t> {
    text: &'t str,
    mentions: Vec<Mention<'t>>,
    insertions: Vec<(u32, Insertion)>,
    is_in_block: bool,
}

impl<'t> Outline<'t> {
    pub fn of_template(text: &'t str, tree: &Stmt<'t>) -> Self {
        let mut outline = Self { text, ..Self::default() };
        outline.statement(tree);
        outline
    }

    pub fn of_expression(text: &'t str, tree: &Expr<'t>) -> Self {
        let mut outline = Self { text, ..Self::default() };
        outline.value(tree);
        outline
    }

    pub fn mentions(&self, role: Role) -> impl Iterator<Item = &Mention<'t>> {
        self.mentions.iter().filter(move |mention| mention.role == role)
    }

    /// The templates that it extends, includes or imports.
    pub fn templates(&self) -> impl Iterator<Item = &Mention<'t>> {
        self.mentions(Role::Parent).chain(self.mentions(Role::Part))
    }

    /// Makes a template's own name mean the built-in one. minijinja looks for cycles before it asks what a name means.
    pub fn redirect(&mut self, own_name: &str) {
        let offsets: Vec<_> = self.templates().filter(|used| used.name == own_name).map(|used| used.offset).collect();
        self.insertions.extend(offsets.into_iter().map(|offset| (offset as u32, Insertion::BuiltInPrefix)));
    }

    /// The text with each value that it uses weighed. Its lines keep their numbers.
    pub fn metered(&self) -> String {
        let mut insertions = self.insertions.clone();
        insertions.order_by_key(|(offset, _)| *offset);
        let (mut metered, mut copied) = (String::new(), 0);
        for (offset, insertion) in insertions {
            metered += &self.text[copied..offset as usize];
            copied = offset as usize;
            match insertion {
                Insertion::Open => metered.push('('),
                Insertion::Close => metered.push(')'),
                Insertion::BuiltInPrefix => metered += built_in::PREFIX,
                Insertion::Filter(name) => metered.extend(["|", name, " "]),
            }
        }
        metered + &self.text[copied..]
    }

    fn mention(&mut self, role: Role, name: &'t str) {
        self.mentions.push(Mention { role, name, offset: self.offset_of(name), owner: Vec::new() });
    }

    /// The tree's names are slices of the text.
    fn offset_of(&self, name: &str) -> usize {
        name.as_ptr().addr().saturating_sub(self.text.as_ptr().addr()).min(self.text.len())
    }

    fn statements(&mut self, statements: &[Stmt<'t>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    /// A body whose output is not loose even if it is in no block.
    fn enclosed(&mut self, body: &[Stmt<'t>]) {
        let was_in_block = std::mem::replace(&mut self.is_in_block, true);
        self.statements(body);
        self.is_in_block = was_in_block;
    }

    fn statement(&mut self, statement: &Stmt<'t>) {
        match statement {
            Stmt::Template(template) => self.statements(&template.children),
            Stmt::EmitRaw(text) if self.is_in_block || text.raw.trim().is_empty() => {}
            Stmt::EmitRaw(text) => self.mention(Role::LooseText, text.raw.trim()),
            Stmt::EmitExpr(emit) => self.value(&emit.expr),
            Stmt::ForLoop(each) => {
                self.target(&each.target);
                self.values([&each.iter].into_iter().chain(&each.filter_expr));
                self.statements(&each.body);
                self.statements(&each.else_body);
            }
            Stmt::IfCond(branch) => {
                self.value(&branch.expr);
                self.statements(&branch.true_body);
                self.statements(&branch.false_body);
            }
            Stmt::WithBlock(with) => {
                for (target, value) in &with.assignments {
                    self.target(target);
                    self.value(value);
                }
                self.statements(&with.body);
            }
            Stmt::Set(set) => {
                self.target(&set.target);
                self.value(&set.expr);
            }
            Stmt::SetBlock(set) => {
                self.target(&set.target);
                self.values(&set.filter);
                self.enclosed(&set.body);
            }
            Stmt::AutoEscape(escape) => {
                self.value(&escape.enabled);
                self.statements(&escape.body);
            }
            Stmt::FilterBlock(filtered) => {
                self.value(&filtered.filter);
                self.statements(&filtered.body);
            }
            Stmt::Block(block) => {
                self.mention(if self.is_in_block { Role::InnerBlock } else { Role::Block }, block.name);
                self.enclosed(&block.body);
            }
            Stmt::Extends(extends) => self.template_name(Role::Parent, &extends.name),
            Stmt::Include(include) if include.ignore_missing => self.value(&include.name),
            Stmt::Include(include) => self.template_name(Role::Part, &include.name),
            Stmt::Import(import) => {
                self.template_name(Role::Part, &import.expr);
                self.target(&import.name);
            }
            Stmt::FromImport(import) => {
                self.template_name(Role::Part, &import.expr);
                import.names.iter().for_each(|(name, alias)| self.target(alias.as_ref().unwrap_or(name)));
            }
            Stmt::Macro(declaration) => self.declaration(declaration),
            Stmt::CallBlock(block) => {
                self.call(&block.call);
                self.declaration(&block.macro_decl);
            }
            Stmt::Do(statement) => self.call(&statement.call),
        }
    }

    fn template_name(&mut self, role: Role, name: &Expr<'t>) {
        let span = name.span();
        match name {
            Expr::Const(_) => {
                self.mention(
                    role,
                    self.text[span.start_offset as usize..span.end_offset as usize].trim_matches(['"', '\'']),
                );
            }
            computed => self.value(computed),
        }
    }

    fn declaration(&mut self, declaration: &Macro<'t>) {
        self.mention(Role::Local, declaration.name);
        declaration.args.iter().for_each(|argument| self.target(argument));
        self.values(&declaration.defaults);
        self.enclosed(&declaration.body);
    }

    fn target(&mut self, target: &Expr<'t>) {
        match target {
            Expr::Var(variable) => self.mention(Role::Local, variable.id),
            Expr::List(list) => list.items.iter().for_each(|item| self.target(item)),
            Expr::Tuple(tuple) => tuple.items.iter().for_each(|item| self.target(item)),
            _ => {}
        }
    }

    fn values<'e>(&mut self, values: impl IntoIterator<Item = &'e Expr<'t>>)
    where
        't: 'e,
    {
        values.into_iter().for_each(|value| self.value(value));
    }

    /// An expression whose result is used. A literal or an operator is no larger than its parts, which are weighed.
    fn value(&mut self, expression: &Expr<'t>) {
        self.parts(expression);
        if matches!(expression, Expr::Var(_) | Expr::GetAttr(_) | Expr::GetItem(_) | Expr::Slice(_)) {
            self.insert_after(expression, Insertion::Filter(WHOLE));
        }
    }

    fn parts(&mut self, expression: &Expr<'t>) {
        match expression {
            Expr::Const(_) => {}
            Expr::Var(variable) => self.mention(Role::Variable, variable.id),
            Expr::GetAttr(attribute) => {
                self.parts(&attribute.expr);
                let (name, owner) = (attribute.name, dotted(&attribute.expr).unwrap_or_default());
                self.mentions.push(Mention { role: Role::Attribute, name, offset: self.offset_of(name), owner });
            }
            Expr::GetItem(item) => {
                self.indexed(&item.expr);
                self.value(&item.subscript_expr);
            }
            Expr::Slice(slice) => {
                self.indexed(&slice.expr);
                self.values([&slice.start, &slice.stop, &slice.step].into_iter().flatten());
            }
            Expr::UnaryOp(operation) => self.value(&operation.expr),
            Expr::BinOp(operation) => {
                self.values([&operation.left, &operation.right]);
                if matches!(operation.op, BinOpKind::Mul) {
                    self.bracket(operation.span().start_offset, expression);
                    self.insert_after(expression, Insertion::Filter(WHOLE));
                }
            }
            Expr::Compare(chain) => self.values(chain.ops.iter().map(|link| &link.expr).chain([&chain.expr])),
            Expr::IfExpr(choice) => {
                self.values([&choice.test_expr, &choice.true_expr].into_iter().chain(&choice.false_expr));
            }
            Expr::Filter(filter) => {
                self.mention(Role::Filter, filter.name);
                match (&filter.expr, filter.name) {
                    // So that a rule may count the hosts once for each host.
                    (Some(input), "length" | "count") => self.parts(input),
                    (input, _) => self.values(input),
                }
                self.values(filter.args.iter().map(argument));
                self.insert_after(expression, Insertion::Filter(WHOLE));
            }
            Expr::Test(test) => {
                self.mention(Role::Test, test.name);
                self.value(&test.expr);
                for value in test.args.iter().map(argument) {
                    self.value(value);
                    // In `a is eq b`, a filter after `b` would apply to the test's result.
                    if let Some(start) = start_of_lookup(value)
                        && value.span().end_offset == test.span().end_offset
                    {
                        self.bracket(start, value);
                    }
                }
            }
            Expr::Call(call) => self.call(call),
            Expr::List(list) => self.values(&list.items),
            Expr::Tuple(tuple) => self.values(&tuple.items),
            Expr::Map(map) => self.values(map.keys.iter().chain(&map.values)),
        }
    }

    fn call(&mut self, call: &Call<'t>) {
        self.parts(&call.expr);
        self.values(call.args.iter().map(argument));
    }

    fn indexed(&mut self, expression: &Expr<'t>) {
        self.parts(expression);
        if let Some(start) = start_of_lookup(expression) {
            self.insert_after(expression, Insertion::Filter(TEXT));
            self.bracket(start, expression);
        }
    }

    fn bracket(&mut self, start: u32, expression: &Expr) {
        self.insertions.push((start, Insertion::Open));
        self.insert_after(expression, Insertion::Close);
    }

    fn insert_after(&mut self, expression: &Expr, insertion: Insertion) {
        self.insertions.push((expression.span().end_offset, insertion));
    }
}

fn argument<'e, 't>(argument: &'e CallArg<'t>) -> &'e Expr<'t> {
    let (CallArg::Pos(value) | CallArg::Kwarg(_, value) | CallArg::PosSplat(value) | CallArg::KwargSplat(value)) =
        argument;
    value
}

/// Where `a.b[0].c` starts. The tree's own spans leave out the first parts.
fn start_of_lookup(expression: &Expr) -> Option<u32> {
    match expression {
        Expr::Var(variable) => Some(variable.span().start_offset),
        Expr::GetAttr(attribute) => start_of_lookup(&attribute.expr),
        Expr::GetItem(item) => start_of_lookup(&item.expr),
        Expr::Slice(slice) => start_of_lookup(&slice.expr),
        _ => None,
    }
}

fn dotted<'t>(expression: &Expr<'t>) -> Option<Vec<&'t str>> {
    match expression {
        Expr::Var(variable) => Some(vec![variable.id]),
        Expr::GetAttr(attribute) => Some([dotted(&attribute.expr)?, vec![attribute.name]].concat()),
        _ => None,
    }
}
