// Cache shows a map as a read-through cache in front of a slow database: callers
// with deadlines, a loader with a timeout of its own, a failure and an invalidation.
//
//	go run ./examples/cache
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/concurrent/concurrent/chm"
)

const (
	queryTime    = 100 * time.Millisecond
	queryTimeout = 3 * queryTime
)

// cache keeps the prices that it has fetched.
type cache struct {
	db     *database
	prices chm.Map[string, int]
}

// price returns by the time that ctx ends. However many callers miss an item at
// once, the database gets one query.
func (c *cache) price(ctx context.Context, item string) (int, error) {
	if price, ok := c.prices.Load(item); ok {
		return price, nil // a hit does not even allocate the loader
	}
	price, _, err := c.prices.LoadOrComputeContext(ctx, item, func(ctx context.Context) (int, error) {
		// The query serves all its callers, so it has none of their deadlines.
		ctx, cancel := context.WithTimeout(ctx, queryTimeout)
		defer cancel()
		return c.db.query(ctx, item)
	})
	return price, err
}

// setPrice writes first and invalidates second. Delete does not wait for a query
// that has already read the old price, and keeps its result out of the cache.
func (c *cache) setPrice(item string, price int) {
	c.db.rows.Store(item, price)
	c.prices.Delete(item)
}

// database takes queryTime to answer, and never answers for a locked row.
type database struct {
	rows    chm.Map[string, int]
	queries atomic.Int64
}

const lockedRow = "saffron"

var errNoRow = errors.New("no such item")

func (db *database) query(ctx context.Context, item string) (int, error) {
	db.queries.Add(1)
	price, found := db.rows.Load(item)
	answer := time.After(queryTime)
	if item == lockedRow {
		answer = nil
	}
	select {
	case <-ctx.Done():
		return 0, fmt.Errorf("query: %w", ctx.Err())
	case <-answer:
	}
	if !found {
		return 0, errNoRow
	}
	return price, nil
}

func run(out io.Writer) {
	c := &cache{db: new(database)}
	c.setPrice("tea", 3)
	c.setPrice("rice", 2)
	ask := func(item string, patience time.Duration) string {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		price, err := c.price(ctx, item)
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(price)
	}
	report := func(title string, answers ...string) {
		fmt.Fprintf(out, "%s: %q, queries: %d\n", title, answers, c.db.queries.Swap(0))
	}
	// together asks for one item from a goroutine for each patience.
	together := func(item string, patiences ...time.Duration) []string {
		answers := make([]string, len(patiences))
		var wg sync.WaitGroup
		for i, patience := range patiences {
			wg.Go(func() { answers[i] = ask(item, patience) })
			time.Sleep(queryTime / 10)
		}
		wg.Wait()
		return answers
	}

	report("the first caller leaves", together("tea", queryTime/2, time.Second)...)
	report("a hit", ask("tea", time.Second))
	report("a shared failure", together("gold", time.Second, time.Second, time.Second)...)
	report("the loader's timeout", ask(lockedRow, time.Second))

	time.AfterFunc(queryTime/2, func() { c.setPrice("rice", 4) })
	report("invalidated during a query", ask("rice", time.Second), ask("rice", time.Second))
}

func main() { run(os.Stdout) }
