//! What a device is known to have, from a Vulkan profile: JSON as Khronos's schema and `vulkaninfo --json` have it.

use std::collections::BTreeSet;

use serde_json::Value;

/// The features and properties that are true, by the names of their members.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile(BTreeSet<String>);

impl Profile {
    /// Of a file with several profiles, only what all have counts. Alternatives within a profile do not.
    pub(crate) fn parse(json: &str) -> Result<Self, String> {
        let file: Value =
            serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| error.to_string())?;
        let of_profile = |profile: &Value| {
            let mut names = BTreeSet::new();
            for capability in
                profile["capabilities"].as_array().into_iter().flatten().filter_map(Value::as_str)
            {
                for part in ["features", "properties"] {
                    let structures = file["capabilities"][capability][part].as_object().into_iter().flatten();
                    let members = structures.filter_map(|(_, structure)| structure.as_object()).flatten();
                    names.extend(members.filter(|(_, value)| **value == true).map(|(name, _)| name.clone()));
                }
            }
            names
        };
        let profiles =
            file["profiles"].as_object().into_iter().flatten().map(|(_, profile)| of_profile(profile));
        profiles
            .reduce(|common, next| &common & &next)
            .map(Self)
            .ok_or_else(|| "it has no `profiles`".to_owned())
    }

    /// A profile's text that has just these names.
    #[cfg(feature = "run")]
    pub(crate) fn text_of(names: impl Iterator<Item = String>) -> String {
        let members: serde_json::Map<_, _> = names.map(|name| (name, true.into())).collect();
        let capabilities = serde_json::json!({ "device": { "features": { "all": members } } });
        serde_json::json!({ "capabilities": capabilities, "profiles": { "device": { "capabilities": ["device"] } } })
            .to_string()
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}
