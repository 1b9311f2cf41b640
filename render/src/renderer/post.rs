//! From the lit scene to the target: bloom, tone mapping, FXAA and scaling.

use rustc_hash::FxHashMap;
use wgpu::{BindGroupLayout, CommandEncoder, LoadOp, RenderPipeline, TextureFormat, TextureView};

use super::PassStats;
use super::bindings::Layouts;
use super::pipelines::{self, Recipe};
use super::stats::Pass;
use super::targets::{GRADED, Picture, Targets};
use super::upload::Upload;
use crate::{Antialiasing, GraphicsSettings, Target};

pub(super) struct Post {
    module: wgpu::ShaderModule,
    layout: BindGroupLayout,
    brights: RenderPipeline,
    shrink: RenderPipeline,
    grow: RenderPipeline,
    /// Made when a target's format is first seen.
    finishes: FxHashMap<(Finish, TextureFormat), RenderPipeline>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Finish {
    Grade { bloom: bool },
    Fxaa,
}

/// One triangle over the whole of a picture.
struct Step<'a> {
    pipeline: &'a RenderPipeline,
    from: [&'a Picture; 2],
    to: &'a TextureView,
    load: LoadOp<wgpu::Color>,
}

impl Post {
    pub(super) fn new(device: &wgpu::Device, layouts: &Layouts) -> Self {
        let module = pipelines::module(device, "post", &[include_str!("../shaders/post.wgsl")]);
        let groups = &[Some(&layouts.picture); 2];
        let bloom = |fragment, blend| {
            Recipe { groups, blend, ..Recipe::new(&module, "cover", fragment) }.build(device)
        };
        Self {
            brights: bloom("brights", None),
            shrink: bloom("shrink", None),
            grow: bloom("grow", Some(wgpu::BlendState::ALPHA_BLENDING)),
            finishes: FxHashMap::default(),
            layout: layouts.picture.clone(),
            module,
        }
    }

    pub(super) fn prepare(
        &mut self,
        upload: &mut Upload<'_>,
        settings: &GraphicsSettings,
        target: &Target<'_>,
    ) {
        let (grade, fxaa) = finishes(settings, target);
        for (finish, format) in [grade].into_iter().chain(fxaa) {
            self.finishes.entry((finish, format)).or_insert_with(|| {
                let fragment = if finish == Finish::Fxaa { "fxaa" } else { "grade" };
                let recipe = Recipe {
                    constants: &[
                        ("BLOOM", f64::from(finish == Finish::Grade { bloom: true })),
                        ("TARGET_ENCODES", f64::from(format.is_srgb())),
                    ],
                    groups: &[Some(&self.layout); 2],
                    format: Some(format),
                    ..Recipe::new(&self.module, "cover", fragment)
                };
                recipe.build(upload.create())
            });
        }
    }

    pub(super) fn draw(
        &self,
        encoder: &mut CommandEncoder,
        settings: &GraphicsSettings,
        targets: &Targets,
        target: &Target<'_>,
        mut end: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) -> PassStats {
        let mut draws = 0;
        let mut run = |step: Step<'_>| {
            let timestamps = end.take_if(|_| step.to == target.view);
            step.run(encoder, timestamps);
            draws += 1;
        };
        let Targets { scene, bloom, graded, .. } = targets;
        let load = LoadOp::Clear(wgpu::Color::BLACK);
        if settings.bloom {
            run(Step { pipeline: &self.brights, from: [scene; 2], to: &bloom[0].view, load });
            for pair in bloom.windows(2) {
                run(Step { pipeline: &self.shrink, from: [&pair[0]; 2], to: &pair[1].view, load });
            }
            for pair in bloom.windows(2).rev() {
                let load = LoadOp::Load;
                run(Step { pipeline: &self.grow, from: [&pair[1]; 2], to: &pair[0].view, load });
            }
        }
        let (grade, fxaa) = finishes(settings, target);
        let to = if fxaa.is_some() { &graded.view } else { target.view };
        run(Step { pipeline: &self.finishes[&grade], from: [scene, &bloom[0]], to, load });
        if let Some(fxaa) = fxaa {
            run(Step { pipeline: &self.finishes[&fxaa], from: [graded; 2], to: target.view, load });
        }
        PassStats { draws, instances: draws, triangles: draws.into() }
    }
}

type Key = (Finish, TextureFormat);

/// The grading step, and the FXAA step if there is one.
fn finishes(settings: &GraphicsSettings, target: &Target<'_>) -> (Key, Option<Key>) {
    let (grade, format) = (Finish::Grade { bloom: settings.bloom }, target.view.texture().format());
    match settings.antialiasing {
        Antialiasing::Fxaa => ((grade, GRADED), Some((Finish::Fxaa, format))),
        Antialiasing::Off | Antialiasing::Msaa => ((grade, format), None),
    }
}

impl Step<'_> {
    fn run(
        self,
        encoder: &mut CommandEncoder,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
    ) {
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("post"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: self.to,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: self.load, store: wgpu::StoreOp::Store },
            })],
            timestamp_writes,
            ..Default::default()
        };
        let mut pass = Pass::begin(encoder, &descriptor);
        pass.raw.set_pipeline(self.pipeline);
        pass.raw.set_bind_group(0, &self.from[0].group, &[]);
        pass.raw.set_bind_group(1, &self.from[1].group, &[]);
        pass.draw(3, 0..1, 1);
    }
}
