--!strict
-- A trader who hails newcomers, talks, and keeps a shop. The type's `sells` and `buys` are the prices.

local RUMOURS = {
	"The chest by the old stone has more in it than it shows. Look in the pouch.",
	"There is a boat on the lake, east of here. It will hold you, if you hold still.",
	"A tree gives three loads of logs. Leave it be, and it gives three more.",
}

local function greet(self: Entity, visitor: Entity, text: string)
	self:dialog(visitor, {
		text = text,
		options = {
			{ label = "Show me your wares.", choice = "wares" },
			{ label = "Heard anything?", choice = "rumour" },
			{ label = "Farewell." },
		},
	})
end

local function talk(self: Entity, visitor: Entity)
	local logs = visitor:count("log")
	local offer = if logs > 0 then `I see {logs} logs there. I pay well for those.` else "Bring me logs, and I pay in coin."
	greet(self, visitor, `Well met, {visitor.name}. {offer}`)
end

local function wares(self: Entity, visitor: Entity)
	self:shop(visitor, {
		text = "No haggling.",
		currency = "coin",
		sells = self:get("sells"),
		buys = self:get("buys"),
	})
end

local function rumour(self: Entity, visitor: Entity)
	greet(self, visitor, RUMOURS[math.random(#RUMOURS)])
end

local function appeared(self: Entity, other: Entity)
	if other.exists and other.is_player and self:distance(other) < 20 and not other:get("__met-trader") then
		other:set("__met-trader", true)
		self:say(`Ho there, {other.name}! Come and see my wares.`)
	end
end

local function sold(self: Entity)
	self:say("A fine choice.")
end

return {
	uses = { talk = talk },
	choices = { wares = wares, rumour = rumour },
	hooks = { appeared = appeared, sold = sold },
}
