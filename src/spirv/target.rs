//! Which SPIR-V to write: what the triple and `-spirv-ext` choose, and how address spaces map.

use std::fmt::{self, Display, Formatter};

use rspirv::spirv::StorageClass;

use super::select::fma_feature;
use super::vulkan::Profile;
use crate::mir::{AddrSpace, Platform, Region, Type};

pub(super) const PRIVATE: AddrSpace = AddrSpace(0);
pub(super) const GLOBAL: AddrSpace = AddrSpace(1);
pub(super) const CONSTANT: AddrSpace = AddrSpace(2);
pub(super) const LOCAL: AddrSpace = AddrSpace(3);
pub(super) const GENERIC: AddrSpace = AddrSpace(4);
/// SYCL's two kinds of global memory, which are plain global memory here.
const GLOBAL_DEVICE: AddrSpace = AddrSpace(5);
const GLOBAL_HOST: AddrSpace = AddrSpace(6);
pub(super) const STORAGE_BUFFER: AddrSpace = AddrSpace(11);
pub(super) const PUSH_CONSTANT: AddrSpace = AddrSpace(13);

/// Without it a sub-group function under a branch may get a wrong result.
pub(crate) const RECONVERGENCE: &str = "SPV_KHR_maximal_reconvergence";
/// Those that are allowed by default. All but the first are used only if the profile has their features.
const VULKAN_EXTENSIONS: [&str; 4] =
    [RECONVERGENCE, "SPV_KHR_fma", "SPV_KHR_float_controls", "SPV_EXT_shader_atomic_float_"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flavor {
    OpenCl,
    Vulkan,
}

/// The minor number of a SPIR-V version. The major one is always 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version(pub(super) u8);

impl Display for Version {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "1.{}", self.0)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Target {
    pub(super) flavor: Flavor,
    pub(super) version: Version,
    /// Whether the triple names the version. If not, a module avoids what drivers take only with later ones.
    pub(super) is_version_chosen: bool,
    pub(crate) pointer_bits: u16,
    /// Extensions, or prefixes of their names if they end in `_`, and whether each is allowed.
    /// The last that applies decides.
    pub(super) extensions: Vec<(String, bool)>,
    /// What the Vulkan device is known to have beyond what the module needs anyway.
    pub(crate) profile: Profile,
    /// The widths of the integers that are to be computed in words instead.
    pub(super) avoided_integers: Vec<u16>,
}

impl Target {
    /// The target of a triple such as `spirv64v1.2` or `spirv-unknown-vulkan1.3-compute`.
    pub(crate) fn from_triple(triple: &str) -> Option<Self> {
        let mut parts = triple.split('-');
        let arch = parts.next()?.strip_prefix("spir")?;
        let arch = arch.strip_prefix('v').unwrap_or(arch);
        let (width, version) =
            arch.split_once("1.").map_or((arch, None), |(width, minor)| (width, Some(minor)));
        let minor =
            version.map(|minor| minor.parse().ok().filter(|&minor| minor <= 6).ok_or(())).transpose().ok()?;
        let (flavor, version, pointer_bits) =
            match (parts.find_map(|part| part.strip_prefix("vulkan")), width.trim_end_matches('v')) {
                (None, "64") => (Flavor::OpenCl, minor.unwrap_or(4), 64),
                (None, "32") => (Flavor::OpenCl, minor.unwrap_or(4), 32),
                (None, "") if !triple.starts_with("spirv") => (Flavor::OpenCl, minor.unwrap_or(4), 32),
                (Some(vulkan @ ("" | "1.1" | "1.3" | "1.4")), "" | "64")
                    if parts.all(|stage| stage == "compute") =>
                {
                    let own = if vulkan == "1.1" { 3 } else { 6 };
                    minor.is_none_or(|minor| minor == own).then_some((Flavor::Vulkan, own, 64))?
                }
                _ => return None,
            };
        Some(Self {
            flavor,
            version: Version(version),
            is_version_chosen: minor.is_some(),
            pointer_bits,
            extensions: VULKAN_EXTENSIONS.map(|name| (name.to_owned(), flavor == Flavor::Vulkan)).into(),
            profile: Profile::default(),
            avoided_integers: Vec::new(),
        })
    }

    /// `triple`, with the `newest` minor version that a driver takes if it names none and the default is too new.
    #[cfg(feature = "cli")]
    pub(crate) fn triple_for_driver(triple: &str, newest: u8) -> String {
        match Self::from_triple(triple) {
            Some(target) if !target.is_vulkan() && !target.is_version_chosen && target.version.0 > newest => {
                format!("spirv{}v{}", target.pointer_bits, Version(newest))
            }
            _ => triple.to_owned(),
        }
    }

    /// Applies a list of `+SPV_name`, `-SPV_name`, `all` and `khr`. The error is
    /// the first item that is none of those.
    pub(crate) fn allow_extensions<'a>(&mut self, list: &'a [String]) -> Result<(), &'a str> {
        for item in list.iter().map(String::as_str).filter(|item| !item.is_empty()) {
            let (pattern, is_allowed) = match (item, item.split_at_checked(1)) {
                ("all", _) => ("SPV_", true),
                ("khr", _) => ("SPV_KHR_", true),
                (_, Some((sign @ ("+" | "-"), name))) if name.starts_with("SPV_") => (name, sign == "+"),
                _ => return Err(item),
            };
            self.extensions.push((pattern.to_owned(), is_allowed));
        }
        Ok(())
    }

    pub(super) fn allows(&self, extension: &str) -> bool {
        let applies =
            |pattern: &str| pattern == extension || pattern.ends_with('_') && extension.starts_with(pattern);
        self.extensions
            .iter()
            .rfind(|(pattern, _)| applies(pattern))
            .is_some_and(|&(_, is_allowed)| is_allowed)
    }

    pub(crate) fn is_vulkan(&self) -> bool {
        self.flavor == Flavor::Vulkan
    }

    /// Whether it is Vulkan 1.1, where buffers have no addresses and nothing optional can be counted on.
    pub(crate) fn is_portable(&self) -> bool {
        self.is_vulkan() && self.version < Version(6)
    }

    /// Whether a Vulkan device has an exact `fma` of these floats.
    pub(super) fn has_fma(&self, ty: Type) -> bool {
        matches!(ty.lane(), Type::F16 | Type::F32 | Type::F64) && self.profile.has(fma_feature(ty))
    }

    pub(super) fn storage_class(&self, space: AddrSpace) -> Option<StorageClass> {
        Some(match (space, self.flavor) {
            (PRIVATE, _) => StorageClass::Function,
            (LOCAL, _) => StorageClass::Workgroup,
            (GLOBAL | GLOBAL_DEVICE | GLOBAL_HOST, Flavor::OpenCl) => StorageClass::CrossWorkgroup,
            (CONSTANT, Flavor::OpenCl) => StorageClass::UniformConstant,
            (GENERIC, Flavor::OpenCl) => StorageClass::Generic,
            (GLOBAL | GLOBAL_DEVICE | GLOBAL_HOST | CONSTANT, Flavor::Vulkan) => {
                StorageClass::PhysicalStorageBuffer
            }
            (STORAGE_BUFFER, _) if self.is_portable() => StorageClass::StorageBuffer,
            (PUSH_CONSTANT, Flavor::Vulkan) => StorageClass::PushConstant,
            _ => return None,
        })
    }
}

/// SPIR-V as target-independent passes see it.
pub(crate) const PLATFORM: Platform = {
    use Region::*;
    Platform {
        regions: &[Private, Global, Constant, Local, Flat],
        has_driver: true,
        passes_global_pointers: false,
        takes_unaligned_accesses: false,
        packs_narrow_stores: false,
        reciprocal: None,
        broadcast: None,
        launch: None,
    }
};
