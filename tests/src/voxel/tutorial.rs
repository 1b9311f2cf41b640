//! Carries out docs/voxel-tutorial.md.

use demesne_voxel::IVec3;

use super::Miner;
use crate::support::follow_tutorial;

#[test]
fn every_step_of_the_tutorial_does_what_the_page_says() {
    let played =
        follow_tutorial(include_str!("../../../docs/voxel-tutorial.md"), |server, before| {
            let mut ada = Miner::join(&server.url, "Ada");
            let ground = ada.cell() + IVec3::new(1, -1, 0);
            assert_eq!(ada.name(ground), "dust");
            ada.mine(ground);
            ada.until("she has the dust", |it| it.count("dust") == 1);
            if before == 0 {
                return ada.place("dust", ground);
            }
            let pos = ada.pos();
            server.run(format!("create hopper --pos {},{},{}", pos.x, pos.y, pos.z + 1.0));
            ada.fight("hopper");
            ada.until("she has its spark", |it| {
                let drop = it
                    .client
                    .replica()
                    .entities()
                    .find(|it| it.is_a("item") && it.pos().is_some())
                    .and_then(|it| it.pos());
                drop.into_iter().for_each(|at| it.walk_to(demesne_voxel::cell_at(at)));
                it.count("spark") == 1
            });
            ada.craft("beacon", 1);
            let spot = ada.cell() - IVec3::X * 2;
            ada.place("beacon", spot);
            ada.until("the script has crowned it", |it| it.name(spot + IVec3::Y) == "ice");
        });
    assert_eq!(played, 2);
}
