//! Templates as expressions, and the constants that their references become.

use std::convert::Infallible;

use cuecast_protocol::date::RelativeDate;
use cuecast_protocol::template::{Reference, generator};
use cuecast_protocol::{MASK, Template};
use regex_lite::Regex;

use super::js;
use super::writer::{Gap, Writer};

/// Keywords, globals that a test uses, and what every test defines. Helpers are known by their source.
const RESERVED: &str = "arguments await break case catch class const continue debugger default delete do else enum \
    eval export extends false finally for function if implements import in instanceof interface let new null package \
    private protected public return static super switch this throw true try typeof undefined var void while with yield \
    Array Buffer DataView Date Error Number Math Promise RegExp String crypto process window baseURL cleanUp expect opened page test";
/// What the runner's patterns allow, and JavaScript's lack or read otherwise.
const FOREIGN_SYNTAX: &str = r"\\[AzU<>a]|\\[xub]\{|\[:\^?[a-z]+:\]|\(\?[a-zA-Z-]+[:)]";
/// Evidence keeps this much of a longer text, and then an ellipsis.
const SHORTENED_CHARS: usize = 119;

impl Writer<'_> {
    pub fn text(&mut self, template: &Template) -> String {
        match template.references().collect::<Vec<_>>()[..] {
            [] => js::string(&plain(template)),
            [only] if Template::from(only) == *template => self.constant(only),
            _ => self.interpolated(template, |name| name),
        }
    }

    /// For the text of a target, which is template source.
    pub fn source(&mut self, source: &str) -> String {
        self.text(&Template::new(source))
    }

    /// A string, or a pattern where evidence has only a part of the text.
    pub fn wording(&mut self, source: &str) -> String {
        let start = source.strip_suffix('…').filter(|start| start.chars().count() >= SHORTENED_CHARS);
        if start.is_none() && !source.contains(MASK) {
            return self.source(source);
        }
        let end = if start.is_some() { "" } else { r"\s*$" };
        self.pattern_around(r"^\s*", &Template::new(start.unwrap_or(source)), end)
    }

    /// A regular expression in which `text` stands for itself.
    pub fn pattern_around(&mut self, before: &str, text: &Template, after: &str) -> String {
        let inner = text.map_text(|text| Template::literal(&js::pattern_text(text).replace(MASK, ".+")));
        let whole = Template::new(format!("{before}{}{after}", inner.source()));
        match (text.references().next(), plain(&whole)) {
            (None, pattern) if !pattern.is_empty() => format!("/{pattern}/"),
            _ => format!("new RegExp({})", self.pattern_source(&whole)),
        }
    }

    /// A regular expression that finds `text` and cuts no number. `None` if `text` can have no number at either end.
    pub fn whole(&mut self, text: &Template) -> Option<String> {
        let source = text.source();
        let may_have_number = text.references().next().is_some() || source.contains(char::is_numeric);
        (may_have_number && !source.contains(MASK))
            .then(|| format!("{}({})", self.helper("whole"), self.text(text)))
    }

    /// A regular expression that a person wrote.
    pub fn pattern(&mut self, pattern: &Template) -> Result<String, Gap> {
        let regex = |source| Regex::new(source).expect("the pattern is valid");
        let leading = regex(r"^\(\?([ims]+)\)").captures(pattern.source());
        let (skipped, flags) = leading.map_or((0, String::new()), |found| (found[0].len(), found[1].into()));
        let source = pattern.source()[skipped..].replace("(?P<", "(?<");
        if let Some(found) = regex(FOREIGN_SYNTAX).find(&source.replace(r"\\", "_")) {
            return Err(format!("JavaScript's patterns have no {}", found.as_str()));
        }
        let flags = if flags.is_empty() { flags } else { format!(", '{flags}'") };
        Ok(format!("new RegExp({}{flags})", self.pattern_source(&Template::new(source))))
    }

    fn pattern_source(&mut self, pattern: &Template) -> String {
        if pattern.references().next().is_none() {
            return js::string(&plain(pattern));
        }
        let escape = self.helper("escapeRegExp");
        self.interpolated(pattern, |name| format!("{escape}({name})"))
    }

    pub fn interpolated(&mut self, template: &Template, mut wrap: impl FnMut(String) -> String) -> String {
        let escaped = template.map_text(|text| Template::literal(&js::template_text(text)));
        let Ok(inside) = escaped
            .expand(|reference| Ok::<_, Infallible>(format!("${{{}}}", wrap(self.constant(reference)))));
        format!("`{inside}`")
    }

    /// Declares it at its first use, above the steps, so that a missing secret stops the test before it acts.
    fn constant(&mut self, reference: Reference<'_>) -> String {
        // A code is made where it is used.
        if let Reference::Code(seed) = reference {
            return format!(
                "await {}({})",
                self.helper("oneTimeCode"),
                self.constant(Reference::Secret(seed))
            );
        }
        if let Some(name) = self.body.constants.get(&reference.to_string()) {
            return name.clone();
        }
        let (wish, value) = match reference {
            Reference::Secret(name) | Reference::Code(name) => {
                (format!("secret-{name}"), self.environment_variable(&format!("SECRET_{name}")))
            }
            Reference::Generated(spec) => match RelativeDate::parse(spec) {
                Some(date) => ("date".to_owned(), self.date(date)),
                None => (spec.to_owned(), generated(spec).to_owned()),
            },
            Reference::Variable(name) => match self.variables.get(name) {
                Some(value) => (name.to_owned(), js::string(value)),
                None => (name.to_owned(), self.environment_variable(&format!("VAR_{name}"))),
            },
        };
        let name = self.bind(reference, &wish);
        self.body.declarations.push(format!("const {name} = {value};"));
        name
    }

    /// From now on, `reference` is the constant that this returns.
    pub fn bind(&mut self, reference: Reference<'_>, wish: &str) -> String {
        let name = self.new_name(wish);
        self.body.constants.insert(reference.to_string(), name.clone());
        name
    }

    pub fn new_name(&mut self, wish: &str) -> String {
        let name = unused(&identifier(wish), "", |name| {
            RESERVED.split(' ').any(|word| word == name)
                || super::writer::is_helper(name)
                || self.body.names.iter().any(|taken| taken == name)
        });
        self.body.names.push(name.clone());
        name
    }

    pub fn environment_variable(&mut self, wish: &str) -> String {
        let wish = format!("{}{wish}", self.body.prefix);
        let plain = wish.to_ascii_uppercase().replace(|each: char| !each.is_ascii_alphanumeric(), "_");
        let name =
            unused(plain.trim_end_matches('_'), "_", |name| self.needs.iter().any(|need| need == name));
        self.needs.push(name.clone());
        format!("{}('{name}')", self.helper("env"))
    }
}

/// The text of a template that has no references.
fn plain(template: &Template) -> String {
    let Ok(text) = template.expand(|reference| Ok::<_, Infallible>(reference.to_string()));
    text
}

fn generated(spec: &str) -> &'static str {
    match generator(spec) {
        Some("unique") => "`u${crypto.randomUUID().slice(-9)}`",
        Some("digits") => "String(10_000_000 + Math.floor(Math.random() * 90_000_000))",
        Some("uuid") => "crypto.randomUUID()",
        _ => "String(Date.now())",
    }
}

fn unused(wish: &str, separator: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{wish}{separator}{number}"));
    std::iter::once(wish.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

/// In camel case. Of other scripts it keeps Chinese, since not every letter may be in an identifier.
fn identifier(wish: &str) -> String {
    let is_kept = |each: char| each.is_ascii_alphanumeric() || ('\u{4e00}'..='\u{9fa5}').contains(&each);
    let mut name = String::new();
    for word in wish.split(|each| !is_kept(each)) {
        let mut letters = word.chars();
        let first =
            letters.next().map(|first| if name.is_empty() { first } else { first.to_ascii_uppercase() });
        name.extend(first.into_iter().chain(letters));
    }
    if name.starts_with(char::is_alphabetic) { name } else { format!("value{name}") }
}
