//! Where the candidates are: fences, tags, reasoning and prose.

pub(crate) mod fence;
pub(crate) mod reasoning;
