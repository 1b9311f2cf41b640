//! `models/`: glTF files as colliders.

mod accessor;
mod hull;
mod scene;

use demesne_domains::{Aabb, NewEntity, Quat, Rules, RulesBuilder, Value, Vec3};
use demesne_physics::{Shape, ShapeError};

use super::files::{FileError, Files, is_litter};
use super::limits;
use super::problem::{Problem, Report};
use super::text::{Place, quote, same_word};

const FOLDER: &str = "models";

#[derive(Debug, thiserror::Error)]
enum ModelError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("its buffer {}: {}", quote(.0), .1)]
    Buffer(String, FileError),
    #[error("it is not glTF 2.0: {0}")]
    Format(String),
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    #[error("it uses {}", quote(.0))]
    Unsupported(String),
    #[error("it has over {0} {1}")]
    TooMany(usize, &'static str),
    #[error("its scene has no triangles")]
    Empty,
    #[error(transparent)]
    Shape(#[from] ShapeError),
}

/// The triangles of one mesh, where a node puts it.
#[derive(Default)]
struct Piece {
    vertices: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

/// A model that could not be read.
pub(super) struct Broken {
    path: String,
    error: ModelError,
}

/// Adds the colliders of every model to `builder`.
pub(super) fn declare(
    files: &Files,
    mut builder: RulesBuilder,
    report: &Report,
) -> (RulesBuilder, Vec<Broken>) {
    let (mut triangles_left, mut broken) = (limits::ALL_TRIANGLES, Vec::new());
    for path in paths(files, report) {
        let shapes = scene::read(files, &path, &mut triangles_left).and_then(|it| colliders(&it));
        let (mesh, compound) = shapes.unwrap_or_else(|error| {
            broken.push(Broken { path: path.clone(), error });
            // A stand-in, so that whatever names this model is not wrong too.
            let stand_in = Shape::cuboid(Aabb::new(Vec3::ZERO, Vec3::ONE));
            (stand_in.clone(), stand_in)
        });
        builder = builder.with_model(&path, mesh, compound);
    }
    (builder, broken)
}

/// A broken model is an error if something collides with it. If it is only drawn, the world can run.
pub(super) fn report_broken(
    broken: Vec<Broken>,
    files: &Files,
    rules: &Rules,
    entities: &[NewEntity],
    report: &Report,
) {
    for Broken { path, error } in broken {
        let is_collider = |shape: Option<&Value>, model: Option<&Value>| {
            let is_modelled =
                |it: &str| ["mesh", "compound"].iter().any(|word| same_word(it, word));
            let named = model.and_then(|it| files.find(it.as_str()?).ok());
            shape.and_then(Value::as_str).is_some_and(is_modelled) && named.as_ref() == Some(&path)
        };
        let mut is_needed =
            rules.entity_types().any(|it| is_collider(it.prop("shape"), it.prop("model")));
        let mut waiting = Vec::from_iter(entities);
        while let Some(entity) = waiting.pop().filter(|_| !is_needed) {
            let usual = |name| rules.entity_type(&entity.type_name).ok()?.prop(name);
            let [shape, model] = ["shape", "model"].map(|it| entity.props.get(it).or(usual(it)));
            is_needed = is_collider(shape, model);
            waiting.extend(&entity.contents);
        }
        let at = Place::whole(files.show(&path));
        let problem = if is_needed {
            Problem::error(&at, format!("cannot read the model: {error}"))
        } else {
            Problem::warning(&at, format!("a placeholder stands in for the model: {error}"))
        };
        report.add(problem.or_help(error.help()));
    }
}

fn colliders(pieces: &[Piece]) -> Result<(Shape, Shape), ModelError> {
    let mut all = Piece::default();
    for piece in pieces {
        let first = all.vertices.len() as u32;
        all.vertices.extend(&piece.vertices);
        all.triangles.extend(piece.triangles.iter().map(|corners| corners.map(|it| it + first)));
    }
    if all.triangles.is_empty() {
        return Err(ModelError::Empty);
    }
    let mesh = Shape::mesh(&all.vertices, &all.triangles)?;
    // Meshes share hulls only where there are more of them than a compound has parts.
    let part = |pieces: &[Piece]| {
        let points: Vec<Vec3> = pieces.iter().flat_map(|it| &it.vertices).copied().collect();
        Ok((hull::around(points)?, Vec3::ZERO, Quat::IDENTITY))
    };
    let parts = pieces.chunks(pieces.len().div_ceil(limits::HULLS)).map(part);
    Ok((mesh, Shape::compound(parts.collect::<Result<Vec<_>, ShapeError>>()?)?))
}

/// The models at any depth, in order.
fn paths(files: &Files, report: &Report) -> Vec<String> {
    let complain = |path: &str, message: String| {
        report.add(Problem::error(&Place::whole(files.show(path)), message));
    };
    let mut waiting = match files.find_inside(FOLDER) {
        Ok(folder) => vec![folder],
        Err(FileError::Missing { .. }) => Vec::new(),
        Err(error) => {
            complain(FOLDER, format!("cannot read the folder: {error}"));
            Vec::new()
        }
    };
    let (mut paths, mut seen) = (Vec::<String>::new(), 0);
    while let Some(path) = waiting.pop() {
        seen += 1;
        // This also ends a link that leads in a circle.
        if seen > limits::MODEL_FILES {
            complain(FOLDER, format!("it holds over {} files and folders", limits::MODEL_FILES));
            return Vec::new();
        }
        let folded = path.to_lowercase();
        if !folded.ends_with(".glb") && !folded.ends_with(".gltf") {
            let is_inside = path.matches('/').count() < limits::MODEL_FOLDER_DEPTH;
            let names = files.list(&path).ok().filter(|_| is_inside).unwrap_or_default();
            let names = names.into_iter().rev().filter(|name| !is_litter(name));
            waiting.extend(names.map(|name| format!("{path}/{name}")));
        } else if paths.iter().any(|other| other.eq_ignore_ascii_case(&path)) {
            complain(&path, "another model has this name, but for letter case".to_owned());
        } else {
            paths.push(path);
        }
    }
    paths
}

impl ModelError {
    fn help(&self) -> Option<String> {
        Some(match self {
            Self::File(error) => error.help()?,
            Self::Buffer(_, FileError::Missing { similar: None }) => {
                "copy it into the folder too, or export the model as one .glb".into()
            }
            Self::Buffer(_, error) => error.help()?,
            Self::Format(_) | Self::Damaged(_) | Self::Empty => "export it again, as a .glb".into(),
            Self::Unsupported(_) => "export it again, with no compression or quantisation".into(),
            Self::TooMany(..) => "make a simpler model for things to collide with".into(),
            Self::Shape(_) => "check its scale: a unit is a metre".into(),
        })
    }
}
