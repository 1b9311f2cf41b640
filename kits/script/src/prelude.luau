--!strict
-- Runs once in each machine, before all that is global is frozen. It gives scripts the API of
-- demesne.d.luau, and takes away all that could differ between two runs.

type Host = (question: number, ...any) -> (any, string?)

local QUESTIONS: { [string]: number }, GROUPS: { string }, FILES: { () -> any } = ...
local globals: any = _G
local rawnext, rawpcall, rawtostring, rawformat = next, pcall, tostring, string.format

-- These two belong to the handler that is running.
local host: Host
local modules: { [number]: { value: any, isLoaded: boolean } }? = nil

local function asking(name: string): (any, any, any, any) -> any
	local question = QUESTIONS[name]
	return function(a: any, b: any, c: any, d: any): any
		local answer, fault = host(question, a, b, c, d)
		if fault then
			error(fault, 0)
		end
		return answer
	end
end

-- Entities

local methods: { [string]: any } = {}
local fields: { [string]: any } = {}
local world: { [string]: any } = {}
local own: { [string]: any } = {}
for name in QUESTIONS do
	local sign, rest = string.sub(name, 1, 1), string.sub(name, 2)
	local place = if sign == ":" then methods elseif sign == "." then fields elseif sign == "@" then world else own
	place[rest] = asking(name)
end

local entities = {
	__index = function(entity: any, key: any): any
		local method = methods[key]
		if method then
			return method
		end
		local field = fields[key]
		if field then
			return field(entity)
		end
		local name = rawtostring(key)
		error(`an entity has no field "{name}"; for a property, use :get("{name}")`, 0)
	end,
	__newindex = function()
		error("an entity's fields cannot be set; use :set(name, value) or :move(...)", 0)
	end,
	__tostring = function(entity: any): string
		return rawformat("entity %d", fields.id(entity))
	end,
	__metatable = "entity",
}

globals.world = world
globals.refuse = own.refuse
globals.math.random = own.random

function globals.require(path: string): any
	local file, known = own.require(path), modules or {}
	modules = known
	local module = known[file]
	if not module then
		module = { value = nil, isLoaded = false }
		known[file] = module
		module.value = FILES[file]()
		module.isLoaded = true
	elseif not module.isLoaded then
		error(`"{path}" requires itself, by way of this file`, 0)
	end
	return module.value
end

-- No address may show, in a text or in the order of a table's keys.

local BY_ADDRESS: { [string]: boolean } = { table = true, ["function"] = true, buffer = true }

local function plain(value: any): any
	if not BY_ADDRESS[type(value)] then
		return value
	end
	return (string.gsub(rawtostring(value), ": 0x%x+$", ""))
end

local function checkKey(key: any, ...: any): ...any
	if BY_ADDRESS[type(key)] then
		error("keys that are tables or functions have no fixed order; use a list, or other keys", 0)
	end
	return key, ...
end

function globals.__walk(subject: any, state: any, first: any): (any, any, any)
	if type(subject) == "table" then
		for key in rawnext, subject do
			if type(key) ~= "number" and type(key) ~= "string" then
				checkKey(key)
			end
		end
	end
	return subject, state, first
end

function globals.next(subject: any, key: any): ...any
	return checkKey(rawnext(subject, key))
end

function globals.pairs(subject: any): (any, any, any)
	return rawnext, (globals.__walk(subject)), nil
end

function globals.tostring(value: any): string
	return rawtostring(plain(value))
end

local function allPlain(...: any): ...any
	local values = table.pack(...)
	for at = 1, values.n do
		values[at] = plain(values[at])
	end
	return table.unpack(values, 1, values.n)
end

function globals.string.format(form: string, ...: any): string
	return (rawformat :: any)(form, allPlain(...))
end

function globals.print(...: any)
	local words = table.pack(...)
	for at = 1, words.n do
		words[at] = rawtostring(plain(words[at]))
	end
	own.print(table.concat(words, " ", 1, words.n))
end

-- Running out of memory must end a handler, whoever catches it.

local function caught(isDone: boolean, ...: any): (boolean, ...any)
	if isDone then
		return true, ...
	end
	return false, own.caught((...))
end

function globals.pcall(work: any, ...: any): (boolean, ...any)
	return caught(rawpcall(work, ...))
end

function globals.xpcall(work: any, handle: any, ...: any): ...any
	local results = table.pack(globals.pcall(work, ...))
	if results[1] then
		return table.unpack(results, 1, results.n)
	end
	return false, handle(results[2])
end

-- What goes through a whole table is one step to Luau, so it is counted by the table's length.

for name, cost in { clear = 0.02, find = 0.1, insert = 0.02, maxn = 0.1, remove = 0.02, sort = 2 } do
	local original = globals.table[name]
	globals.table[name] = function(subject: any, ...: any): ...any
		local isAtEnd = if name == "insert" then select("#", ...) < 2 else name == "remove" and (...) == nil
		if not isAtEnd and type(subject) == "table" and rawlen(subject) > 32 then
			own.spend(rawlen(subject) * cost)
		end
		return original(subject, ...)
	end
end

local move = globals.table.move
function globals.table.move(from: any, first: number, last: number, ...: any): any
	own.spend((last - first) * 0.1)
	return move(from, first, last, ...)
end

local log = math.log
function globals.math.log(x: number, base: number?): number
	return if base == 10 then math.log10(x) elseif base then log(x) / log(base) else log(x)
end

function globals.vector.angle(a: vector, b: vector, axis: vector?): number
	local cross = vector.cross(a, b)
	local angle = math.atan2(vector.magnitude(cross), vector.dot(a, b))
	return if axis and vector.dot(cross, axis) < 0 then -angle else angle
end

globals.math.randomseed, globals.table.foreach = nil, nil
for _, name in { "collectgarbage", "gcinfo", "getfenv", "loadstring", "newproxy", "setfenv" } do
	globals[name] = nil
end

-- With no group, it returns what the file does.
local function run(asked: Host, file: number, group: number?, name: string, ...: any): any
	host, modules = asked, nil
	local handlers = FILES[file]()
	if not group then
		return handlers
	end
	return handlers[GROUPS[group]][name](...) == true
end

return run, table.freeze(entities)
