package weft

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weft/weft/vary"
)

const envelopeVersion = 1

// An Envelope is what [Detach] keeps of a call, as data that can be stored as JSON and
// opened in another process. It grants the caller's rights, so keep it where clients
// cannot change it.
type Envelope struct {
	Version int
	// Caller has no Request, whose query may hold secrets.
	Caller    Caller
	Partition string `json:",omitempty"`
	// AppPartition is the part of Partition that [WithPartition] has set.
	AppPartition string            `json:",omitempty"`
	Carried      map[string]string `json:",omitempty"` // by the name of its [Carrier]
}

// A Carrier puts one more thing in envelopes, as the datasource does its route and
// otelweft its trace.
type Carrier struct {
	Name string
	// Capture returns "" if there is nothing to carry.
	Capture func(context.Context) string
	Restore func(ctx context.Context, captured string) (context.Context, error)
	// Optional lets an App without this Carrier open the envelope. By default it
	// refuses, rather than run the work on the wrong database, for example.
	Optional bool
}

// AddCarrier adds a Carrier to the App's envelopes.
func (a *App) AddCarrier(c Carrier) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.carriers = append(a.carriers, c)
}

func (a *App) allCarriers() []Carrier {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return a.carriers
}

// name marks an optional carrier, for an App that lacks it.
func (c Carrier) name() string {
	if c.Optional {
		return c.Name + "?"
	}
	return c.Name
}

// Capture returns the envelope of a call.
func (a *App) Capture(ctx context.Context) Envelope {
	e := Envelope{Version: envelopeVersion, Caller: CallerFrom(ctx), Partition: Partition(ctx), AppPartition: vary.AppPartition(ctx), Carried: map[string]string{}}
	e.Caller.Request = nil
	for _, c := range a.allCarriers() {
		if captured := c.Capture(ctx); captured != "" {
			e.Carried[c.name()] = captured
		}
	}
	return e
}

// Restore returns ctx with the envelope's caller, partition and all that it carries.
func (a *App) Restore(ctx context.Context, e Envelope) (_ context.Context, err error) {
	if e.Version != envelopeVersion {
		return nil, fmt.Errorf("weft: the envelope has version %d, and this weft reads version %d; open it with the one that wrote it", e.Version, envelopeVersion)
	}
	ctx, carriers := vary.RestorePartition(WithCaller(ctx, e.Caller), e.Partition, e.AppPartition), a.allCarriers()
	for name, captured := range e.Carried {
		if i := slices.IndexFunc(carriers, func(c Carrier) bool { return c.name() == name }); i >= 0 {
			ctx, err = carriers[i].Restore(ctx, captured)
		} else if !strings.HasSuffix(name, "?") {
			err = errors.New("this app has nothing that can restore it; set it up as the sending app is")
		}
		if err != nil {
			return nil, fmt.Errorf("weft: the envelope's %s: %w", name, err)
		}
	}
	return ctx, nil
}
