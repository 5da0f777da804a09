package console

import (
	"context"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const (
	sampleEvery = 5 * time.Second
	keptSamples = 60
)

// A history has the last minutes of each method and series. Those come from the
// program's text, so it is bounded.
type history struct {
	app     *weft.App
	sampler tasks.Group

	mu       sync.Mutex
	taken    int // samples so far
	at       time.Time
	samples  map[weft.Series][]float32 // the oldest first; of a counter, its growth each second
	counters map[weft.Series]int64     // as of the last sample
	methods  map[string]weft.Traffic   // likewise, by full name; "" is their sum
}

// trafficMetric files the figures of methods among the App's series.
const trafficMetric = "console.traffic"

func newHistory(app *weft.App) *history {
	return &history{app: app, samples: map[weft.Series][]float32{}, counters: map[weft.Series]int64{}, methods: map[string]weft.Traffic{}}
}

func (h *history) start(context.Context) error {
	h.sample()
	h.sampler.Go(context.Background(), func(ctx context.Context) {
		for tasks.Sleep(ctx, sampleEvery) {
			h.sample()
		}
	})
	return nil
}

// sample adds a point to each series. The first only notes where the counters stand.
func (h *history) sample() {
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
		h.add(weft.Series{Metric: trafficMetric, Of: name, Case: "calls"}, float64(recent.Calls)/seconds)
		h.add(weft.Series{Metric: trafficMetric, Of: name, Case: "errors"}, float64(recent.Errors)/seconds)
		h.add(weft.Series{Metric: trafficMetric, Of: name, Case: "median"}, float64(quantile(recent, 0.5)))
		h.add(weft.Series{Metric: trafficMetric, Of: name, Case: "p99"}, float64(quantile(recent, 0.99)))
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
func (h *history) add(s weft.Series, value float64) {
	h.samples[s] = append(h.samples[s], float32(value))
	if len(h.samples[s]) > min(h.taken, keptSamples) {
		h.samples[s] = h.samples[s][1:]
	}
}

// chart plots cases of one metric. A series is zero for the time before it appeared.
func (h *history) chart(title string, u unit, metric, of string, cases ...string) chart {
	h.mu.Lock()
	defer h.mu.Unlock()
	c := chart{Title: title, Unit: u}
	for _, kind := range cases {
		values := h.samples[weft.Series{Metric: metric, Of: of, Case: kind}]
		zeros := make([]float32, min(h.taken, keptSamples)-len(values))
		c.Lines = append(c.Lines, line{kind, append(zeros, values...)})
	}
	return c
}

// trafficCharts plot one method, or all for "".
type trafficCharts struct {
	Calls   chart `json:"calls"`
	Errors  chart `json:"errors"`
	Latency chart `json:"latency"`
}

func (h *history) traffic(method string) trafficCharts {
	return trafficCharts{
		h.chart("Calls", perSecond, trafficMetric, method, "calls"),
		h.chart("Errors", perSecond, trafficMetric, method, "errors"),
		h.chart("Latency", inSeconds, trafficMetric, method, "median", "p99"),
	}
}
