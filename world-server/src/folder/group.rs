//! A file for `world-admin apply`: a named group of entities, written as in `world.toml`.

use std::collections::BTreeMap;

use demesne_domains::{Group, Member, Rules, Vec3};

use super::document::{Document, Node};
use super::entities::{self, Position, Template};
use super::links::{Links, MARK};
use super::problem::{Problem, Problems, Report};
use super::table::Table;
use super::text::{Place, quote};

pub(crate) struct GroupFile {
    /// `None` if it has mistakes.
    pub(crate) group: Option<Group>,
    pub(crate) problems: Problems,
    /// Where each key's entity is written.
    places: BTreeMap<String, Place>,
}

pub(crate) fn read_group(name: String, bytes: &[u8], rules: &Rules) -> GroupFile {
    let report = Report::default();
    let document = Document::parse(name, bytes, &report);
    let (mut members, mut places) = (Vec::new(), BTreeMap::new());
    let table = Table::open(&document.root, "the file", &["group", "entities"], &report);
    let name = table.as_ref().and_then(|table| table.require("group", "\"village\"", Node::text));
    let templates = entities::read_keyed(table.and_then(|table| table.value("entities")), &report);
    Links::gather(&Template::flatten(&templates), &[], &report);
    let mut reader = Reader { rules, report: &report, members: &mut members, places: &mut places };
    reader.add(&templates, None);

    let problems = report.finish();
    let group = name.filter(|_| problems.error_count() == 0).map(|name| Group::new(name, members));
    GroupFile { group, problems, places }
}

impl GroupFile {
    /// The world's refusal, at the entity whose key it starts with.
    pub(crate) fn blame(&self, refusal: &str) -> Option<Problem> {
        let about = |(key, at): (&String, _)| {
            Some(Problem::error(at, refusal.strip_prefix(&format!("{key:?}: "))?))
        };
        self.places.iter().find_map(about)
    }
}

struct Reader<'a> {
    rules: &'a Rules,
    report: &'a Report,
    members: &'a mut Vec<Member>,
    places: &'a mut BTreeMap<String, Place>,
}

impl Reader<'_> {
    fn add(&mut self, templates: &[Template<'_>], parent: Option<&str>) {
        let mut counts = BTreeMap::<String, u32>::new();
        for template in templates {
            self.check(template);
            let type_name = template.type_name.map_or("", |(name, _)| name).to_lowercase();
            let key = match (template.label, parent) {
                (Some((key, _)), _) => key.to_lowercase(),
                // Contents are told apart by their type, and then by their order.
                (None, Some(parent)) => {
                    let count =
                        *counts.entry(type_name.clone()).and_modify(|it| *it += 1).or_insert(1);
                    format!("{parent}/{type_name}-{count}")
                }
                (None, None) => {
                    let help =
                        format!("add one that no other has, such as key = {}", quote(&type_name));
                    let problem =
                        Problem::error(template.at, "an entity needs `key`").with_help(help);
                    template.is_sound.then(|| self.report.add(problem));
                    continue;
                }
            };
            let mut member = Member::new(&key, template.bare());
            member.entity.props.remove(MARK);
            member.parent = parent.map(str::to_owned);
            (member.entity.pos, member.is_on_ground) = match template.pos {
                Some((Position::Exact(pos), _)) => (Some(pos), false),
                Some((Position::OnGround(at), _)) => (Some(Vec3::new(at.x, 0.0, at.y)), true),
                None => (None, false),
            };
            let references = template.references.iter();
            member.references =
                references.map(|(name, it)| (name.clone(), it.value.clone())).collect();
            self.members.push(member);
            self.places.insert(key.clone(), template.at.clone());
            self.add(&template.contents, Some(&key));
        }
    }

    /// The world stops at the first mistake, so all that can be known without it is asked first.
    fn check(&self, template: &Template<'_>) {
        for (name, prop) in &template.props {
            if let Err(error) = self.rules.check_property(name, &prop.value) {
                prop.refuse(name, &error, self.rules, self.report);
            }
            prop.check_types(name, self.rules, self.report);
        }
        if let Some((name, at)) = template.type_name
            && let Err(error) = self.rules.entity_type(name)
        {
            let help = "declare it in a file in types/, and reload";
            self.report.add(Problem::refusal(at, &error).or_help(Some(help)));
        }
    }
}
