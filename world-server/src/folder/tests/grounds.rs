use super::*;

#[test]
fn ground_between_points_is_blended_in_cells_of_a_metre() {
    let world =
        sound(load_text("[terrain]\norigin = [-64, 0]\npoints = [[0, 8, 8], [16, 40, 8]]", ""));
    assert_eq!(world.rules.terrain(GROUND).unwrap().cell_size(), 1.0);
    for (x, z, expected) in
        [(-64.0, 64.0, 16.0), (-48.0, 0.0, 2.0), (-32.0, 32.0, 16.0), (64.0, 9.0, 8.0)]
    {
        assert_eq!(height(&world, x, z), expected);
    }
}

#[test]
fn faulty_points_are_told_what_is_wrong() {
    for (keys, words) in [
        ("points = [[0, 1], [2]]", "a row of 2 heights"),
        ("points = [[0, 1]]", "2 or more rows"),
        ("points = [[0, 1], [2, 3]]\ncell-size = 5", "not a whole number of 5 m cells"),
        ("points = [[0, 1], [2, 3]]\ncell-size = 0.01", "raise `cell-size`"),
    ] {
        check(load_text(&format!("[terrain]\n{keys}"), ""), &[("error", words)]);
    }
}

#[test]
fn flat_ground_has_cells_of_a_metre_up_to_2048_m_and_coarser_ones_above() {
    for (size, cell) in [(64, 1.0), (2048, 1.0), (3000, 2.0), (16384, 8.0)] {
        let world = sound(load_text(&format!("[terrain]\nsize = {size}"), ""));
        assert_eq!(world.rules.terrain(GROUND).unwrap().cell_size(), cell);
    }
}

#[test]
fn another_domain_may_have_a_terrain_of_its_own() {
    let cave = "[[entities]]\ntype = 'thing'\nprops = { domain = 'physical', terrain = 'cave' }\n\
        contents = [{ type = 'thing', pos = [1, 1] }]";
    let world = sound(load_text(&format!("[terrains.cave]\nsize = 8\nheight = -30\n{cave}"), ""));
    assert_eq!(world.entities[0].contents[0].pos.unwrap().y, -30.0);

    check(load_text(&format!("[terrains.cave]\nsize = 0\n{cave}"), ""), &[(":2:8", "`size`")]);
    check(load_text("[terrains.ground]", ""), &[(":1:11", "cannot name this terrain")]);
}
