//! The game's client: one control, and a scoreboard.

use demesne_client::egui::{Align2, Color32, FontId, vec2};
use demesne_client::input::{Control, KeyCode, MouseButton, Source, StepInput};
use demesne_client::{App, Bridge, Hud, Play};
use demesne_client_lib::{Action, Entity, EntityId, Event};
use demesne_ctf::wire::{Board, Tag, Whereabouts};
use demesne_ctf::{GAME, TAG_REACH_M, TEAMS};
use prost::Message;

const TAG: Control =
    Control::new("tag", "Tag", &[Source::Mouse(MouseButton::Left), Source::Key(KeyCode::KeyE)]);
const COLORS: [Color32; 2] = [Color32::from_rgb(255, 120, 105), Color32::from_rgb(125, 170, 255)];

fn main() -> std::process::ExitCode {
    demesne_ctf::bundle_world();
    let app = App::new("Capture the flag").with_hosting(GAME, demesne_ctf::rules);
    app.with_bridge(Match::default).main()
}

#[derive(Default)]
struct Match {
    board: Board,
}

impl Bridge for Match {
    fn controls(&self) -> &'static [Control] {
        &[TAG]
    }

    fn event(&mut self, event: &Event, play: &mut Play<'_>) {
        if let Event::Message { kit, kind, bytes, .. } = event
            && (kit.as_str(), kind.as_str()) == (GAME, "board")
            && let Ok(board) = Board::decode(&**bytes)
        {
            play.notices.tell(&board.news);
            self.board = board;
        }
    }

    fn step(&mut self, input: &StepInput, play: &mut Play<'_>) {
        if let Some(target) = opponent_in_reach(play).filter(|_| input.is_pressed(TAG)) {
            play.act(Action::message(GAME, "tag", Tag { target: target.0 }.encode_to_vec()));
        }
    }

    fn hud(&mut self, hud: &mut Hud<'_>, play: &mut Play<'_>) {
        let own = play.client.replica().character().and_then(team_of);
        hud.readout("board", (self.board.sides.clone(), own), |(sides, own), canvas| {
            for (team, side) in sides.iter().enumerate().take(2) {
                let top = canvas.screen().center_top() + vec2([-80.0, 80.0][team], 20.0);
                let score = format!("{} {}", TEAMS[team].to_uppercase(), side.captures);
                let font = FontId::proportional;
                canvas.label(top, Align2::CENTER_TOP, &score, font(28.0), COLORS[team]);
                let whose = if *own == Some(team) { "Your" } else { "Their" };
                let flag = match side.flag() {
                    Whereabouts::Home => format!("{whose} flag is home"),
                    Whereabouts::Carried => format!("{whose} flag is taken"),
                    Whereabouts::Dropped => format!("{whose} flag is down"),
                };
                let below = top + vec2(0.0, 44.0);
                canvas.label(below, Align2::CENTER_TOP, &flag, font(14.0), Color32::WHITE);
            }
        });
        if opponent_in_reach(play).is_some() {
            hud.readout("tag", (), |(), canvas| {
                let (at, font) = (canvas.screen().center() + vec2(0.0, 60.0), FontId::default());
                canvas.label(at, Align2::CENTER_TOP, "Tag!", font, Color32::WHITE);
            });
        }
    }
}

fn team_of(player: &Entity) -> Option<usize> {
    let team = player.prop("team")?.as_str()?;
    TEAMS.iter().position(|&it| it == team)
}

/// The nearest, by where each is drawn.
fn opponent_in_reach(play: &Play<'_>) -> Option<EntityId> {
    let own = play.client.replica().character()?;
    let (team, pos) = (team_of(own)?, play.client.pose(own.id())?.pos);
    let opponents = play.client.replica().entities().filter(|it| team_of(it) == Some(1 - team));
    let distance = |it: &Entity| Some((play.client.pose(it.id())?.pos.distance(pos), it.id()));
    let nearest = opponents.filter_map(distance).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (nearest.0 <= TAG_REACH_M).then_some(nearest.1)
}
