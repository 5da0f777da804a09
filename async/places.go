package async

import "context"

// places limit how many tasks of an executor run at once. A task that waits for
// another does not count, so one that is waited for can run in its place.
type places struct {
	limit   int
	working int           // goroutines that have a task
	paused  int           // those of them whose task waits
	freed   chan struct{} // wakes one goroutine that needs a place, which wakes the next
}

func newPlaces(limit int) *places { return &places{limit: limit, freed: make(chan struct{}, 1)} }

func (p *places) capacity() *places { return p }

func (p *places) full() bool { return p.working-p.paused >= p.limit }

func (p *places) signal() {
	if !p.full() {
		notify(p.freed)
	}
}

// awaitFree waits until a place is free, or ctx ends.
func (p *places) awaitFree(ctx context.Context, e *engine) {
	for p.full() && ctx.Err() == nil {
		e.unlocked(func() { receive(ctx, p.freed, nil) })
	}
}

// pause frees the place of ctx's task, if there is one. resume waits to get it
// back, and goes over the limit if ctx ends first.
func (e *engine) pause(ctx context.Context) (resume func()) {
	t := e.current(ctx)
	if t == nil || t.places == nil {
		return func() {}
	}
	t.ensureExtras().waits++
	t.setPaused(true)
	return func() {
		if t.extras.waits--; t.extras.waits == 0 && t.paused {
			t.places.awaitFree(ctx, e)
			t.setPaused(t.paused && t.extras.waits > 0)
		}
	}
}

func (t *task) setPaused(paused bool) {
	if paused && !t.paused {
		t.places.paused++
	} else if t.paused && !paused {
		t.places.paused--
	}
	t.paused = paused
	t.places.signal()
}

// A dependency says that tasks of one executor have waited for those of another,
// directly or through further executors.
type dependency struct{ from, to *places }

func (e *engine) depend(from, to *places) {
	if e.dependencies[dependency{from, to}] {
		return
	}
	e.dependencies[dependency{from, to}] = true
	close(e.newDependency)
	e.newDependency = make(chan struct{})
	for d := range e.dependencies {
		if d.to == from {
			e.depend(d.from, to)
		}
		if d.from == to {
			e.depend(from, d.to)
		}
	}
}
