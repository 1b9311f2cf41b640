//! How much memory the process has used.

/// The most that has been resident at once so far, or `None` where the system has no `/proc`.
pub(crate) fn peak_rss_mib() -> Option<f64> {
    high_water_mark_mib(&std::fs::read_to_string("/proc/self/status").ok()?)
}

fn high_water_mark_mib(status: &str) -> Option<f64> {
    let field = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kib: f64 = field.trim().strip_suffix("kB")?.trim().parse().ok()?;
    Some(kib / 1024.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_peak_is_the_high_water_mark_and_not_the_present_size() {
        assert_eq!(high_water_mark_mib("VmHWM:\t    3584 kB\nVmRSS:\t 1024 kB\n"), Some(3.5));
        assert_eq!(high_water_mark_mib("VmRSS:\t 1024 kB\n"), None);
    }
}
