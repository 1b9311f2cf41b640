--!strict
-- A usual handler: it reads properties, draws a random number, writes a property and sets a timer.

local function start(self: Entity)
	self:after(1, "work")
end

local function work(self: Entity)
	self:set("honey", self:get("honey") + 1)
	local pause = if math.random() < self:get("busy") then 0.99 else 1.01
	self:after(pause, "work")
end

return { hooks = { created = start }, timers = { work = work } }
