//! `cuecast map`: a mapping run of every case, whose footprints `cuecast affected` then matches.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::suite::{self, Args, Outcome, Run, Suite};

#[derive(Deserialize)]
struct Page {
    items: Vec<Case>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
struct Case {
    id: String,
}

pub async fn run(args: Args) -> Result<Outcome> {
    let suite = Suite::open(args).await?;
    let cases = all_cases(&suite).await?;
    ensure!(!cases.is_empty(), "the project {:?} has no cases. Record one first", suite.project.name);
    let ids: Vec<_> = cases.iter().map(|case| case.id.as_str()).collect();
    let runs = suite.run(&ids, ("map", true.into())).await?;
    runs.iter().for_each(Run::print);
    let outcome = suite::worst(&runs);
    if outcome != Outcome::Passed {
        println!("\nOnly the cases that passed were mapped.");
    }
    Ok(outcome)
}

async fn all_cases(suite: &Suite) -> Result<Vec<Case>> {
    let (mut cases, mut query) = (Vec::new(), String::new());
    loop {
        let page: Page = suite.api.get(&format!("/projects/{}/cases{query}", suite.project.id)).await?;
        cases.extend(page.items);
        let Some(cursor) = page.next_cursor else { return Ok(cases) };
        query = format!(
            "?cursor={}",
            url::form_urlencoded::byte_serialize(cursor.as_bytes()).collect::<String>()
        );
    }
}
