package console

import (
	"context"
	"net/url"
)

// An executorRow has no Workers or Capacity if the executor is not a pool.
type executorRow struct {
	Name       string `json:"name"`
	Running    count  `json:"running"`
	Workers    count  `json:"workers"`
	Queued     count  `json:"queued"`
	Capacity   count  `json:"capacity"`
	Succeeded  count  `json:"succeeded"`
	Failed     count  `json:"failed"`
	Refused    count  `json:"refused"`
	LoadChart  chart  `json:"load_chart"`
	EndedChart chart  `json:"ended_chart"`
}

func (v *view) executors(_ context.Context, query url.Values) (any, error) {
	const tasks, room, ended = "async.tasks", "async.capacity", "async.ended"
	return listOf(query, v.Readings.Names(ended), itself, func(name string) executorRow {
		return executorRow{
			Name:    name,
			Running: v.value(tasks, name, "running"), Workers: v.value(room, name, "running"),
			Queued: v.value(tasks, name, "queued"), Capacity: v.value(room, name, "queued"),
			Succeeded: v.value(ended, name, "succeeded"), Failed: v.value(ended, name, "failed"), Refused: v.value(ended, name, "refused"),
			LoadChart:  v.chart("Load", inCount, tasks, name, "running", "queued"),
			EndedChart: v.chart("Ended", perSecond, ended, name, "succeeded", "refused", "failed"),
		}
	})
}
