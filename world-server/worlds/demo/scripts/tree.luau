--!strict
-- Chopping. The tree's `uses.chop` says how long it takes and with what, and `timber` what it gives.

type Timber = { type: string, amount: number, stock: number, regrow: number }

-- A script keeps nothing between two calls, so the count lives in a property, and is saved with it.
local function chopped(tree: Entity): number
	local harvested = tree:get("harvested")
	return harvested and harvested.chop or 0
end

local function setChopped(tree: Entity, count: number)
	local harvested = tree:get("harvested") or {}
	harvested.chop = math.max(count, 0)
	tree:set("harvested", harvested)
end

local function checkStock(tree: Entity)
	local timber: Timber = tree:get("timber")
	if chopped(tree) >= timber.stock then
		refuse("there is nothing left to chop; it grows back")
	end
end

local function chop(self: Entity, actor: Entity)
	local timber: Timber = self:get("timber")
	checkStock(self)
	setChopped(self, chopped(self) + 1)
	actor:give(timber.type, timber.amount)
	self:after(timber.regrow, "regrow")
end

local function regrow(self: Entity)
	setChopped(self, chopped(self) - 1)
end

-- Nobody should chop for seconds to learn that the tree was bare all along.
local function started(self: Entity, task: { verb: string })
	if task.verb == "chop" then
		checkStock(self)
	end
end

return {
	uses = { chop = chop },
	timers = { regrow = regrow },
	hooks = { ["task-started"] = started },
}
