//! The functions of a served script, and where a breakpoint tells that a piece of it has run. Offsets are bytes.

use std::ops::Range;

use tree_sitter::{Node, Parser, Tree};

const FUNCTIONS: [&str; 6] = [
    "arrow_function",
    "function_declaration",
    "function_expression",
    "generator_function",
    "generator_function_declaration",
    "method_definition",
];
/// Statements in which nothing happens when they are reached.
const INERT: [&str; 5] = [
    "comment",
    "empty_statement",
    "function_declaration",
    "generator_function_declaration",
    "import_statement",
];
/// These are not reached whenever what holds them is.
const APART: [&str; 6] =
    ["catch_clause", "class_body", "else_clause", "finally_clause", "switch_body", "statement_block"];

const JUMPS: [&str; 4] = ["break_statement", "continue_statement", "return_statement", "throw_statement"];

pub(super) struct Function {
    /// With the declaration that names it.
    pub extent: Range<usize>,
    pub parent: Option<usize>,
    pub name: Option<Range<usize>>,
    start: usize,
    body_start: usize,
    entry: usize,
    /// The last place before its return, where a breakpoint cannot be removed safely.
    last: usize,
}

pub(super) struct Syntax {
    tree: Tree,
    /// In the order in which they begin.
    pub functions: Vec<Function>,
}

pub(super) fn is_function(node: Node<'_>) -> bool {
    FUNCTIONS.contains(&node.kind())
}

fn is_field(parent: Node<'_>, field: &str, child: Node<'_>) -> bool {
    parent.child_by_field_name(field) == Some(child)
}

/// Whether `child` is evaluated only under a condition.
fn is_branch(parent: Node<'_>, child: Node<'_>) -> bool {
    match parent.kind() {
        "ternary_expression" => !is_field(parent, "condition", child),
        "binary_expression" | "augmented_assignment_expression" => {
            ["&&", "||", "??"].iter().any(|it| operator(parent).starts_with(it))
                && is_field(parent, "right", child)
        }
        "assignment_pattern" | "object_assignment_pattern" => is_field(parent, "right", child),
        "call_expression" => {
            let is_optional = |it: Node<'_>| it.child_by_field_name("optional_chain").is_some();
            let may_skip =
                is_optional(parent) || parent.child_by_field_name("function").is_some_and(is_optional);
            may_skip && is_field(parent, "arguments", child)
        }
        _ => false,
    }
}

/// The first place in a statement that is always reached with it.
pub(super) fn entry(mut node: Node<'_>) -> usize {
    loop {
        let inner = match node.kind() {
            "statement_block" => {
                let is_directive = |it: &Node<'_>| it.named_child(0).is_some_and(|it| it.kind() == "string");
                let acts = |it: &Node<'_>| {
                    !(INERT.contains(&it.kind()) || (it.kind() == "expression_statement" && is_directive(it)))
                };
                let first = node.named_children(&mut node.walk()).find(acts);
                let Some(first) = first else { return node.end_byte().saturating_sub(1) };
                Some(first)
            }
            "try_statement" | "do_statement" | "labeled_statement" => node.child_by_field_name("body"),
            "for_in_statement" => node.child_by_field_name("right"),
            _ => None,
        };
        let Some(inner) = inner else { return node.start_byte() };
        node = inner;
    }
}

/// Within an expression, the browser can stop only at a call. This finds one that is always made.
pub(super) fn sure_call(expression: Node<'_>) -> Option<usize> {
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        match (node.kind(), node.child_by_field_name("function")) {
            ("new_expression", _) => return Some(node.start_byte()),
            ("call_expression", Some(callee)) if callee.kind() == "identifier" => {
                return Some(callee.start_byte());
            }
            ("call_expression", Some(callee)) => {
                let at = callee.child_by_field_name("property").or(node.child_by_field_name("arguments"));
                return at.map(|it| it.start_byte());
            }
            _ if is_function(node) => {}
            _ => pending.extend(node.named_children(&mut node.walk()).filter(|&it| !is_branch(node, it))),
        }
    }
    None
}

fn operator(node: Node<'_>) -> &'static str {
    node.child_by_field_name("operator").map_or("", |it| it.kind())
}

/// The next in its block that does something.
pub(super) fn next_statement(statement: Node<'_>) -> Option<Node<'_>> {
    statement.parent().filter(|parent| parent.kind() == "statement_block")?;
    std::iter::successors(statement.next_named_sibling(), |it| it.next_named_sibling())
        .find(|it| !INERT.contains(&it.kind()))
}

/// A statement that is reached only once the last operand of `chain`, an `if`'s whole condition, has been evaluated.
fn reached_after(chain: Node<'_>) -> Option<Node<'_>> {
    let ends =
        |outer: &Node<'_>| outer.kind() == "sequence_expression" && chain.next_named_sibling().is_none();
    let condition = chain.parent().filter(ends).unwrap_or(chain).parent()?;
    let statement = condition
        .parent()
        .filter(|&it| it.kind() == "if_statement" && is_field(it, "condition", condition))?;
    let consequence = statement.child_by_field_name("consequence")?;
    match (operator(chain), statement.child_by_field_name("alternative")) {
        ("&&", _) => Some(consequence),
        ("||", Some(alternative)) => alternative.named_child(0),
        ("||", None) if JUMPS.contains(&consequence.kind()) => next_statement(statement),
        _ => None,
    }
}

/// `export const save = () => …` is all the function's own: a change there is no change to the module.
fn function(node: Node<'_>, ancestors: &[Node<'_>], parent: Option<usize>) -> Option<Function> {
    // One that only returns another has no place to stop at, and counts as the code around it.
    let body = node.child_by_field_name("body").filter(|&body| !is_function(body))?;
    let (mut start, mut name, mut inner) = (node.start_byte(), node.child_by_field_name("name"), node);
    for &outer in ancestors.iter().rev() {
        match outer.kind() {
            "variable_declarator" if is_field(outer, "value", inner) => {
                name = outer.child_by_field_name("name")
            }
            "pair" if is_field(outer, "value", inner) => name = outer.child_by_field_name("key"),
            "lexical_declaration" | "variable_declaration" if outer.named_child(0) == Some(inner) => {}
            "export_statement" => {}
            _ => break,
        }
        (start, inner) = (outer.start_byte(), outer);
    }
    Some(Function {
        extent: start..node.end_byte(),
        parent,
        name: name.filter(|it| it.kind().ends_with("identifier")).map(|it| it.byte_range()),
        start: node.start_byte(),
        body_start: body.start_byte(),
        entry: entry(body),
        last: node.end_byte().saturating_sub(if body.kind() == "statement_block" { 2 } else { 1 }),
    })
}

impl Syntax {
    pub fn parse(script: &str) -> Option<Self> {
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_javascript::LANGUAGE.into()).ok()?;
        let tree = parser.parse(script, None)?;
        let (mut functions, mut open) = (Vec::<Function>::new(), Vec::<usize>::new());
        let (mut cursor, mut ancestors) = (tree.walk(), Vec::new());
        'walk: loop {
            let node = cursor.node();
            if is_function(node) {
                while open.pop_if(|outer| functions[*outer].extent.end <= node.start_byte()).is_some() {}
                if let Some(function) = function(node, &ancestors, open.last().copied()) {
                    open.push(functions.len());
                    functions.push(function);
                }
            }
            if cursor.goto_first_child() {
                ancestors.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    break 'walk;
                }
                ancestors.pop();
            }
        }
        drop(cursor);
        Some(Self { tree, functions })
    }

    /// The nodes that hold an offset, innermost first.
    pub fn lineage(&self, at: usize) -> impl Iterator<Item = Node<'_>> {
        std::iter::successors(self.tree.root_node().descendant_for_byte_range(at, at + 1), |it| it.parent())
    }

    /// The innermost function at an offset.
    pub fn owner(&self, at: usize) -> Option<usize> {
        let last = self.functions.partition_point(|it| it.extent.start <= at).checked_sub(1);
        std::iter::successors(last, |&it| self.functions[it].parent)
            .find(|&it| at < self.functions[it].extent.end)
    }

    /// A breakpoint for `at` must land at `end` or before, and outside any function that begins on the way.
    pub fn breakpoint(&self, at: usize, end: usize) -> Range<usize> {
        let next = self.functions.get(self.functions.partition_point(|it| it.start < at));
        at..next.map_or(end, |next| next.start.min(end))
    }

    pub fn function_breakpoint(&self, index: usize) -> Range<usize> {
        self.breakpoint(self.functions[index].entry, self.functions[index].last)
    }

    /// Where to stop in order to know that the code at an offset has run, if anywhere.
    pub fn code_breakpoint(&self, at: usize) -> Option<Range<usize>> {
        if let Some(owner) = self.owner(at).filter(|&it| at < self.functions[it].body_start) {
            return Some(self.function_breakpoint(owner));
        }
        let mut node = self.tree.root_node().descendant_for_byte_range(at, at + 1)?;
        loop {
            let (kind, parent) = (node.kind(), node.parent()?);
            let is_later_in_sequence =
                parent.kind() == "sequence_expression" && parent.named_child(0) != Some(node);
            let is_statement = kind.ends_with("_statement") || kind.ends_with("_declaration");
            if INERT.contains(&kind) || APART.contains(&kind) {
                return None;
            } else if is_statement
                || kind == "variable_declarator"
                || (is_later_in_sequence && node.is_named())
            {
                return Some(self.breakpoint(entry(node), node.end_byte() - 1));
            } else if is_function(parent) {
                return self
                    .owner(at)
                    .filter(|_| !is_function(node))
                    .map(|owner| self.function_breakpoint(owner));
            } else if is_branch(parent, node) {
                return sure_call(node).map(|call| self.breakpoint(call, node.end_byte() - 1));
            }
            node = parent;
        }
    }

    /// For code in a branch that the browser cannot stop in, as the `b` of `if (a || b) return`, which is what a
    /// minifier makes of two statements. The first breakpoint is hit if it may have run, and the second only if it has.
    pub fn operand_breakpoints(&self, at: usize) -> Option<(Range<usize>, Option<Range<usize>>)> {
        let is_code = |it: &Node<'_>| !APART.contains(&it.kind()) && !is_function(*it);
        let lineage: Vec<_> = self.lineage(at).take_while(is_code).collect();
        let mut chains = lineage.windows(2).filter(|pair| is_branch(pair[1], pair[0])).map(|pair| pair[1]);
        let innermost = chains.next()?;
        let around =
            std::iter::once(innermost).chain(chains).find_map(|it| self.code_breakpoint(it.start_byte()));
        Some((around?, self.breakpoint_after(innermost)))
    }

    /// In `a && b && c()`, the call shows that `b` was evaluated.
    fn breakpoint_after(&self, mut chain: Node<'_>) -> Option<Range<usize>> {
        if chain.kind() != "binary_expression" {
            return None;
        }
        while let Some(outer) =
            chain.parent().filter(|&it| operator(it) == operator(chain) && is_field(it, "left", chain))
        {
            let right = outer.child_by_field_name("right")?;
            if let Some(call) = sure_call(right) {
                return Some(self.breakpoint(call, right.end_byte() - 1));
            }
            chain = outer;
        }
        reached_after(chain).map(|statement| self.breakpoint(entry(statement), statement.end_byte() - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What follows the breakpoint for the code at `^`.
    fn breakpoint(marked: &str) -> Option<String> {
        let script = marked.replace('^', "");
        let breakpoint = Syntax::parse(&script).unwrap().code_breakpoint(marked.find('^').unwrap())?;
        Some(script[breakpoint.start..].to_owned())
    }

    #[test]
    fn a_function_s_breakpoint_is_at_the_first_thing_that_it_always_does() {
        assert_eq!(
            breakpoint("^function f(){'use strict';function g(){a()}try{b()}catch{}}").unwrap(),
            "b()}catch{}}"
        );
        assert_eq!(breakpoint("export ^const f=l=>{for(const x of l)a()}").unwrap(), "l)a()}");
        assert_eq!(breakpoint("^function f(){}").unwrap(), "}");
    }

    #[test]
    fn a_branch_is_not_taken_to_have_run_with_its_statement() {
        assert_eq!(breakpoint("x=c?log.warn(^a):b").unwrap(), "warn(a):b");
        assert_eq!(breakpoint("x=c?^a:b()"), None);
        assert_eq!(breakpoint("x=c&&[^a,d?e():0]"), None);
        assert_eq!(breakpoint("if(c){a()}^else{b()}"), None);
        assert_eq!(breakpoint("y();return_(1,\n^a)").unwrap(), "return_(1,\na)");
    }

    #[test]
    fn a_merged_condition_has_run_if_what_depends_on_it_has() {
        let after = |marked: &str| {
            let script = marked.replace('^', "");
            let found = Syntax::parse(&script).unwrap().operand_breakpoints(marked.find('^').unwrap());
            found.unwrap().1.map(|after| script[after.start..].to_owned())
        };
        assert_eq!(after("{if(!e||^n===0)return;pay()}").unwrap(), "pay()}");
        assert_eq!(after("{if(a(),!e||^n===0||m)return;pay()}").unwrap(), "pay()}");
        assert_eq!(after("if(e&&^n!==0){pay()}").unwrap(), "pay()}");
        assert_eq!(after("e&&^n!==0&&pay()").unwrap(), "pay()");
        assert_eq!(after("{if(!e||^n===0)warn();pay()}"), None);
        assert_eq!(after("e&&^n!==0||pay()"), None);
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        let script = format!("{}()=>1{}", "[".repeat(50_000), "]".repeat(50_000));
        assert_eq!(Syntax::parse(&script).unwrap().functions.len(), 1);
    }
}
