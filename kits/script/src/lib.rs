#![doc = include_str!("../README.md")]

mod arithmetic;
mod dialog;
mod goods;
mod host;
mod library;
mod limits;
mod machine;
mod ruleset;
mod source;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

use demesne_domains::kit::{Fault, Folder, Kit, Spot};
use demesne_domains::{EntityType, Rules, RulesBuilder, Value};

use library::Library;
use ruleset::Scripted;

/// The API that scripts have, as Luau definitions for editors and type checkers.
pub const DEFINITIONS: &str = include_str!("../demesne.d.luau");

/// The ruleset, and the property that names an entity's scripts.
const SCRIPT: &str = "script";

/// The kit: it reads a world's `scripts/`, and adds the ruleset `script`, which runs them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scripts;

impl Scripts {
    /// Adds the ruleset with no folder. Each source is a path, such as `scripts/door.luau`, and its text.
    ///
    /// # Errors
    /// Every mistake in them.
    pub fn install<'a>(
        rules: RulesBuilder,
        sources: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<RulesBuilder, Vec<Fault>> {
        let sources = Vec::from_iter(sources);
        let rules = (sources.iter())
            .fold(rules, |rules, (path, text)| rules.with_source(path, text.as_bytes()));
        match Library::compile(sources) {
            (library, faults) if faults.is_empty() => Ok(rules.with_ruleset(Scripted(library))),
            (_, faults) => Err(faults),
        }
    }
}

impl Kit for Scripts {
    fn load(&self, folder: &mut dyn Folder, rules: RulesBuilder) -> RulesBuilder {
        let mut sources = Vec::new();
        for path in folder.list("scripts") {
            let name = path.to_lowercase();
            if name.ends_with(".lua") {
                let warning = Spot::file(&path).warning("this file is ignored");
                folder.report(warning.with_help("a script's name ends in .luau"));
            } else if name.ends_with(".luau") && !name.ends_with(".d.luau") {
                sources.extend(folder.text(&path).map(|text| (path, text)));
            }
        }
        if let Some((path, _)) = sources.first().filter(|_| !*arithmetic::IS_PORTABLE) {
            let warning =
                Spot::file(path).warning("scripts may replay otherwise on another processor");
            folder
                .report(warning.with_help("build the server with LUAU_CXXFLAGS=-ffp-contract=off"));
        }
        let (library, faults) =
            Library::compile(sources.iter().map(|it| (&*it.0, &*it.1)).collect());
        faults.into_iter().for_each(|fault| folder.report(fault));
        folder.check_later(Box::new(warn_if_unbound));
        rules.with_ruleset(Scripted(Arc::clone(&library)))
    }
}

fn warn_if_unbound(rules: &Rules) -> Vec<Fault> {
    let runs_them = |known: &EntityType| {
        known
            .prop("rulesets")
            .and_then(Value::as_list)
            .is_some_and(|it| it.contains(&SCRIPT.into()))
    };
    let scripted = rules.entity_types().find(|known| known.prop(SCRIPT).is_some());
    let warning = |known: &EntityType| {
        let message = format!("the type {:?} has a script, but nothing runs scripts", known.name());
        Spot::default().warning(message).with_help("add \"script\" to `rulesets`")
    };
    scripted.filter(|_| !rules.entity_types().any(runs_them)).map(warning).into_iter().collect()
}
