use super::*;

/// An entity on ground at y = 5 that has `theirs` gets `ours`.
#[track_caller]
fn check(theirs: &str, ours: &str) -> Folder {
    let folder =
        import_land(&format!("{{ id = 'a', parent = 'thing', pos = [9, 5, 9], {theirs} }}"), "");
    folder.check("a", ours);
    folder
}

#[test]
fn known_names_take_our_spelling_and_others_are_kept_and_listed() {
    let folder = check(
        "planted_offset = -1, vis_dist = 80, speed_ground = 3, solid = 0, fruit_name = 'fig'",
        "planted-offset = -1, vis-dist = 80, speed-ground = 3, solid = false, fruit_name = 'fig'",
    );
    folder.check_note("not-understood", "fruit_name");
    check(
        "perception_sight = 1.0, domain = 'stackable'",
        "perceptive = true, amount = 1, domain = ''",
    );
    check("mode = 'floating'", "mode = 'planted', floats = true");
    check("water_body = 1, mode = 'planted'", "water-body = true, mode = 'fixed', bbox = ''");
}

#[test]
fn what_is_read_only_or_would_be_refused_is_kept_under_another_name() {
    let folder = check(
        "submerged = 1, __inside = ['x'], mass = -4, velocity = [1, 0, 0], extends = 'x'",
        "atlas-submerged = 1, __atlas-inside = ['x'], atlas-mass = -4, mass = '', \
         atlas-velocity = [1, 0, 0], atlas-extends = 'x'",
    );
    folder.check_note("set-aside", "mass");
    check("shape = 'mesh'", "shape = '', atlas-shape = 'mesh'");
}

#[test]
fn scale_and_geometry_shape_the_bbox() {
    let cube = "bbox = [-1, 0, -1, 1, 2, 1]";
    check(
        &format!("{cube}, scale = [2], geometry.type = 'sphere'"),
        "bbox = [-2, 0, -2, 2, 4, 2], shape = 'ball'",
    );
    check(
        &format!("{cube}, scale = [1, 3, 1], step_factor = 0.1"),
        "bbox = [-1, 0, -1, 1, 6, 1], step-height = 0.6",
    );
    check("bbox = [1, 0, 1, -1, 2, 3], density = 10", "bbox = [-1, 0, 1, 1, 2, 3], mass = 80");
    check(
        &format!(
            "{cube}, geometry = {{ type = 'compound', shapes = [{{ points = [0, 0, 0, 4, 1, 4] }}, {{ points = [0, 1, 0, 1, 4, 4] }}] }}"
        ),
        "shape = 'compound', parts = [{ bbox = [-1, 0, -1, 1, 0.5, 1] }, { bbox = [-1, 0.5, -1, -0.5, 2, 1] }]",
    );
}

#[test]
fn a_missing_bbox_is_guessed_from_the_name_and_fitted_to_the_mass() {
    let rule = |id| {
        format!(
            "{{ id = '{id}', attributes = {{ present.default = 'x', density.default = 1000 }} }}"
        )
    };
    let folder = import_land(
        "{ id = 'a', parent = 'lump', mass = 125 }, { id = 'b', parent = 'garden_fence' },
         { id = 'c', parent = 'old_house' }, { id = 'd', parent = 'thing' }",
        &["lump", "garden_fence", "old_house"].map(rule).join(", "),
    );
    folder.check("a", "bbox = [-0.25, 0, -0.25, 0.25, 0.5, 0.25]");
    folder.check("b", "bbox = [-1.6, 0, -0.1, 1.6, 1.2, 0.1], solid = '', mass = ''");
    folder.check("c", "solid = false");
    folder.check("d", "bbox = ''");
    folder.check_note("guessed-size", "lump");
}

#[test]
fn a_terrain_modifiers_heights_count_from_the_ground() {
    let square = "[[0, 0], [2, 0], [2, 2], [0, 2]]";
    for (theirs, ours) in [
        ("type = 'levelmod', height = 3", "type = 'level', height = -2"),
        ("type = 'levelmod', heightoffset = 3", "type = 'level', height = 3"),
        ("type = 'adjustmod', height = 3", "type = 'adjust', height = 3"),
        ("type = 'slopemod', slopes = [0.5, 0]", "type = 'slope', height = 0, gradient = [0.5, 0]"),
    ] {
        check(
            &format!(
                "terrainmod = {{ {theirs}, shape = {{ type = 'polygon', points = {square} }} }}"
            ),
            &format!("mode = 'planted', terrain-mod = {{ {ours}, polygon = {square} }}"),
        );
    }
    check(
        "terrainmod = { type = 'cratermod', shape = { type = 'ball', radius = 4, position = [1, 0, 2] } }",
        "terrain-mod = { type = 'crater', depth = 4, disc = 4, centre = [1, 2] }",
    );
    check("terrainmod.type = 'warpmod'", "terrain-mod = '', atlas-terrain-mod.type = 'warpmod'");
}

#[test]
fn modifiers_usages_and_outside_transforms_become_ours() {
    check(
        "modify = [{ modifiers = { speed_ground.append = 5, armor = { subtract = 1, add_fraction = 0.5 } } }]",
        "modifiers = { speed-ground.add = 5, armor = { add = -1, add-fraction = 0.5 } }, modify = ''",
    );
    check(
        "usages = { read = {}, open_container = {}, chop.params.targets = {} }",
        "uses.read = {}",
    );
    check(
        "transforms = { translate = [9, 5, 9], external = { bob.translateScaled = [0, 1, 0], planted-offset.translate = [0, 1, 0] } }",
        "transforms.bob.translate-scaled = [0, 1, 0]",
    );
}

#[test]
fn a_planted_rotation_that_is_applied_already_is_not_applied_again() {
    check(
        "mode = 'planted', orientation = [0.6, 0, 0, 0.8], planted_rotation = [0.6, 0, 0, 0.8], \
         active_rotation = [0.6, 0, 0, 0.8]",
        "orientation = [0, 0, 0, 1], planted-rotation = [0.6, 0, 0, 0.8], active-rotation = ''",
    );
}

#[test]
fn a_light_planted_thing_can_be_picked_up_unless_it_has_roots() {
    check("mode = 'planted', mass = 2", "portable = true");
    check("mode = 'planted', mass = 2, rooted = 1", "portable = ''");
    check("mode = 'planted', mass = 200", "portable = ''");
}
