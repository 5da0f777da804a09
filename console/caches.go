package console

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
	"github.com/weft/weft/cache"
	"github.com/weft/weft/key"
)

type cacheRow struct {
	Name string `json:"name"`
	// HasSharedTier is true if all nodes share entries. Without that, they may still share evictions.
	HasSharedTier   bool `json:"has_shared_tier"`
	SharesEvictions bool `json:"shares_evictions"`
	// KeyForms are the shapes of its keys, as "user:{int}".
	KeyForms     []string `json:"key_forms"`
	Reads        count    `json:"reads"`
	Hits         count    `json:"hits"`
	Local        count    `json:"local"`
	Shared       count    `json:"shared"`
	Source       count    `json:"source"`
	Evictions    count    `json:"evictions"`
	Entries      count    `json:"entries"`
	Bytes        size     `json:"bytes"`
	ReadsChart   chart    `json:"reads_chart"`
	EntriesChart chart    `json:"entries_chart"`
}

// HasKeys is false of a cache for methods without parameters, which can only be cleared.
func (row cacheRow) HasKeys() bool { return !slices.Equal(row.KeyForms, []string{""}) }

func (v *view) caches(_ context.Context, query url.Values) (any, error) {
	return listOf(query, v.Readings.Names("cache.reads"), itself, v.cacheRow)
}

func (v *view) cache(_ context.Context, query url.Values) (any, error) {
	name := query.Get("name")
	if !slices.Contains(v.Readings.Names("cache.reads"), name) {
		return nil, weft.Errorf(weft.NotFound, "there is no cache %q; choose one from the list", name)
	}
	return v.cacheRow(name), nil
}

func (v *view) cacheRow(name string) cacheRow {
	caches, err := cache.Of(v.app)
	row := cacheRow{
		Name: name, HasSharedTier: err == nil && caches.IsShared(), SharesEvictions: err == nil && caches.SharesEvictions(),
		Local:        v.value("cache.reads", name, "local"),
		Shared:       v.value("cache.reads", name, "shared"),
		Source:       v.value("cache.reads", name, "source"),
		Evictions:    v.value("cache.evictions", name, ""),
		Entries:      v.value("cache.entries", name, ""),
		Bytes:        size(v.value("cache.bytes", name, "")),
		ReadsChart:   v.chart("Reads", perSecond, "cache.reads", name, "local", "source", "shared"),
		EntriesChart: v.chart("Entries in memory", inCount, "cache.entries", name, ""),
	}
	if row.KeyForms = []string{}; err == nil {
		row.KeyForms = shapesOf(caches.KeyForms(name))
	}
	if !row.HasSharedTier {
		row.ReadsChart.Lines = row.ReadsChart.Lines[:2]
	}
	row.Hits = row.Local + row.Shared
	row.Reads = row.Hits + row.Source
	return row
}

func shapesOf(forms []*key.Form) []string {
	shapes := []string{}
	for _, f := range forms {
		shapes = append(shapes, f.Shape())
	}
	return shapes
}

var cacheActions = []action{
	{name: "evict", title: "Evict a cached key", kind: audit.ActionDelete, do: onCache(func(ctx context.Context, caches *cache.Manager, t target) (outcome, error) {
		text, forms := strings.TrimSpace(t.Key), caches.KeyForms(t.Name)
		if text == "" {
			return "", weft.Errorf(weft.Invalid, "the key is empty; give one, or clear the cache")
		}
		if forms != nil && !slices.ContainsFunc(forms, func(f *key.Form) bool { return f.Fits(text) }) {
			return "", weft.Errorf(weft.Invalid, "nothing was evicted, since %.300q cannot be a key of this cache; its keys have the form %s",
				text, strings.Join(shapesOf(forms), " or "))
		}
		return "evicted", caches.Evict(ctx, t.Name, text)
	})},
	{name: "clear", title: "Clear a cache", kind: audit.ActionClean, do: onCache(func(ctx context.Context, caches *cache.Manager, t target) (outcome, error) {
		return "cleared", caches.Clear(ctx, t.Name)
	})},
}

func onCache(do func(context.Context, *cache.Manager, target) (outcome, error)) func(context.Context, *weft.App, target) (outcome, error) {
	return func(ctx context.Context, app *weft.App, t target) (outcome, error) {
		caches, err := cache.Of(app)
		if err != nil {
			return "", weft.Errorf(weft.NotFound, "there is no cache %q", t.Name)
		}
		return do(ctx, caches, t)
	}
}
