package pycheck

import "pushdown/pda"

// CPython's compiler keeps a stack of the loops, with items and try clauses that it is in. It holds
// one more in Python 3, where a generator or coroutine takes that one for itself.
const (
	maxBlocks = 20
	// A later "finally" or "yield" adds a block around code that has been read, so the greatest
	// depth is remembered. Up to safeBlocks they cannot pass the limit, and it need not be.
	safeBlocks = maxBlocks / 2

	blockFlags = InLoop | InTry | InFinally | InExceptGroup | LoopInExceptGroup | Unreachable
)

// Mark returns what EndBlock restores.
func (c Checker) Mark() pda.Value {
	return pda.Value{Word: c.Scope.Word, Flags: c.Scope.Flags & blockFlags}
}

// OpenBlocks enters n blocks, and returns the mark from before.
func (c Checker) OpenBlocks(n, flags uint64) pda.Value {
	mark := c.Mark()
	openBlocks.Set(c.Scope, openBlocks.Of(c.Scope)+n)
	c.reach(openBlocks.Of(c.Scope))
	c.Scope.Flags |= flags | PastFutures
	return mark
}

// EndBlock goes back to the mark in the first marked value.
func (c Checker) EndBlock() {
	mark := c.Arg(0)
	openBlocks.Set(c.Scope, openBlocks.Of(&mark))
	c.Scope.Flags = c.Scope.Flags&^blockFlags | mark.Flags&blockFlags
	if !c.In(Function | InTry) {
		deepestBlock.Set(c.Scope, 0)
	}
}

func (c Checker) reach(depth uint64) {
	limit := uint64(maxBlocks)
	if !c.Python2 && !c.In(HasYield|CanAwait) {
		limit++
	}
	c.FailIfCompiled(depth > limit, "too many statically nested blocks")
	if depth > safeBlocks && depth <= limit {
		deepestBlock.Set(c.Scope, max(depth, deepestBlock.Of(c.Scope)))
	}
}

// BecomeGenerator notes a yield in the function.
func (c Checker) BecomeGenerator() {
	c.Scope.Flags |= HasYield
	c.reach(deepestBlock.Of(c.Scope))
}

// Loop enters a loop's block.
func (c Checker) Loop() pda.Value {
	mark := c.OpenBlocks(1, InLoop)
	c.Scope.Flags &^= LoopInExceptGroup | InFinally
	return mark
}

// LeaveLoop judges a break or continue.
func (c Checker) LeaveLoop() {
	c.FailIf(c.In(LoopInExceptGroup), "'break' and 'continue' cannot leave an except* block")
	c.FailIfCompiled(!c.In(InLoop), "'break' or 'continue' outside a loop")
}

// WithItem enters the block of one context manager.
func (c Checker) WithItem() { c.OpenBlocks(1, 0) }

// Try measures the depth of its statement afresh, until EndTry.
func (c Checker) Try() pda.Value {
	mark := c.Mark()
	deepestBlock.Set(c.Scope, 0)
	c.OpenBlocks(1, InTry)
	return mark
}

// EndTryBody leaves the block that Try entered, and passes its mark on.
func (c Checker) EndTryBody() pda.Value {
	openBlocks.Set(c.Scope, openBlocks.Of(c.Scope)-1)
	return c.Arg(0)
}

// WrapTry counts the block that "finally" puts around a try statement with handlers.
func (c Checker) WrapTry() { c.reach(deepestBlock.Of(c.Scope) + 1) }

// Finally enters that clause's block.
func (c Checker) Finally() pda.Value { return c.OpenBlocks(1, InFinally) }

// EndTry takes the depth from before the statement into account again.
func (c Checker) EndTry() {
	mark := c.Arg(0)
	c.reach(deepestBlock.Of(&mark))
	c.EndBlock()
}
