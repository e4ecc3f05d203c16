package python

import "pushdown/pda"

// CPython's compiler keeps a stack of the loops, with items and try clauses that it is in.
const (
	maxBlocks = 21
	// A later "finally" or "yield" adds a block around code that has been read, so the greatest
	// depth is remembered. Up to safeBlocks they cannot pass the limit, and it need not be.
	safeBlocks = (maxBlocks - 1) / 2
)

// mark returns what endBlock restores.
func (c checker) mark() pda.Value {
	return pda.Value{Word: c.scope.Word, Flags: c.scope.Flags & blockFlags}
}

func (c checker) endBlock() {
	mark := c.Arg(0)
	openBlocks.set(c.scope, openBlocks.of(&mark))
	c.scope.Flags = c.scope.Flags&^blockFlags | mark.Flags&blockFlags
	if !c.in(defScope | inTry) {
		deepestBlock.set(c.scope, 0)
	}
}

// reach notes that blocks are nested that deep.
func (c checker) reach(depth uint64) {
	limit := uint64(maxBlocks)
	if c.in(hasYield | canAwait) {
		limit--
	}
	c.failIf(depth > limit, "too many statically nested blocks")
	if depth > safeBlocks && depth <= limit {
		deepestBlock.set(c.scope, max(depth, deepestBlock.of(c.scope)))
	}
}

func (c checker) openBlocks(n, set, clear uint64) pda.Value {
	mark := c.mark()
	openBlocks.set(c.scope, openBlocks.of(c.scope)+n)
	c.reach(openBlocks.of(c.scope))
	c.scope.Flags = c.scope.Flags&^clear | set | sawStatement | pastFutures
	return mark
}

func (c checker) loop() pda.Value { return c.openBlocks(1, inLoop, loopInExceptGroup|inFinally) }

func (c checker) forHeader() pda.Value {
	c.requireIfStarred(c.Arg(1), 309)
	return c.header()
}

func (c checker) leaveLoop() {
	c.failIf(c.in(loopInExceptGroup), "'break' and 'continue' cannot leave an except* block")
	c.failIf(!c.in(inLoop), "'break' or 'continue' outside a loop")
}

func (c checker) continueLoop() {
	if c.leaveLoop(); c.in(inFinally) {
		c.Require(308)
	}
}

func (c checker) withItem() { c.openBlocks(1, 0, 0) }

// try measures the depth of its statement afresh; endTry takes the earlier one into account again.
func (c checker) try() pda.Value {
	mark := c.mark()
	deepestBlock.set(c.scope, 0)
	c.openBlocks(1, inTry, 0)
	return mark
}

func (c checker) endTryBody() pda.Value {
	openBlocks.set(c.scope, openBlocks.of(c.scope)-1)
	return c.Arg(0)
}

func (c checker) except() pda.Value { return c.openBlocks(2, 0, 0) }

func (c checker) exceptGroup() pda.Value {
	c.scope.Flags |= inExceptGroup | loopInExceptGroup
	return c.Arg(0)
}

// wrapTry counts the block that "finally" puts around a try statement with handlers.
func (c checker) wrapTry() { c.reach(deepestBlock.of(c.scope) + 1) }

func (c checker) finally() pda.Value { return c.openBlocks(1, inFinally, 0) }

func (c checker) endTry() {
	mark := c.Arg(0)
	c.reach(deepestBlock.of(&mark))
	c.endBlock()
}
