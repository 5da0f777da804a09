package job

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/key"
)

// CancelStage is inside the method's transaction, so that the cancellation commits with it.
const CancelStage = weft.StageTx + 10

// CancelOptions are the arguments of //weft:job.cancel.
type CancelOptions[A any] struct {
	_ struct{} `weft:",repeatable"`
	// Name is that of the job, without this value's [weft.WithInstance].
	Name string `weft:",required"`
	// Unique has the same text as the job's, with values of the same types.
	Unique key.Template[A] `weft:",required"`
}

// Cancel is //weft:job.cancel. When the method succeeds, it does what [Client.Cancel] does.
func Cancel[A any](site *weft.Site, o CancelOptions[A]) error {
	return adviseCancel(site, o.Name, o.Unique.Form)
}

func adviseCancel(site *weft.Site, name string, form *key.Form) error {
	c, err := Of(site.App())
	if err = errors.Join(err, form.Err()); err != nil {
		return err
	}
	info := site.Info()
	target := func() (*definition, error) {
		d, err := c.findUnique(info.Qualify(name), name)
		if err == nil && d.unique.Shape() != form.Shape() {
			err = fmt.Errorf("the job's key is %q, and this one is %q; make them agree", d.unique.Shape(), form.Shape())
		}
		if err != nil {
			return nil, fmt.Errorf("weft: %v: job.cancel: %w", info, err)
		}
		return d, nil
	}
	site.OnDone(func(woven bool) {
		if woven {
			c.app.AddCheck(fmt.Sprint("job.cancel ", info.FullName(), " ", info.Qualify(name), " ", form.Shape()), func() error {
				_, err := target()
				return err
			})
		}
	})
	site.Around(CancelStage, func(next weft.UntypedFunc) weft.UntypedFunc {
		return func(ctx context.Context, args, result any) error {
			d, err := target()
			if err != nil {
				return err
			}
			keys, err := form.Keys(ctx, args) // before the body changes the arguments
			if err != nil {
				return err
			}
			p, err := d.cancellation(ctx, keys[0])
			if err != nil {
				return err
			}
			if err := next(context.WithValue(ctx, pendingKey{p.key}, p), args, result); err != nil {
				return err
			}
			return p.submit()
		}
	})
	return nil
}

// findUnique returns the job of the first name that this node knows.
func (c *Client) findUnique(names ...string) (*definition, error) {
	for _, name := range names {
		switch d := c.find(name); {
		case d == nil:
		case d.unique == nil:
			return nil, fmt.Errorf(`the job %s has no key to find it by; give it one, as in unique="{id}"`, name)
		default:
			return d, nil
		}
	}
	return nil, fmt.Errorf("no job is named %q; correct the name, or weave its method on this node too", names[0])
}

// Cancel ends the tenant's jobs that have a name and a unique key. The values are those of the key's
// expressions, in order. In a transaction it takes effect if and only if that commits.
//
// An attempt that has begun may still finish. It is no error if there is no such job.
func (c *Client) Cancel(ctx context.Context, name string, values ...any) error {
	d, err := c.findUnique(name)
	if err != nil {
		return fmt.Errorf("job: %w", err)
	}
	text, err := d.unique.Fill(values...)
	if err != nil {
		return fmt.Errorf("job %s: %w", name, err)
	}
	p, err := d.cancellation(ctx, text)
	if err != nil {
		return err
	}
	return p.submit()
}

// A cancellation is made once, in the context that asked for it.
type cancellation struct {
	key    string
	submit func() error
}

// pendingKey finds the cancellation that follows a running body.
type pendingKey struct{ key string }

func (d *definition) cancellation(ctx context.Context, text string) (*cancellation, error) {
	key, err := d.keyOf(ctx, nil, text)
	return &cancellation{key, sync.OnceValue(func() error {
		return d.client.submit(ctx, change{Message: Message{Name: d.Name, Queue: cancelMark, Key: key}, at: time.Now()})
	})}, err
}

// cancelFirst lets the body of a //weft:job.cancel move the job, by calling it again.
func cancelFirst(ctx context.Context, key string) error {
	if p, ok := ctx.Value(pendingKey{key}).(*cancellation); ok {
		return p.submit()
	}
	return nil
}
