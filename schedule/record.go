package schedule

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/redact"
)

const (
	recordVersion = 1
	// recordLifetime begins at each change, and outlasts a year between two ticks.
	recordLifetime = 400 * 24 * time.Hour
	keptRuns       = 20
	maxError       = 500
	// A record that was read so lately is not read again for a tick. Nor is one that failed.
	freshFor, failedFor = time.Second, 10 * time.Second
)

// A record is what the fleet remembers of a job.
type record struct {
	Version     int
	Paused      bool        `json:",omitzero"`
	Through     time.Time   `json:",omitzero"`  // no tick until then is owed; see [Missed]
	Turn        turn        `json:",omitzero"`  // the latest, until it ends
	Returned    []time.Time `json:",omitempty"` // earlier ticks that are owed all the same, in order
	Returns     []uint32    `json:",omitempty"` // the latest turns that were given back, so that none counts twice
	LastSuccess time.Time   `json:",omitzero"`
	Runs        []storedRun `json:",omitempty"` // the latest first
	Pauses      []Pause     `json:",omitempty"`
}

type storedRun struct {
	Scheduler   string // which one
	Began, Tick time.Time
	Took        time.Duration
	Outcome     Outcome
	Error       string `json:",omitempty"`
	Manual      bool   `json:",omitzero"`
	Node, By    string
}

// recordName returns the name under which a job's record is stored.
func recordName(job string) string { return "schedule:" + job }

// A recorder keeps one job's record.
type recorder struct {
	scheduler *Scheduler
	name      string

	asking sync.Mutex // held while the store is asked
	text   string     // as it was last seen there
	fresh  time.Time  // until when it is not read again

	mu    sync.Mutex
	known *record // nil until it is read
	runs  []Run   // this process's, which keep their errors
	// How many runs there have been, and how many of those are stored.
	noted, sent int
}

// update applies change, which may be nil, and stores this node's new runs.
func (r *recorder) update(ctx context.Context, change func(*record)) (err error) {
	r.asking.Lock()
	defer r.asking.Unlock()
	r.mu.Lock()
	noted, unsent := r.noted, slices.Clone(r.runs[:min(r.noted-r.sent, len(r.runs))])
	r.mu.Unlock()
	defer func() {
		if r.fresh = time.Now().Add(freshFor); err != nil {
			r.fresh = time.Now().Add(failedFor)
			err = weft.Wrap(weft.Unavailable, "", fmt.Errorf("schedule: the record of a job: %w", err))
		}
	}()
	for asked := false; ; asked = true {
		next := record{Version: recordVersion}
		if r.text != "" && (json.Unmarshal([]byte(r.text), &next) != nil || next.Version != recordVersion) {
			r.text = ""
			return errors.New("it is damaged, or a later version of weft wrote it")
		}
		old, text := r.text, r.text
		if change != nil || len(unsent) > 0 {
			if next.add(r.scheduler.id, unsent); change != nil {
				change(&next)
			}
			encoded, _ := json.Marshal(&next) // it is plain data
			text = string(encoded)
		}
		if !asked || text != old {
			if text == old { // which only reads
				old, text = "", ""
			}
			found, err := r.scheduler.swap(ctx, recordName(r.name), old, text)
			if err != nil {
				return err
			}
			if r.text = found; found != old || text == "" {
				continue
			}
			r.text = text
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.known, r.sent = &next, noted
		return nil
	}
}

// add is safe to repeat, as after a lost reply.
func (rec *record) add(scheduler string, runs []Run) {
	for _, run := range runs {
		s := storedRun{scheduler, run.Began.UTC(), run.Tick.UTC(), run.Took, run.Outcome, "", run.Manual, run.Node, run.By}
		if run.Err != nil {
			s.Error = new(redact.Redactor).Error(run.Err, maxError)
		}
		if !slices.Contains(rec.Runs, s) {
			rec.Runs = append(rec.Runs, s)
		}
		rec.LastSuccess = laterSuccess(rec.LastSuccess, run)
	}
	slices.SortStableFunc(rec.Runs, func(a, b storedRun) int { return b.Began.Add(b.Took).Compare(a.Began.Add(a.Took)) })
	rec.Runs = rec.Runs[:min(len(rec.Runs), keptRuns)]
}

func laterSuccess(last time.Time, run Run) time.Time {
	if end := run.Began.Add(run.Took); run.Outcome == Succeeded && end.After(last) {
		return end
	}
	return last
}

// isPaused reads the record unless that is fresh. If that fails, it goes by what it last read.
func (r *recorder) isPaused(ctx context.Context, again bool) (bool, error) {
	r.asking.Lock()
	stale := !time.Now().Before(r.fresh)
	r.asking.Unlock()
	var err error
	if known := r.last(); known == nil || stale || again && known.Paused {
		err = r.update(ctx, nil)
	}
	if known := r.last(); known != nil {
		return known.Paused, nil
	}
	return false, err
}

func (r *recorder) last() *record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.known
}

func (r *recorder) note(run Run) {
	r.mu.Lock()
	r.runs, r.noted = slices.Insert(r.runs[:min(len(r.runs), keptRuns-1)], 0, run), r.noted+1
	r.mu.Unlock()
	r.scheduler.sendSoon(r)
}

// describe fills in a status from the record and from this process's runs.
func (r *recorder) describe(s *Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	known := cmp.Or(r.known, &record{})
	s.Paused, s.LastSuccess, s.Runs, s.Pauses = s.Paused || known.Paused, known.LastSuccess, slices.Clone(r.runs), slices.Clone(known.Pauses)
	for _, run := range r.runs {
		s.LastSuccess = laterSuccess(s.LastSuccess, run)
	}
	for _, stored := range known.Runs {
		run := Run{Began: stored.Began, Tick: stored.Tick, Took: stored.Took, Outcome: stored.Outcome, Manual: stored.Manual, Node: stored.Node, By: stored.By}
		if stored.Error != "" {
			run.Err = errors.New(stored.Error)
		}
		if stored.Scheduler != r.scheduler.id {
			s.Runs = append(s.Runs, run)
		}
	}
	slices.SortStableFunc(s.Runs, func(a, b Run) int { return b.Began.Add(b.Took).Compare(a.Began.Add(a.Took)) })
	s.Runs = s.Runs[:min(len(s.Runs), keptRuns)]
}
