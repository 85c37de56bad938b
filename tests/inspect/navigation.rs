//! Finding one's way about the page, with the mouse, the keyboard and the address.

use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::browser::{ARROW_DOWN, Browser, ENTER};
use crate::input;
use crate::page::{open, open_text, row, turn_to};

fn mandelbrot(flags: &[&str]) -> (Browser, TempDir) {
    open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/mandelbrot.ll"), flags)
}

fn marked(browser: &Browser, list: &str) -> String {
    browser.texts(&format!("#{list} .marked")).join("\n")
}

fn top_of(browser: &Browser, id: &str) -> Value {
    browser.evaluate(&format!("document.getElementById('{id}').scrollTop"))
}

#[test]
fn an_instruction_belongs_to_each_of_its_lines() {
    let (browser, _folder) = mandelbrot(&[]);
    browser.click(&row("source", "%yy = fmul"));
    assert!(marked(&browser, "assembly").contains("v_dual_mul_f32"));
    browser.click(&row("assembly", "v_dual_mul_f32"));
    assert_eq!(browser.texts("#source .marked").len(), 2);

    let (browser, _folder) = open_text(
        "define amdgpu_kernel void @pair(ptr addrspace(1) align 8 %data) {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %low = getelementptr i64, ptr addrspace(1) %data, i32 %id
          %high = getelementptr i32, ptr addrspace(1) %low, i32 1
          %first = load i32, ptr addrspace(1) %low, align 8
          %second = load i32, ptr addrspace(1) %high
          %sum = add i32 %first, %second
          store i32 %sum, ptr addrspace(1) %low
          ret void
        }",
    );
    for line in ["%first = load", "%second = load"] {
        browser.click(&row("source", line));
        assert!(marked(&browser, "assembly").contains("global_load_b64"), "{line}");
    }
}

#[test]
fn a_phi_has_its_own_moves() {
    let (browser, _folder) = mandelbrot(&[]);
    browser.click(&row("source", "%round = phi"));
    let moves = browser.texts("#assembly .marked");
    assert!(moves.iter().all(|text| text.contains("_mov_b32") && !text.contains("exec")), "{moves:?}");
    assert!(moves.iter().any(|text| text.trim_end().ends_with(", 0")), "{moves:?}");
}

#[test]
fn nothing_leads_to_unrelated_code() {
    let (browser, _folder) = mandelbrot(&[]);
    browser.resize(1400, 500);
    browser.find("//*[@id='assembly']");
    browser.evaluate("document.getElementById('assembly').scrollTop = 90");
    browser.click(&row("source", "entry:"));
    browser.find("//*[@class='status'][contains(., 'none of its own')]");
    assert_eq!(top_of(&browser, "assembly"), 90);

    let (browser, _folder) = open(&input("callee.cl"), &["-DSTRIDE=1"]);
    browser.click(&row("source", "int id ="));
    browser.click(&row("assembly", "s_mov_b32 s32, 0"));
    browser.find("//*[@class='status'][.='This instruction has no line.']");
    assert_eq!(marked(&browser, "source"), "");
}

#[test]
fn a_block_has_one_name_everywhere() {
    let (browser, _folder) = mandelbrot(&[]);
    turn_to(&browser, "Control flow", "//*[@id='after']");
    let names = browser.texts("#after g title");
    let mut shown = 0;
    for (position, name) in names.iter().enumerate() {
        turn_to(&browser, "Control flow", "//*[@id='after']");
        let node = format!("document.querySelectorAll('#after g')[{position}]");
        browser.evaluate(&format!("{node}.dispatchEvent(new Event('click'))"));
        if browser.evaluate("location.hash.includes('tab=Code')") == true {
            browser.find("//*[@id='assembly']");
            for block in browser.texts("#assembly .block.found") {
                assert!(block.contains(name.as_str()), "{name} leads to {block}");
                shown += 1;
            }
        }
    }
    assert!(shown >= 5, "{shown} of {names:?}");
    turn_to(&browser, "Passes", "//*[@id='diff']");
    browser.click("//*[@class='passes']/button[span='si-lower-control-flow']");
    browser.find(&row("diff", "%step"));
}

#[test]
fn the_chosen_tab_can_be_read() {
    let (browser, _folder) = mandelbrot(&[]);
    for theme in ["light", "dark"] {
        browser.evaluate(&format!("document.documentElement.style.colorScheme = '{theme}'"));
        turn_to(&browser, "Registers", "//nav/button[@aria-current='true'][.='Registers']");
        let brightness = |property: &str| {
            let colour = format!("getComputedStyle(document.activeElement).{property}");
            browser.evaluate(&format!("Number({colour}.match(/\\d+/)[0])")).as_i64().unwrap()
        };
        assert!((brightness("color") - brightness("backgroundColor")).abs() > 128, "{theme}");
    }
}

#[test]
fn the_address_keeps_what_was_chosen() {
    let (browser, _folder) = mandelbrot(&["-mcpu=gfx942"]);
    browser.resize(1400, 500);
    let line_is_chosen =
        "//*[@id='source']//div[contains(@class, 'marked')][contains(., '%column = uitofp')]";
    turn_to(&browser, "Code", "//*[@id='source']");
    browser.click(&row("source", "%column = uitofp"));
    browser.evaluate("document.getElementById('assembly').scrollTop = 200");
    browser.find(line_is_chosen);
    turn_to(&browser, "Passes", "//*[@id='diff']");
    browser.click("//*[@class='passes']/button[span='si-lower-control-flow']");
    browser.command("back");
    browser.find(line_is_chosen);
    assert_eq!(top_of(&browser, "assembly"), 200);

    browser.command("forward");
    browser.click("//select/option[contains(., 'gfx942')]");
    browser.command("refresh");
    browser.find("//*[@class='bar']/b[.='si-lower-control-flow']");
    turn_to(&browser, "Code", line_is_chosen);
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn any_address_shows_something() {
    let (browser, _folder) = mandelbrot(&[]);
    let fields = "kernel line row offset pass sort order top-assembly";
    for tab in ["Code", "Passes", "Kernels", "constructor", "%"] {
        for value in ["-1", "99999", "0.5", "__proto__", "%E0"] {
            let fields: Vec<String> = fields.split(' ').map(|field| format!("{field}={value}")).collect();
            browser.evaluate("document.getElementById('main').replaceChildren()");
            browser.evaluate(&format!("location.hash = 'tab={tab}&{}'", fields.join("&")));
            browser.find("//main/*");
        }
    }
    assert_eq!(browser.errors(), json!([]));
}

#[test]
fn sorting_is_marked_reversed_and_kept() {
    let (browser, _folder) = open(&input("causes.ll"), &[]);
    let counts = || -> Vec<u32> {
        browser.texts(".kernels td:nth-child(3)").iter().map(|count| count.parse().unwrap()).collect()
    };
    browser.click("//th[.='instructions']");
    browser.find("//th[.='instructions'][@aria-sort='descending']");
    assert!(counts().iter().rev().is_sorted() && !counts().is_sorted());
    browser.click("//th[.='instructions']");
    browser.click("//table[contains(@class, 'kernels')][.//th[@aria-sort='ascending']]//tr[td='gather']");
    browser.find("//*[@id='assembly']");
    browser.command("back");
    browser.find("//th[@aria-sort='ascending']");
    assert!(counts().is_sorted());
}

#[test]
fn spills_are_shown() {
    let (browser, _folder) = open(&input("crowded.ll"), &[]);
    browser.find("//*[@id='figures']/span[starts-with(., 'VGPR spills')][b > 0]");
    turn_to(&browser, "Registers", "//h2[starts-with(., 'Spills')]");
    browser.click("//h2[starts-with(., 'Spills')]/button");
    browser.find("//*[@id='assembly']//div[contains(@class, 'found')][span[@class='spill']]");
}

#[test]
fn a_search_ignores_case_and_counts() {
    let (browser, _folder) = mandelbrot(&[]);
    for (keys, tally) in [("= FMUL", "1 of 2"), ("", "2 of 2"), ("x", "no match")] {
        browser.type_into("//input", &format!("{keys}{ENTER}"));
        assert_eq!(browser.texts(".tally")[0], tally);
    }
}

#[test]
fn long_names_leave_room_for_the_rest() {
    let name = format!("_ZN7library6reduceIJ{}EEEvPf", "N7library16a_very_long_nameE".repeat(40));
    let text = std::fs::read_to_string(input("nest.ll")).unwrap().replace("@nest", &format!("@{name}"));
    let (browser, _folder) = open_text(&text);
    browser.resize(1280, 800);
    let fits = |selector: &str| {
        let all = format!("[...document.querySelectorAll('{selector}')]");
        browser.evaluate(&format!("{all}.map((found) => found.getBoundingClientRect().right <= innerWidth)"))
    };
    turn_to(&browser, "Kernels", "//td[starts-with(., 'library::reduce')]");
    assert_eq!(fits("td:last-child"), json!([true]));
    turn_to(&browser, "Control flow", "//*[@id='after']");
    assert_eq!(fits("input"), json!([true, true]));
}

#[test]
fn a_selection_outlasts_scrolling() {
    let (browser, _folder) = open(&input("crowded.ll"), &[]);
    browser.find("//*[@id='assembly']//div[contains(@class, 'row')]");
    browser.evaluate("getSelection().selectAllChildren(document.querySelectorAll('#assembly .row')[2])");
    let selected = browser.evaluate("String(getSelection())");
    browser.evaluate("document.getElementById('assembly').scrollTop = 3000");
    browser.find("//*[@id='assembly']");
    assert_ne!(selected, "");
    assert_eq!(browser.evaluate("String(getSelection())"), selected);
}

#[test]
fn the_keyboard_chooses_lines_and_passes() {
    let (browser, _folder) = mandelbrot(&[]);
    browser.type_into("//*[@id='source']", &ARROW_DOWN.repeat(5));
    assert!(marked(&browser, "assembly").contains("v_cvt_f32_u32"));

    turn_to(&browser, "Passes", "//*[@id='diff']");
    let second = &browser.texts(".passes button span")[1];
    browser.type_into("//body", ARROW_DOWN);
    browser.find(&format!("//*[@class='bar']/b[.='{second}']"));
}
