//! Compares computed names with the `data-expectedlabel` attributes of described pages, one on each line of input.
//!
//! `scripts/accname.mjs` runs it on the web-platform-tests cases.

use std::error::Error;

use cuecast_elements::aria::Names;
use cuecast_elements::dom::Dom;

fn main() -> Result<(), Box<dyn Error>> {
    let (mut right, mut total) = (0, 0);
    for description in std::io::stdin().lines() {
        let dom = Dom::parse(&description?)?;
        let names = Names::new(&dom);
        for node in dom.elements() {
            let Some(expected) = node.attribute("data-expectedlabel") else { continue };
            let name = names.name(node);
            total += 1;
            if name == expected {
                right += 1;
            } else {
                let case = node.attribute("data-testname").unwrap_or(node.tag());
                println!("{case}: expected {expected:?}, computed {name:?}");
            }
        }
    }
    println!("right={right} total={total}");
    Ok(())
}
