require('pushdown').load()
