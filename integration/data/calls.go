//nolint:unparam // directives use the parameters
package data

import (
	"context"

	"github.com/weft/weft"
)

// work is the body that a test gives to a method.
type work = func(context.Context) error

// calls has a method for each form of the two directives.
type calls struct {
	weft callsWeft
}

//weft:tx
func (c *calls) doRequired(ctx context.Context, w work) error { return w(ctx) }

//weft:tx propagation=new
func (c *calls) doNew(ctx context.Context, w work) error { return w(ctx) }

//weft:tx propagation=nested
func (c *calls) doNested(ctx context.Context, w work) error { return w(ctx) }

//weft:tx propagation=mandatory
func (c *calls) doMandatory(ctx context.Context, w work) error { return w(ctx) }

//weft:tx propagation=never
func (c *calls) doNever(ctx context.Context, w work) error { return w(ctx) }

//weft:tx readonly=true
func (c *calls) doReadOnly(ctx context.Context, w work) error { return w(ctx) }

//weft:tx isolation=readcommitted
func (c *calls) doReadCommitted(ctx context.Context, w work) error { return w(ctx) }

//weft:tx isolation=repeatableread
func (c *calls) doRepeatableRead(ctx context.Context, w work) error { return w(ctx) }

//weft:tx isolation=serializable
func (c *calls) doSerializable(ctx context.Context, w work) error { return w(ctx) }

//weft:tx
func (c *calls) doAnswer(ctx context.Context, w work) (int, error) { return 42, w(ctx) }

//weft:datasource name=primary
func (c *calls) doOnPrimary(ctx context.Context, w work) error { return w(ctx) }

//weft:datasource name=replica
func (c *calls) doOnReplica(ctx context.Context, w work) error { return w(ctx) }

//weft:datasource name=other
func (c *calls) doOnOther(ctx context.Context, w work) error { return w(ctx) }

//weft:datasource name="{name}"
func (c *calls) doOn(ctx context.Context, name string, w work) error { return w(ctx) }

//weft:datasource name="{tenant(ctx)}"
func (c *calls) doOnTenant(ctx context.Context, w work) error { return w(ctx) }

func tenant(ctx context.Context) string { return weft.Tenant(ctx) }
