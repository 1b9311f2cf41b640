// The messages of protocol/proto that the console uses, as site/protobuf.js reads and writes them:
// names are in camel case, 64-bit integers are decimal strings, and enums are numbers.

type Id = string;
type Vec3 = { x: number; y: number; z: number };
type Props = Record<string, Value>;

interface Value {
  bool?: boolean;
  int?: string;
  float?: number;
  string?: string;
  bytes?: Uint8Array;
  list?: { items: Value[] };
  map?: { entries: Props };
  entity?: Id;
}

interface Entity {
  id: Id;
  type: string;
  parent?: Id;
  pos?: Vec3;
  props: Props;
}

interface Outline {
  id: Id;
  type: string;
  name?: string;
  parent?: Id;
  pos?: Vec3;
  children: string;
  radius: number;
  observer: boolean;
  domain?: string;
  inert: boolean;
}

interface WorldStatus {
  tick: string;
  entities: string;
  clients: string;
  paused: boolean;
  overruns: string;
  tickMsP99: number;
  world: string;
  root: Id;
  tickRate: number;
  store?: { trouble?: string };
}

interface SightStep {
  entity: Id;
  holder?: Id;
  domain?: string;
  visible: boolean;
  rule: string;
  distance?: number;
  radius?: number;
}

interface MapMark extends Vec3 {
  id: Id;
  type: string;
  name: string;
  kind: number;
  yaw: number;
  extent: number[];
  top: number;
}

interface MapResponse {
  marks: MapMark[];
  gone: Id[];
  nextAfter?: Id;
  cursor: string;
  stale: boolean;
  reshaped: boolean;
  min: Vec3;
  max: Vec3;
}

type Area = { minX: number; minZ: number; maxX: number; maxZ: number };
type Relief = { heights: number[]; low: number; high: number };

interface Happening {
  tick: string;
  kind: string;
  actor?: Id;
  target: Id;
  targetType: string;
  details: string;
  error?: string;
  depth: number;
}

interface Sample {
  timeMs: string;
  phaseMs: number[];
  longestTickMs: number;
  clients: number;
  sentBytesPerS: number;
  storeLagMs: number;
}

type Sanction = { reason: string; until?: string };

interface Account {
  name: string;
  role: number;
  guest: boolean;
  playing: boolean;
  ban?: Sanction;
  mute?: Sanction;
}

interface AuditEntry {
  time: string;
  who: string;
  from: string;
  action: string;
  details: string;
  error?: string;
}

interface Problem {
  warning: boolean;
  file: string;
  line: number;
  message: string;
  help?: string;
}

interface Reloaded {
  problems: Problem[];
  applied: boolean;
  changes: { part: string; difference: number }[];
  types: {
    name: string;
    difference: number;
    instances: string;
    defaults: { name: string; oldValue?: Value; newValue?: Value; reaches: string }[];
  }[];
  madeInert: string;
  revived: string;
}

interface Applied {
  problems: Problem[];
  applied: boolean;
  group: string;
  changes: { key: string; difference: number; fields: string[] }[];
  unchanged: string;
}

interface ZoneStatus {
  zone: string;
  server?: string;
  running: boolean;
  entities: string;
  clients: number;
  tickMs: number;
  commitsPerS: number;
}

interface ServerStatus {
  address: string;
  draining: boolean;
}

type Nothing = Record<string, never>;
type Sanctioning = { name: string; reason: string; durationS?: string };

/** Each method's request and response. */
interface Methods {
  Login: [{ protocolVersion: number; name: string; password: string }, { token: string }];
  Identify: [Nothing, { name: string; role: number }];
  Status: [Nothing, WorldStatus];
  Pause: [Nothing, WorldStatus];
  Resume: [Nothing, WorldStatus];
  Step: [{ ticks: string }, WorldStatus];
  Get: [{ id: Id }, Entity];
  Create: [{ type: string; parent?: Id; pos?: Vec3; props: Props }, Entity];
  Set: [{ id: Id; patch: Props }, Entity];
  Move: [{ id: Id; to?: Id; pos?: Vec3 }, Entity];
  Delete: [{ id: Id }, Nothing];
  Find: [{ text: string; after: Id; limit: number }, { entities: Entity[] }];
  Sees: [{ observer: Id }, { ids: Id[] }];
  SeenBy: [{ target: Id }, { ids: Id[] }];
  Why: [{ observer: Id; target: Id }, { visible: boolean; steps: SightStep[] }];
  Ground: [{ x: number; z: number; domain: Id }, { height: number }];
  Backup: [{ readable: boolean }, { bytes: Uint8Array<ArrayBuffer>; tick?: string }];
  ListAccounts: [{ page: string }, { accounts: Account[]; nextPage?: string }];
  GetAccount: [{ name: string }, Account];
  SetRole: [{ name: string; role: number }, Account];
  Kick: [{ name: string; reason: string }, Account];
  Ban: [Sanctioning, Account];
  Mute: [Sanctioning, Account];
  Unban: [{ name: string }, Account];
  Unmute: [{ name: string }, Account];
  ListTypes: [Nothing, { types: { name: string }[] }];
  ListPlayers: [Nothing, { players: { character: Outline; account: string }[] }];
  ListChildren: [{ parent: Id; after: Id; limit: number }, { entities: Outline[]; more: boolean }];
  Outline: [{ ids: Id[] }, { entities: Outline[] }];
  Map: [{ domain: Id; after?: Id; since?: string }, MapResponse];
  Relief: [Area & { domain: Id; columns: number; rows: number }, Relief];
  Tail: [
    { after?: string; kinds?: string[]; entity?: Id; failed?: boolean; text?: string },
    { happenings: Happening[]; cursor: string; missed: string },
  ];
  History: [{ afterMs: string }, { phases: string[]; samples: Sample[] }];
  Audit: [{ before?: string; limit: number }, { entries: AuditEntry[]; nextBefore?: string }];
  Announce: [{ text: string }, { players: string }];
  ListZones: [Nothing, { zones: ZoneStatus[]; servers: ServerStatus[] }];
  Drain: [{ server: string; undo: boolean }, { server: string }];
  Reload: [{ dryRun: boolean }, Reloaded];
  Apply: [{ fileName: string; file: Uint8Array; dryRun: boolean }, Applied];
}
