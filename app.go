package weft

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/weft/weft/internal/wiring"
)

const maxName = 128

// An App holds what woven values share: stores and other resources, advisors,
// a logger and a life cycle. Two Apps share nothing. An App is safe for
// concurrent use.
type App struct {
	name          string
	id            string                      // tells this App from every other, in any process
	logger        atomic.Pointer[slog.Logger] // an earlier option's goroutine may log while it is set
	advisors      []Advisor
	withoutAdvice bool
	metered       bool

	made      bool // New has returned
	stores    stores
	carriers  []Carrier
	listeners atomic.Pointer[[]func(context.Context, Event)]

	life lifecycle

	mu        sync.RWMutex
	resources map[resourceKey]any
	instances map[string]*instances // by qualified type name
	series    map[Series]source
	methods   map[string]Info // by full name
}

// An Option sets up an App. Stores and other extensions supply their own.
type Option func(*App) error

// setting returns an option that is refused once methods are woven, since it would not apply
// to them.
func setting(name string, apply Option) Option {
	return func(a *App) error {
		if len(a.Methods()) > 0 {
			return fmt.Errorf("weft: %s comes after methods were woven; pass it to weft.New", name)
		}
		return apply(a)
	}
}

// Options returns the option that applies others in order, until one fails.
func Options(options ...Option) Option {
	return func(a *App) error {
		for _, option := range options {
			if err := option(a); err != nil {
				return err
			}
		}
		return nil
	}
}

// New returns an App. Its name namespaces every key that it puts in a shared
// store, so all nodes of one service use the same name. A name consists of
// up to 128 letters, digits, '-', '_' and '.'.
func New(name string, options ...Option) (*App, error) {
	if name == "" || utf8.RuneCountInString(name) > maxName || strings.ContainsFunc(name, notNameRune) {
		return nil, fmt.Errorf("weft: %.200q cannot name an app; use up to %d letters, digits, '-', '_' and '.'", name, maxName)
	}
	app := &App{
		name:      name,
		id:        rand.Text()[:12],
		life:      lifecycle{turn: make(chan struct{}, 1), checks: map[string]func() error{}},
		stores:    stores{chosen: map[string]bool{}},
		resources: map[resourceKey]any{},
		instances: map[string]*instances{},
		methods:   map[string]Info{},
		series:    map[Series]source{},
	}
	app.logger.Store(slog.Default())
	Ensure(app, "", wiring.Start[*Site](app.newWeaver))
	var errs []error
	for _, option := range options {
		errs = append(errs, option(app))
	}
	err := errors.Join(errs...)
	if err == nil {
		err = app.connect()
	}
	if err != nil {
		// Some options may have opened files or connections.
		return nil, errors.Join(err, app.Stop(context.Background()))
	}
	app.made = true
	return app, nil
}

func notNameRune(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
}

// Name returns the name given to [New].
func (a *App) Name() string { return a.name }

// Logger returns the App's logger.
func (a *App) Logger() *slog.Logger { return a.logger.Load() }

// WithLogger sets the App's logger. The default is [slog.Default].
func WithLogger(logger *slog.Logger) Option {
	return setting("WithLogger", func(a *App) error {
		if logger == nil {
			return errors.New("weft: the logger is nil; pass slog.New(slog.DiscardHandler) for silence")
		}
		a.logger.Store(logger)
		return nil
	})
}

// WithoutAdvice makes woven methods run their bare bodies, guards included, so
// it is for unit tests only. Launchers stay, as they shape a method's result.
func WithoutAdvice() Option {
	return setting("WithoutAdvice", func(a *App) error {
		a.withoutAdvice = true
		return nil
	})
}
