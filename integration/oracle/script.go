package oracle

import (
	"context"
	"strings"
	"sync/atomic"
)

// A step is one action of a script. It prints all that it sees, to be compared.
type step struct {
	text string
	rows []int // those that it may read, at any depth
	run  func(context.Context, *Service) (string, error)
}

// A script runs its steps until one fails.
type script []step

func (sc script) run(ctx context.Context, s *Service) (string, error) {
	var printed []string
	for _, st := range sc {
		// Only a miss would notice the cancellation otherwise.
		if err := ctx.Err(); err != nil {
			return strings.Join(printed, " "), err
		}
		out, err := st.run(ctx, s)
		if out != "" {
			printed = append(printed, out)
		}
		if err != nil {
			return strings.Join(printed, " "), err
		}
	}
	return strings.Join(printed, " "), nil
}

func (sc script) rows() (rows []int) {
	for _, st := range sc {
		rows = append(rows, st.rows...)
	}
	return rows
}

func (sc script) String() string {
	var texts []string
	for _, st := range sc {
		texts = append(texts, st.text)
	}
	return strings.Join(texts, "; ")
}

// Keys of the context.
type (
	loadedKey      struct{} // an *atomic.Bool: whether the innermost cached call ran its body
	onLoadKey      struct{} // a func() error, by which the test interrupts a load
	transactionKey struct{}
)

func noteLoad(ctx context.Context) {
	if loaded, ok := ctx.Value(loadedKey{}).(*atomic.Bool); ok {
		loaded.Store(true)
	}
}

// beginLoad is the first thing that a cached body does.
func beginLoad(ctx context.Context) error {
	noteLoad(ctx)
	if onLoad, ok := ctx.Value(onLoadKey{}).(func() error); ok {
		return onLoad()
	}
	return nil
}

func markTransaction(ctx context.Context) context.Context {
	return context.WithValue(ctx, transactionKey{}, true)
}
