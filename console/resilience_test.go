package console_test

import (
	"context"
	"errors"
	"testing"

	"github.com/weft/weft/breaker"
)

func TestAnOpenBreakerIsShown(t *testing.T) {
	r := newRig(t)
	r.expect(r.get("/resilience"), 200, "No call is protected")
	b := must(breaker.New(r.app, breaker.Config{Name: "<b>bank", Min: 2}))
	for range 3 {
		_ = b.Do(t.Context(), "", func(context.Context) error { return errors.New("down") })
	}
	r.expect(r.get("/resilience.json"), 200, `"failed":2,"half open":0,"open":1,"refused":1`)
	page := r.get("/resilience")
	r.expect(page, 200, "&lt;b&gt;bank")
	r.expect(page, 200, `<span class="tag failed">open</span>`)
}
