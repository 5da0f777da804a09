package main

import (
	"context"

	"github.com/weft/weft"
	_ "github.com/weft/weft/bench/pass"
	"github.com/weft/weft/store/memstore"
)

func chainCases() []benchCase {
	return []benchCase{
		{name: "chain-5", peer: "hand-written decorators", goal: 0.8, ours: store(inMemory).advices, theirs: decorators},
		{name: "chain-5-interface", peer: "directives on a struct", goal: 1, ours: wovenDecorator, theirs: wovenStruct},
	}
}

type advised struct{ weft advisedWeft }

//weft:pass n=1
//weft:pass n=2
//weft:pass n=3
//weft:pass n=4
//weft:pass n=5
func (*advised) doNext(_ context.Context, id int64) (int64, error) { return id + 1, nil }

type nexter interface {
	Next(ctx context.Context, id int64) (int64, error)
}

type advisedNexter interface {
	//weft:pass n=1
	//weft:pass n=2
	//weft:pass n=3
	//weft:pass n=4
	//weft:pass n=5
	Next(ctx context.Context, id int64) (int64, error)
}

func wovenDecorator(r *rig) (work, error) {
	var woven advisedNexter
	err := r.start(memstore.Use(), func(app *weft.App, _ ...weft.WeaveOption) (err error) {
		woven, err = weaveAdvisedNexter(app, &bare{})
		return err
	})
	return nextWork(woven), err
}

func wovenStruct(r *rig) (work, error) {
	woven := &advised{}
	return nextWork(woven), r.start(memstore.Use(), woven.weave)
}

type bare struct{}

func (*bare) Next(_ context.Context, id int64) (int64, error) { return id + 1, nil }

type decorator struct{ inner nexter }

func (d *decorator) Next(ctx context.Context, id int64) (int64, error) { return d.inner.Next(ctx, id) }

// advices calls the generated method directly, as its callers do.
func (s store) advices(r *rig) (work, error) {
	woven := &advised{}
	return func(ctx context.Context, n int) error {
		for id := range int64(n) {
			if next, err := woven.Next(ctx, id); next != id+1 {
				return wrongResult(id, err)
			}
		}
		return nil
	}, s.start(r, woven.weave)
}

func decorators(*rig) (work, error) {
	var decorated nexter = &bare{}
	for range 5 {
		decorated = &decorator{decorated}
	}
	return nextWork(decorated), nil
}

func nextWork(service nexter) work {
	return func(ctx context.Context, n int) error {
		for id := range int64(n) {
			if next, err := service.Next(ctx, id); next != id+1 {
				return wrongResult(id, err)
			}
		}
		return nil
	}
}
