//! Measures the matcher on elements of real sites that were captured a year or more apart.
//!
//! `cargo run --release --example relocation -- DIR`, where DIR holds one gzipped JSON file for each site.
//! `docs/locators.md` describes the data.

use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cuecast_elements::locator::matching::{Choice, Observed, PageContext, judge};
use cuecast_elements::locator::stable;
use cuecast_elements::text::shorten;
use cuecast_protocol::{Clue, ClueKind, ElementKind, Evidence};
use flate2::read::GzDecoder;
use serde::Deserialize;

#[derive(Deserialize)]
struct Site {
    site: String,
    old_targets: Vec<Element>,
    new_candidates: Vec<Element>,
    oracle: Vec<Pair>,
}

#[derive(Deserialize)]
struct Pair {
    target: usize,
    candidate: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Element {
    tag: String,
    id: String,
    name: String,
    class: String,
    href: String,
    xpath: String,
    is_button: bool,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    visible_text: String,
    neighbor_text: String,
}

#[derive(Default)]
struct Tally {
    pairs: u32,
    first: u32,
    acted_right: u32,
    acted_wrong: u32,
    acted_without_answer: u32,
}

fn main() -> Result<()> {
    let folder = std::env::args().nth(1).context("give the folder that holds the sites' .json.gz files")?;
    let entries = std::fs::read_dir(&folder).with_context(|| format!("cannot read {folder}"))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "gz"));
    paths.sort();
    let mut tally = Tally::default();
    for path in paths {
        measure(&read(&path).with_context(|| format!("cannot read {}", path.display()))?, &mut tally)?;
    }
    ensure!(tally.pairs > 0, "{folder} holds no pairs");
    let percent = |count: u32| 100.0 * f64::from(count) / f64::from(tally.pairs);
    println!("{} pairs", tally.pairs);
    println!(
        "first={:.1} acted_right={:.1} acted_wrong={:.1} acted_without_answer={:.1}",
        percent(tally.first),
        percent(tally.acted_right),
        percent(tally.acted_wrong),
        percent(tally.acted_without_answer)
    );
    Ok(())
}

fn read(path: &Path) -> Result<Site> {
    Ok(serde_json::from_reader(std::io::BufReader::new(GzDecoder::new(File::open(path)?)))?)
}

fn measure(site: &Site, tally: &mut Tally) -> Result<()> {
    let elements = &site.new_candidates;
    let observed: Vec<_> = (0..elements.len()).map(|index| observed(elements, index)).collect();
    for pair in &site.oracle {
        let Some(answer) = pair.candidate else { continue };
        let (target, answer) = site
            .old_targets
            .get(pair.target)
            .zip(elements.get(answer))
            .context("an index is out of range")?;
        let judgement = judge(&evidence(target), &observed, &PageContext::default());
        let first = &elements[judgement.best(1)[0]];
        let is_right = first.xpath == answer.xpath || is_child(first, answer) || is_child(answer, first);
        let acts = acts_on(&judgement.choice).is_some();
        let is_apart = |index: &usize| {
            !elements[*index].xpath.starts_with(&answer.xpath)
                && !answer.xpath.starts_with(&elements[*index].xpath)
        };
        let others: Vec<_> =
            (0..elements.len()).filter(is_apart).map(|index| observed[index].clone()).collect();
        let stray = acts_on(&judge(&evidence(target), &others, &PageContext::default()).choice);
        tally.acted_without_answer += u32::from(stray.is_some());
        tally.pairs += 1;
        tally.first += u32::from(is_right);
        tally.acted_right += u32::from(acts && is_right);
        tally.acted_wrong += u32::from(acts && !is_right);
        if !is_right {
            let verb = if acts { "acted on" } else { "ranked first" };
            println!(
                "{}: for {} {verb} {}, not {}",
                site.site,
                target.label(),
                first.label(),
                answer.label()
            );
        }
    }
    Ok(())
}

/// The data has no requests that could prove a repair.
fn acts_on(choice: &Choice) -> Option<usize> {
    match choice {
        Choice::Exact(index) => Some(*index),
        Choice::Healable(index, doubts) if !doubts.needs_proof => Some(*index),
        _ => None,
    }
}

impl Element {
    fn label(&self) -> String {
        format!("<{}> {:?}", self.tag, shorten(&self.visible_text, 30))
    }
}

fn is_child(child: &Element, parent: &Element) -> bool {
    child.xpath.rsplit_once('/').is_some_and(|(above, _)| above == parent.xpath)
}

/// The elements are in document order.
fn observed(elements: &[Element], index: usize) -> Observed {
    let inside = format!("{}/", elements[index].xpath);
    let held = elements[index + 1..].iter().take_while(|other| other.xpath.starts_with(&inside)).count();
    Observed { evidence: evidence(&elements[index]), span: index..index + held + 1 }
}

/// What the recorder would have seen of an element, as far as the data tells.
fn evidence(element: &Element) -> Evidence {
    let steps: Vec<_> = element
        .xpath
        .split('/')
        .skip(3)
        .map(|step| step.replace("[1]", "").replace(['[', ']'], ""))
        .collect();
    let tags = || steps.iter().rev().map(|step| step.trim_end_matches(char::is_numeric));
    let (kind, role) = match element.tag.as_str() {
        "a" => (ElementKind::Command, "link"),
        "button" => (ElementKind::Command, "button"),
        "input" if element.is_button => (ElementKind::Command, "button"),
        "input" | "textarea" => (ElementKind::Field, "textbox"),
        "select" => (ElementKind::Field, "combobox"),
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => (ElementKind::Text, "heading"),
        _ => (ElementKind::Text, ""),
    };
    let landmark = tags().find_map(|tag| match tag {
        "nav" => Some("navigation"),
        "header" => Some("banner"),
        "footer" => Some("contentinfo"),
        "aside" => Some("complementary"),
        "main" => Some("main"),
        _ => None,
    });
    let url = stable::url(&element.href, &element.href);
    let facts = [
        (ClueKind::Id, Some(element.id.as_str()).filter(|id| stable::is_lasting_id(id))),
        (ClueKind::Name, Some(element.name.as_str()).filter(|name| stable::is_chosen(name))),
        (ClueKind::Url, url.as_deref()),
        (ClueKind::Landmark, landmark),
        (ClueKind::Near, Some(element.neighbor_text.as_str()).filter(|text| !text.is_empty())),
    ];
    let classes = element
        .class
        .split_whitespace()
        .filter_map(stable::lasting_class)
        .map(|class| (ClueKind::Class, Some(class)));
    Evidence {
        kind,
        tag: element.tag.clone(),
        role: role.into(),
        name: shorten(element.visible_text.trim(), 120),
        clues: facts
            .into_iter()
            .chain(classes)
            .filter_map(|(kind, text)| Some(Clue(kind, shorten(text?, 120))))
            .collect(),
        path: steps[steps.len().saturating_sub(6)..].join("/"),
        bounds: [element.x, element.y, element.width, element.height].map(|length| length as i32),
        ..Evidence::default()
    }
}
