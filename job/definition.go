package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode"

	"github.com/weft/weft"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/internal/value"
	"github.com/weft/weft/key"
)

const (
	maxName     = 120
	maxAttempts = 10_000
)

// Config says how a job is run.
type Config struct {
	// Name is stored with each job, so it must stay while any are waiting.
	Name string
	// Queue defaults to [DefaultQueue].
	Queue string
	// Attempts includes the first. Default: 20.
	Attempts int
	// Backoff is the pause after the first attempt, which doubles up to MaxBackoff. Each is
	// up to a quarter longer, by chance. Defaults: 1s and 1h.
	Backoff, MaxBackoff time.Duration
	// Timeout ends the context of an attempt. Default: 1h.
	Timeout time.Duration
}

func (c Config) withDefaults() Config {
	c.Queue, c.Attempts, c.Timeout = cmp.Or(c.Queue, DefaultQueue), cmp.Or(c.Attempts, 20), cmp.Or(c.Timeout, time.Hour)
	if c.Backoff == 0 {
		c.Backoff = min(time.Second, cmp.Or(c.MaxBackoff, time.Second))
	}
	c.MaxBackoff = cmp.Or(c.MaxBackoff, max(time.Hour, c.Backoff))
	return c
}

func (c Config) validate() error {
	switch {
	case c.Name == "" || len(c.Name) > maxName || strings.ContainsFunc(c.Name, func(r rune) bool { return r == ' ' || r == unicode.ReplacementChar || !unicode.IsPrint(r) }):
		return fmt.Errorf("%.200q cannot name a job; use 1 to %d bytes and no spaces, as in order.expire", c.Name, maxName)
	case c.Attempts < 1 || c.Attempts > maxAttempts:
		return fmt.Errorf("attempts is %d; give 1 to %d", c.Attempts, maxAttempts)
	case c.Backoff < 0 || c.Timeout < 0:
		return errors.New("backoff or timeout is negative; give a time such as 10s")
	case c.MaxBackoff < c.Backoff:
		return fmt.Errorf("maxbackoff is %v, which is less than backoff; give at least %v", c.MaxBackoff, c.Backoff)
	}
	return checkQueue(c.Queue)
}

// A definition is a job's name with all that this node knows about it.
type definition struct {
	Config
	client *Client
	params reflect.Type            // a struct, as in [weft.Func]
	unique *key.Form               // nil if there is none
	omit   *weft.Secrets           // what the method's audit leaves out; may be nil
	route  *datasource.MethodRoute // nil without a method
	// run gets a pointer to the params.
	run      func(ctx context.Context, args any) error
	counters map[Step]*weft.Counter
	enqueued *weft.Counter
}

// define reserves the name, until settle says whether it is to be used.
func (c *Client) define(config Config, params reflect.Type) (_ *definition, settle func(used bool), err error) {
	d := &definition{Config: config.withDefaults(), client: c, params: params}
	err = d.validate()
	for field := range params.Fields() {
		if unfit := value.CheckJSON(value.ShapeOf(field.Type)); unfit != nil {
			err = errors.Join(err, fmt.Errorf("the parameter %s cannot be stored: %w", field.Tag.Get("weft"), unfit))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, taken := c.defined[d.Name]; taken {
		err = errors.Join(err, fmt.Errorf("another job is named %q; give this one its own name, or weave each value with a weft.WithInstance", d.Name))
	}
	if err != nil {
		return nil, nil, err
	}
	c.defined[d.Name] = nil
	return d, func(used bool) { c.settle(d, used) }, nil
}

func (c *Client) settle(d *definition, used bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !used {
		delete(c.defined, d.Name)
		return
	}
	d.enqueued, d.counters = c.app.Counter(weft.Series{Metric: "job.enqueued", Of: d.Name}), map[Step]*weft.Counter{}
	for step, name := range [...]string{Finish: "succeeded", Repeat: "retried", Postpone: "postponed", GiveUp: "failed"} {
		d.counters[Step(step)] = c.app.Counter(weft.Series{Metric: "job.runs", Of: d.Name, Case: name})
	}
	c.defined[d.Name] = d
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

// find returns nil if this node has no such job.
func (c *Client) find(name string) *definition {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.defined[name]
}
