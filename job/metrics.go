package job

import (
	"context"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

const measureEvery = 10 * time.Second

// measure keeps the gauges up to date. After an error they keep their values.
func (c *Client) measure(ctx context.Context) {
	for more := true; more; more = tasks.Sleep(ctx, measureEvery) {
		queues, err := c.Queues(ctx)
		if err != nil {
			continue
		}
		c.mu.Lock()
		clear(c.queues)
		for _, q := range queues {
			c.queues[q.Name] = q
		}
		c.mu.Unlock()
		for _, q := range queues {
			c.publish(q.Name)
		}
	}
}

func (c *Client) publish(queue string) {
	read := func() Queue {
		c.mu.Lock()
		defer c.mu.Unlock()
		return c.queues[queue]
	}
	for _, state := range States() {
		c.app.Gauge(weft.Series{Metric: "job.depth", Of: queue, Case: string(state)}, func() int64 { return read().Jobs[state] })
	}
	c.app.Gauge(weft.Series{Metric: "job.age", Of: queue}, func() int64 { return int64(read().Age.Seconds()) })
}
