use super::*;

/// Splits as a shell would, as far as single quotes go.
fn parse(line: &str) -> Result<Cli, clap::Error> {
    let words = line.split('\'').enumerate().flat_map(|(index, part)| match index % 2 {
        0 => part.split_whitespace().collect(),
        _ => vec![part],
    });
    Cli::try_parse_from(std::iter::once("world-admin").chain(words))
}

#[test]
fn every_command_has_examples_and_every_example_parses() {
    let root = Cli::command();
    root.clone().debug_assert();
    for command in root.get_subcommands().chain([&root]) {
        let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        assert!(help.starts_with("Examples:"), "{command} has no examples");
        for example in help.lines().skip(1) {
            let line = example.strip_prefix("  world-admin ").expect(example);
            parse(line).expect(example).target().expect(example);
        }
    }
}

#[test]
fn negative_numbers_need_no_equals_sign() {
    let expected = Command::Move {
        id: EntityId(5),
        to: None,
        pos: Some(Vec3::new(-3.0, 0.0, -4.0)),
        orientation: Some(Quat::from_xyzw(-1.0, 0.0, 0.0, 0.0)),
        amount: None,
    };
    let cli = parse("move 5 --pos -3,0,-4 --orientation -1,0,0,0").unwrap();
    assert_eq!(cli.command, expected);

    for line in ["ground -.5 -7e0 --json", "ground --json -0.5 -7", "ground -0.5 --json -7"] {
        let cli = parse(line).unwrap();
        assert_eq!(
            cli.command,
            Command::Query(Query::Ground { x: -0.5, z: -7.0, domain: Default::default() })
        );
        assert!(cli.json);
    }
}

#[test]
fn global_options_go_on_either_side_of_the_command() {
    for line in [
        "--json --server h:1 --token-file t status",
        "status --json --server h:1 --token-file t",
        "--server h:1 status --token-file t --json",
    ] {
        let cli = parse(line).unwrap();
        let expected = Target::Server {
            url: "h:1".into(),
            ca_file: None,
            credential: Credential::TokenFile("t".into()),
        };
        assert_eq!((cli.target().unwrap(), cli.json), (expected, true));
    }
}

#[test]
fn the_defaults_are_the_data_folder_here_and_one_step() {
    let cli = parse("step").unwrap();
    assert_eq!(cli.target().unwrap(), Target::DataFolder("./data".into()));
    assert_eq!(cli.command, Command::Step { ticks: 1 });
}

#[test]
fn a_mistake_is_named() {
    for (line, cause) in [
        ("find --near 0,0,0", "--within"),
        ("find --within 5", "--near"),
        ("find --near 0,0,0 --within -5", "negative"),
        ("create thing --pos -inf,0,0", "finite"),
        ("get axe", "an entity id is"),
        ("move 5 --amount 0", "whole number above 0"),
        ("sphere 0,0,0 -1", "negative"),
        ("ray 0,0,0 -1,0", "expected 3 numbers"),
        ("step 0", "1..=1000000"),
        ("--server h:1 status", "needs --token-file"),
        ("status --login Ada", "needs --server"),
        ("status --ca-file ca.pem", "needs --server"),
        ("ban Ada --for 5", "unit"),
        ("reset-password Ada hunter2", "unexpected argument"),
        ("status --token-file t", "needs --server"),
        ("--data d status --server h:1 --token-file t", "either"),
    ] {
        let message = parse(line).and_then(|cli| cli.target()).unwrap_err().to_string();
        assert!(message.contains(cause), "{line}: {message}");
    }
}
