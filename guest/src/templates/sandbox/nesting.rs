//! Bounds the depth of a syntax tree from its tokens. The parser bounds only brackets and tags, but `a + a + a` and
//! `elif` after `elif` are nested too.

use minijinja::machinery::{Token, tokenize};

use super::{Fault, syntax};
use crate::limits::{EXPRESSION_DEPTH, EXPRESSION_LENGTH};

/// An open bracket, or the tag itself. No item in it is deeper than it has tokens.
#[derive(Default)]
struct Level {
    item: usize,
    longest_item: usize,
}

pub fn check(text: &str, is_expression: bool) -> Result<(), Fault> {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut branches, mut outer_branches) = (0, Vec::new());
    let mut starts_tag = false;
    // The parser stops at the same error, and reports it.
    for (token, span) in tokenize(text, is_expression, syntax()).map_while(Result::ok) {
        match token {
            Token::Ident("if") if starts_tag => outer_branches.push(branches),
            Token::Ident("elif") if starts_tag => branches += 1,
            Token::Ident("endif") if starts_tag => branches = outer_branches.pop().unwrap_or_default(),
            Token::BlockStart | Token::VariableStart => (level, outer) = (Level::default(), Vec::new()),
            Token::ParenOpen | Token::BracketOpen | Token::BraceOpen => outer.push(std::mem::take(&mut level)),
            Token::ParenClose | Token::BracketClose | Token::BraceClose => {
                let inner = std::mem::replace(&mut level, outer.pop().unwrap_or_default());
                level.item += 1 + inner.item.max(inner.longest_item);
            }
            Token::Comma => level = Level { item: 0, longest_item: level.longest_item.max(level.item) },
            _ => level.item += 1,
        }
        starts_tag = matches!(token, Token::BlockStart);
        // The parser goes down before it knows whether a bracket will be closed.
        let length = level.item + outer.iter().map(|open| open.item).sum::<usize>();
        let excess = if outer.len() > EXPRESSION_DEPTH {
            format!("brackets are nested more than {EXPRESSION_DEPTH} deep")
        } else if length > EXPRESSION_LENGTH {
            format!("an expression has more than {EXPRESSION_LENGTH} names and operators in a row")
        } else if branches > EXPRESSION_LENGTH {
            format!("there are more than {EXPRESSION_LENGTH} `elif`s in a row")
        } else {
            continue;
        };
        return Err(Fault::limit(excess, "Split it up, or look the value up in a list.").at(span.start_offset as usize));
    }
    Ok(())
}
