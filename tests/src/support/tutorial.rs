//! Carries out a tutorial in which a world folder is written and then played.

use std::fs;

use tempfile::TempDir;

use super::{TestServer, command};

/// Each `world-client --host` is `play`, with how many came before it. Returns how many there were.
pub(crate) fn follow_tutorial(page: &str, mut play: impl FnMut(&TestServer, usize)) -> usize {
    let here = TempDir::new().unwrap();
    let blocks = page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    let (mut printed, mut played) = (String::new(), 0);
    for (kind, text) in blocks {
        match kind {
            "text" => text
                .lines()
                .for_each(|line| assert!(printed.contains(line), "{line}\nis not in\n{printed}")),
            "toml" | "luau" => {
                let (heading, body) = text.split_once('\n').unwrap();
                let path = here.path().join(heading.rsplit(' ').next().unwrap());
                let before = if heading.starts_with("# Add to") {
                    fs::read_to_string(&path).unwrap()
                } else {
                    String::new()
                };
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, before + body).unwrap();
            }
            _ => {}
        }
        for line in text.lines().filter(|_| kind == "sh") {
            match &Vec::from_iter(line.split(' '))[..] {
                ["world-server", args @ ..] => {
                    let output =
                        command("world-server").args(args).current_dir(&here).output().unwrap();
                    printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
                }
                ["world-client", "--host", world, "--data", _] => {
                    play(
                        &TestServer::start(&["--world", here.path().join(world).to_str().unwrap()]),
                        played,
                    );
                    played += 1;
                }
                ["mv", from, to] => {
                    fs::rename(here.path().join(from), here.path().join(to)).unwrap()
                }
                other => panic!("{other:?} is not carried out"),
            }
        }
    }
    played
}
