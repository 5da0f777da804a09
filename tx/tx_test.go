package tx_test

import (
	"context"
	"strings"
	"testing"

	"github.com/weft/weft/tx"
	"github.com/weft/weft/weftgen"
	"github.com/weft/weft/wefttest"
)

// The tests that run SQL are in the integration module, which has drivers.

func TestWeaveRefusesWhatCannotWork(t *testing.T) {
	type accounts struct{}
	for _, c := range []struct {
		options tx.Options
		want    string
	}{
		{tx.Options{}, "call datasource.New before weave"},
		{tx.Options{Propagation: tx.Never + 1}, "is unknown"},
		{tx.Options{Propagation: tx.Never, ReadOnly: true}, "leave out isolation and readonly"},
		{tx.Options{Propagation: tx.Never, Isolation: tx.Serializable}, "leave out isolation and readonly"},
	} {
		m := weftgen.NewSite(weftgen.NewWeaver(new(accounts), wefttest.New(t)), "Transfer", weftgen.Wrap[struct{}, struct{}],
			func(context.Context, struct{}) (int, error) { return 0, nil })
		if err := tx.Aspect(m, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v, want an error with %q", c.options, err, c.want)
		}
	}
}
