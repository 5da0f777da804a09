package weft

import (
	"errors"
	"fmt"
	"slices"
)

// stores is how an App chooses where each concern keeps its state. Only New changes it.
type stores struct {
	connect    Option          // of the general store
	hooksAt    int             // the position of its option among the hooks
	connecting bool            // connect is running
	chosen     map[string]bool // concerns that have a store
}

// GeneralStore returns the option of a store that serves several concerns. It is for
// authors of stores. [New] runs connect after all other options, and only if they have
// succeeded. connect applies each concern's own option, such as cache.UseStore.
func GeneralStore(connect Option) Option {
	return func(a *App) error {
		if a.stores.connect != nil {
			return errors.New("weft: the app has a store already; pass only one to weft.New")
		}
		a.stores.connect, a.stores.hooksAt = connect, len(a.life.hooks)
		if a.made {
			return a.connect()
		}
		return nil
	}
}

// StoreFor returns the option that gives one concern its store, by calling install. It
// is for authors of concerns. A store that is passed to [New] for that concern alone
// wins over the [GeneralStore], whatever their order.
func StoreFor(concern string, install Option) Option {
	return func(a *App) error {
		switch {
		case !a.stores.chosen[concern]:
			a.stores.chosen[concern] = true
			return install(a)
		case a.stores.connecting:
			return nil
		default:
			return fmt.Errorf("%s: the app has a store already; pass only one to weft.New", concern)
		}
	}
}

// connect connects the general store. It puts the store's hooks at the position of its option,
// so that the store stops after the components of later options.
func (a *App) connect() error {
	s, l := &a.stores, &a.life
	if s.connect == nil {
		return nil
	}
	later := slices.Clone(l.hooks[s.hooksAt:])
	l.hooks, s.connecting = l.hooks[:s.hooksAt], true
	err := s.connect(a)
	l.hooks, s.connecting = append(l.hooks, later...), false
	return err
}
