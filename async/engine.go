package async

import (
	"context"
	"slices"
	"sync"

	"github.com/weft/weft"
)

// An engine knows all of an App's tasks, wherever they wait, so that Stop can
// account for each. Its one lock also guards them and the App's pools: unless
// they take it themselves, the unexported methods of all three expect it held.
type engine struct {
	app      *weft.App
	setUp    sync.Once
	setUpErr error

	mu       sync.Mutex
	pools    []*pool
	failures list // await their report, the oldest first
	others   list // are neither there nor in a pool, and not yet finished with

	dependencies  map[dependency]bool
	newDependency chan struct{} // closed and replaced when one is added

	unresolved int
	delayed    int
	dropped    int  // by Stop, before its deadline
	busy       int  // goroutines, and calls of the application's code
	reporting  bool // a goroutine attends to failures

	changed  chan struct{} // made by Stop, which it wakes
	draining bool          // only tasks may submit
	closed   bool          // Stop has ceased to drain
	closing  chan struct{} // closed at the same time
}

func engineOf(app *weft.App) (*engine, error) {
	e := weft.Ensure(app, "", &engine{app: app, closing: make(chan struct{}), dependencies: map[dependency]bool{}, newDependency: make(chan struct{})})
	// Hooks stop in reverse order. One that is added after this may be a server,
	// which submits tasks until it stops, or a database, which tasks need. So the
	// backlog is worked off before such hooks, and the executors close after them.
	e.setUp.Do(func() {
		e.setUpErr = app.AddHook(context.Background(), weft.Hook{Name: "async", Drain: e.catchUp, Stop: e.stop})
	})
	return e, e.setUpErr
}

func (e *engine) addPool(p *pool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !slices.Contains(e.pools, p) {
		e.pools = append(e.pools, p)
	}
}

func (e *engine) locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

func (e *engine) unlocked(f func()) {
	e.mu.Unlock()
	defer e.mu.Lock()
	f()
}

// spawn runs f, under the lock, on a goroutine that Stop waits for.
func (e *engine) spawn(f func()) {
	e.busy++
	go func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		defer e.idle()
		f()
	}()
}

// idle ends something that counted as busy.
func (e *engine) idle() {
	e.busy--
	e.wake()
}
