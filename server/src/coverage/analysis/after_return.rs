//! Breakpoints for a statement that directly follows a `return`, as in minified code.
//!
//! V8 gives a `return` the position at which it ends. That is also where the next statement starts, and a breakpoint
//! there is hit by the `return` alone. So the statement is observed by what it leads to.

use std::ops::Range;

use tree_sitter::Node;

use super::syntax::{Syntax, entry, is_function, next_statement, sure_call};

/// A hit of any of the places shows that the code ran.
#[derive(Default)]
pub(super) struct StandIns {
    pub places: Vec<Range<usize>>,
    /// The code can also run with no hit.
    pub has_gap: bool,
}

impl Syntax {
    /// `place` itself, unless it follows a `return`.
    pub fn stand_ins(&self, place: Range<usize>) -> StandIns {
        let Some(statement) = self.statement_after_return(place.start) else {
            return StandIns { places: vec![place], has_gap: false };
        };
        let (mut found, mut pending) = (StandIns::default(), vec![statement]);
        while let Some(statement) = pending.pop() {
            if let Some(place) = self.own_place(statement) {
                found.places.push(place);
                continue;
            }
            let alternative = statement.child_by_field_name("alternative").and_then(|it| it.named_child(0));
            pending.extend(statement.child_by_field_name("consequence").into_iter().chain(alternative));
            found.has_gap |= !matches!(statement.kind(), "if_statement" | "expression_statement");
            if alternative.is_none() {
                match (next_statement(statement), self.function_end(statement)) {
                    (Some(next), _) => pending.push(next),
                    (None, Some(end)) => found.places.push(end..end),
                    (None, None) => found.has_gap = true,
                }
            }
        }
        found
    }

    fn ends_return(&self, at: usize) -> bool {
        let is_it = |node: Node<'_>| node.kind() == "return_statement";
        at > 0 && self.lineage(at - 1).take_while(|node| node.end_byte() == at).any(is_it)
    }

    fn statement_after_return(&self, at: usize) -> Option<Node<'_>> {
        let is_statement =
            |it: &Node<'_>| it.kind().ends_with("_statement") || it.kind().ends_with("_declaration");
        self.ends_return(at)
            .then(|| self.lineage(at).take_while(|it| it.start_byte() == at).find(is_statement))?
    }

    /// A place in the statement that is reached whenever it is, and is not a `return`'s before it.
    fn own_place(&self, statement: Node<'_>) -> Option<Range<usize>> {
        let (start, end) = (entry(statement), statement.end_byte());
        let at = match statement.kind() {
            _ if !self.ends_return(start) => start,
            "return_statement" => return Some(end..end),
            "lexical_declaration" | "variable_declaration" => start + 1,
            "if_statement" => sure_call(statement.child_by_field_name("condition")?)?,
            "expression_statement" | "throw_statement" => {
                sure_call(statement).filter(|&call| call > start)?
            }
            _ => return None,
        };
        Some(self.breakpoint(at, end - 1))
    }

    /// The closing brace of the function whose last statement this is.
    fn function_end(&self, statement: Node<'_>) -> Option<usize> {
        let body = statement.parent().filter(|body| body.parent().is_some_and(is_function))?;
        Some(body.end_byte() - 1).filter(|&brace| !self.ends_return(brace))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What follows each breakpoint for the code at `^`, and whether they leave a gap.
    fn stand_ins(marked: &str) -> (Vec<String>, bool) {
        let marked = format!("function f(){{{marked}}}");
        let (script, at) = (marked.replace('^', ""), marked.find('^').unwrap());
        let syntax = Syntax::parse(&script).unwrap();
        let found = syntax.stand_ins(syntax.code_breakpoint(at).unwrap());
        (found.places.iter().map(|place| script[place.start..].to_owned()).collect(), found.has_gap)
    }

    #[test]
    fn a_statement_that_touches_a_return_is_observed_by_what_it_leads_to() {
        for (marked, places, has_gap) in [
            ("if(a)return; ^pay()", &["pay()}"][..], false),
            ("if(a)return;^pay()", &["}"], false),
            ("if(a)return;^cart.pay()", &["pay()}"], false),
            ("if(a)return;^const n=b", &["onst n=b}"], false),
            ("if(a)return;^if(n===0)return;b.pay()", &["pay()}", "return;b.pay()}"], false),
            ("if(a)return;^if(n===0)return 1", &["return 1}"], true),
            ("if(b){if(a)return;^pay()}", &[], true),
        ] {
            assert_eq!(
                stand_ins(marked),
                (places.iter().map(|it| it.to_string()).collect(), has_gap),
                "{marked}"
            );
        }
    }
}
