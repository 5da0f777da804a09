//go:build unix

package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/lock"
)

// nodeEnv makes the test binary a node, and holds its [nodeConfig].
const nodeEnv = "WEFT_JOBS_NODE"

type nodeConfig struct {
	Store  address
	Timing string
	Behind time.Duration // how far the node's clock is behind the store's
	// Traps is a folder. The run that can delete a file in it, which is named for
	// a signal, sends that signal to its own process.
	Traps string
}

// skewed stands in for a node's wrong wall clock, which a test cannot set. It
// shifts every time that comes from the store, and shifts back every time that
// goes to it. To the node that is the same as its own clock being behind.
type skewed struct {
	lock.Store
	by   time.Duration
	read atomic.Int64 // the store's true time, as last read
}

func (s *skewed) Now(ctx context.Context) (time.Time, error) {
	now, err := s.Store.Now(ctx)
	s.read.Store(now.UnixMicro())
	return now.Add(s.by), err
}

func (s *skewed) SwapMark(ctx context.Context, name string, old, next int64) (int64, error) {
	shift := func(mark int64, by time.Duration) int64 {
		if mark == 0 {
			return 0
		}
		return mark + by.Microseconds()
	}
	found, err := s.Store.SwapMark(ctx, name, shift(old, -s.by), shift(next, -s.by))
	return shift(found, s.by), err
}

// serve is a node, until its input ends. It prints "ready", and for each run the
// store's time at which it was claimed, with the signal if it is trapped.
func serve(text string) error {
	var c nodeConfig
	if err := json.Unmarshal([]byte(text), &c); err != nil {
		return err
	}
	ctx := context.Background()
	connected, err := weft.New("shop", c.Store.use())
	if err != nil {
		return err
	}
	locker, err := lock.Of(connected)
	if err != nil {
		return err
	}
	store := &skewed{Store: locker.Ledger().(lock.Store), by: c.Behind}
	app, err := weft.New("shop", lock.UseStore(store))
	if err != nil {
		return err
	}
	err = Weave(app, c.Timing, func(context.Context) error {
		for _, signal := range []syscall.Signal{syscall.SIGSTOP, syscall.SIGKILL} {
			if os.Remove(trapFile(c.Traps, signal)) == nil {
				fmt.Printf("%d %d\n", store.read.Load(), signal)
				return suffer(signal)
			}
		}
		fmt.Println(store.read.Load(), 0)
		time.Sleep(time.Millisecond)
		return nil
	})
	if err := errors.Join(err, connected.Start(ctx), app.Start(ctx)); err != nil {
		return err
	}
	fmt.Println("ready")
	_, err = io.Copy(io.Discard, os.Stdin)
	return errors.Join(err, app.Stop(ctx), connected.Stop(ctx))
}

// suffer sends the signal to this process, and returns when that is thawed. A signal
// may land late, and the run must not have gone on to write to SQLite by then.
func suffer(s syscall.Signal) error {
	thawed := make(chan os.Signal, 1)
	signal.Notify(thawed, syscall.SIGCONT)
	defer signal.Stop(thawed)
	if err := syscall.Kill(os.Getpid(), s); err != nil {
		return err
	}
	<-thawed
	return nil
}

func trapFile(dir string, signal syscall.Signal) string {
	return filepath.Join(dir, fmt.Sprintf("%d", signal))
}
