//! Times recording, an exact match and a repair on a large page: `cargo run --release --example locator_speed`.

use std::time::Instant;

use cuecast_elements::aria::Names;
use cuecast_elements::locator::{identify, locate};
use cuecast_elements::{Healing, Located, Purpose, dom};

#[allow(dead_code)]
#[path = "../src/test_page.rs"]
mod test_page;

const ROWS: usize = 1000;
const ROUNDS: u32 = 5;

fn table(verb: &str) -> String {
    let cells = "<td><span>Paid</span><td><span>2031-04-02</span><td><b>$12.00</b><td><div><i></i><span>Oslo</span></div>";
    let row = |index| {
        let it = if index == ROWS - 7 { "it" } else { "" };
        format!(
            "<tr><td><input type=checkbox><td><a href=/o/{index}>Order {index}</a>{cells}<td><button {it}><span>{verb}</span></button><button>Print</button>"
        )
    };
    format!("<h1>Orders</h1><table>{}</table>", (0..ROWS).map(row).collect::<String>())
}

fn cards(verb: &str) -> String {
    let card = |index| {
        let it = if index == ROWS - 7 { "it" } else { "" };
        format!(
            "<div class=card><h3>Lot {index}</h3>{}<div><button {it}>{verb}</button></div></div>",
            "<p><b>Size</b> <i>small</i></p>".repeat(5)
        )
    };
    (0..ROWS).map(card).collect()
}

fn timed<T>(what: &str, work: impl Fn() -> T) -> T {
    let start = Instant::now();
    (1..ROUNDS).for_each(|_| drop(work()));
    let result = work();
    println!("  {what}: {} ms", (start.elapsed() / ROUNDS).as_millis());
    result
}

fn main() {
    for (layout, draw) in [("table", table as fn(&str) -> String), ("cards", cards)] {
        let (before, after) = (test_page::page(&draw("Edit")), test_page::page(&draw("Modify")));
        println!("{layout}, {ROWS} records, {} elements", before.elements().count());
        let evidence =
            timed("record", || identify(test_page::marked(&before), &Names::new(&before), &Purpose::Pointer));
        let exact = timed("exact", || locate(&before, &Names::new(&before), &evidence, Healing::ByRequest));
        let healed = timed("heal", || locate(&after, &Names::new(&after), &evidence, Healing::ByRequest));
        assert!(matches!((exact, healed), (Located::Exact(_), Located::Healable { .. })));
    }
}
