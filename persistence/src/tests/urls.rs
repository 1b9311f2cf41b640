use crate::DatabaseUrl;

#[test]
fn a_url_is_shown_without_its_password() {
    for (given, shown) in [
        ("postgres://ada:hunter2@127.0.0.1:6000/isle", "postgres://ada@127.0.0.1:6000/isle"),
        (" postgresql://ada:a@hunter2@[::1]:1/isle\n", "postgres://ada@[::1]:1/isle"),
        ("postgres://localhost:1/a?user=bo&password=hunter2", "postgres://bo@localhost:1/a"),
        ("sqlite:worlds/a.db", "sqlite:worlds/a.db"),
        ("sqlite:///srv/a.db", "sqlite:/srv/a.db"),
    ] {
        let url: DatabaseUrl = given.parse().unwrap();
        assert_eq!([url.to_string(), format!("{url:?}")], [shown; 2]);
    }
}

#[test]
fn a_bad_url_is_refused_without_being_quoted() {
    for (given, words) in [
        ("host=localhost password=hunter2", "starts with neither"),
        ("mysql://ada:hunter2@localhost/isle", "starts with neither"),
        ("postgres:ada:hunter2@localhost", "// is missing"),
        ("postgres://ada:12/hunter2@localhost/isle", "%2F"),
        ("postgres://ada:12?hunter2@localhost/isle", "%3F"),
        ("postgres://ada:12#hunter2@localhost/isle", "%23"),
        ("postgres://ada:hunter2/isle", "invalid port"),
        ("postgres://localhost/isle?pasword=hunter2", "a parameter other than"),
        ("postgres://localhost/isle?password=a&hunter2", "a parameter other than"),
        ("sqlite:", "names no file"),
        ("sqlite::memory:", "would keep nothing"),
        ("sqlite:a.db?mode=ro", "takes no parameters"),
    ] {
        let error = given.parse::<DatabaseUrl>().unwrap_err().to_string();
        assert!(error.contains(words) && !error.contains("hunter2"), "{given}: {error}");
    }
}
