//! Runs wasm tests in a browser. Built here, it always matches the wasm-bindgen that the tests were built with.

fn main() -> anyhow::Result<()> {
    wasm_bindgen_cli::wasm_bindgen_test_runner::run_cli_with_args(std::env::args_os())
}
