use demesne_render::Antialiasing;

use super::*;
use crate::input::{Control, KeyCode, Pad, Source};

fn load(bytes: &[u8]) -> anyhow::Result<Settings> {
    let folder = tempfile::tempdir().unwrap();
    let path = Home(folder.path().into()).settings();
    fs::write(&path, bytes).unwrap();
    Settings::load(&path, &Control::BUILT_IN)
}

#[test]
fn saved_settings_load_as_they_were() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/settings.toml");
    let mut settings = Settings::load(&path, &Control::BUILT_IN).unwrap();
    (settings.name, settings.graphics) = ("Zoë \"1e3\"".into(), GraphicsSettings::phone());
    settings.bindings.insert("look-up".into(), vec![Source::Pad(Pad::North), Source::WheelUp]);
    settings.save(&path).unwrap();
    assert_eq!(Settings::load(&path, &Control::BUILT_IN).unwrap(), settings);
    assert!(fs::read_to_string(path).unwrap().contains("sun-step = 0.004\n"));
}

#[test]
fn a_file_loads_however_it_was_typed_and_saved() {
    let text = "\u{feff}Field_Of_View = 80\r\n[Graphics]\r\nantialiasing = ' FXAA'\r\n\
                shadows.Distance = 50\r\n[bindings]\r\nJump = 'Left Shift'\r\nlook_up = []\r\n";
    let wide = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [text.as_bytes(), &wide] {
        let Settings { field_of_view, graphics, bindings, .. } = load(bytes).unwrap();
        assert_eq!((field_of_view, graphics.shadows.distance), (80.0, 50.0));
        assert_eq!(graphics.antialiasing, Antialiasing::Fxaa);
        assert_eq!(bindings["jump"], [Source::Key(KeyCode::ShiftLeft)]);
        assert_eq!(bindings["look-up"], []);
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (line, words) in [
        ("volum = 1", "no setting \"volum\""),
        ("volume = 80", "volume is a number from 0 to 1"),
        ("volume = nan", "volume is a number from 0 to 1"),
        ("VSync = true", "set twice"),
        ("view-bob = 'yes'", "expected a boolean"),
        ("bindings.jump = ['spice']", "no key or button \"spice\""),
        ("bindings.jmup = 'space'", "no setting \"jmup\""),
        ("graphics.antialiasing = 'taa'", "msaa"),
        ("name = ", "settings.toml"),
    ] {
        let text =
            format!("# Mine\n{line}\n{}", if words == "set twice" { "vsync = true" } else { "" });
        let message = load(text.as_bytes()).unwrap_err().to_string();
        let is_placed = message.contains(".toml:2: ") || words == "set twice";
        assert!(is_placed && message.contains(words), "{message}");
    }
}
