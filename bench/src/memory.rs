//! How much memory the process has used. Each is `None` where the system has no `/proc`.

/// The most that has been resident at once so far.
pub(crate) fn peak_rss_mib() -> Option<f64> {
    field_mib(&std::fs::read_to_string("/proc/self/status").ok()?, "VmHWM:")
}

/// What is resident now.
pub(crate) fn rss_mib() -> Option<f64> {
    rss_mib_of(std::process::id())
}

/// The same, of any process.
pub(crate) fn rss_mib_of(pid: u32) -> Option<f64> {
    field_mib(&std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?, "VmRSS:")
}

fn field_mib(status: &str, name: &str) -> Option<f64> {
    let field = status.lines().find_map(|line| line.strip_prefix(name))?;
    let kib: f64 = field.trim().strip_suffix("kB")?.trim().parse().ok()?;
    Some(kib / 1024.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_from_its_own_line() {
        assert_eq!(field_mib("VmRSS:\t 1024 kB\nVmHWM:\t    3584 kB\n", "VmHWM:"), Some(3.5));
        assert_eq!(field_mib("VmRSS:\t 1024 kB\n", "VmHWM:"), None);
    }
}
