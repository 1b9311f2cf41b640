//! The folder as kits read it.

use std::collections::BTreeMap;
use std::sync::Arc;

use demesne_domains::kit::{Fault, Folder, LateCheck, Spot};
use demesne_domains::{Heightfield, NewEntity, Rules, RulesBuilder, Value};

use super::document::{Document, Node};
use super::files::{FileError, Files, is_litter};
use super::problem::{Problem, Report};
use super::text::{self, Place, TextFile};
use super::{limits, props};

pub(super) struct KitFiles<'a> {
    files: &'a Files,
    report: &'a Report,
    ground: Option<Arc<Heightfield>>,
    /// What has been read, by its path as it is on disk.
    sources: BTreeMap<String, Vec<u8>>,
    texts: BTreeMap<String, Arc<TextFile>>,
    documents: BTreeMap<String, Node>,
    checks: Vec<LateCheck>,
    pub(super) seeds: Vec<(NewEntity, Spot)>,
    pub(super) served: Vec<(String, Vec<u8>)>,
}

impl<'a> KitFiles<'a> {
    pub(super) fn new(
        files: &'a Files,
        ground: Option<Arc<Heightfield>>,
        report: &'a Report,
    ) -> Self {
        let (sources, texts, documents, checks, seeds, served) = Default::default();
        Self { files, report, ground, sources, texts, documents, checks, seeds, served }
    }

    pub(super) fn load(&mut self, builder: RulesBuilder) -> RulesBuilder {
        let builder = builder.load_kits(self);
        let sources = std::mem::take(&mut self.sources);
        sources.iter().fold(builder, |builder, (path, bytes)| builder.with_source(path, bytes))
    }

    pub(super) fn run_checks(&mut self, rules: &Rules) {
        for check in std::mem::take(&mut self.checks) {
            check(rules).into_iter().for_each(|fault| self.report(fault));
        }
    }

    /// Also returns its true path.
    fn read(&mut self, path: &str, limit: u64) -> Option<(String, Vec<u8>)> {
        let files = self.files;
        let read = files.find_inside(path).and_then(|it| Ok((files.read(&it, limit)?, it)));
        match read {
            Ok((bytes, path)) => Some((path, bytes.into_owned())),
            Err(FileError::Missing { .. }) => None,
            Err(error) => {
                let at = Place::whole(files.show(path));
                let problem = Problem::error(&at, format!("cannot read the file: {error}"));
                self.report.add(problem.or_help(error.help()));
                None
            }
        }
    }

    /// The place of `at`, or of as much of it as is written.
    fn place(&self, at: &Spot) -> Place {
        let written = at.file.as_deref().unwrap_or(super::MANIFEST);
        let path = self.files.find(written).unwrap_or_else(|_| written.to_owned());
        if let (Some(line), Some(file)) = (at.line, self.texts.get(&path)) {
            return file.line(line as usize);
        }
        let Some(mut node) = self.documents.get(&path) else {
            return Place::whole(self.files.show(&path));
        };
        for key in &at.keys {
            let Some(inner) = node.inner(key) else { break };
            node = inner;
        }
        node.at.clone()
    }
}

impl Folder for KitFiles<'_> {
    fn has(&self, path: &str) -> bool {
        !matches!(self.files.find(path), Err(FileError::Missing { .. }))
    }

    fn list(&mut self, directory: &str) -> Vec<String> {
        let (mut waiting, mut paths) = (Vec::from_iter(self.files.find_inside(directory)), vec![]);
        for visited in 0.. {
            let Some(path) = waiting.pop() else { break };
            if visited > limits::KIT_FILES {
                let message = format!("it holds over {} files and folders", limits::KIT_FILES);
                self.report(Spot::file(directory).fault(message));
                break;
            }
            match self.files.list(&path) {
                Ok(names) if !names.is_empty() => {
                    let names = names.iter().filter(|name| !is_litter(name));
                    waiting.extend(names.map(|name| format!("{path}/{name}")));
                }
                Ok(_) if self.files.is_on_disk() => {}
                _ => paths.push(path),
            }
        }
        paths.sort();
        paths
    }

    fn bytes(&mut self, path: &str, limit: u64) -> Option<Vec<u8>> {
        let (path, bytes) = self.read(path, limit)?;
        self.sources.insert(path, bytes.clone());
        Some(bytes)
    }

    fn text(&mut self, path: &str) -> Option<String> {
        let (path, bytes) = self.read(path, limits::TEXT_BYTES)?;
        let (text, fault) = text::decode(&bytes);
        let file = TextFile::new(self.files.show(&path), text.clone());
        if let Some(at) = fault {
            let problem = Problem::error(&file.place(at..at + 1), "the file is not in UTF-8");
            self.report.add(problem.with_help("save it again, choosing the encoding UTF-8"));
        }
        self.sources.insert(path.clone(), text.clone().into_bytes());
        self.texts.insert(path, file);
        Some(text)
    }

    fn toml(&mut self, path: &str) -> Option<Value> {
        let (path, bytes) = self.read(path, limits::TEXT_BYTES)?;
        let errors_before = self.report.error_count();
        let root = Document::parse(self.files.show(&path), &bytes, self.report).root;
        let value = self.report.keep(props::value(&root));
        self.sources.insert(path.clone(), root.at.file.text.clone().into_bytes());
        self.texts.insert(path.clone(), root.at.file.clone());
        self.documents.insert(path, root);
        value.filter(|_| self.report.error_count() == errors_before)
    }

    fn ground(&self) -> Option<Arc<Heightfield>> {
        self.ground.clone()
    }

    fn report(&mut self, fault: Fault) {
        let at = self.place(&fault.at);
        let mut problem = match fault.is_warning {
            true => Problem::warning(&at, fault.message),
            false => Problem::error(&at, fault.message),
        };
        if !fault.at.keys.is_empty() {
            problem = problem.about(&fault.at.keys.join("."));
        }
        self.report.add(problem.or_help(fault.help));
    }

    fn check_later(&mut self, check: LateCheck) {
        self.checks.push(check);
    }

    fn seed(&mut self, entity: NewEntity, at: Spot) {
        self.seeds.push((entity, at));
    }

    fn serve(&mut self, path: &str, bytes: Vec<u8>) {
        self.served.push((path.to_owned(), bytes));
    }
}
