//! Scripts, through the world that runs them.

mod dialogs;
mod handlers;
mod sandbox;

use demesne_domains::{Code, EntityId, Error, Harness, NewEntity, Op, TypeDeclaration};

use super::*;

fn rules(sources: &[(&str, &str)]) -> Result<Rules, String> {
    let rules = Scripts::install(Rules::builder(), sources.iter().copied());
    let uses = Value::map([("try", Value::map::<&str>([]))]);
    let rules = (rules.map_err(|faults| faults[0].to_string())?)
        .with_type(TypeDeclaration::new("world").with("rulesets", ["script"]))
        .with_type(TypeDeclaration::new("coin").with("amount", 1))
        .with_type(TypeDeclaration::new("pie"))
        .with_type(TypeDeclaration::new("box").with("script", "main").with("uses", uses));
    rules.build().map_err(|errors| errors[0].to_string())
}

/// A player, and beside her a `box` whose script is `scripts/main.luau`.
struct Scene {
    world: Harness,
    ada: EntityId,
    it: EntityId,
}

impl Scene {
    fn of(main: &str) -> Self {
        Self::with(&[("scripts/main.luau", main)])
    }

    fn with(sources: &[(&str, &str)]) -> Self {
        let mut world = Harness::new(rules(sources).unwrap());
        let ada = world.join("Ada").unwrap();
        let it = world.create(NewEntity::of("box").at([1.0, 0.0, 0.0])).unwrap();
        Self { world, ada, it }
    }

    /// Its handler for `try` is `body`, which starts on line 2.
    fn trying(body: &str) -> Self {
        Self::of(&format!("return {{ uses = {{ try = function(self, actor)\n{body}\nend }} }}"))
    }

    fn try_it(&mut self) -> Result<(), Error> {
        self.world.act(self.ada, Op::use_as(self.it, "try"))
    }

    fn prop(&self, name: &str) -> Value {
        self.world.entity(self.it).unwrap().prop(name).cloned().unwrap_or_default()
    }

    fn count(&self, type_name: &str) -> u64 {
        goods::count(self.world.entity(self.ada).unwrap(), type_name)
    }

    /// What the log has been given since the last call.
    fn remarks(&mut self) -> Vec<String> {
        let outputs = self.world.take_outputs().into_iter();
        outputs.flat_map(|output| output.tracing.remarks).map(|remark| remark.text).collect()
    }
}

#[track_caller]
fn evaluate(expression: &str) -> Value {
    let mut scene = Scene::trying(&format!("self:set('result', {expression})"));
    assert_eq!(scene.try_it(), Ok(()), "{expression}: {:?}", scene.remarks());
    scene.prop("result")
}

/// It fails on this line with these words, and leaves the world as it was.
#[track_caller]
fn assert_fails(body: &str, line: u32, words: &str) {
    let mut scene = Scene::trying(&format!("self:set('touched', true) {body}"));
    let error = scene.try_it().expect_err(body);
    let remarks = scene.remarks();
    assert_eq!(
        error.message,
        format!("a script failed at scripts/main.luau:{line}"),
        "{remarks:?}"
    );
    let last = remarks.last().unwrap();
    assert!(
        last.starts_with(&format!("scripts/main.luau:{line}: ")) && last.contains(words),
        "{last}"
    );
    assert_eq!(scene.prop("touched"), Value::Null);
}

#[test]
fn the_definitions_have_all_that_scripts_can_ask() {
    for question in host::QUESTIONS {
        let declared = match question.split_at(1) {
            (":", name) => format!("\tfunction {name}(self"),
            ("." | "@", name) => format!("\t{name}: "),
            _ => continue,
        };
        assert!(DEFINITIONS.contains(&declared), "{question}");
    }
}
