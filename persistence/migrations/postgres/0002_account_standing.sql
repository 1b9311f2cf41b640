-- Stores record this file's checksum: never edit it, add another.

-- The role, ban and mute, as JSON. NULL is a player with neither, whose checksum leaves it out.
ALTER TABLE accounts ADD COLUMN standing TEXT;
