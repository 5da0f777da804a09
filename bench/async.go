package main

import (
	"context"

	"github.com/alitto/pond/v2"

	"github.com/weft/weft/async"
	"github.com/weft/weft/store/memstore"
)

const (
	burst       = 1000
	poolWorkers = 64 // as weft's default pool has
)

func asyncCases() []benchCase {
	return []benchCase{{name: "async-future", peer: "pond result pool", goal: 4, ours: wovenTasks, theirs: pondTasks}}
}

type background struct{ weft backgroundWeft }

//weft:async
func (*background) doNext(_ context.Context, id int64) (int64, error) { return id + 1, nil }

func wovenTasks(r *rig) (work, error) {
	woven := &background{}
	return inBursts(woven.Next, (*async.Future[int64]).Wait), r.start(memstore.Use(), woven.weave)
}

func pondTasks(r *rig) (work, error) {
	pool := pond.NewResultPool[int64](poolWorkers)
	r.onClose(func() error { pool.StopAndWait(); return nil })
	submit := func(_ context.Context, id int64) pond.ResultTask[int64] {
		return pool.SubmitErr(func() (int64, error) { return id + 1, nil })
	}
	wait := func(task pond.ResultTask[int64], _ context.Context) (int64, error) { return task.Wait() }
	return inBursts(submit, wait), nil
}

// inBursts submits a burst of tasks, and then waits for each. A lap is a burst.
func inBursts[F any](submit func(context.Context, int64) F, wait func(F, context.Context) (int64, error)) work {
	return func(ctx context.Context, n int) error {
		all := make([]F, burst)
		for lap := range laps(ctx, (n+burst-1)/burst) {
			futures := all[:min(n-int(lap)*burst, burst)]
			for id := range futures {
				futures[id] = submit(ctx, int64(id))
			}
			for id, f := range futures {
				if next, err := wait(f, ctx); next != int64(id)+1 {
					return wrongResult(int64(id), err)
				}
			}
		}
		return nil
	}
}
