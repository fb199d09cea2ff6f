package chm_test

import (
	"context"
	"fmt"
	"time"

	"github.com/concurrent/concurrent/chm"
)

// One job at a time for each account, while other accounts go on.
func ExampleLocks() {
	var accounts chm.Locks[string]
	bill := func(account string) error {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Millisecond)
		defer cancel()
		if err := accounts.LockContext(ctx, account); err != nil {
			return err
		}
		defer accounts.Unlock(account)
		return nil
	}

	accounts.Do("alice", func() {
		fmt.Println("alice:", bill("alice"))
		fmt.Println("bob is free:", accounts.TryLock("bob"))
		accounts.Unlock("bob")
	})
	// Output:
	// alice: context deadline exceeded
	// bob is free: true
}
