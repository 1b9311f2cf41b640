//! Feeds seeded arbitrary messages to every RPC. They are made from the descriptors, so a new RPC
//! or field is covered as soon as it exists. `DEMESNE_SEEDS` sets how many rounds there are.

use std::collections::{BTreeMap, BTreeSet};

use demesne_domains::Random;
use prost::encoding::{WireType, encode_key, encode_varint};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto};
use serde_json::json;
use tonic::Code;

use super::any_call::{Caller, files, methods};
use super::token_of;
use crate::support::TestServer;

const CALLS_IN_A_ROUND: usize = 4;
const DEEPEST: u32 = 6;
const INTEGERS: [u64; 8] = [0, 1, 2, 3, 1 << 31, (1 << 32) - 1, 1 << 63, u64::MAX];
const FLOATS: [f32; 12] =
    [0.0, 0.0, 1.0, 1.0, -1.0, 0.5, 30.0, 1e-40, 4e4, f32::MAX, f32::NEG_INFINITY, f32::NAN];
const WORDS: &str = "thing character container water Bo hand open close lock stop name amount \
                     bbox mode planted mass propel velocity vis-dist domain owner terrain-mod \
                     uses speed solid _mine __account \0 \u{202e}é🪓\x1b[2J ../'%s";

struct Maker {
    random: Random,
    /// By full name.
    messages: BTreeMap<String, DescriptorProto>,
    ids: Vec<u64>,
    /// Inputs and actions whose numbers do not rise get no further than that check.
    number: u64,
}

#[tokio::test]
async fn no_message_to_any_rpc_brings_the_server_down_or_spoils_its_save() {
    let mut server = TestServer::field(0, &[]);
    let (admin, methods, mut maker) = (server.admin().await, methods(), Maker::new());
    admin.create_account("Bo", "secret").await.unwrap();
    let mut accepted = BTreeSet::new();
    for seed in 0..std::env::var("DEMESNE_SEEDS").map_or(30, |count| count.parse().unwrap()) {
        maker.random = Random::new(seed);
        if seed % 4 == 0 {
            maker.ids = vec![1, server.make("thing --pos 1,0,0", json!({ "amount": 9 })).0];
            maker.ids.extend(["container", "character"].map(|it| server.make(it, json!({})).0));
        }
        let name = format!("Player {seed}");
        let mut player = Caller::new(&server, token_of(&server, &name, "").await).await;
        let mut operator = Caller::new(&server, server.admin_token()).await;
        let mut found = admin.find(Default::default()).await.unwrap();
        maker.ids.extend(found.pop().map(|newest| newest.id.0));
        for method in methods.iter().flat_map(|method| [method; CALLS_IN_A_ROUND]) {
            let count = if method.descriptor.client_streaming() { 8 } else { 1 };
            let messages =
                Vec::from_iter((0..count).map(|_| maker.request(method.descriptor.input_type())));
            let caller = if method.is_for_admins() { &mut operator } else { &mut player };
            match caller.call(method, messages.clone()).await {
                Ok(()) => drop(accepted.insert(&method.path)),
                Err(status) => {
                    let faults = [
                        Code::Internal,
                        Code::Unknown,
                        Code::Unavailable,
                        Code::Cancelled,
                        Code::Unimplemented,
                    ];
                    let is_clear = !faults.contains(&status.code()) && !status.message().is_empty();
                    assert!(
                        is_clear,
                        "seed {seed}, {} with {messages:02x?}: {status}",
                        method.path
                    );
                }
            }
        }
    }
    assert!(!server.log().contains("panicked"));
    let missed: Vec<_> =
        methods.iter().map(|it| &it.path).filter(|it| !accepted.contains(it)).collect();
    assert!(missed.len() < methods.len() / 4, "too few get past the first checks: {missed:?}");

    server.run("pause");
    let entities = server.run("status")["entities"].clone();
    server.restart(&["--paused"]);
    assert_eq!(server.run("status")["entities"], entities);
}

impl Maker {
    fn new() -> Self {
        let mut messages = BTreeMap::new();
        for message in files().into_iter().flat_map(|file| file.message_type) {
            let name = format!(".demesne.v1.{}", message.name());
            let entries = message.nested_type.iter();
            messages.extend(entries.map(|it| (format!("{name}.{}", it.name()), it.clone())));
            messages.insert(name, message);
        }
        Self { random: Random::new(0), messages, ids: Vec::new(), number: 0 }
    }

    /// Now and then it is damaged, or cut short.
    fn request(&mut self, type_name: &str) -> Vec<u8> {
        let mut bytes = self.message(type_name, 0);
        let at = self.random.below(bytes.len() as u64 + 1) as usize;
        match self.random.below(32) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, self.random.below(256) as u8),
            _ => {}
        }
        bytes
    }

    fn message(&mut self, type_name: &str, depth: u32) -> Vec<u8> {
        let (fields, mut bytes) = (self.messages[type_name].field.clone(), Vec::new());
        let is_choice =
            |it: &&FieldDescriptorProto| it.oneof_index.is_some() && !it.proto3_optional();
        let choices = Vec::from_iter(fields.iter().filter(is_choice).map(|it| it.number()));
        let chosen = (!choices.is_empty()).then(|| self.pick(&choices));
        for field in fields.iter().filter(|_| depth < DEEPEST) {
            let count = match field.label() {
                _ if is_choice(&field) => u64::from(chosen == Some(field.number())),
                Label::Repeated => self.random.below(3),
                _ if field.proto3_optional() => self.random.below(2),
                _ => self.random.below(12).min(1),
            };
            (0..count).for_each(|_| self.field(field, depth, &mut bytes));
        }
        bytes
    }

    fn field(&mut self, field: &FieldDescriptorProto, depth: u32, out: &mut Vec<u8>) {
        let delimited = |bytes: Vec<u8>| {
            (WireType::LengthDelimited, [varint(bytes.len() as u64), bytes].concat())
        };
        let (wire_type, bytes) = match field.r#type() {
            Type::Message => delimited(self.message(field.type_name(), depth + 1)),
            Type::String | Type::Bytes => delimited(self.text().into()),
            Type::Float => (WireType::ThirtyTwoBit, self.pick(&FLOATS).to_le_bytes().into()),
            Type::Double => {
                (WireType::SixtyFourBit, f64::from(self.pick(&FLOATS)).to_le_bytes().into())
            }
            Type::Bool => (WireType::Varint, varint(self.random.below(2))),
            _ => (WireType::Varint, varint(self.integer(field))),
        };
        encode_key(field.number() as u32, wire_type, out);
        out.extend(bytes);
    }

    fn integer(&mut self, field: &FieldDescriptorProto) -> u64 {
        self.number += 1;
        match (field.name(), self.random.below(8)) {
            ("number", _) if self.random.below(64) > 0 => self.number,
            ("protocol_version", roll) if roll > 0 => 1,
            // A step of some hundred thousand ticks is valid, and slow.
            ("ticks", _) | (_, 0..2) => self.pick(&INTEGERS),
            _ if field.r#type() == Type::Uint64 => self.pick(&self.ids.clone()),
            _ => self.random.below(4),
        }
    }

    fn text(&mut self) -> String {
        match self.random.below(16) {
            0..2 => String::new(),
            2 => "é".repeat(self.pick(&[33, 600, 70_000])),
            3..6 => "Bo".to_owned(),
            _ => self.pick(&Vec::from_iter(WORDS.split(' '))).to_owned(),
        }
    }

    fn pick<T: Copy>(&mut self, among: &[T]) -> T {
        among[self.random.below(among.len() as u64) as usize]
    }
}

fn varint(value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode_varint(value, &mut bytes);
    bytes
}
