package audit

import (
	"cmp"
	"context"

	"github.com/weft/weft"
)

// Login runs check, which verifies the credentials given for name and returns
// who that is, and records a login or a failed one. As with [Do], check does not
// run if it could not be recorded.
func (t *Trail) Login(ctx context.Context, name string, check func(context.Context) (weft.Caller, error)) (user weft.Caller, err error) {
	inner, call, err := t.events(KindLogin).Begin(ctx, nil)
	if err != nil {
		return user, err
	}
	who := weft.Caller{Name: name, Tenant: weft.Tenant(ctx)}
	defer call.endIfUnwinding(weft.WithCaller(ctx, who))
	user, err = check(inner)
	if who.Tenant = cmp.Or(user.Tenant, who.Tenant); err == nil {
		who.User, who.Department = user.User, user.Department
	}
	call.End(weft.WithCaller(ctx, who), nil, err)
	return user, err
}

// Logout records that ctx's caller has logged out. That is never refused: if the
// journal takes no new calls, the record is logged instead.
func (t *Trail) Logout(ctx context.Context) {
	events := t.events(KindLogout)
	if _, call, err := events.Begin(ctx, nil); err == nil {
		call.End(ctx, nil, nil)
		return
	}
	call := events.newCall(ctx)
	call.describe(ctx)
	t.logRecord(encodeRecord(&call.record))
}

func (t *Trail) events(kind Kind) *Recorder {
	return &Recorder{trail: t, kind: kind, op: Operation{Title: kind.String(), NoArgs: true}}
}
