package job

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/internal/token"
	"github.com/weft/weft/key"
	"github.com/weft/weft/vary"
)

// maxDelay keeps a time within what every engine can store.
const maxDelay = 100 * 365 * 24 * time.Hour

// ErrEmptyKey is returned, with the code [weft.Invalid], if all values of a job's unique key
// are empty. Such a key would make unrelated jobs duplicates of each other.
var ErrEmptyKey = errors.New("the values of the unique key are empty")

func (d *definition) enqueue(ctx context.Context, args any, delay time.Duration) error {
	text, err := keyText(ctx, d.unique, args)
	if err == nil {
		err = d.enqueueAs(ctx, args, delay, text)
	}
	return err
}

// keyText returns nil if there is no form.
func keyText(ctx context.Context, form *key.Form, args any) (*string, error) {
	if form == nil {
		return nil, nil
	}
	if blank, all := form.Blanks(ctx, args); blank > 0 && blank == all {
		return nil, weft.Wrap(weft.Invalid, "", ErrEmptyKey)
	}
	keys, err := form.Keys(ctx, args)
	if err != nil {
		return nil, err
	}
	return &keys[0], nil
}

func (d *definition) enqueueAs(ctx context.Context, args any, delay time.Duration, unique *string) error {
	c, id, now := d.client, token.New(), time.Now()
	m := Message{ID: hex.EncodeToString(id[:]), Name: d.Name, Queue: d.Queue, Attempts: d.Attempts}
	p := payload{Version: formatVersion, ID: m.ID, Due: now.UTC(), Call: call(c.app.Capture(vary.Ignore(ctx)))}
	if delay > maxDelay {
		return weft.Wrap(weft.Invalid, "", fmt.Errorf("job %s: the delay is %v; give at most 100 years", d.Name, delay))
	} else if delay > 0 {
		p.Due = p.Due.Add(delay)
		m.Due = p.Due
	}
	err := p.Call.check()
	if err == nil && unique != nil {
		m.Key, err = d.keyOf(ctx, args, *unique)
	}
	if err == nil {
		p.Args, err = encodeArgs(args)
	}
	if err == nil {
		m.Payload, err = encode(&p)
	}
	if err != nil {
		return fmt.Errorf("job %s: %w", d.Name, err)
	}
	if len(m.Payload) > MaxPayload {
		return weft.Wrap(weft.TooLarge, "", fmt.Errorf("job %s has %d bytes, and the limit is %d; store the data elsewhere, and pass its id", d.Name, len(m.Payload), MaxPayload))
	}
	if err = cancelFirst(ctx, m.Key); err != nil {
		return err
	}
	if err = c.submit(ctx, change{Message: m, at: time.Now()}); err == nil {
		d.enqueued.Add(1)
	}
	return err
}

// keyOf keeps tenants' keys apart. Without a tenant, the database that the job runs on stands for one.
// args is nil for a cancellation.
func (d *definition) keyOf(ctx context.Context, args any, text string) (string, error) {
	c, owner := d.client, "tenant:"+weft.Tenant(ctx)
	byDatabase := func(ctx context.Context) {
		owner = "database:" + cmp.Or(c.outbox.TableFor(ctx).Name(), c.app.Capture(ctx).Carried["datasource"])
	}
	switch {
	case owner != "tenant:":
	case d.route == nil || *d.route == nil:
		byDatabase(vary.Ignore(ctx))
	default:
		if err := (*d.route)(vary.Ignore(ctx), args, byDatabase); err != nil {
			return "", err
		}
	}
	var all []byte
	for _, part := range [...]string{c.app.Name(), d.Name, owner, text} {
		all = fields.Append(all, part)
	}
	sum := sha256.Sum256(all)
	return hex.EncodeToString(sum[:16]), nil
}
