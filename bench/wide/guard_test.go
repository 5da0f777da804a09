package wide

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/weft/weft/dedupe"
	"github.com/weft/weft/limit"
	"github.com/weft/weft/lock"
	"github.com/weft/weft/web"
)

func guardSweeps() []sweep {
	names := axis{inKeys, []int{1, 100, 10_000, 100_000}} // with one, the callers contend
	return []sweep{
		{"limit-admit", onBoth, everywhere, byKeys, limitAdmit},
		{"limit-admit", []store{bounded}, []via{directive}, byKeys, limitAdmit},
		{"limit-admit", []store{sqlFleet}, everywhere, fewerKeys, limitAdmit},
		{"limit-refuse", onBoth, everywhere, fewerKeys, limitRefuse},
		{"limit-long-key", onBoth, inCode, byBytes, limitLongKey},
		{"dedupe-first", onBoth, everywhere, byBytes, dedupeFirst},
		{"dedupe-duplicate", inMemory, everywhere, byKeys, dedupeDuplicate},
		{"dedupe-duplicate", []store{redis}, everywhere, fewerKeys, dedupeDuplicate},
		{"replay-first", []store{memory, redis, sqlFleet}, everywhere, byBytes, replayFirst},
		{"replay-duplicate", []store{memory, redis, sqlFleet}, everywhere, byBytes, replayDuplicate},
		{"replay-duplicate", inMemory, inCode, byKeys, replayDuplicate},
		{"lock", inMemory, inCode, axis{inKeys, []int{1, 100, 10_000, 1_000_000}}, lockNames},
		{"lock", []store{redis, postgres, sqlFleet}, inCode, names, lockNames},
	}
}

// limiter returns a call that is admitted count times for each key.
func (r *rig) limiter(count int) func(ctx context.Context, key string) error {
	app, rule := r.newApp(), limit.Rule{Name: "wide", Count: count, Per: time.Hour}
	switch r.via {
	case directive:
		l := &limited{count: count}
		r.check(l.weave(app))
		return l.Call
	case plain:
		l := must(limit.New(app, rule))(r)
		return func(ctx context.Context, key string) error {
			_, err := l.Allow(ctx, key)
			return err
		}
	}
	filter := must(web.Limit(app, web.LimitConfig{Rule: rule, Key: func(r *http.Request) string { return r.URL.RawQuery }}))(r)
	return newClient(filter(http.HandlerFunc(consume)), jsonType, nil).post
}

const unreached = 1 << 30

func limitAdmit(r *rig) op {
	call := r.limiter(unreached)
	return func(ctx context.Context, i int) error { return call(ctx, strconv.Itoa(r.key(i))) }
}

func limitRefuse(r *rig) op {
	return r.onceThen(r.limiter(1), limit.ErrExceeded)
}

// onceThen expects each key's first call to succeed, and all others to be refused.
func (r *rig) onceThen(call func(ctx context.Context, key string) error, refusal error) op {
	return func(ctx context.Context, i int) error {
		key := strconv.Itoa(r.key(i))
		if !r.warmed {
			if err := call(ctx, key); err != nil {
				return err
			}
		}
		return refused(call(ctx, key), refusal)
	}
}

func limitLongKey(r *rig) op {
	call, text := r.limiter(unreached), r.text()
	return func(ctx context.Context, _ int) error { return call(ctx, text) }
}

// submitter returns a call whose argument is of the cell's size, and whose duplicates are refused.
func (r *rig) submitter() func(ctx context.Context, id string) error {
	app := r.newApp()
	switch r.via {
	case directive:
		d := &deduped{source: r.source}
		r.check(d.weave(app))
		return func(ctx context.Context, id string) error {
			n, _ := strconv.Atoi(id)
			o, err := d.Place(ctx, order{n, r.source.lines})
			return r.whole(o, n, err)
		}
	case plain:
		g, text := must(dedupe.New(app, dedupe.Config{Name: "wide", Within: time.Hour}))(r), r.text()
		return func(ctx context.Context, id string) error {
			return g.Do(ctx, dedupe.Submission{Key: id + text}, nothing)
		}
	}
	filter := must(web.Dedupe(app, web.DedupeConfig{Within: time.Hour}))(r)
	return newClient(filter(http.HandlerFunc(consume)), jsonType, r.json()).post
}

func dedupeFirst(r *rig) op {
	submit := r.submitter()
	return func(ctx context.Context, i int) error { return submit(ctx, strconv.Itoa(i)) }
}

func dedupeDuplicate(r *rig) op { return r.onceThen(r.submitter(), dedupe.ErrDuplicate) }

// replayer returns a call whose result is of the cell's size, and is given to its duplicates.
func (r *rig) replayer() op {
	app := r.newApp()
	switch r.via {
	case directive:
		d := &deduped{source: r.source}
		r.check(d.weave(app))
		return func(ctx context.Context, id int) error {
			o, err := d.Fetch(ctx, id)
			return r.whole(o, id, err)
		}
	case plain:
		g := must(dedupe.New(app, dedupe.Config{Name: "wide", Within: time.Hour}))(r)
		replayer := must(dedupe.NewReplayer[order](g))(r)
		return func(ctx context.Context, id int) error {
			o, err := replayer.Do(ctx, dedupe.Submission{Key: strconv.Itoa(id)}, func(ctx context.Context) (order, error) {
				return r.source.load(ctx, id)
			})
			return r.whole(o, id, err)
		}
	}
	body := r.json()
	c := newClient(must(web.Dedupe(app, web.DedupeConfig{}))(r)(r.answer(body)), jsonType, nil)
	return func(ctx context.Context, id int) error {
		n, err := c.send(ctx, "", http.Header{"Idempotency-Key": {strconv.Itoa(id)}})
		return expect(n, len(body), err)
	}
}

func replayFirst(r *rig) op { return r.replayer() }

func replayDuplicate(r *rig) op {
	call := r.replayer()
	r.onlyHits = true
	return func(ctx context.Context, i int) error { return call(ctx, r.key(i)) }
}

// json returns the source's order as JSON.
func (r *rig) json() []byte { return must(json.Marshal(order{1, r.source.lines}))(r) }

func lockNames(r *rig) op {
	app := r.newApp()
	var run func(ctx context.Context, name string, work func(context.Context) error) error
	if r.via == directive {
		l := &locked{}
		r.check(l.weave(app))
		run = l.Run
	} else {
		l := must(lock.Of(app))(r)
		run = func(ctx context.Context, name string, work func(context.Context) error) error {
			return l.Do(ctx, lock.Config{Name: name, Wait: time.Minute}, work)
		}
	}
	held := make([]atomic.Bool, r.size)
	return func(ctx context.Context, i int) error {
		return run(ctx, strconv.Itoa(r.key(i)), func(ctx context.Context) error {
			if held[r.key(i)].Swap(true) {
				return errors.New("the lock has two holders")
			}
			defer held[r.key(i)].Store(false)
			return lock.Assert(ctx)
		})
	}
}
