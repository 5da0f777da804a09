package cache

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/weft/weft"
)

// dimensions are what a reader's results have been seen to depend on, beyond
// the partition: see [weft.Dimension].
type dimensions struct {
	mu    sync.Mutex
	known atomic.Pointer[[]weft.Dimension] // sorted by name
}

// partition returns the caller's partition, extended by its value in each known
// dimension. If the caller is itself computing a shared result, that depends on
// them too.
func (d *dimensions) partition(ctx context.Context) (string, error) {
	if d.known.Load() == nil {
		return weft.Partition(ctx), nil
	}
	return d.extend(ctx, nil, weft.SharerFrom(ctx))
}

// extend takes values from seen where it has them, and else from ctx.
func (d *dimensions) extend(ctx context.Context, seen map[string]sighting, outer weft.Sharer) (string, error) {
	parts := []string{weft.Partition(ctx)}
	for _, dimension := range d.all() {
		s, ok := seen[dimension.Name]
		if !ok {
			var err error
			if s.value, err = dimension.Of(weft.Unshared(ctx)); err != nil {
				return "", err
			}
		}
		if outer != nil {
			weft.DependsOn(ctx, dimension, s.value)
		}
		parts = append(parts, url.QueryEscape(dimension.Name)+"="+url.QueryEscape(s.value))
	}
	return strings.Join(parts, "|"), nil
}

func (d *dimensions) all() []weft.Dimension {
	if known := d.known.Load(); known != nil {
		return *known
	}
	return nil
}

// learn adds what a load has seen, and returns the partition that its result
// belongs in, or why it belongs to its own caller alone.
func (d *dimensions) learn(ctx context.Context, w *watcher) (string, error) {
	seen := w.sightings()
	var errs []error
	for _, s := range seen {
		if s.Of == nil || s.mixed {
			errs = append(errs, fmt.Errorf("it depends on %s, which a method that it calls chooses; "+
				"choose that on the cached method, or cache the inner one", s.Name))
		} else {
			d.add(s.Dimension)
		}
	}
	if len(errs) > 0 {
		return "", errors.Join(errs...)
	}
	return d.extend(ctx, seen, nil)
}

func (d *dimensions) add(dimension weft.Dimension) {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.all()
	at, found := slices.BinarySearchFunc(known, dimension.Name, func(k weft.Dimension, name string) int { return cmp.Compare(k.Name, name) })
	if !found {
		d.known.Store(new(slices.Insert(slices.Clone(known), at, dimension)))
	}
}
