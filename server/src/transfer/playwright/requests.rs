//! Request steps, and the check that the page has sent a request.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use cuecast_protocol::request::{Escape, ReplyPath, Syntax};
use cuecast_protocol::template::Reference;
use cuecast_protocol::{HttpRequest, Template};
use regex_lite::{Captures, Regex};

use super::js;
use super::writer::{Gap, Writer};
use crate::cases::Script;

/// The segments of a JSONPath that a test can follow without a library: a wildcard, a name, an index, and a filter
/// that compares one field.
static SEGMENT: LazyLock<Regex> = LazyLock::new(|| {
    let segments = [
        r"(?P<all>\.\*|\[\*\])",
        r"\.(?P<name>[^.\[]+)",
        r#"\[['"](?P<quoted>[^'"\\]*)['"]\]"#,
        r"\[(?P<index>\d+|\{\{[^{}]+\}\})\]",
        r#"\[\?\(?\s*@\.(?P<field>[^\s.\[=]+)\s*==\s*(?:['"](?P<text>[^'"\\]*)['"]|(?P<bare>[\w.-]+|\{\{[^{}]+\}\}))\s*\)?\]"#,
    ];
    Regex::new(&format!("^(?:{})", segments.join("|"))).expect("the pattern is valid")
});

pub fn success_codes(script: &Script) -> BTreeSet<String> {
    let effects = script.steps.iter().map(|step| &step.effects).chain([&script.opening]);
    let requests =
        effects.filter_map(|effects| effects.outcome.as_ref()).flat_map(|outcome| &outcome.requests);
    requests
        .filter(|request| request.problem.is_none() && request.message.is_none())
        .filter_map(|request| request.code.clone())
        .collect()
}

impl Writer<'_> {
    pub fn request(
        &mut self,
        request: &HttpRequest,
        ignores_outcome: bool,
        mut options: Vec<String>,
    ) -> Result<(), Gap> {
        let reply = self.new_name("reply");
        let (mut checks, mut captured) = (Vec::new(), Vec::new());
        for expected in &request.expect {
            let (values, matcher) = (self.picked(&reply, &expected.path)?, self.helper("onlyValue"));
            checks.push(format!("{matcher}({values}, {});", self.text(&expected.value)));
        }
        for (variable, path) in &request.captures {
            captured.push((variable, self.picked(&reply, path)?));
        }
        options.push(format!("method: {}", js::string(&request.method)));
        options.extend(self.headers(request));
        if let Some(body) = &request.body {
            // Playwright would make JSON of a string that is declared as JSON and does not parse.
            options.push(format!("data: Buffer.from({})", self.escaped(request.body_syntax(), body)));
        }
        options.extend(request.status.map(|status| format!("status: {status}")));
        options.extend(request.signed.then(|| format!("sign: {}", self.signer())));
        let expected: Vec<_> = request.expect.iter().map(|expected| self.text(&expected.value)).collect();
        options.extend((!expected.is_empty()).then(|| format!("expected: [{}]", expected.join(", "))));
        options.extend(self.judging());
        options.extend(ignores_outcome.then(|| "ignoreOutcome: true".to_owned()));
        self.helper("pageKind");
        let url = self.escaped(Syntax::Url, &self.under_base(&request.url));
        let call =
            format!("await {}({}, {url}, {});", self.helper("send"), self.page(), js::options(&options));
        self.line(if checks.is_empty() && captured.is_empty() {
            call
        } else {
            format!("const {reply} = {call}")
        });
        for (variable, values) in captured {
            let (name, only) = (self.bind(Reference::Variable(variable), variable), self.helper("onlyValue"));
            self.line(format!("const {name} = {only}({values});"));
        }
        self.body.lines.extend(checks);
        Ok(())
    }

    /// The listening starts before the last input.
    pub fn sent(&mut self, url: &Template, method: Option<&str>, status: Option<u32>, more: &str) {
        let (responses, listen) = (self.new_name("responses"), self.helper("listen"));
        let reading = format!("await {}(page);", self.helper("readEveryReply"));
        if !self.body.declarations.contains(&reading) {
            self.body.declarations.push(reading);
        }
        let listening = format!("{responses} = {listen}(page);");
        // It joins the line before the input's, so that no line changes its index.
        match self.body.last_input.checked_sub(1).and_then(|before| self.body.lines.get_mut(before)) {
            Some(before) => {
                *before += &format!("\n{listening}");
                self.body.declarations.push(format!("let {responses}: Response[] = [];"));
            }
            None => self.body.declarations.push(format!("const {listening}")),
        }
        let wanted = [format!("url: {}", self.text(url))]
            .into_iter()
            .chain(method.map(|method| format!("method: {}", js::string(method))))
            .chain(status.map(|status| format!("status: {status}")))
            .chain(self.judging());
        let (wanted, was_sent) = (js::options(&Vec::from_iter(wanted)), self.helper("wasSent"));
        self.helper("escapeRegExp");
        self.line(format!("await expect.poll(() => {was_sent}({responses}, {wanted}){more}).toBe(true);"));
    }

    /// Brings in what finds an error inside a success, and gives the option that it needs.
    fn judging(&mut self) -> Option<String> {
        for name in ["statedError", "envelopeOf", "codeKind", "toneOf"] {
            self.helper(name);
        }
        let codes: Vec<_> = self.body.success_codes.iter().map(|code| js::string(code)).collect();
        (!codes.is_empty()).then(|| format!("codes: [{}]", codes.join(", ")))
    }

    fn headers(&mut self, request: &HttpRequest) -> Option<String> {
        let implied = request.implied_content_type().map(|implied| format!("'Content-Type': '{implied}'"));
        let given =
            request.headers.iter().map(|(name, value)| format!("{}: {}", js::string(name), self.text(value)));
        let headers: Vec<_> = given.chain(implied).collect();
        (!headers.is_empty()).then(|| format!("headers: {}", js::options(&headers)))
    }

    /// It is declared above the steps, so that it hears every request of the page's.
    fn signer(&mut self) -> &'static str {
        let declaration = format!("const signLikeThePage = {}(page);", self.helper("signer"));
        if !self.body.declarations.contains(&declaration) {
            self.body.declarations.push(declaration);
        }
        "signLikeThePage"
    }

    fn escaped(&mut self, syntax: Syntax, template: &Template) -> String {
        let escapes = syntax.escapes(template);
        if escapes.iter().all(|escape| *escape == Escape::None) {
            return self.text(template);
        }
        let mut wrappers = Vec::from_iter(escapes.into_iter().map(|escape| self.escaper(escape))).into_iter();
        self.interpolated(template, |name| match wrappers.next().flatten() {
            Some(function) => format!("{function}({name})"),
            None => name,
        })
    }

    fn escaper(&mut self, escape: Escape) -> Option<&'static str> {
        match escape {
            Escape::None | Escape::Line | Escape::Part => None,
            Escape::Percent => Some("encodeURIComponent"),
            Escape::PathSegment => Some(self.helper("pathSegment")),
            Escape::DoubleQuoted | Escape::SingleQuoted => Some(self.helper("inJsonString")),
            Escape::JsonValue => Some(self.helper("jsonValue")),
            Escape::Xml => Some(self.helper("inXml")),
            Escape::Pattern => Some(self.helper("escapeRegExp")),
        }
    }

    /// An expression for the values that `path` picks from the text in `reply`.
    fn picked(&mut self, reply: &str, path: &Template) -> Result<String, Gap> {
        if ReplyPath::syntax_of(path) == Syntax::Pattern {
            return Ok(format!("{}({reply}, {})", self.helper("groupsIn"), self.pattern(path)?));
        }
        let (mut arguments, mut rest) = (vec![reply.to_owned()], &path.source()[1..]);
        while !rest.is_empty() {
            let segment =
                SEGMENT.captures(rest).ok_or_else(|| format!("the JSONPath {path} needs a library"))?;
            rest = &rest[segment[0].len()..];
            arguments.push(self.segment(&segment));
        }
        Ok(format!("{}({})", self.helper("valuesAt"), arguments.join(", ")))
    }

    fn segment(&mut self, segment: &Captures<'_>) -> String {
        let mut value = |quoted: &[&str], bare: Option<&str>| {
            if let Some(text) = quoted.iter().find_map(|name| segment.name(name)) {
                return Some(self.source(text.as_str()));
            }
            let text = self.source(segment.name(bare?)?.as_str());
            self.helper("jsonValue");
            Some(format!("{}({text})", self.helper("bareValue")))
        };
        let name = value(&["name", "quoted"], Some("index"));
        match (name, value(&["field"], None), value(&["text"], Some("bare"))) {
            (Some(name), ..) => name,
            (_, Some(field), Some(value)) => format!("(item) => item?.[{field}] === {value}"),
            _ => "() => true".into(),
        }
    }
}
