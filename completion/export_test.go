package completion

import "context"

// Settle waits until all queued work is done.
func (e *Engine) Settle() {
	_ = e.worker.do(context.Background(), chore, func(context.Context, *bench) error { return nil })
}
