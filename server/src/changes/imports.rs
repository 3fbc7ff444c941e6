//! Edits that change only which names a file imports. They load no other module, and so run no other code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex_lite::Regex;

use super::change::Sides;

static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r#"^import\s+(type\s+)?(?:([\w$]+)\s*,?\s*)?(?:\{([^}]*)\}\s*)?from\s*["']([^"']+)["'][\s;]*"#;
    Regex::new(pattern).expect("it is valid")
});
static SPECIFIER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(type\s+)?([\w$]+)(?:\s+as\s+([\w$]+))?$").expect("it is valid"));

/// What some lines import. Types are left out, since no build has them.
#[derive(Default)]
struct Imports<'a> {
    modules: Vec<&'a str>,
    /// For each local name, its module and its name there.
    names: BTreeMap<&'a str, (&'a str, &'a str)>,
}

impl<'a> Imports<'a> {
    /// `None` if the text holds anything else.
    fn read(text: &'a str, is_in_list: bool) -> Option<Self> {
        let (mut imports, mut rest) = (Self::default(), text.trim());
        if is_in_list {
            imports.add_list("", rest)?;
            return Some(imports);
        }
        while !rest.is_empty() {
            let found = STATEMENT.captures(rest)?;
            let part = |group: usize| found.get(group).map(|it| it.as_str());
            if part(1).is_none() {
                let module = part(4)?;
                imports.modules.push(module);
                imports.names.extend(part(2).map(|name| (name, (module, "default"))));
                imports.add_list(module, part(3).unwrap_or_default())?;
            }
            rest = &rest[found[0].len()..];
        }
        Some(imports)
    }

    fn add_list(&mut self, module: &'a str, list: &'a str) -> Option<()> {
        for specifier in list.split(',').map(str::trim).filter(|it| !it.is_empty()) {
            let found = SPECIFIER.captures(specifier)?;
            let name = found.get(2)?.as_str();
            if found.get(1).is_none() {
                self.names.insert(found.get(3).map_or(name, |it| it.as_str()), (module, name));
            }
        }
        Some(())
    }

    fn names_not_in(&self, other: &Imports<'a>) -> BTreeSet<&'a str> {
        let own = self.names.iter().filter(|(name, origin)| other.names.get(**name) != Some(*origin));
        own.map(|(name, _)| *name).collect()
    }
}

/// The names that an edit removes and adds, if it does nothing else. One that it binds anew is on both sides.
/// `is_in_list` says that the edit lies between the braces of an import.
pub(crate) fn changed_names(text: &Sides<String>, is_in_list: bool) -> Option<Sides<BTreeSet<&str>>> {
    let (old, new) = (Imports::read(&text.old, is_in_list)?, Imports::read(&text.new, is_in_list)?);
    // Blank lines alone may be part of a string.
    let is_blank = text.old.trim().is_empty() && text.new.trim().is_empty();
    (old.modules == new.modules && !is_blank)
        .then(|| Sides { old: old.names_not_in(&new), new: new.names_not_in(&old) })
}

/// The lines of the two braces of each import that has them on different lines.
pub(super) fn lists(text: &str) -> Vec<(u32, u32)> {
    let (mut lists, mut opened) = (Vec::new(), None);
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.contains('}') {
            lists.extend(opened.take().map(|first| (first, number)));
        } else if line.starts_with("import ") && line.ends_with('{') {
            opened = Some(number);
        }
    }
    lists
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Such as `-a +b`.
    fn changed(old: &str, new: &str, is_in_list: bool) -> Option<String> {
        let text = Sides { old: old.to_owned(), new: new.to_owned() };
        let Sides { old, new } = changed_names(&text, is_in_list)?;
        let names = old.iter().map(|it| format!("-{it}")).chain(new.iter().map(|it| format!("+{it}")));
        Some(names.collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn names_are_told_however_the_import_is_laid_out() {
        let old = "import A, { b } from './x';\n";
        for (new, names) in [
            ("import A, {\n  b,\n  c as d,\n  type E,\n} from \"./x\"\n", "+d"),
            ("import { b } from './x';\nimport type { T } from './y';\n", "-A"),
            ("import A, { c as b } from './x';\n", "-b +b"),
        ] {
            assert_eq!(changed(old, new, false).as_deref(), Some(names), "{new}");
        }
        assert_eq!(changed("  b\n", "  b,\n  c\n", true).as_deref(), Some("+c"));
    }

    #[test]
    fn another_module_or_any_other_code_is_more_than_a_name() {
        let old = "import { b } from './x';\n";
        for more in ["import { c } from './y';", "import './y.css';", "b();"] {
            assert_eq!(changed(old, &format!("{old}{more}\n"), false), None, "{more}");
        }
        assert_eq!(changed("", "  c,\n", false), None);
    }
}
