//! Draws with wgpu.
