package jobtest

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weft/weft/job"
)

func eachRunsOnce(r *rig) {
	r.work(nil)
	r.work(nil)
	var batch []job.Message
	var labels []string
	for i := range 50 {
		batch, labels = append(batch, message(strconv.Itoa(i))), append(labels, strconv.Itoa(i))
	}
	r.put(append(batch, batch[0])...)
	r.put(batch...)
	r.ends(labels...)
	r.put(append(batch, message("last"))...) // as when a receipt is delivered again
	r.ends(append(labels, "last")...)
}

func payloadComesBack(r *rig) {
	labels := []string{"茶 🍵 '\"\\ ?", "a\x00b", `\u0000`, `{"json":"x"}`}
	for _, label := range labels {
		r.put(message(label))
	}
	for _, s := range r.list(job.Ready, 10) {
		if !slices.Contains(labels, labelOf(s.Payload)) || s.Name != "known" {
			r.Errorf("it lists %s as %s", s.Name, s.Payload)
		}
	}
	r.work(nil)
	r.ends(labels...)
}

func noneRunsEarly(r *rig) {
	soon, never := message("soon"), message("never")
	soon.Due, never.Due = time.Now().Add(1900*time.Millisecond), time.Now().AddDate(99, 0, 0)
	r.put(soon, never)
	due := soon.Due
	r.work(func(a attempt) job.Result {
		if early := time.Until(due); early > 5*time.Millisecond {
			r.Errorf("%v ran %v early", a, early)
		}
		if due = time.Now().Add(900 * time.Millisecond); a.number == 1 {
			return job.Result{Next: job.Repeat, After: 900 * time.Millisecond}
		}
		return job.Result{}
	})
	r.eventually("it has run twice", func() bool { return len(r.seen()) == 2 })
	r.await(job.Running, 0)
	left := r.list(job.Delayed, 10)
	if len(left) != 1 || left[0].Time.Sub(never.Due).Abs() > time.Second {
		r.Fatalf("the delayed jobs are %+v", left)
	}
	r.finds(true, r.engine.Remove, job.DefaultQueue, left[0].Ref)
	r.ends("soon", "soon")
}

func attemptsAreCounted(r *rig) {
	steps := []job.Step{job.Postpone, job.Repeat, job.Postpone, job.Repeat, job.GiveUp, job.Repeat, job.Finish}
	r.put(r.keyed("a", "k"))
	r.work(func(a attempt) job.Result {
		return job.Result{Next: steps[len(r.seen())-1], Error: fmt.Sprint("失败 ", a.number)}
	})
	r.await(job.Failed, 1)
	r.must(r.engine.Cancel(r.Context(), r.key("k"))) // which leaves it to a person
	failed := r.list(job.Failed, 10)[0]
	if failed.Error != "失败 3" || failed.Attempts != 3 || time.Since(failed.Time).Abs() > time.Hour {
		r.Errorf("the failed job is %+v", failed)
	}
	r.finds(false, r.engine.Retry, "other", failed.Ref)
	r.finds(true, r.engine.Retry, job.DefaultQueue, failed.Ref)
	r.ends("a", "a", "a", "a", "a", "a", "a")
	r.finds(false, r.engine.Retry, job.DefaultQueue, failed.Ref)
	r.finds(false, r.engine.Remove, job.DefaultQueue, "'; nonsense")
	if got := fmt.Sprint(r.seen()); got != "[{a 1} {a 1} {a 2} {a 2} {a 3} {a 1} {a 2}]" {
		r.Errorf("the attempts are %s", got)
	}
}

func keyIsTaken(r *rig) {
	first := r.keyed("first", "k")
	r.put(first)
	var racing sync.WaitGroup
	for range 8 {
		racing.Go(func() {
			if err := r.engine.Put(r.Context(), []job.Message{r.keyed("copy", "k"), r.keyed("raced", "other")}); err != nil {
				r.Error(err)
			}
		})
	}
	racing.Wait()
	wait, open := r.gate()
	r.work(func(attempt) job.Result { wait(); return job.Result{} })
	r.eventually("both have begun", func() bool { return len(r.seen()) == 2 })
	r.put(r.keyed("second", "k"))
	open()
	r.ends("first", "raced", "second")
	r.put(first) // a receipt that comes again may run again, and must not keep the key
	r.eventually("no job is left", func() bool { return len(r.counts()) == 0 })
	r.put(r.keyed("third", "k"))
	r.eventually("a third has run", func() bool { return slices.Contains(r.seen(), attempt{"third", 1}) })
}

func cancelledDoesNotRun(r *rig) {
	wait, open := r.gate()
	r.work(func(a attempt) job.Result {
		switch a.label {
		case "running", "removed":
			wait()
			return job.Result{Next: job.Repeat}
		case "retrying":
			return job.Result{Next: job.Repeat, After: time.Hour}
		}
		return job.Result{}
	})
	r.put(r.keyed("retrying", "k"))
	r.await(job.Delayed, 1)
	r.put(r.keyed("running", "k"), message("removed"))
	r.eventually("they have begun", func() bool { return len(r.seen()) == 3 })
	r.put(r.keyed("waiting", "k"), r.keyed("kept", "other"))
	r.must(r.engine.Cancel(r.Context(), r.key("k")))
	for _, s := range r.list(job.Running, 10) {
		if labelOf(s.Payload) == "removed" {
			r.finds(true, r.engine.Remove, job.DefaultQueue, s.Ref)
		}
	}
	r.put(r.keyed("again", "k"))
	open()
	r.ends("retrying", "running", "removed", "kept", "again")
}

func queuesAreBounded(r *rig) {
	wait, open := r.gate()
	other := message("other")
	other.Queue = "other"
	r.put(message("a"), message("a"), message("a"), message("a"), message("a"))
	r.work(func(attempt) job.Result { wait(); return job.Result{} })
	r.await(job.Running, 2)
	r.put(other)
	r.await(job.Running, 3)
	queues, err := r.engine.Queues(r.Context())
	if i := slices.IndexFunc(queues, func(q job.Queue) bool { return q.Name == job.DefaultQueue }); err != nil || i < 0 ||
		queues[i].Jobs[job.Ready] != 3 || queues[i].Age <= 0 || queues[i].Age > time.Hour {
		r.Errorf("got %+v and %v", queues, err)
	}
	open()
	r.ends("a", "a", "a", "a", "a", "other")
}

func unknownNameWaits(r *rig) {
	unknown := message("unknown")
	unknown.Name = "订单.new"
	r.put(unknown)
	r.put(message("known"))
	r.work(nil)
	r.eventually("only that one is left", func() bool {
		counts := r.counts()
		return len(r.seen()) == 1 && len(counts) == 1 && counts[job.Ready]+counts[job.Delayed] == 1
	})
}

func stopWaits(r *rig) {
	wait, open := r.gate()
	var ended atomic.Bool
	stop := r.work(func(attempt) job.Result {
		wait()
		ended.Store(true)
		return job.Result{Next: job.Postpone, After: time.Second}
	})
	r.put(message("a"))
	r.eventually("it has begun", func() bool { return len(r.seen()) == 1 })
	time.AfterFunc(300*time.Millisecond, open)
	if stop(); !ended.Load() || r.counts()[job.Running] != 0 {
		r.Errorf("it has stopped with the jobs %v", r.counts())
	}
}

func stampGrows(r *rig) {
	now := time.Now().UnixNano()
	for _, c := range [][2]int64{{now, now}, {0, now}, {now + 1, now + 1}, {now, now + 1}, {math.MaxInt64, math.MaxInt64}} {
		if got, err := r.engine.Stamp(r.Context(), r.key("k"), c[0]); got != c[1] || err != nil {
			r.Errorf("for %d, got %d and %v, want %d", c[0], got, err, c[1])
		}
	}
}

func appsAreApart(r *rig) {
	stranger := &rig{T: r.T, name: r.name + "x", open: r.open}
	stranger.engine = stranger.node()
	r.put(message("ours"))
	stranger.work(nil)
	stranger.put(message("theirs"))
	stranger.ends("theirs")
	stranger.finds(false, stranger.engine.Remove, job.DefaultQueue, r.list(job.Ready, 1)[0].Ref)
}

func failuresAreListed(r *rig) {
	r.work(func(attempt) job.Result { return job.Result{Next: job.GiveUp, Error: "no"} })
	r.put(message("old"), message("old"))
	r.await(job.Failed, 2)
	time.Sleep(time.Second) // an engine's clock may be that coarse
	r.put(message("new"))
	r.await(job.Failed, 3)
	if got := r.list(job.Failed, 2); len(got) != 2 || labelOf(got[0].Payload) != "new" {
		r.Errorf("the latest two are %+v", got)
	}
	for _, s := range r.list(job.Failed, 3) {
		r.finds(true, r.engine.Remove, job.DefaultQueue, s.Ref)
	}
	r.ends("old", "old", "new")
}
