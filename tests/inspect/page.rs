//! The HTML page, in a browser.

use std::fmt::Write;
use std::path::Path;

use serde_json::json;
use tempfile::TempDir;

use crate::browser::{ARROW_DOWN, Browser, ENTER, HOME};
use crate::objects::convert;
use crate::{input, lanec};

pub(crate) fn open(file: &Path, flags: &[&str]) -> (Browser, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("a page.html");
    lanec(&["inspect", "-mcpu=gfx1100", "--html", page.to_str().unwrap()], file, flags);
    (Browser::open(&page), folder)
}

pub(crate) fn open_text(text: &str) -> (Browser, TempDir) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    open(file.path(), &[])
}

pub(crate) fn turn_to(browser: &Browser, tab: &str, shows: &str) {
    browser.click(&format!("//nav/button[.='{tab}']"));
    browser.find(shows);
}

pub(crate) fn row(list: &str, text: &str) -> String {
    format!("//*[@id='{list}']//div[contains(@class, 'row')][contains(., '{text}')]")
}

#[test]
fn a_kernel_is_explored() {
    let (browser, _folder) = open(&input("causes.ll"), &[]);
    browser.click("//tr[td='gather']");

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
fn a_page_is_made_from_opencl_c() {
    let (browser, _folder) = open(&input("callee.cl"), &["-DSTRIDE=32", "--grid", "32", "zeros:i32:1024"]);
    browser.click(&row("source", "data[id * STRIDE] ="));
    assert!(browser.texts("#assembly .marked").iter().any(|text| text.contains("bank conflicts: 32.0×")));
    turn_to(&browser, "Divergence", "//*[contains(., 'each lane passes its own argument')]");
    turn_to(&browser, "Time", "//*[@id='time']");
    browser.click("//tr[contains(., 'loop ')][td='31']");
    browser.find(&row("source", "value * 3 + round"));
    browser.find("//*[@id='assembly']//div[contains(@class, 'found')]");
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn a_page_is_made_from_a_code_object() {
    let (source, folder) = (input("callee.cl"), tempfile::tempdir().unwrap());
    let clang = "clang-22 -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib -O2 -g -DSTRIDE=1 -c";
    let object = convert(clang, &source, &folder);
    let (browser, _folder) = open(&object, &["--source", source.to_str().unwrap()]);
    browser.click(&row("source", "data[id * STRIDE] ="));
    assert!(browser.texts("#assembly .marked").iter().any(|text| text.contains("global_store_b32")));
    browser.click("//select/option[starts-with(., 'spin')]");
    browser.find(&row("assembly", "loop: repeat"));
    turn_to(&browser, "Control flow", "//*[@class='graph']");
    assert_eq!(browser.texts(".graph g.divergent").len(), 2);
    turn_to(&browser, "Registers", "//h2[contains(., 'live at the peak')]");
    for tab in ["Kernels", "Divergence", "Passes", "Lanes", "Time"] {
        turn_to(&browser, tab, &format!("//nav/button[@aria-current='true'][.='{tab}']"));
    }
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn a_comparison_has_both_sides_of_a_loop() {
    let (file, folder) = (input("nest.ll"), tempfile::tempdir().unwrap());
    let page = folder.path().join("diff.html");
    let flags = ["diff", "-mcpu=gfx942,gfx1100", "--html", page.to_str().unwrap(), file.to_str().unwrap()];
    lanec(&flags, &file, &[]);
    let browser = Browser::open(&page);
    browser.click("//*[@id='parts']/button[starts-with(., 'loop %walk')]");
    browser.find("//*[@id='parts']/button[@aria-current='true'][starts-with(., 'loop %walk')]");
    browser.find(&row("a", "global_load_dword"));
    browser.find(&row("b", "global_load_b32"));
    assert_eq!(browser.errors(), json!([]));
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
