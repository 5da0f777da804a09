package job

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/weft/weft"
)

const maxListed = 1000

// Info describes a job that has not succeeded.
type Info struct {
	// Ref is for [Client.Retry] and [Client.Remove].
	Ref      string
	ID, Name string
	State    State
	Caller   weft.Caller
	// Args is JSON, without secrets.
	Args     string
	Attempts int
	// Time is when it is due or, if it has failed, when that was.
	Time time.Time
	// Error is that of its last attempt, or says why this node cannot run it.
	Error string
}

// ask calls the engine for an operator.
func (c *Client) ask(ctx context.Context, call func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	err := c.ready(ctx)
	if err == nil {
		err = call(ctx)
	}
	if err != nil {
		return weft.Wrap(weft.Unavailable, "", fmt.Errorf("job: %w", err))
	}
	return nil
}

// Queues describes the queues that have jobs or that this node knows, sorted by name. They hold the jobs of all tenants.
func (c *Client) Queues(ctx context.Context) (queues []Queue, err error) {
	err = c.ask(ctx, func(ctx context.Context) error {
		queues, err = c.engine.Queues(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, d := range c.defined {
		if d != nil && !slices.ContainsFunc(queues, func(q Queue) bool { return q.Name == d.Queue }) {
			queues = append(queues, Queue{Name: d.Queue})
		}
	}
	slices.SortFunc(queues, func(a, b Queue) int { return cmp.Compare(a.Name, b.Name) })
	return queues, nil
}

// List returns up to limit of a queue's jobs, and at most 1,000: the latest if they have failed, and else the next.
func (c *Client) List(ctx context.Context, queue string, state State, limit int) (jobs []Info, err error) {
	if !slices.Contains(States(), state) || limit < 1 {
		return nil, fmt.Errorf("job: List needs one of the states %v, and a limit of at least 1", States())
	}
	if checkQueue(queue) != nil {
		return nil, nil //nolint:nilerr // it has no jobs
	}
	var stored []Stored
	err = c.ask(ctx, func(ctx context.Context) error {
		stored, err = c.engine.List(ctx, queue, state, min(limit, maxListed))
		return err
	})
	for _, s := range stored {
		jobs = append(jobs, c.Describe(s, state))
	}
	return jobs, err
}

// Describe reads a job that an [Engine] has listed.
func (c *Client) Describe(s Stored, state State) Info {
	p, args, openErr := c.open(s.Name, s.Payload)
	info := Info{Ref: s.Ref, ID: p.ID, Name: s.Name, State: state, Caller: p.Call.Caller, Attempts: s.Attempts, Time: cmp.Or(s.Time, p.Due)}
	if info.Args, info.Error = p.describe(args, openErr); openErr == nil || state == Failed {
		info.Error = s.Error
	}
	return info
}

// Retry makes a failed job ready again, with all its attempts.
func (c *Client) Retry(ctx context.Context, queue, ref string) error {
	return c.change(ctx, c.engine.Retry, queue, ref)
}

// Remove cancels a job, or deletes one that has failed. An attempt that has begun may still finish.
func (c *Client) Remove(ctx context.Context, queue, ref string) error {
	return c.change(ctx, c.engine.Remove, queue, ref)
}

func (c *Client) change(ctx context.Context, do func(context.Context, string, string) (bool, error), queue, ref string) (err error) {
	found := false
	if checkQueue(queue) == nil {
		err = c.ask(ctx, func(ctx context.Context) error {
			found, err = do(ctx, queue, ref)
			return err
		})
	}
	if err == nil && !found {
		return weft.Errorf(weft.NotFound, "there is no such job any more")
	}
	return err
}
