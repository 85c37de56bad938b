//! What people call a function.

use cpp_demangle::{DemangleOptions, DemangleWrite, Symbol};
use rustc_hash::FxHashMap;

use crate::amdgpu::object::{one_line, shortened};

/// A mangled name can stand for one of exponential length.
const LONGEST: usize = 1 << 16;

/// A C++ name without its parameters, and without its template's arguments if those make it long.
pub(super) fn title(name: &str) -> String {
    let full = demangled(name).unwrap_or_else(|| name.to_owned());
    let is_short = |text: &String| shortened(text.clone()) == *text;
    let candidates = [usize::MAX, 1, 0].map(|levels| without_arguments(&full, levels));
    let [.., shortest] = candidates.clone();
    one_line(&candidates.into_iter().find(is_short).unwrap_or_else(|| tail(shortest))).to_string()
}

fn demangled(name: &str) -> Option<String> {
    struct Bounded(String);

    impl DemangleWrite for Bounded {
        fn write_string(&mut self, text: &str) -> std::fmt::Result {
            self.0 += text;
            if self.0.len() > LONGEST { Err(std::fmt::Error) } else { Ok(()) }
        }
    }

    let (symbol, mut text) =
        (Symbol::new(name).ok().filter(|_| name.starts_with("_Z"))?, Bounded(String::new()));
    symbol.structured_demangle(&mut text, &DemangleOptions::new().no_params().no_return_type()).ok()?;
    Some(text.0)
}

/// Leaves out what lies within more than so many `levels` of angle brackets.
fn without_arguments(name: &str, levels: usize) -> String {
    let (mut text, mut depth) = (String::new(), 0usize);
    for c in name.chars() {
        depth = depth.saturating_sub((c == '>').into());
        if depth <= levels {
            text.push(c);
            text.extend((c == '<' && depth == levels).then_some('…'));
        }
        depth += usize::from(c == '<');
    }
    text
}

/// The end of a name says more than its namespaces do.
fn tail(name: String) -> String {
    const KEPT: usize = 63;
    match name.char_indices().nth_back(KEPT) {
        Some((start, _)) => format!("…{}", &name[start..]),
        None => name,
    }
}

/// Numbers the titles that have occurred before.
pub(super) fn tell_apart<'a>(titles: impl Iterator<Item = &'a mut String>) {
    let mut counts = FxHashMap::<String, u32>::default();
    for title in titles {
        let count = counts.entry(title.clone()).or_default();
        *count += 1;
        if *count > 1 {
            *title += &format!(" #{count}");
        }
    }
}

pub(crate) fn is_chosen(only: Option<&str>, name: &str) -> bool {
    only.is_none_or(|only| only == name || only == title(name))
}

/// Refuses a choice that is none of the `kernels`.
pub(super) fn check_choice(only: Option<&str>, kernels: &[&str]) -> Result<(), String> {
    match only {
        Some(wanted) if !kernels.iter().any(|name| is_chosen(only, name)) => {
            let known = if kernels.is_empty() { "none".to_owned() } else { kernels.join(", ") };
            Err(format!("there is no kernel `{wanted}`; the module has {known}"))
        }
        _ => Ok(()),
    }
}
