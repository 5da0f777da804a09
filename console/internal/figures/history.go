package figures

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const sampleEvery = 5 * time.Second

// Kept is how many samples a series has at most.
const Kept = 60

// A History has the last minutes of each method and series. Those come from the
// program's text, so it is bounded.
type History struct {
	app     *weft.App
	sampler tasks.Group

	mu       sync.Mutex
	taken    int // samples so far
	at       time.Time
	samples  map[weft.Series][]float32 // the oldest first; of a counter, its growth each second
	counters map[weft.Series]int64     // as of the last sample
	methods  map[string]weft.Traffic   // likewise, by full name; "" is their sum
}

// Traffic is the metric for the samples of each method by its full name, and of all under "".
const Traffic = "console.traffic"

// NewHistory returns a History that has no samples yet.
func NewHistory(app *weft.App) *History {
	return &History{app: app, samples: map[weft.Series][]float32{}, counters: map[weft.Series]int64{}, methods: map[string]weft.Traffic{}}
}

// Start takes samples until Stop.
func (h *History) Start() {
	h.sample()
	h.sampler.Go(context.Background(), func(ctx context.Context) {
		for tasks.Sleep(ctx, sampleEvery) {
			h.sample()
		}
	})
}

// Stop ends the sampling.
func (h *History) Stop(ctx context.Context) error { return h.sampler.Stop(ctx) }

// sample adds a point to each series. The first only notes where the counters stand.
func (h *History) sample() {
	methods, all := h.app.Methods(), h.app.Readings()
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now()
	seconds := max(now.Sub(h.at), time.Millisecond).Seconds()
	if !h.at.IsZero() {
		h.taken++
	}
	h.at = now
	note := func(name string, t weft.Traffic) {
		recent := combine(t, h.methods[name], -1)
		h.methods[name] = t
		h.add(weft.Series{Metric: Traffic, Of: name, Case: "calls"}, float64(recent.Calls)/seconds)
		h.add(weft.Series{Metric: Traffic, Of: name, Case: "errors"}, float64(recent.Errors)/seconds)
		h.add(weft.Series{Metric: Traffic, Of: name, Case: "median"}, Quantile(recent, 0.5))
		h.add(weft.Series{Metric: Traffic, Of: name, Case: "p99"}, Quantile(recent, 0.99))
	}
	var sum weft.Traffic
	for _, method := range methods {
		t := h.app.Traffic(method)
		note(method.FullName(), t)
		sum = combine(sum, t, 1)
	}
	note("", sum)
	for _, r := range all {
		if r.Gauge {
			h.add(r.Series, float64(r.Value))
		} else {
			h.add(r.Series, float64(r.Value-h.counters[r.Series])/seconds)
			h.counters[r.Series] = r.Value
		}
	}
}

// add keeps no more values than a chart shows, so none of the first sample.
func (h *History) add(s weft.Series, value float64) {
	h.samples[s] = append(h.samples[s], float32(value))
	if len(h.samples[s]) > min(h.taken, Kept) {
		h.samples[s] = h.samples[s][1:]
	}
}

// Figures returns the present values and the samples of the series that are wanted.
func (h *History) Figures(wanted func(weft.Series) bool) Figures {
	f := Figures{Readings: slices.DeleteFunc(h.app.Readings(), func(r weft.Reading) bool { return !wanted(r.Series) })}
	h.mu.Lock()
	defer h.mu.Unlock()
	f.Length = min(h.taken, Kept)
	for s, values := range h.samples {
		if wanted(s) && slices.ContainsFunc(values, func(v float32) bool { return v != 0 }) {
			f.Samples = append(f.Samples, Samples{s, slices.Clone(values)})
		}
	}
	slices.SortFunc(f.Samples, func(a, b Samples) int { return compare(a.Series, b.Series) })
	return f
}
