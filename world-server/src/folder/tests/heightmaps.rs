use super::*;

const GREY: u8 = 0;
const RGB: u8 = 2;
const PALETTE: u8 = 3;
const GREY_ALPHA: u8 = 4;
const RGBA: u8 = 6;

/// A PNG put together from its specification. Each of `lines` is one scan line, unfiltered.
fn png(size: [u32; 2], [depth, colour, interlace]: [u8; 3], lines: &[&[u8]]) -> Vec<u8> {
    let data: Vec<u8> = lines.iter().flat_map(|line| [&[0], *line].concat()).collect();
    let (low, high) = data.iter().fold((1, 0), |(low, high), &byte| {
        let low = (low + u32::from(byte)) % 65521;
        (low, (high + low) % 65521)
    });
    let length = data.len() as u16;
    let block = [&[0x78, 1, 1], &length.to_le_bytes()[..], &(!length).to_le_bytes()].concat();
    let stream = [block, data, (high << 16 | low).to_be_bytes().into()].concat();
    let header =
        [size.map(u32::to_be_bytes).as_flattened(), &[depth, colour, 0, 0, interlace]].concat();
    let palette = [255, 255, 255, 0, 0, 0, 51, 51, 51, 102, 102, 102];
    let palette = if colour == PALETTE { chunk(b"PLTE", &palette) } else { Vec::new() };
    let signature = b"\x89PNG\r\n\x1a\n".into();
    [signature, chunk(b"IHDR", &header), palette, chunk(b"IDAT", &stream), chunk(b"IEND", &[])]
        .concat()
}

fn chunk(name: &[u8], data: &[u8]) -> Vec<u8> {
    let crc = !name.iter().chain(data).fold(u32::MAX, |crc, &byte| {
        (0..8).fold(crc ^ u32::from(byte), |crc, _| (crc >> 1) ^ ((crc & 1) * 0xedb8_8320))
    });
    [&(data.len() as u32).to_be_bytes(), name, data, &crc.to_be_bytes()].concat()
}

fn load_map(name: &str, bytes: &[u8], keys: &str) -> Result<LoadedWorld, Problems> {
    let world = format!("[terrain]\nimage = '{name}'\n{keys}");
    load_folder(&[("world.toml", world.as_bytes()), (name, bytes)])
}

#[test]
fn every_format_gives_the_same_ground() {
    // Black, a fifth of white; two fifths, white.
    let map = |format, lines: &[&[u8]]| ("a.png", png([2, 2], format, lines));
    for (name, bytes) in [
        map([8, GREY, 0], &[&[0, 51], &[102, 255]]),
        map([16, GREY, 0], &[&[0, 0, 51, 51], &[102, 102, 255, 255]]),
        map([4, GREY, 0], &[&[0x03], &[0x6f]]),
        map([8, GREY_ALPHA, 0], &[&[0, 9, 51, 0], &[102, 255, 255, 9]]),
        map([8, RGB, 0], &[&[0, 0, 0, 51, 51, 51], &[102, 102, 102, 255, 255, 255]]),
        map([16, RGBA, 0], &[&[[0; 8], [51; 8]].concat(), &[[102; 8], [255; 8]].concat()]),
        map([2, PALETTE, 0], &[&[0b0110_0000], &[0b1100_0000]]),
        map([8, GREY, 1], &[&[0], &[51], &[102, 255]]),
        ("misnamed.raw", png([2, 2], [8, GREY, 0], &[&[0, 51], &[102, 255]])),
        ("a.raw", vec![0, 51, 102, 255]),
        ("a.RAW", vec![0, 0, 51, 51, 102, 102, 255, 255]),
        ("a.r16", vec![0, 0, 51, 51, 102, 102, 255, 255]),
    ] {
        let world = sound(load_map(name, &bytes, "cell-size = 3\nheight-range = [-20, 80]"));
        let corners = [(0.0, 0.0), (3.0, 0.0), (0.0, 3.0), (3.0, 3.0)];
        assert_eq!(
            corners.map(|(x, z)| height(&world, x, z)),
            [-20.0, 0.0, 20.0, 80.0],
            "{bytes:?}"
        );
    }
}

#[test]
fn png_is_big_endian_raw_is_little_endian_and_both_may_be_oblong() {
    let in_png = png([3, 2], [16, GREY, 0], &[&[0, 0, 0, 0, 1, 2], &[0; 6]]);
    let in_raw = [0, 0, 0, 0, 2, 1, 0, 0, 0, 0, 0, 0];
    for (name, bytes, keys) in [
        ("a.png", &in_png[..], ""),
        ("a.raw", &in_raw, "columns = 3\nrows = 2"),
        ("a.r16", &in_raw, "columns = 3"),
    ] {
        let world = sound(load_map(name, bytes, &format!("height-range = [0, 655.35]\n{keys}")));
        assert!((height(&world, 2.0, 0.0) - 2.58).abs() < 1e-5);
        assert_eq!(height(&world, 2.0, 1.0), 0.0);
    }
}

#[test]
fn a_heightmap_that_is_damaged_ambiguous_or_huge_is_refused() {
    let whole = png([2, 2], [8, GREY, 0], &[&[0, 1], &[2, 3]]);
    let two_to_one: Vec<u8> =
        (0..32 * 16_u16).flat_map(|at| (at % 32 * 3 + 50_000).to_le_bytes()).collect();
    let indexed = png([2, 2], [8, PALETTE, 0], &[&[0, 1], &[2, 3]]);
    let with_palette =
        |length| [&indexed[..33], &chunk(b"PLTE", &vec![0; length]), &indexed[57..]].concat();
    for (name, bytes, keys, words) in [
        ("a.png", with_palette(4), "", "its palette"),
        ("a.png", with_palette(771), "", "damaged PNG"),
        ("a.png", whole[..45].to_vec(), "", "damaged PNG"),
        ("a.png", whole.clone(), "columns = 5", "has 2 x 2 pixels"),
        ("a.png", png([1, 1], [8, GREY, 0], &[&[0]]), "", "2 to 16385"),
        ("a.png", png([60_000, 60_000], [8, GREY, 0], &[]), "", "2 to 16385"),
        ("a.png", png([16_000, 16_000], [8, GREY, 0], &[]), "", "over the limit"),
        ("a.png", png([8000, 8000], [16, RGBA, 0], &[]), "", "too short"),
        ("a.jpg", b"\xff\xd8\xff\xe0".to_vec(), "", "neither a PNG"),
        ("a.raw", Vec::new(), "", "2 to 16385"),
        ("a.raw", vec![0; 12], "", "`columns` and `rows`"),
        ("a.raw", vec![0; 12], "columns = 3", "8-bit or 16-bit"),
        ("a.raw", two_to_one, "", "8-bit or 16-bit"),
        ("a.r16", vec![0; 12], "columns = 16000\nrows = 16000", "size given"),
    ] {
        check(load_map(name, &bytes, keys), &[(":2:9: error", words)]);
    }
}

#[test]
fn a_heightmap_in_colour_or_in_the_wrong_byte_order_gets_a_warning() {
    let red = png([2, 2], [8, RGB, 0], &[&[255, 0, 0, 0, 0, 0], &[0; 6]]);
    check(load_map("a.png", &red, ""), &[("warning", "brightness")]);
    let swapped: Vec<u8> = (0..400_u16).flat_map(|at| (at * 77).to_be_bytes()).collect();
    check(load_map("a.r16", &swapped, ""), &[("warning", "little-endian")]);
}

fn load_sample(name: &str) -> LoadedWorld {
    let samples = std::path::PathBuf::from(std::env::var_os("DEMESNE_SAMPLES").unwrap());
    let bytes = std::fs::read(samples.join("heightmaps").join(name)).unwrap();
    sound(load_map(name, &bytes, "cell-size = 1\nheight-range = [0, 100]"))
}

#[test]
#[ignore = "needs the sample data, in the folder that DEMESNE_SAMPLES names"]
fn the_sample_heightmap_has_the_heights_of_the_worked_example() {
    let world = load_sample("heightmap_16bit.png");
    for (x, z, expected) in [(10.0, 20.0, 25.954), (10.5, 20.5, 26.231), (10.75, 20.25, 26.853)] {
        assert!((height(&world, x, z) - expected).abs() < 1e-3, "{}", height(&world, x, z));
    }
}

#[test]
#[ignore = "needs the sample data, in the folder that DEMESNE_SAMPLES names"]
fn the_other_sample_heightmaps_load_at_their_sizes() {
    for (name, side) in [("grayscale_16bit.png", 4), ("heightmap_bowl.png", 129)] {
        let world = load_sample(name);
        let terrain = world.rules.terrain(GROUND).unwrap();
        assert_eq!((terrain.columns(), terrain.rows()), (side, side));
    }
}
