package otelweft

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/tasks"
)

// linger is how long a stopped App is still read, so that the provider's Shutdown
// sends its last counts. After that the provider lets go of it.
const linger = time.Minute

const (
	appKey    attribute.Key = "weft.app"
	methodKey attribute.Key = "weft.method"
)

// A reporter gives an App's methods and series instruments, as they appear.
type reporter struct {
	app      *weft.App
	provider metric.MeterProvider
	meter    metric.Meter
	identity attribute.KeyValue

	background tasks.Group
	looking    atomic.Bool
	reported   sync.Map // the full names of methods, and the families

	mu            sync.Mutex
	registrations []metric.Registration
}

func (r *reporter) start(context.Context) error {
	woven, err := r.meter.Int64ObservableUpDownCounter("weft.methods", metric.WithUnit("{method}"), metric.WithDescription("Woven methods."))
	if err != nil {
		return err
	}
	r.discover()
	return r.register(r.meter, func(_ context.Context, o metric.Observer) error {
		o.ObserveInt64(woven, int64(len(r.app.Methods())), metric.WithAttributes(r.identity))
		r.discoverSoon()
		return nil
	}, woven)
}

func (r *reporter) stop(ctx context.Context) error {
	time.AfterFunc(linger, r.unregister)
	err := r.background.Stop(ctx)
	r.discover()
	return err
}

// discoverSoon is for callbacks, during which the SDK holds the lock that making
// an instrument needs. So what is new appears in the next collection.
func (r *reporter) discoverSoon() {
	if !r.looking.Swap(true) {
		r.background.Go(context.Background(), func(context.Context) {
			r.looking.Store(false)
			r.discover()
		})
	}
}

// discover reports what is new. A name that OpenTelemetry refuses is no reason to
// stop a service, and is logged once.
func (r *reporter) discover() {
	var errs []error
	for _, m := range r.app.Methods() {
		if r.isNew(m.FullName()) {
			errs = append(errs, r.reportTraffic(m))
		}
	}
	var found []family
	for _, reading := range r.app.Readings() {
		if f := familyOf(reading); r.isNew(f) {
			found = append(found, f)
		}
	}
	if err := errors.Join(append(errs, r.reportReadings(found))...); err != nil {
		r.app.Logger().Error("weft: a metric cannot be reported to OpenTelemetry", "error", err)
	}
}

func (r *reporter) isNew(key any) bool {
	_, old := r.reported.LoadOrStore(key, nil)
	return !old
}

func (r *reporter) register(meter metric.Meter, observe metric.Callback, instruments ...metric.Observable) error {
	registration, err := meter.RegisterCallback(observe, instruments...)
	if registration != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.registrations = append(r.registrations, registration)
	}
	return err
}

func (r *reporter) unregister() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, registration := range r.registrations {
		_ = registration.Unregister() // the App has stopped, and there is nobody to tell
	}
}
