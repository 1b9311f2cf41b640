//! The Demesne world: entities, ops, domains, rulesets and the fixed step
