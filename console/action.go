package console

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/weft/weft"
	"github.com/weft/weft/audit"
)

// An action is a POST to a page. Its form has action=, name= and perhaps key=.
type action struct {
	name, title string
	kind        audit.Action
	unnamed     bool // it needs no name=
	local       bool // it acts on the node that serves it, and cannot reach another
	do          func(context.Context, *weft.App, target) (outcome, error)
}

type target struct {
	Name string `json:"name,omitempty"`
	Key  string `json:"key,omitempty"`
}

// A result is the JSON that answers an action.
type result struct {
	Done outcome `json:"done"`
}

func (c *console) act(v *visit) {
	done, err := c.perform(v)
	v.query.Del("confirm")
	switch {
	case v.json:
		c.render(v, result{done}, err)
	case err == nil:
		v.leave(notice{Node: c.Node, Done: done})
	case isBrowser(v.r) && !isRefusal(err): // or a reload would do it again
		v.leave(notice{Node: c.Node, Error: errorText(err)})
	default:
		c.show(v, err)
	}
}

// isRefusal reports whether an action has done nothing, and would do nothing if it were sent again.
func isRefusal(err error) bool {
	return slices.Contains([]weft.Code{weft.Invalid, weft.Forbidden, weft.NotFound}, weft.CodeOf(err))
}

// checkOrigin judges any request as a POST, since an export is a GET that is
// recorded in the operator's name.
func (c *console) checkOrigin(r *http.Request) error {
	post := *r
	post.Method = http.MethodPost
	if err := c.origins.Check(&post); err != nil {
		return weft.Wrap(weft.Forbidden, "the request comes from another site; use the console's own page", err)
	}
	return nil
}

func (c *console) perform(v *visit) (outcome, error) {
	if err := c.checkOrigin(v.r); err != nil {
		return "", err
	}
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, maxInput)
	if err := v.r.ParseForm(); err != nil {
		return "", weft.Wrap(weft.Invalid, "the form cannot be read; send it URL-encoded, and under 64 KiB", err)
	}
	form := v.r.PostForm
	a, err := choose(form, "action", v.page.actions, func(a action) string { return a.name })
	if err != nil {
		return "", err
	}
	if len(a) == 0 {
		return "", weft.Errorf(weft.Invalid, "the form has no action; add one, such as action=%s", v.page.actions[0].name)
	}
	on := target{Name: cmp.Or(form.Get("name"), v.query.Get("name")), Key: form.Get("key")}
	if on.Name == "" && !a[0].unnamed {
		return "", weft.Errorf(weft.Invalid, "the form has no name; add name=, as the list has it")
	}
	if v.page.Section != "" {
		v.query.Set("name", on.Name) // the page that follows is of what was acted on
	}
	return audited(v.r.Context(), c, a[0].title, a[0].kind, on, func(ctx context.Context) (outcome, error) {
		if v.confined {
			return "", errConfined
		}
		if !v.mayAct {
			return "", weft.Errorf(weft.Forbidden, "you may view but not act; log in as an operator who may")
		}
		if a[0].local && !c.chooses(v.query)(c.monitor.peers.Self) {
			return "", weft.Errorf(weft.Conflict, "nothing was done, since the request did not reach the chosen node; try again, or choose all nodes to act on any one")
		}
		ctx, cancel := context.WithTimeout(ctx, actionTimeout)
		defer cancel()
		return a[0].do(ctx, c.app, on)
	})
}

// audited records work in the App's trail or, if it has none, in its log.
func audited[A, R any](ctx context.Context, c *console, title string, kind audit.Action, args A, work func(context.Context) (R, error)) (result R, err error) {
	if c.trail == nil {
		result, err = work(ctx)
		caller := weft.CallerFrom(ctx)
		c.app.Logger().InfoContext(ctx, "weft: console: "+title, "user", caller.User, "name", caller.Name, "addr", caller.Addr, "args", args, "error", err)
		return result, err
	}
	recorder, err := audit.New(c.app, audit.Operation{Title: title, Action: kind, Method: "weft/console"})
	if err != nil {
		return result, err
	}
	return audit.Do(ctx, recorder, args, work)
}
