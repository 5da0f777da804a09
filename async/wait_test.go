package async_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
)

// smallExecutors have one worker each, and little or no room to queue.
var smallExecutors = map[string]func(name string) weft.Option{
	"pools": smallPool,
	"own":   ownExecutor,
	"mixed": func(name string) weft.Option {
		if name == "a" {
			return ownExecutor(name)
		}
		return smallPool(name)
	},
}

func smallPool(name string) weft.Option {
	return async.Use(async.Pool{Name: name, Workers: 1, Queue: 1})
}

func (w *world) runner(name string) *async.Runner {
	r, err := async.New(w.app, name)
	w.is(err, nil)
	return r
}

func (w *world) succeed(futures ...future) {
	w.Helper()
	_, err := async.All(w.within(time.Hour), futures...)
	w.is(err, nil)
}

func TestRingOfExecutorsWhoseTasksWaitForTheNextKeepsToItsWorkers(t *testing.T) {
	waits := map[string]func(context.Context, ...future) error{
		"Wait": func(ctx context.Context, f ...future) error { _, err := f[1].Wait(ctx); return err },
		"All":  func(ctx context.Context, f ...future) error { _, err := async.All(ctx, f...); return err },
		"Any":  func(ctx context.Context, f ...future) error { _, err := async.Any(ctx, f...); return err },
	}
	for kind, executor := range smallExecutors {
		for how, wait := range waits {
			for _, names := range [][]string{{"a"}, {"a", "b"}, {"a", "b", "c"}} {
				t.Run(fmt.Sprint(kind, how, names), func(t *testing.T) {
					inWorld(t, func(w *world) {
						running := make([]gauge, len(names))
						var unfinished sync.WaitGroup
						var submit func(ctx context.Context, i, depth int) future
						submit = func(ctx context.Context, i, depth int) future {
							i %= len(names)
							busy := running[i].of(after(time.Second, value(1)))
							unfinished.Add(1)
							return async.Go(ctx, w.runner(names[i]), func(ctx context.Context) (n int, err error) {
								defer unfinished.Done()
								if _, err = busy(ctx); err == nil && depth > 0 {
									err = wait(ctx, submit(ctx, i+1, depth-1), submit(ctx, i+1, depth-1))
								}
								if err != nil {
									return 0, err
								}
								return busy(ctx)
							})
						}
						var futures []future
						for i := range 2 * len(names) {
							futures = append(futures, submit(w.within(time.Hour), i, 3))
						}
						w.succeed(futures...)
						unfinished.Wait()
						w.reported()
						for i := range running {
							equal(w, running[i].peak, 1)
						}
					}, executor("a"), executor("b"), executor("c"))
				})
			}
		}
	}
}

func TestTasksThatSubmitToEachOthersFullQueueUseFewGoroutines(t *testing.T) {
	for kind, executor := range smallExecutors {
		t.Run(kind, func(t *testing.T) {
			inWorld(t, func(w *world) {
				runners := []*async.Runner{w.runner("a"), w.runner("b")}
				before := runtime.NumGoroutine()
				var chains sync.WaitGroup
				var hop func(ctx context.Context, n int)
				hop = func(ctx context.Context, n int) {
					async.Go(ctx, runners[n%2], after(time.Second, func(ctx context.Context) (int, error) {
						if n >= 2 {
							hop(ctx, n-1)
							return 0, nil
						}
						if more := runtime.NumGoroutine() - before; more > 30 {
							w.Errorf("%d more goroutines", more)
						}
						chains.Done()
						return 0, nil
					}))
				}
				chains.Add(4)
				for i := range 4 {
					go hop(w.ctx, 200+i)
				}
				chains.Wait()
			}, executor("a"), executor("b"))
		})
	}
}

func TestTaskThatFloodsItsOwnPoolIsSlowedDown(t *testing.T) {
	inWorld(t, func(w *world) {
		slow := async.Go(w.ctx, w.runner("slow"), after(time.Minute, value(1)))
		var waiting gauge
		w.succeed(w.Run(w.ctx, func(ctx context.Context) (int, error) {
			for range 100 {
				w.Run(ctx, func(ctx context.Context) (int, error) {
					w.Run(ctx, waiting.of(slow.Wait))
					return 0, nil
				})
			}
			return 0, nil
		}))
		w.is(w.app.Stop(w.ctx), nil)
		equal(w, waiting.peak, 1)
	}, pool(1, 1, async.Block), smallPool("slow"))
}

func TestCancelledWaitReturnsThoughItsPlaceIsTaken(t *testing.T) {
	inWorld(t, func(w *world) {
		a, b := w.runner("a"), w.runner("b")
		var inner future
		onA := async.Go(w.ctx, a, after(time.Second, func(ctx context.Context) (int, error) {
			ctx, cancel := context.WithTimeout(ctx, time.Second)
			defer cancel()
			inner = async.Go(ctx, b, after(time.Minute, value(1)))
			return inner.Wait(ctx)
		}))
		onB := async.Go(w.ctx, b, func(ctx context.Context) (int, error) {
			return async.Go(ctx, a, after(time.Minute, value(1))).Wait(ctx)
		})
		w.takes(2*time.Second, func() { w.fails(onA, context.DeadlineExceeded) })
		w.takes(time.Minute-time.Second, func() { w.succeed(onB, inner) })
	}, smallPool("a"), smallPool("b"))
}

func TestTaskThatRunsInItsCallerLendsTheCallersPlace(t *testing.T) {
	inWorld(t, func(w *world) {
		w.fill(2)
		a := w.runner("a")
		w.succeed(async.Go(w.ctx, a, func(ctx context.Context) (int, error) {
			return w.Run(ctx, func(ctx context.Context) (int, error) { return async.Go(ctx, a, value(1)).Wait(ctx) }).Wait(ctx)
		}))
	}, pool(1, 1, async.RunInCaller), smallPool("a"))
}

// The task in the lent place would wait for the lock, and the lock's holder for its place.
func TestNoPlaceIsLentWhereWaitsGoOneWay(t *testing.T) {
	inWorld(t, func(w *world) {
		lock := make(chan struct{}, 1)
		locked := func(ctx context.Context) (int, error) {
			lock <- struct{}{}
			defer func() { <-lock }()
			return async.Go(ctx, w.runner("c"), after(time.Second, value(1))).Wait(ctx)
		}
		first := async.Go(w.ctx, w.runner("b"), locked)
		synctest.Wait()
		w.succeed(first, async.Go(w.ctx, w.runner("a"), func(ctx context.Context) (int, error) {
			return async.Go(ctx, w.runner("b"), locked).Wait(ctx)
		}))
	}, smallPool("a"), smallPool("b"), smallPool("c"))
}

func TestAnyInATaskIsPromptWhereTheExecutorHasRoom(t *testing.T) {
	late := executorFunc(func(_ context.Context, run func()) error { time.AfterFunc(time.Millisecond, run); return nil })
	for _, option := range []weft.Option{pool(3, 0, async.Block), async.UseExecutor(async.Default, late)} {
		for range 20 {
			inWorld(t, func(w *world) {
				f := w.Run(w.ctx, func(ctx context.Context) (int, error) {
					return async.Any(ctx, w.Run(ctx, after(time.Second, value(1))), w.Run(ctx, after(time.Minute, value(2))))
				})
				got, err := f.Wait(w.within(2 * time.Second))
				w.is(err, nil)
				equal(w, got, 1)
				time.Sleep(time.Minute)
			}, option)
		}
	}
}
