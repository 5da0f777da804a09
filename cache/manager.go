package cache

import (
	"context"
	"fmt"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/cache/internal/engine"
)

// A Manager reaches an App's caches by their names. Except for tags, it is for operators'
// tools; programs use the typed forms.
type Manager struct {
	app    *weft.App
	engine *engine.Engine
}

// Of returns the App's Manager.
func Of(app *weft.App) (*Manager, error) {
	e, err := engine.Of(app)
	if err != nil {
		return nil, fmt.Errorf("cache: %w", err)
	}
	return &Manager{app, e}, nil
}

// IsShared reports whether the caches have a tier that all nodes share.
func (m *Manager) IsShared() bool { return m.engine.HasStore() }

// SharesEvictions reports whether an eviction reaches every node. With memstore it does not.
func (m *Manager) SharesEvictions() bool { return m.engine.HasPeers() }

// Evict evicts a key that is given as its text, such as "user:42", on every node.
func (m *Manager) Evict(ctx context.Context, name, key string) error {
	return m.evict(ctx, name, driver.Eviction{Keys: []string{key}})
}

// Clear is [Manager.Evict] for every key.
func (m *Manager) Clear(ctx context.Context, name string) error {
	return m.evict(ctx, name, driver.Eviction{All: true})
}

func (m *Manager) evict(ctx context.Context, name string, eviction driver.Eviction) error {
	c := m.engine.Find(name)
	if c == nil {
		return weft.Errorf(weft.NotFound, "there is no cache %q", name)
	}
	if eviction.All {
		if err := c.CheckClearable(); err != nil {
			return weft.Wrap(weft.Invalid, "this cache cannot be cleared", err)
		}
	}
	if !c.EvictNow(context.WithoutCancel(ctx), eviction) {
		return weft.Errorf(weft.Unavailable, "the eviction has not reached the store yet, and is retried")
	}
	return nil
}
