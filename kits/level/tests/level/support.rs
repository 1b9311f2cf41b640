use demesne_domains::kit::Fault;
use demesne_domains::{Aabb, Harness, Rules, TypeDeclaration, Value, Vec3};
use demesne_level::{Brush, Form, Level, Levels, Scenery, Surface, decode_rgbm};

pub(crate) fn read(text: &str) -> (Level, Vec<Fault>) {
    fn value(toml: toml::Value) -> Value {
        match toml {
            toml::Value::String(text) => text.into(),
            toml::Value::Integer(number) => number.into(),
            toml::Value::Float(number) => number.into(),
            toml::Value::Boolean(flag) => flag.into(),
            toml::Value::Array(items) => Value::List(items.into_iter().map(value).collect()),
            toml::Value::Table(all) => Value::map(all.into_iter().map(|it| (it.0, value(it.1)))),
            toml::Value::Datetime(_) => Value::Null,
        }
    }
    Level::read(&value(text.parse::<toml::Table>().unwrap().into()))
}

pub(crate) fn cuboid(bounds: [f64; 6]) -> Brush {
    Brush::new(Form::Box(bounds))
}

/// A closed room with this inside, and walls of 0.3 m.
pub(crate) fn room(inside: [f64; 6]) -> Level {
    let mut level = Level::default();
    for side in 0..6 {
        let mut wall: [f64; 6] =
            std::array::from_fn(|at| inside[at] + if at < 3 { -0.3 } else { 0.3 });
        wall[(side + 3) % 6] = inside[side];
        level.brushes.push(cuboid(wall));
    }
    (level.bake.samples, level.bake.bounces) = (24, 2);
    level
}

pub(crate) fn baked(level: &Level) -> Scenery {
    let scenery = Scenery::new(level.clone()).unwrap();
    let bake = scenery.bake(|_| {});
    scenery.with_bake(bake)
}

pub(crate) fn still_surfaces(scenery: &Scenery) -> Vec<Surface> {
    scenery.regions().into_iter().flat_map(|region| region.surfaces).collect()
}

/// The light that a renderer shows at a point of `surfaces` that faces along `normal`.
pub(crate) fn shown(
    scenery: &Scenery,
    surfaces: &[Surface],
    point: Vec3,
    normal: Vec3,
) -> Option<Vec3> {
    let lightmap = &scenery.light().unwrap().lightmap;
    let triangles = surfaces.iter().flat_map(|surface| {
        surface
            .indices
            .as_chunks::<3>()
            .0
            .iter()
            .map(|it| it.map(|at| surface.vertices[at as usize]))
    });
    let place = triangles.filter(|it| it[0].normal.dot(normal) > 0.9).find_map(|corners| {
        let [a, b, c] = corners.map(|it| it.position - point);
        let weights = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(|it| it.dot(normal)));
        let is_on =
            weights.min_element() >= 0.0 && a.dot((b - a).cross(c - a).normalize()).abs() < 0.002;
        let weights = weights / weights.element_sum();
        is_on.then(|| {
            (0..3).map(|at| corners[at].lightmap * weights[at]).sum::<demesne_domains::Vec2>()
        })
    })?;
    let (first, share, [width, height]) =
        ((place - 0.5).floor(), (place - 0.5).fract(), lightmap.size());
    let texel = |x: u32, y: u32| {
        let (x, y) = ((first.x as u32 + x).min(width - 1), (first.y as u32 + y).min(height - 1));
        decode_rgbm(lightmap.texels()[(y * width + x) as usize])
    };
    let [top, bottom] = [0, 1].map(|y| texel(0, y).lerp(texel(1, y), share.x));
    Some(top.lerp(bottom, share.y))
}

pub(crate) fn point(at: impl Into<Vec3>) -> Aabb {
    let at = at.into();
    Aabb::new(at, at)
}

fn installed(scenery: Scenery) -> (Rules, Vec<demesne_domains::NewEntity>) {
    let (rules, seeds) = Levels::install(Rules::builder(), scenery);
    let rules = rules.with_type(TypeDeclaration::new("world").with("rulesets", ["level"]));
    (rules.build().unwrap(), seeds)
}

pub(crate) fn rules(level: &Level) -> Rules {
    installed(baked(level)).0
}

pub(crate) fn world(level: &Level) -> Harness {
    let (rules, seeds) = installed(baked(level));
    let mut world = Harness::new(rules);
    seeds.into_iter().for_each(|seed| _ = world.create(seed).unwrap());
    world.run(1);
    world
}
