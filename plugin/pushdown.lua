-- See lua/pushdown.lua.
require('pushdown').load()
