-- The API of Demesne's scripts, for editors and type checkers. docs/scripts.md explains it.
-- With luau-lsp, name this file in the setting `luau-lsp.types.definitionFiles`.

export type Destination = { parent: Entity?, pos: vector?, yaw: number?, amount: number? }
export type Creation = { parent: Entity?, pos: vector?, yaw: number?, props: { [string]: any }? }
export type RayHit = { entity: Entity?, distance: number, pos: vector, normal: vector }

-- Choosing it runs the handler `choices[choice]`. With no `choice`, it only closes the dialog.
export type Option = { label: string, choice: string? }
export type Dialog = { title: string?, text: string?, options: { Option }? }
-- `price` is for `amount` of them, which is 1 unless it is given.
export type Ware = { type: string, price: number, amount: number? }
export type Shop = {
	title: string?,
	text: string?,
	options: { Option }?,
	currency: string,
	sells: { Ware }?,
	buys: { Ware }?,
}

declare extern type Entity with
	id: number
	-- False once it has been deleted. All else but `id` is then an error.
	exists: boolean
	type: string
	-- Its `name`, or else that of its type.
	name: string
	parent: Entity?
	-- In its parent's frame. It has none in an inventory.
	pos: vector?
	yaw: number
	amount: number
	is_player: boolean

	-- A copy of a property, or nil.
	function get(self, name: string): any
	-- Whether it is of this type, or of one that extends it.
	function is(self, typeName: string): boolean
	function children(self, typeName: string?): { Entity }
	-- Its first child of this type.
	function find(self, typeName: string): Entity?
	-- How many it holds, counting a stack by its amount.
	function count(self, typeName: string): number
	-- What is in a slot, which is `hand` unless it is given.
	function wielded(self, slot: string?): Entity?
	function sees(self, other: Entity): boolean
	function view(self): { Entity }
	function seen_by(self): { Entity }
	-- Between their origins; `math.huge` if they are in different domains.
	function distance(self, other: Entity): number
	-- The nearest first.
	function nearby(self, radius: number, typeName: string?): { Entity }
	-- The height of the ground, in the domain that it is in.
	function ground(self, x: number, z: number): number
	-- The first other solid or ground on the way, within 100 m unless `distance` is given.
	function ray(self, origin: vector, direction: vector, distance: number?): RayHit?

	-- Replaces a property. With nil, it goes back to its type's default.
	function set(self, name: string, value: any): ()
	-- Returns itself or, for a stack, the one that results.
	function move(self, to: vector | Entity | Destination): Entity
	function delete(self): ()
	-- At the end of this tick, to a spawn point of another zone unless `pos` is given.
	function travel(self, zone: string, pos: vector?): ()
	-- Makes new things inside it. What does not fit is put down at its feet.
	function give(self, typeName: string, amount: number?): ()
	-- Destroys so many of what it holds; or none, and returns false, if it has fewer.
	function take(self, typeName: string, amount: number?): boolean
	function wield(self, item: Entity?, slot: string?): ()
	function say(self, text: string): ()
	function use(self, target: Entity, verb: string): ()
	function hit(self, target: Entity, data: any): ()
	-- A named op, for a kit or for the target's `named` handlers.
	function send(self, target: Entity, name: string, data: any): ()
	-- Runs its handler `timers[name]` once, later.
	function after(self, seconds: number, name: string): ()
	-- Those who see it are told that it does this; the client plays the sound and gesture of that name.
	function show(self, name: string, data: any): ()
	-- A hook about it, for kits and for its own `hooks` handlers.
	function publish(self, name: string, data: any): ()
	-- A walker's wish to move, as a fraction of its speed.
	function steer(self, direction: vector, yaw: number?): ()
	function dialog(self, visitor: Entity, dialog: Dialog): ()
	function shop(self, visitor: Entity, shop: Shop): ()
	-- Closes the dialog or shop that this visitor has open.
	function close_dialog(self): ()
end

-- What a script returns.
export type Script = {
	uses: { [string]: (self: Entity, actor: Entity) -> () }?,
	timers: { [string]: (self: Entity) -> () }?,
	-- Returning true does it in place of the built-in handler.
	ops: { [string]: (self: Entity, actor: Entity?, data: any) -> ...boolean }?,
	named: { [string]: (self: Entity, actor: Entity?, data: any) -> () }?,
	hooks: { [string]: (self: Entity, data: any) -> () }?,
	choices: { [string]: (self: Entity, visitor: Entity) -> () }?,
}

declare world: {
	root: () -> Entity,
	entity: (id: number) -> Entity?,
	-- The characters that are in the world.
	players: () -> { Entity },
	tick: () -> number,
	-- In seconds of the world's own time.
	time: () -> number,
	-- The name of this zone, and those of all. With no zones, there is one, named "".
	zone: () -> string,
	zones: () -> { string },
	-- A named op for a zone's root. It has no actor, and arrives once and in order.
	post: (zone: string, name: string, data: any) -> (),
	-- In the root, unless a `parent` is given.
	create: (typeName: string, creation: Creation?) -> Entity,
}

-- Ends the handler, drops its changes, and tells the player why.
declare function refuse(why: string): never
