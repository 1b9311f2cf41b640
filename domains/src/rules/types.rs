//! Entity types: single inheritance and default properties.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Catalogue, RulesError};
use crate::props::{Name, Profile, Props, check_name, known};
use crate::{Code, Error, Value, limits};

pub(crate) const THING: &str = "thing";
pub(crate) const WORLD: &str = "world";

/// A type as its author writes it. One named like a built-in type adds to that type's defaults.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TypeDeclaration {
    /// Its name. Letter case is kept, but does not tell types apart.
    pub name: String,
    /// Its parent type; `thing` if none is named.
    pub extends: Option<String>,
    /// Its own defaults. Each replaces an inherited one whole, and null removes one.
    pub props: BTreeMap<String, Value>,
}

impl TypeDeclaration {
    /// A type that extends `thing` and adds nothing.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), extends: None, props: BTreeMap::new() }
    }

    /// Names the parent type.
    #[must_use]
    pub fn extending(mut self, parent: impl Into<String>) -> Self {
        self.extends = Some(parent.into());
        self
    }

    /// Adds a default property.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.props.insert(name.into(), value.into());
        self
    }
}

/// A type with its inheritance worked out.
pub struct EntityType {
    pub(crate) name: Name,
    parent: Option<Arc<EntityType>>,
    pub(crate) props: Props,
    pub(crate) profile: Arc<Profile>,
}

impl EntityType {
    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The types that it extends, nearest first.
    pub fn ancestors(&self) -> impl Iterator<Item = &EntityType> {
        std::iter::successors(self.parent.as_deref(), |ancestor| ancestor.parent.as_deref())
    }

    /// Whether it is, or extends, the type `name`, whatever its letter case.
    pub fn is_a(&self, name: &str) -> bool {
        let is_named = |known: &EntityType| {
            known.name.eq_ignore_ascii_case(name)
                || !name.is_ascii() && known.name.to_lowercase() == name.to_lowercase()
        };
        is_named(self) || self.ancestors().any(is_named)
    }

    /// The default of a property, inherited or its own.
    pub fn prop(&self, name: &str) -> Option<&Value> {
        self.props.get(name)
    }

    /// Every default in order of name, private ones included.
    pub fn props(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.props.iter().map(|(name, value)| (&**name, value))
    }

    /// Stands in for a type that the rules no longer have.
    pub(crate) fn missing(name: Name) -> Self {
        Self { name, parent: None, props: Props::default(), profile: Arc::new(Profile::inert()) }
    }
}

impl fmt::Debug for EntityType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("EntityType").field(&self.name).finish()
    }
}

/// Every type, by its name in lower case.
#[derive(Default)]
pub(super) struct Types(BTreeMap<String, Arc<EntityType>>);

impl Types {
    /// Resolves all that it can: a faulty property or parent is reported and left out, so that one
    /// mistake neither hides nor causes others.
    pub(super) fn resolve(
        catalogue: &Catalogue,
        bases: Vec<TypeDeclaration>,
        declared: Vec<TypeDeclaration>,
        errors: &mut Vec<RulesError>,
    ) -> Self {
        let declared = with_bases(bases, declared, errors);
        let mut types = Self::default();
        for key in declared.keys() {
            // Climb to the first resolved ancestor, then resolve back down.
            let mut chain: Vec<&String> = Vec::new();
            let mut next = Some(key);
            while let Some(key) = next.filter(|key| !types.0.contains_key(*key)) {
                chain.push(key);
                next = parent_key(&declared, key, &chain, errors);
            }
            let mut parent = next.map(|key| types.0[key].clone());
            for key in chain.into_iter().rev() {
                let resolved = Arc::new(inherit(catalogue, &declared[key], parent, errors));
                types.0.insert(key.clone(), resolved.clone());
                parent = Some(resolved);
            }
        }
        types
    }

    pub(super) fn get(&self, name: &str) -> Result<&Arc<EntityType>, Error> {
        self.find(name).ok_or_else(|| {
            Error::unknown(Code::NotFound, "type", name, self.iter().map(|known| known.name()))
        })
    }

    pub(super) fn find(&self, name: &str) -> Option<&Arc<EntityType>> {
        self.0.get(name).or_else(|| self.0.get(&fold(name)))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &EntityType> {
        self.0.values().map(|known| &**known)
    }
}

fn fold(name: &str) -> String {
    name.trim().to_lowercase()
}

fn built_ins() -> [TypeDeclaration; 6] {
    [
        TypeDeclaration::new(THING),
        TypeDeclaration::new(WORLD).with("domain", "physical"),
        TypeDeclaration::new("character")
            .with("bbox", [-0.3, 0.0, -0.3, 0.3, 1.8, 0.3])
            .with("domain", "inventory")
            .with("perceptive", true)
            .with("reach", 2.0)
            .with("speed-ground", 4.0)
            .with("speed-jump", 4.5),
        TypeDeclaration::new("container").with("domain", "container"),
        TypeDeclaration::new("water")
            .with("mode", "fixed")
            .with("solid", false)
            .with("water-body", true),
        TypeDeclaration::new("spawn-point")
            .with("mode", "planted")
            .with("spawn-point", true)
            .with("visibility", "private"),
    ]
}

fn with_bases(
    bases: Vec<TypeDeclaration>,
    declared: Vec<TypeDeclaration>,
    errors: &mut Vec<RulesError>,
) -> BTreeMap<String, TypeDeclaration> {
    let mut all = BTreeMap::<String, TypeDeclaration>::new();
    for declaration in declared {
        let fault = match (check_name("type", &declaration.name), all.get(&fold(&declaration.name)))
        {
            (Err(error), _) => error,
            (_, Some(first)) => {
                Error::new(Code::Duplicate, format!("the type {:?} is declared twice", first.name))
            }
            (Ok(()), None) => {
                all.insert(fold(&declaration.name), declaration);
                continue;
            }
        };
        errors.push(RulesError::in_type(&declaration.name, None, fault));
    }
    for mut base in built_ins().into_iter().chain(bases).rev() {
        if let Err(error) = check_name("type", &base.name) {
            errors.push(RulesError::in_type(&base.name, None, error));
            continue;
        }
        if let Some(added) = all.remove(&fold(&base.name)) {
            base.extends = added.extends.or(base.extends);
            base.props.extend(added.props);
        }
        all.insert(fold(&base.name), base);
    }
    all
}

/// The key of the parent of `key`. A parent that is unknown, or already in `chain`, is reported.
fn parent_key<'a>(
    declared: &'a BTreeMap<String, TypeDeclaration>,
    key: &str,
    chain: &[&String],
    errors: &mut Vec<RulesError>,
) -> Option<&'a String> {
    let child = &declared[key];
    let base = declared.get_key_value(THING).map(|(key, _)| key).filter(|_| key != THING);
    let Some(wanted) = &child.extends else { return base };
    let fault = match declared.get_key_value(&fold(wanted)) {
        _ if key == THING => Error::invalid("\"thing\" is the base type, and extends nothing"),
        None => {
            let names = declared.values().map(|known| known.name.as_str());
            Error::unknown(Code::NotFound, "type", wanted, names)
        }
        Some((parent, _)) if chain.contains(&parent) => {
            Error::invalid(format!("{:?} extends itself, by way of {wanted:?}", child.name))
        }
        Some((parent, _)) => return Some(parent),
    };
    errors.push(RulesError::in_type(&child.name, Some("extends"), fault));
    base
}

fn inherit(
    catalogue: &Catalogue,
    declared: &TypeDeclaration,
    mut parent: Option<Arc<EntityType>>,
    errors: &mut Vec<RulesError>,
) -> EntityType {
    let mut report = |key: Option<&str>, error| {
        errors.push(RulesError::in_type(&declared.name, key, error));
    };
    if parent.take_if(|parent| parent.ancestors().count() >= limits::TYPE_DEPTH).is_some() {
        report(Some("extends"), Error::limit("its ancestry", limits::TYPE_DEPTH, "types"));
    }
    let mut own = Vec::new();
    for (name, value) in &declared.props {
        let checked = match value {
            Value::Null => known::check_writable(name).map(|()| None),
            _ if name == known::EFFECTS => Err(Error::invalid("a type cannot have effects")
                .with_hint("give them to an entity, or set the numbers themselves")),
            _ => known::check(catalogue, name, value.clone()).map(Some),
        };
        match checked {
            Ok(value) => own.push((Name::from(name.as_str()), value)),
            Err(error) => report(Some(name), error),
        }
    }
    let inherited = parent.as_ref().map(|parent| parent.props.clone()).unwrap_or_default();
    let props = inherited.with(own);
    let profile = props.check_size().and_then(|()| Profile::of(catalogue, |name| props.get(name)));
    let (props, profile) = match profile {
        Ok(profile) => (props, Arc::new(profile)),
        Err(error) => {
            report(None, error);
            (inherited, parent.as_ref().map(|parent| parent.profile.clone()).unwrap_or_default())
        }
    };
    EntityType { name: declared.name.as_str().into(), parent, props, profile }
}
