//! Which cases a diff selects, given what each of them ran and showed.

use cuecast_protocol::footprint::TextFilter;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use crate::support::{App, Runner, assert_says, click, text};

const MAIN: (&str, &str) =
    ("../src/main.js", "import { pay } from './cart';\nimport en from './locales/en.json';\n");
const CART: &str = "import {
  post,
} from './api';
import { round } from './money';

function pay() {
  open('paid');
}

function refund() {
  post('refunded');
}
";

struct Suite {
    app: App,
    runner: Runner,
}

impl Suite {
    async fn start() -> Self {
        let app = App::start().await;
        Self { runner: app.runner("laptop").await, app }
    }

    /// Maps a case that clicks the button `name`, loads `files`, and runs the functions numbered `ran` in the last.
    async fn map(&self, name: &str, files: &[(&str, &str)], ran: &[u32], mut footprint: Value) {
        let case = self.app.recorded_case(&self.runner, name, json!([click(name)])).await;
        self.app.call("run_case", json!({"case_id": case, "map": true, "wait": false})).await;
        let lease = self.runner.claim().await;
        for (at, (path, source)) in files.iter().enumerate() {
            let mappings = format!("AAAA{}", ";AACA".repeat(source.lines().count() - 1));
            let map =
                json!({"version": 3, "sources": [path], "sourcesContent": [source], "mappings": mappings});
            // A script that starts with its source would count as rewritten by a development server.
            let script = format!(" {source}");
            let script = json!({"base_url": "http://localhost:3000/assets/a.js.map", "script": script, "map": map.to_string()});
            let id = text(&lease.post("breakpoints", script).await["sources"][0]);
            let ran: Vec<_> =
                ran.iter().filter(|_| at + 1 == files.len()).map(|it| json!({"function": it})).collect();
            footprint["code"]["sources"][id] = json!({"ran": ran});
        }
        footprint["passed"] = json!(true);
        let result = json!({"footprint": {"slot": {"case": 0}, "footprint": footprint}});
        lease.post("results", json!({"results": [result]})).await;
        lease.pass().await;
    }

    /// Three cases load the cart. `Pay` and `Refund` each run one function of it.
    async fn with_cart(path: &str) -> Self {
        let suite = Self::start().await;
        for (name, ran) in [("Pay", &[1u32][..]), ("Refund", &[2][..]), ("Help", &[][..])] {
            suite.map(name, &[MAIN, (path, CART)], ran, json!({})).await;
        }
        suite
    }

    async fn selected(&self, change: Value) -> String {
        let found = self.app.call("match_cases", change).await;
        let mut names: Vec<_> =
            found["cases"].as_array().unwrap().iter().map(|it| text(&it["name"])).collect();
        names.sort();
        names.join(" ")
    }
}

/// What `git diff` prints for replacing a text, with two lines of context.
fn diff(path: &str, old: &str, before: &str, after: &str) -> Value {
    let blob = |text: &str| hex::encode(Sha1::digest(format!("blob {}\0{text}", text.len())));
    let new = old.replacen(before, after, 1);
    let header = format!("diff --git a/{path} b/{path}\nindex {}..{} 100644", blob(old), blob(&new));
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (first, end) = (head.saturating_sub(2), old.len() - tail);
    let parts = [
        (' ', &old[first..head]),
        ('-', &old[head..end]),
        ('+', &new[head..new.len() - tail]),
        (' ', &old[end..end + tail.min(2)]),
    ];
    let lines: Vec<_> = parts
        .iter()
        .flat_map(|(sign, lines)| lines.iter().map(move |line| format!("{sign}{line}")))
        .collect();
    let count = |other: char| lines.iter().filter(|line| !line.starts_with(other)).count();
    let spans = format!("@@ -{0},{1} +{0},{2} @@", first + 1, count('+'), count('-'));
    json!({"diff": format!("{header}\n{spans}\n{}\n", lines.join("\n"))})
}

fn showing(shown: &str) -> Value {
    let mut filter = TextFilter::default();
    filter.add(shown);
    json!({"code": {"shown": filter}})
}

#[tokio::test]
async fn a_stale_footprint_selects_only_its_own_case() {
    let suite = Suite::with_cart("../src/cart.js").await;
    suite
        .map("Old", &[MAIN, ("../src/cart.js", "function checkOut() {\n  go();\n}\n")], &[], json!({}))
        .await;
    assert_eq!(suite.selected(diff("src/cart.js", CART, "'paid'", "'sent'")).await, "Old Pay");
}

#[tokio::test]
async fn a_name_in_an_import_selects_only_the_cases_whose_code_may_use_it() {
    let suite = Suite::with_cart("../src/cart.js").await;
    // One case shows whether the file still loads.
    for (before, after) in [("{ round }", "{ round, floor }"), ("  post,\n", "  post,\n  put,\n")] {
        let selected = suite.selected(diff("src/cart.js", CART, before, after)).await;
        assert!(["Help", "Pay", "Refund"].contains(&selected.as_str()), "{selected}");
    }
    for (before, after, selected) in [
        // It hides the global that `pay` calls.
        ("  post,\n", "  open,\n  post,\n", "Pay Refund"),
        ("{ round }", "{ floor as round }", "Help Pay Refund"),
        ("'./money'", "'./coins'", "Help Pay Refund"),
        ("'./money';\n", "'./money';\nimport { tax } from './tax';\n", "Help Pay Refund"),
    ] {
        assert_eq!(suite.selected(diff("src/cart.js", CART, before, after)).await, selected, "{after}");
    }
}

#[tokio::test]
async fn a_reworded_message_selects_the_cases_that_showed_it() {
    const MESSAGES: &str =
        "{\n  \"total\": \"共 {n} 条订单\",\n  \"pay\": \"Pay\",\n  \"bye\": \"Signed out\"\n}\n";
    let suite = Suite::start().await;
    for (name, shown) in [("Orders", "订单管理 共 12 条订单"), ("Pay", "Cart"), ("Help", "Call us")] {
        suite.map(name, &[MAIN], &[], showing(shown)).await;
    }
    let change = |before: &str, after: &str| diff("src/locales/en.json", MESSAGES, before, after);
    for (before, after, selected) in [
        ("条订单", "笔订单", "Orders"),
        ("\"Pay\"", "\"Buy\"", "Pay"),
        ("Signed out", "Goodbye", ""),
        ("\"bye\"", "\"goodbye\"", "Help Orders Pay"),
    ] {
        assert_eq!(suite.selected(change(before, after)).await, selected, "{after}");
    }
    let found = suite.app.call("match_cases", change("Signed out", "Goodbye")).await;
    assert_says(&found["gaps"][0]["reason"], "No case showed");

    suite.map("Unread", &[MAIN], &[], json!({})).await;
    assert_eq!(suite.selected(change("条订单", "笔订单")).await, "Orders Unread");
}

#[tokio::test]
async fn an_older_footprint_is_found_under_a_bundler_s_own_path() {
    let later = format!("// The cart.\n{CART}");
    for (source, path, is_named) in [
        ("/_nuxt/pages/cart.js", "app/pages/cart.js", true),
        ("turbopack:///[project]/lib/cart.js", "web/lib/cart.js", true),
        ("/static/js/cart.js", "src/cart.js", true),
        (r"C:\Users\mei\shop\src\cart.js", "web/src/cart.js", true),
        ("/unheard/of/cart.js", "lib/cart.js", false),
    ] {
        let suite = Suite::start().await;
        suite.map("Pay", &[(source, CART)], &[1], json!({})).await;
        suite.map("Refund", &[(source, CART)], &[2], json!({})).await;
        assert_eq!(suite.selected(diff(path, &later, "'paid'", "'sent'")).await, "Pay", "{source}");
        if is_named {
            assert_eq!(suite.selected(json!({"files": [{"path": path}]})).await, "Pay Refund", "{source}");
        }
    }
}

#[tokio::test]
async fn a_server_component_selects_the_cases_of_its_pages() {
    let suite = Suite::start().await;
    for (name, page, is_next) in
        [("Order", "/orders/*", true), ("Team", "/team", true), ("Blog", "/blog", false)]
    {
        suite.map(name, &[MAIN], &[], json!({"pages": [page], "code": {"renders_on_server": is_next}})).await;
    }
    for (path, selected, gaps) in [
        ("app/layout.tsx", "Blog Order Team", 0),
        ("app/(shop)/orders/[id]/page.tsx", "Order", 0),
        ("app/stock/page.tsx", "", 1),
        ("components/Footer.tsx", "Order Team", 1),
        ("src/pages/blog/index.astro", "Blog", 0),
        ("src/pages/about.astro", "", 1),
        ("src/layouts/Base.astro", "Blog Order Team", 1),
    ] {
        let change = json!({"files": [{"path": path}]});
        assert_eq!(suite.app.call("match_cases", change.clone()).await["total_gaps"], gaps, "{path}");
        assert_eq!(suite.selected(change).await, selected, "{path}");
    }
}
