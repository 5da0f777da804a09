package weft

import (
	"fmt"
	"reflect"
)

type resourceKey struct {
	typ  reflect.Type
	name string
}

// Provide registers value as the App's resource of type T with the given name,
// which may be empty for a type's only resource. Aspects find their stores and
// executors this way. Providing the same type and name twice is an error.
func Provide[T any](app *App, name string, value T) error {
	if _, existed := provide(app, name, value); existed {
		return fmt.Errorf("weft: the app already has a %v named %q; set it up once", reflect.TypeFor[T](), name)
	}
	return nil
}

// Ensure returns the App's resource of type T with the given name, after
// providing value if there was none.
func Ensure[T any](app *App, name string, value T) T {
	actual, _ := provide(app, name, value)
	return actual
}

func provide[T any](app *App, name string, value T) (actual T, existed bool) {
	key := resourceKey{reflect.TypeFor[T](), name}
	app.mu.Lock()
	defer app.mu.Unlock()
	if old, ok := app.resources[key].(T); ok {
		return old, true
	}
	app.resources[key] = value
	return value, false
}

// Lookup returns the App's resource of type T with the given name.
func Lookup[T any](app *App, name string) (T, bool) {
	app.mu.RLock()
	defer app.mu.RUnlock()
	value, ok := app.resources[resourceKey{reflect.TypeFor[T](), name}].(T)
	return value, ok
}
