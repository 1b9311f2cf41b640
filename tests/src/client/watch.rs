//! What a player at a window does, as the server has it, and turning her view with the mouse.

use std::time::{Duration, Instant};

use demesne_client_lib::admin::{Destination, Filter};
use demesne_client_lib::{Admin, Description, EntityId, Quat, Vec3};
use tokio::runtime::Runtime;

use super::desktop::Desktop;
use crate::support::TestServer;

/// Radians for each count of the mouse.
const MOUSE_TURN: f32 = 0.0022;

/// The server's side of Ada's visit.
pub(super) struct Watch {
    pub(super) runtime: Runtime,
    admin: Admin,
}

impl Watch {
    /// The menu's plate goes from the middle of the screen.
    pub(super) fn arrive(server: &TestServer) -> (Self, Desktop) {
        Self::arrive_when(server, |it| it.count(is_plate) < 3000)
    }

    pub(super) fn arrive_when(
        server: &TestServer,
        shows_world: fn(&Desktop) -> bool,
    ) -> (Self, Desktop) {
        let runtime = Runtime::new().unwrap();
        let watch = Self { admin: runtime.block_on(server.admin()), runtime };
        let mut desktop = Desktop::open(&format!("--connect {} --name Ada", server.url));
        desktop
            .until("she has arrived", |it| !watch.all("character").is_empty() && shows_world(it));
        (watch, desktop)
    }

    pub(super) fn all(&self, type_name: &str) -> Vec<Description> {
        self.runtime.block_on(self.admin.find(Filter::default().of_type(type_name))).unwrap()
    }

    pub(super) fn get(&self, id: EntityId) -> Description {
        self.runtime.block_on(self.admin.get(id)).unwrap()
    }

    pub(super) fn ada(&self) -> Description {
        self.all("character").remove(0)
    }

    pub(super) fn pos(&self) -> Vec3 {
        self.ada().pos.unwrap()
    }

    /// Stands someone on the ground, facing `yaw`.
    pub(super) fn put(&self, id: EntityId, [x, z]: [f32; 2], yaw: f32) {
        let height = self.runtime.block_on(self.admin.ground(x, z, None)).unwrap().height;
        let to =
            Destination::default().at(Vec3::new(x, height, z)).facing(Quat::from_rotation_y(yaw));
        self.runtime.block_on(self.admin.move_entity(id, to)).unwrap();
    }

    /// Turns her with the mouse.
    pub(super) fn face(&self, desktop: &mut Desktop, way: Vec3) {
        desktop.until("she faces that way", |desktop| {
            let ahead = self.ada().orientation * Vec3::NEG_Z;
            let error = ahead.cross(way).y.atan2(ahead.dot(way));
            if error.abs() > 0.03 {
                desktop.send(&format!("mousemove_relative -- {} 0", (-error / MOUSE_TURN) as i32));
                // The client drops a motion that comes before it holds the mouse.
                let retry_at = Instant::now() + Duration::from_secs(2);
                desktop.until("she turns", |_| {
                    self.ada().orientation * Vec3::NEG_Z != ahead || Instant::now() > retry_at
                });
            }
            error.abs() <= 0.03
        });
    }
}

/// From level. The view stops at 1.55, so that is where it counts from.
pub(super) fn look_down(desktop: &mut Desktop, radians: f32) {
    desktop.send("mousemove_relative -- 0 2000");
    desktop.send(&format!("mousemove_relative -- 0 {}", ((radians - 1.55) / MOUSE_TURN) as i32));
}

pub(super) fn is_plate(pixel: [u8; 3]) -> bool {
    pixel.iter().all(|it| (20..56).contains(it)) && pixel[2] >= pixel[1]
}
