package binlock_test

import (
	"context"

	"github.com/concurrent/concurrent/binlock"
)

// lockUnless waits for the lock as the map does.
func lockUnless(ctx context.Context, w *binlock.Word) error {
	if w.Spin() {
		return nil
	}
	return w.Enter(ctx)
}

func lock(w *binlock.Word) { _ = lockUnless(context.Background(), w) }
