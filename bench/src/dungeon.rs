//! A level of any size.

use demesne_domains::Random;
use demesne_level::{Brush, Form, Level, Light, Rise};

pub(crate) const ROOM_M: f64 = 10.0;
const HEIGHT_M: f64 = 4.0;

/// `side` by `side` rooms, each with two doorways, a ramp, a pillar and a lamp.
pub(crate) fn dungeon(side: u32, random: &mut Random) -> Level {
    let (mut level, end) = (Level::default(), f64::from(side) * ROOM_M);
    let shell = [
        [0.0, -0.5, 0.0, end, 0.0, end],
        [0.0, HEIGHT_M, 0.0, end, HEIGHT_M + 0.5, end],
        [-0.5, 0.0, 0.0, 0.0, HEIGHT_M, end],
        [0.0, 0.0, -0.5, end, HEIGHT_M, 0.0],
    ];
    let mut forms = Vec::from(shell.map(Form::Box));
    for room in 0..side * side {
        let [x, z] = [room % side, room / side].map(|it| f64::from(it) * ROOM_M);
        let mut inside = || f64::from(random.between(1.0, 6.0));
        let ([a, b, c, d], far) = ([(); 4].map(|()| inside()), ROOM_M - 0.5);
        for (door, is_last, is_along_x) in
            [(a, room / side == side - 1, true), (b, room % side == side - 1, false)]
        {
            let sill = if is_last { 0.0 } else { 2.5 };
            for (from, to, low) in
                [(0.0, door, 0.0), (door, door + 2.0, sill), (door + 2.0, ROOM_M, 0.0)]
            {
                forms.push(Form::Box(match is_along_x {
                    true => [x + from, low, z + far, x + to, HEIGHT_M, z + ROOM_M],
                    false => [x + far, low, z + from, x + ROOM_M, HEIGHT_M, z + to],
                }));
            }
        }
        forms.push(Form::Ramp([x + c, 0.0, z + 1.0, x + c + 3.0, 1.5, z + 3.0], Rise::PlusX));
        let corners = [[0.0, 0.5], [0.5, 0.0], [1.0, 0.5], [0.5, 1.0]];
        let ends = corners
            .iter()
            .flat_map(|[dx, dz]| [0.0, HEIGHT_M].map(|y| [x + d + dx, y, z + 7.0 + dz]));
        forms.push(Form::Points(ends.collect()));
        level.lights.push(Light::at([x + 5.0, 3.0, z + 5.0].map(|it| it as f32)));
    }
    level.brushes = forms.into_iter().map(Brush::new).collect();
    level
}
