//! Options by name, for the interfaces of other languages.

use super::{Contraction, Denormals, Error, ErrorKind, FileType, Liberty, OptLevel, Options};

const SWITCH: &[(&str, bool)] = &[("0", false), ("1", true)];
const LEVELS: &[(&str, OptLevel)] =
    &[("0", OptLevel::O0), ("1", OptLevel::O1), ("2", OptLevel::O2), ("3", OptLevel::O3)];
const FILE_TYPES: &[(&str, FileType)] =
    &[("asm", FileType::Assembly), ("obj", FileType::Object), ("hsaco", FileType::Loadable)];
const CONTRACTIONS: &[(&str, Contraction)] =
    &[("off", Contraction::Off), ("on", Contraction::On), ("fast", Contraction::Fast)];
const DENORMALS: &[(&str, Denormals)] =
    &[("keep", Denormals::Keep), ("flush", Denormals::Flush), ("dynamic", Denormals::Dynamic)];

impl Options {
    /// Changes a setting by its name, as the C and Python interfaces do. `docs/library.md` lists the names.
    ///
    /// # Errors
    ///
    /// If there is no such setting, or it cannot take the value.
    pub fn set(self, name: &str, value: &str) -> Result<Self, Error> {
        let is_on = || choose(name, value, SWITCH);
        Ok(match name {
            "triple" => self.triple(value),
            "cpu" => self.cpu(value),
            "features" => self.features(value),
            "opt-level" => self.opt_level(choose(name, value, LEVELS)?),
            "file-type" => self.file_type(choose(name, value, FILE_TYPES)?),
            "listing" => self.listing(is_on()?),
            "comments" => self.comments(is_on()?),
            "code-object-version" => self.code_object_version(choose(name, value, &[("5", 5), ("6", 6)])?),
            "rocm-device-lib-path" => self.rocm_device_libs(value),
            "spirv-ext" => self.spirv_extensions(value),
            "vulkan-profile" => self.vulkan_profile(value),
            "line-info" => self.line_info(is_on()?),
            "verify" => self.verify(is_on()?),
            "fp-contract" => self.contraction(choose(name, value, CONTRACTIONS)?),
            "denormals" => self.denormals(choose(name, value, DENORMALS)?),
            "denormals-f32" => self.f32_denormals(choose(name, value, DENORMALS)?),
            "fast-math" => self.fast_math(is_on()?),
            "unsafe-math" => self.liberty(Liberty::UnsafeMath, is_on()?),
            "no-nans" => self.liberty(Liberty::NoNans, is_on()?),
            "no-infs" => self.liberty(Liberty::NoInfinities, is_on()?),
            "no-signed-zeros" => self.liberty(Liberty::NoSignedZeros, is_on()?),
            "approx-func" => self.liberty(Liberty::ApproximateFunctions, is_on()?),
            "exact-sqrt" => self.exact_sqrt(is_on()?),
            _ => return Err(Error::new(ErrorKind::Usage, format_args!("there is no setting `{name}`"))),
        })
    }
}

fn choose<T: Copy>(name: &str, value: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    choices.iter().find(|choice| choice.0 == value).map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
        Error::new(
            ErrorKind::Usage,
            format_args!("`{name}` takes one of {}, not `{value}`", names.join(", ")),
        )
    })
}
