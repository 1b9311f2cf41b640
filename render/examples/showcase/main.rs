//! Draws a lakeside camp offscreen, to PNG files or against the clock.

mod camp;
mod land;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use demesne_render::glam::{DVec3, UVec2};
use demesne_render::{
    Antialiasing, Camera, Gpu, GraphicsSettings, Model, Offscreen, Renderer, Scene, Sky, wgpu,
};

use camp::Camp;

const USAGE: &str = "\
Usage: showcase [STEP]...
The steps are taken in order:
  size=1280x720    the size of the picture
  preset=desktop   or phone
  msaa=off         turns off one of msaa, shadows, bloom, reflections, grass
  hour=10          the time of day, from 0 to 24
  view=camp        or close, hill, lake, under
  herd=24          how many animals there are
  model=FILE       stands a glTF, GLB or MagicaVoxel model by the fire
  FILE.png         draws a picture
  frames=600       times so many frames, while the camera circles the camp";

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

struct Show {
    gpu: Gpu,
    renderer: Renderer,
    scene: Scene,
    camp: Camp,
    camera: Camera,
    size: UVec2,
}

fn main() {
    let steps: Vec<String> = std::env::args().skip(1).collect();
    let outcome = if steps.is_empty() { Err(USAGE.into()) } else { run(&steps) };
    if let Err(error) = outcome {
        eprintln!("{error}");
        std::process::exit(1);
    }
}

fn run(steps: &[String]) -> Outcome {
    let gpu = Gpu::headless()?;
    let mut scene = Scene::default();
    scene.terrain = Some(land::terrain()?);
    let renderer = Renderer::new(&gpu, GraphicsSettings::desktop());
    let (camp, camera, size) = (Camp::new()?, view("camp")?, UVec2::new(1280, 720));
    let mut show = Show { gpu, renderer, scene, camp, camera, size };
    steps.iter().try_for_each(|step| show.take(step))
}

impl Show {
    fn take(&mut self, step: &str) -> Outcome {
        match step.split_once('=') {
            Some(("size", size)) => {
                let (width, height) = size.split_once('x').ok_or(USAGE)?;
                self.size = UVec2::new(width.parse()?, height.parse()?);
            }
            Some(("preset", name)) => {
                self.renderer.set_settings(GraphicsSettings::preset(name).ok_or(USAGE)?)
            }
            Some((effect, "off")) => self.turn_off(effect)?,
            Some(("hour", hour)) => self.scene.sky = Sky::at(hour.parse::<f64>()? / 24.0),
            Some(("view", name)) => self.camera = view(name)?,
            Some(("herd", count)) => self.camp.set_herd(count.parse()?),
            Some(("model", file)) => {
                let beside = |name: &str| std::fs::read(Path::new(file).with_file_name(name)).ok();
                self.camp.exhibits.push(Model::load(&std::fs::read(file)?, beside)?);
            }
            Some(("frames", count)) => self.time(count.parse()?)?,
            None if step.ends_with(".png") => {
                self.camp.draw(&mut self.scene, self.camera);
                std::fs::write(step, self.renderer.screenshot(&self.scene, self.size)?.to_png()?)?;
            }
            _ => return Err(USAGE.into()),
        }
        Ok(())
    }

    fn turn_off(&mut self, effect: &str) -> Outcome {
        let mut settings = *self.renderer.settings();
        match effect {
            "msaa" => settings.antialiasing = Antialiasing::Off,
            "shadows" => settings.shadows.cascades = 0,
            "bloom" => settings.bloom = false,
            "reflections" => settings.water_reflections = false,
            "grass" => settings.grass_distance = 0.0,
            _ => return Err(USAGE.into()),
        }
        self.renderer.set_settings(settings);
        Ok(())
    }

    /// Each frame is waited for, so its time is the processor's and the GPU's end to end.
    fn time(&mut self, frames: usize) -> Outcome {
        const WARM_UP: usize = 5;
        let offscreen = Offscreen::new(&self.gpu, self.size)?;
        let mut timed = Vec::new();
        for frame in 0..WARM_UP + frames {
            let started = Instant::now();
            let (sin, cos) =
                (frame as f64 / frames.max(1) as f64 * std::f64::consts::TAU).sin_cos();
            let eye = land::on_ground(sin * 14.0, cos * 14.0) + DVec3::Y * 1.8;
            self.camp.advance(1.0 / 120.0);
            self.camp
                .draw(&mut self.scene, looking(eye, land::on_ground(0.0, 0.0) + DVec3::Y * 2.0));
            let stats = self.renderer.render(&self.scene, offscreen.target());
            self.gpu.device.poll(wgpu::PollType::wait_indefinitely())?;
            timed.extend((frame >= WARM_UP).then(|| (started.elapsed(), stats)));
        }
        println!("{} at {}, {frames} frames", self.gpu.adapter.get_info().name, self.size);
        report("frame", timed.iter().map(|(time, _)| *time).collect());
        report("encoding", timed.iter().map(|(_, stats)| stats.encode_time).collect());
        report("GPU", timed.iter().filter_map(|(_, stats)| stats.gpu_time).collect());
        let all = || timed.iter().map(|(_, stats)| stats);
        let draws = all().map(|stats| stats.draws()).max().unwrap_or(0);
        let triangles = all().map(|stats| stats.opaque.triangles).max().unwrap_or(0);
        let casting = all()
            .map(|stats| stats.shadows.iter().map(|pass| pass.triangles).sum::<u64>())
            .max()
            .unwrap_or(0);
        let created: u32 = all().map(|stats| stats.created).sum();
        println!(
            "at most {draws} draws, {triangles} triangles in view and {casting} in shadow maps"
        );
        println!("{created} GPU objects made");
        Ok(())
    }
}

fn report(name: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    if let Some(max) = times.last() {
        let [median, p99] = [50, 99].map(|percent| times[times.len() * percent / 100]);
        println!("{name:>8}: median {median:.2?}, p99 {p99:.2?}, max {max:.2?}");
    }
}

fn view(name: &str) -> Outcome<Camera> {
    let above = |x, height, z| land::on_ground(x, z) + DVec3::Y * height;
    Ok(match name {
        "camp" => looking(above(9.0, 1.9, 3.6), above(0.0, 2.1, -0.5)),
        "close" => looking(above(3.4, 1.5, -3.2), above(0.0, 0.9, 0.5)),
        "hill" => looking(above(70.0, 30.0, 55.0), DVec3::new(-60.0, 10.0, -30.0)),
        "lake" => looking(DVec3::new(-42.0, 1.6, -14.0), above(0.0, 4.0, 6.0)),
        "under" => looking(DVec3::new(-34.0, -1.5, -8.0), DVec3::new(-20.0, 0.5, -3.0)),
        _ => return Err(USAGE.into()),
    })
}

fn looking(eye: DVec3, target: DVec3) -> Camera {
    let mut camera = Camera::looking_at(eye, target);
    camera.view_distance = 640.0;
    camera
}
