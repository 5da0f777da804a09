package cache

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/cache/internal/entry"
	"github.com/weft/weft/internal/value"
)

// A Handler owns the key and the bytes of a method's entries in a shared store,
// so that other services can read and write them. In weave each method goes to
// the first that handles it: the App's in order, then [JSONHandler], then
// [DefaultHandler]. Embed one of those to override only what differs.
//
// Results are passed as pointers, as with encoding/json.
type Handler interface {
	// Handles reports whether the handler takes a method.
	Handles(m *Method) bool
	// Key returns the whole name in the store for a call whose key= gives key, or
	// "" to leave that to weft. It must always give one name for one key.
	//
	// The name serves only callers without a partition. Tenants and data scopes
	// get entries of their own, under weft's names.
	Key(m *Method, key string) string
	// Encode returns the content to store for a result, or nil to store nothing.
	Encode(m *Method, result any) ([]byte, error)
	// Decode fills in a zero result. An error is logged, and makes it a miss.
	Decode(m *Method, content []byte, result any) error
}

// A Method is a cached method, or a [Cache], as a [Handler] sees it.
type Method struct {
	App   string // the App's name
	Cache string // the cache's name
	Type  string // the directive's type=, in lower case
	// Params are the types of the parameters after ctx.
	Params []reflect.Type
	// Result is the type of one entry's value.
	Result reflect.Type

	codec *entry.Codec
}

// WithHandlers registers handlers, ahead of those registered later.
func WithHandlers(handlers ...Handler) weft.Option {
	return func(app *weft.App) error {
		chain := weft.Ensure(app, "", &handlerChain{})
		for _, h := range handlers {
			if h == nil {
				return errors.New("cache: a handler is nil; pass a value, such as cache.JSONHandler{}")
			}
			*chain = append(*chain, h)
		}
		return nil
	}
}

type handlerChain []Handler

// chooseHandler returns nil for the default, which the engine has built in.
func chooseHandler(app *weft.App, m *Method) (*entry.Handler, error) {
	for _, h := range slices.Concat(*weft.Ensure(app, "", &handlerChain{}), handlerChain{JSONHandler{}, DefaultHandler{}}) {
		if !h.Handles(m) {
			continue
		}
		if _, isDefault := h.(DefaultHandler); isDefault {
			return nil, nil
		}
		return &entry.Handler{
			Name:   value.Name(reflect.TypeOf(h)),
			Key:    func(key string) string { return h.Key(m, key) },
			Encode: func(result any) ([]byte, error) { return h.Encode(m, result) },
			Decode: func(content []byte, result any) error { return h.Decode(m, content, result) },
		}, nil
	}
	return nil, fmt.Errorf("no handler takes type=%s with the result %v; register one with cache.WithHandlers", m.Type, m.Result)
}

// DefaultHandler takes every method without a type=. It leaves keys to weft, and
// stores a compact binary form that begins with a fingerprint of the type.
type DefaultHandler struct{}

// Handles implements [Handler].
func (DefaultHandler) Handles(m *Method) bool { return m.Type == "" }

// Key implements [Handler].
func (DefaultHandler) Key(*Method, string) string { return "" }

// Encode implements [Handler].
func (DefaultHandler) Encode(m *Method, result any) ([]byte, error) {
	return m.codec.AppendValue(nil, result)
}

// Decode implements [Handler].
func (DefaultHandler) Decode(m *Method, content []byte, result any) error {
	return m.codec.DecodeValue(string(content), result)
}
