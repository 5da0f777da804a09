package cache

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/engine"
	"github.com/weft/weft/key"
)

// NewTagged is [New] for entries that have tags, such as "product:7". The function is not
// asked about a value that is not found.
func NewTagged[K comparable, V any](app *weft.App, config Config, tags func(K, V) []string) (*Cache[K, V], error) {
	c, err := engine.OpenTags(app)
	if tags == nil {
		err = errors.Join(err, errors.New("the function for its tags is nil; give one, or call New"))
	}
	if err != nil {
		return nil, fmt.Errorf("cache: %q: %w", config.Name, err)
	}
	return newCache[K, V](app, config, &engine.Tags{Cache: c, Of: func(_ context.Context, k, v any, found bool) ([]string, error) {
		if !found {
			return nil, nil
		}
		return tags(*k.(*K), *v.(*V)), nil
	}})
}

// EvictTags drops the entries of all caches that have one of the tags, as [EvictOptions.Tag] does, once the
// context's transaction has committed. A directive writes a value in a tag as package key does.
func (m *Manager) EvictTags(ctx context.Context, tags ...string) error {
	c, err := engine.OpenTags(m.app)
	if err != nil {
		return fmt.Errorf("cache: %w", err)
	}
	(&engine.Writer{Cache: c, Key: new(key.Form)}).Evict(ctx, func() ([]string, error) { return tags, nil })
	return nil
}

// tagsOf returns nil if the method has none.
func tagsOf(site *weft.Site, list *key.Form) (*engine.Tags, error) {
	if !list.Given() {
		return nil, nil
	}
	c, err := engine.OpenTags(site.App())
	forms, formsErr := splitTags(site, list)
	tags, returned := &engine.Tags{Cache: c}, returnOf(site, list)
	for _, form := range forms {
		tags.Shapes = append(tags.Shapes, form.Shape())
	}
	tags.Of = func(ctx context.Context, args, result any, found bool) (all []string, _ error) {
		call := reflect.New(returned)
		call.Elem().Field(0).Set(reflect.ValueOf(args).Elem())
		call.Elem().Field(1).Set(reflect.ValueOf(result).Elem())
		for _, form := range forms {
			if found || !form.IsLate() {
				some, err := form.Keys(ctx, call.Interface())
				if all = append(all, some...); err != nil {
					return nil, err
				}
			}
		}
		return all, nil
	}
	return tags, errors.Join(err, formsErr)
}

func splitTags(site *weft.Site, list *key.Form) ([]*key.Form, error) {
	forms := list.Split()
	if forms == nil {
		return nil, errors.New(`the tag is empty; write one such as "product:{id}"`)
	}
	if i := slices.IndexFunc(forms, func(f *key.Form) bool { return checkBraces(site, f) != nil }); i >= 0 {
		return nil, checkBraces(site, forms[i])
	}
	return forms, list.Err()
}

// returnOf returns the weft.Return that is a form's input. A constant one has none, and any such struct will do.
func returnOf(site *weft.Site, form *key.Form) reflect.Type {
	if input := form.Input(); input != nil {
		return input
	}
	args, result := site.Types()
	return reflect.StructOf([]reflect.StructField{{Name: "Args", Type: args}, {Name: "Result", Type: result}})
}
