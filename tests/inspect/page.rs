//! The HTML page, in a browser.

use std::fmt::Write;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::browser::Browser;
use crate::{input, lanec};

const ENTER: &str = "\u{e007}";
const HOME: &str = "\u{e011}";
const ARROW_DOWN: &str = "\u{e015}";

fn open(file: &Path, flags: &[&str]) -> (Browser, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("a page.html");
    lanec(&["inspect", "-mcpu=gfx1100", "--html", page.to_str().unwrap()], file, flags);
    (Browser::open(&page), folder)
}

fn open_text(text: &str) -> (Browser, TempDir) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    open(file.path(), &[])
}

fn turn_to(browser: &Browser, tab: &str, shows: &str) {
    browser.click(&format!("//nav/button[.='{tab}']"));
    browser.find(shows);
}

fn row(list: &str, text: &str) -> String {
    format!("//*[@id='{list}']//div[contains(@class, 'row')][contains(., '{text}')]")
}

#[test]
fn a_kernel_is_explored() {
    let (browser, _folder) = open(&input("causes.ll"), &[]);
    browser.click("//table[@class='kernels']//tr[td='gather']");

    browser.click(&row("source", "%loaded = load"));
    let marked = browser.texts("#assembly .marked");
    assert!(marked.iter().any(|text| text.contains("global_load_b32")), "{marked:?}");
    assert!(marked.iter().all(|text| !text.contains("global_store")), "{marked:?}");
    browser.click(&row("assembly", "global_store_b32"));
    assert!(matches!(&browser.texts("#source .marked")[..], [line] if line.contains("store volatile")));

    turn_to(&browser, "Passes", "//div[contains(@class, 'diff')]//div[contains(., 'G_BRCOND')]");
    let passes = browser.texts(".passes button span");
    for pass in &passes[1..] {
        browser.type_into("//*[@class='passes']/button[@aria-current='true']", ARROW_DOWN);
        browser.find(&format!("//*[@class='bar']/b[.='{pass}']"));
        if pass == "si-lower-control-flow" {
            assert!(browser.texts(".diff .removed").iter().any(|line| line.contains("SI_IF")));
            assert!(browser.texts(".diff .added").iter().any(|line| line.contains("S_CBRANCH_EXECZ")));
        }
    }
    assert!(passes.contains(&"si-lower-control-flow".to_owned()), "{passes:?}");

    turn_to(&browser, "Control flow", "//*[@class='graph']");
    assert_eq!((browser.texts(".graph g").len(), browser.texts(".graph g.divergent").len()), (6, 1));
    browser.type_into("//input[@type='range']", HOME);
    browser.find("//*[@class='graph']/*[contains(@style, 'zoom: 0.0625')]");
    turn_to(&browser, "Registers", "//h2[contains(., 'live at the peak')]");
    assert_eq!(browser.texts(".plot .area").len(), 2);

    browser.click("//select/option[starts-with(., 'atomic')]");
    turn_to(&browser, "Divergence", "//td[contains(., 'atomicrmw')]");
    browser.click("//tr[contains(., 'atomicrmw')]");
    browser.find("//*[@id='assembly']//div[contains(@class, 'marked')][contains(., 'global_atomic_swap')]");
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn a_launch_shows_the_lanes_of_each_block() {
    // Eight lanes enter the loop. Lane 0 goes round twice, and the others leave at once.
    let data = format!("list:i32:1{}", ",0".repeat(63));
    let (browser, _folder) = open(&input("nest.ll"), &["--grid", "32", &data, "1"]);
    turn_to(&browser, "Lanes", &row("path", "%walk"));
    let (names, figures) = (browser.texts("#path .row"), browser.texts("#path .gutter"));
    let lanes_in = |block: &str| -> Vec<&str> {
        let steps = names.iter().zip(figures.chunks(2));
        steps.filter(|step| step.0.contains(block)).map(|step| step.1[1].as_str()).collect()
    };
    let found = ["%entry", "%walk", "%found", "%other", "%join"].map(lanes_in);
    assert_eq!(found, [&["32"][..], &["8", "1"], &["8"], &["24"], &["32"]]);

    browser.click(&row("blocks", "%other"));
    browser.find("//*[@id='assembly']//div[contains(@class, 'found')][contains(., '%other')]");
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn a_callee_adds_no_runs_to_the_blocks_of_the_kernel() {
    let (browser, _folder) = open(&input("recursion.ll"), &["--grid", "4", "zeros:i32:1"]);
    turn_to(&browser, "Lanes", &row("path", "%then"));
    let runs: Vec<String> = browser.texts("#blocks .gutter").into_iter().step_by(2).collect();
    assert!(runs.len() > 1 && runs.iter().all(|runs| runs == "1"), "{runs:?}");
}

#[test]
fn names_stay_text() {
    const NAME: &str = "</script><img src=x onerror=alert(1)><!--";
    let text = std::fs::read_to_string(input("nest.ll")).unwrap();
    let text = ["nest", "walk", "link"]
        .iter()
        .fold(text, |text, old| text.replace(old, &format!("\"{old}{NAME}\"")));
    let (browser, _folder) = open_text(&text);
    browser.find(&row("assembly", NAME));
    for tab in ["Kernels", "Control flow", "Divergence", "Registers", "Passes"] {
        turn_to(&browser, tab, &format!("//nav/button[@aria-current='true'][.='{tab}']"));
        browser.find(&format!("//body[contains(., '{NAME}')][not(//*[@id='assembly'])]"));
        assert_eq!(browser.texts("img").len(), 0, "in {tab}");
    }
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn a_large_kernel_has_only_the_rows_in_sight() {
    const STORES: usize = 10_000;
    let mut text = "define amdgpu_kernel void @large(ptr addrspace(3) %out) {\n".to_owned();
    (0..STORES)
        .for_each(|number| writeln!(text, "store volatile i32 {number}, ptr addrspace(3) %out").unwrap());
    let (browser, _folder) = open_text(&(text + "ret void\n}\n"));
    browser.type_into("//input", &format!("i32 9999,{ENTER}"));
    browser.click(&row("source", "i32 9999,"));
    browser.find(&row("assembly", "0x270f"));
    assert!(browser.texts("#assembly .marked").iter().any(|text| text.contains("ds_store_b32")));
    assert!(browser.texts(".row").len() < 300);
    assert_eq!(browser.errors(), json!([]));
}
