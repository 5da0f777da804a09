package data

import (
	"context"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/async"
	"github.com/weft/weft/wefttest"
)

type future = *async.Future[struct{}]

// submitter returns a step that submits a body, and keeps its future.
func (w *world) submitter() func(*future, ...work) work {
	b := &background{}
	w.must(b.weave(wefttest.New(w)))
	return func(f *future, body ...work) work {
		return func(ctx context.Context) error { *f = b.Run(ctx, steps(body...)); return nil }
	}
}

func waits(f *future) work {
	return func(ctx context.Context) error { _, err := (*f).Wait(ctx); return err }
}

func TestTaskStartsAfterTheCommitAndOutsideIt(t *testing.T) {
	each(t, func(w *world) {
		submit := w.submitter()
		var f future
		outside := func(ctx context.Context) error {
			if weft.InTransaction(ctx) {
				return errBody
			}
			return nil
		}
		w.run(call(w.Required,
			call(w.Nested, submit(&f, outside, gets(w.notes.read, 1, "note"), call(w.Required, w.add(2)))),
			ignoring(async.ErrWaitInTransaction, waits(&f)),
			call(w.Nested, ignoring(async.ErrWaitInTransaction, waits(&f))),
			w.add(1)), waits(&f))
		w.holds(w.primary, 1, 2)
	})
}

func TestTaskNeverRunsAfterARollback(t *testing.T) {
	each(t, func(w *world) {
		submit := w.submitter()
		var whole, nested, late future
		var ended context.Context
		w.is(w.Required(w.ctx, steps(w.add(1), submit(&whole, w.add(2)), capture(&ended), fail)), errBody)
		w.must(submit(&late, w.add(3))(ended))
		w.run(call(w.Required, w.add(4), ignoring(errBody, call(w.Nested, submit(&nested, w.add(5)), fail))))
		for _, f := range []*future{&whole, &nested, &late} {
			w.is(waits(f)(w.ctx), async.ErrRolledBack)
		}
		w.holds(w.primary, 4)
	})
}

func TestTaskKeepsItsRoute(t *testing.T) {
	each(t, func(w *world) {
		var f future
		w.run(call(w.OnOther, call(w.Required, w.submitter()(&f, w.add(1)))), waits(&f))
		w.holds(w.other, 1)
		w.holds(w.primary)
	})
}
