package province

import (
	"github.com/weft/weft/cache"
	"github.com/weft/weft/examples/admin/gateway"
)

// ListHandler keeps [Service.List] under the gateway's key.
type ListHandler struct{ gateway.Envelope[[]Province] }

// Key implements [cache.Handler].
func (ListHandler) Key(*cache.Method, string) string { return "gateway:provinces" }

// AreasHandler keeps [Service.Areas] under the gateway's keys.
type AreasHandler struct{ gateway.Envelope[[]Area] }

// Key implements [cache.Handler].
func (AreasHandler) Key(_ *cache.Method, code string) string { return "gateway:areas:" + code }
