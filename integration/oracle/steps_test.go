package oracle

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
)

// A kind makes random steps.
type kind struct {
	name   string // for -without
	weight int
	class  class
	make   func(generator) step
}

// A class says where a kind of step may appear.
type class int

const (
	plain     class = iota // anywhere
	readsDoc               // anywhere
	readsView              // where there is a later view to call
	nests                  // above the greatest depth
	writes                 // in a request that runs alone, outside cached bodies
)

var kinds = []kind{
	{"row", 4, plain, readRow},
	{"caller", 3, plain, prints("caller", printCaller)},
	{"language", 1, plain, prints("language", languageOf)},
	{"require", 1, plain, requirePerm},
	{"role", 1, plain, prints("is-staff", printRole)},
	{"fail", 1, plain, fail},
	{"panic", 1, plain, panicIfSecret},

	{"doc", 5, readsDoc, readOne("Doc", (*Service).Doc)},
	{"batch", 3, readsDoc, readMany("Docs", (*Service).Docs)},
	{"shared", 3, readsDoc, readOne("SharedDoc", (*Service).SharedDoc)},
	{"shared", 2, readsDoc, readMany("SharedDocs", (*Service).SharedDocs)},
	{"search", 2, readsDoc, search(false)},
	{"change", 2, readsDoc, search(true)},
	{"view", 8, readsView, readOne("View", (*Service).View)},
	{"view", 3, readsView, readOne("ScopedView", (*Service).ScopedView)},
	{"tags", 5, readsView, readOne("TaggedView", (*Service).TaggedView)},
	{"view", 2, readsView, readOne("ArchivedView", (*Service).ArchivedView)},
	{"batch", 3, readsView, readMany("Views", (*Service).Views)},

	{"if", 4, nests, ifSecret},
	{"try", 5, nests, within("try", try)},
	{"try", 5, nests, tryRead},
	{"system", 1, nests, within("as-system", asSystem)},
	{"impersonate", 2, nests, impersonate},
	{"language", 1, nests, within("in-french", inFrench)},
	{"auth", 2, nests, within("Guarded", (*Service).Guarded)},
	{"scope", 2, nests, within("Scoped", (*Service).Scoped)},
	{"limit", 1, nests, within("LimitedByUser", (*Service).LimitedByUser)},
	{"limit", 1, nests, within("LimitedByIP", (*Service).LimitedByIP)},
	{"limit", 1, nests, within("LimitedByTenant", (*Service).LimitedByTenant)},
	{"retry", 2, nests, within("Resilient", resilient(false))},
	{"fallback", 1, nests, within("Resilient-down", resilient(true))},
	{"dedupe", 1, nests, within("Deduped", (*Service).Deduped)},
	{"lock", 1, nests, within("Locked", (*Service).Locked)},
	{"audit", 1, nests, within("Audited", (*Service).Audited)},
	{"datasource", 2, nests, within("OnArchive", (*Service).OnArchive)},
	{"tx", 3, nests, within("InTransaction", (*Service).InTransaction)},
	{"tx", 1, nests, within("InSavepoint", (*Service).InSavepoint)},
	{"async", 3, nests, within("InBackground", inBackground)},

	{"put", 20, writes, write("Put", (*Service).Put)},
	{"evict", 8, writes, write("Update", (*Service).Update)},
	{"evict", 4, writes, write("Delete", (*Service).Delete)},
	{"tx", 4, writes, within("roll-back", rollBack)},
}

func resilient(down bool) func(*Service, context.Context, Body) (string, error) {
	return func(s *Service, ctx context.Context, body Body) (string, error) { return s.Resilient(ctx, down, body) }
}

// Steps that call nothing.

func prints(text string, what func(context.Context) string) func(generator) step {
	return func(generator) step {
		return step{text: text, run: func(ctx context.Context, _ *Service) (string, error) {
			return text + "=" + what(ctx), nil
		}}
	}
}

func printCaller(ctx context.Context) string {
	c := weft.CallerFrom(ctx)
	return fmt.Sprintf("(%s%s %v %v %v)", c.User, c.Name, c.Roles, c.Perms, c.Addr)
}

func printRole(ctx context.Context) string {
	return fmt.Sprint(auth.RequireRole(ctx, "staff") == nil)
}

func readRow(g generator) step {
	id := g.IntN(rowCount)
	return step{fmt.Sprintf("row(%d)", id), []int{id}, func(ctx context.Context, s *Service) (string, error) {
		doc, err := s.row(ctx, id)
		return fmt.Sprint(doc), err
	}}
}

func requirePerm(generator) step {
	return step{text: "require", run: func(ctx context.Context, _ *Service) (string, error) {
		return "", auth.RequirePerm(ctx, "secret")
	}}
}

var errScripted = weft.Errorf(weft.Conflict, "the script fails")

func fail(generator) step {
	return step{text: "fail", run: func(context.Context, *Service) (string, error) { return "", errScripted }}
}

var panicNow = step{text: "panic", run: func(context.Context, *Service) (string, error) { panic("the script panics") }}

// panicIfSecret has a condition, since a view that always panics tests little else.
func panicIfSecret(g generator) step { return whenSecret(g.IntN(rowCount), script{panicNow}) }

type cancelKey struct{}

var cancelNow = step{text: "cancel", run: func(ctx context.Context, _ *Service) (string, error) {
	ctx.Value(cancelKey{}).(context.CancelFunc)()
	return "", nil
}}

// Steps that call a cached method. Afterwards each overwrites its arguments and its
// results, which must not reach the cache.

const overwritten = "overwritten"

func (d Doc) overwrite()  { overwrite(d.Lines) }
func (v View) overwrite() { overwrite(v.Lines) }

func overwrite(lines []string) {
	for i := range lines {
		lines[i] = overwritten
	}
}

type result interface{ overwrite() }

func readOne[R result](method string, call func(*Service, context.Context, int) (R, error)) func(generator) step {
	return func(g generator) step {
		id, rows := g.target(method)
		return step{fmt.Sprintf("%s(%d)", method, id), rows, func(ctx context.Context, s *Service) (string, error) {
			ctx, count := watch(ctx, method, id)
			r, err := call(s, ctx, id)
			count(err)
			defer r.overwrite()
			return fmt.Sprint(r), err
		}}
	}
}

func readMany[R result](method string, call func(*Service, context.Context, []int) (map[int]R, error)) func(generator) step {
	return func(g generator) step {
		var ids, rows []int
		for range 1 + g.IntN(3) {
			id, more := g.target(method)
			ids, rows = append(ids, id), append(rows, more...)
		}
		return step{fmt.Sprintf("%s(%v)", method, ids), rows, func(ctx context.Context, s *Service) (string, error) {
			ctx, count := watch(ctx, method, ids)
			arg := append([]int(nil), ids...)
			found, err := call(s, ctx, arg)
			count(err)
			out := fmt.Sprint(arg, found)
			for _, r := range found {
				r.overwrite()
			}
			clear(found)
			clear(arg)
			return out, err
		}}
	}
}

func search(mayChange bool) func(generator) step {
	return func(g generator) step {
		query := Query{ID: g.IntN(rowCount), Count: mayChange}
		return step{fmt.Sprintf("Search(%+v)", query), []int{query.ID}, func(ctx context.Context, s *Service) (string, error) {
			ctx, count := watch(ctx, "Search", query)
			arg := query
			doc, err := s.Search(ctx, &arg)
			count(err)
			out := fmt.Sprint(arg, doc)
			arg.ID = (arg.ID + 1) % rowCount
			if doc != nil {
				doc.overwrite()
				doc.ID = -1
			}
			return out, err
		}}
	}
}

// write makes steps that change a row. Some then fail, panic or cancel their request.
func write(method string, call func(*Service, context.Context, *Doc, Body) (Doc, error)) func(generator) step {
	return func(g generator) step {
		id, secret, text := g.IntN(rowCount), g.IntN(2) == 0, fmt.Sprint("v", g.IntN(1000))
		title := fmt.Sprintf("%s(%d, secret=%t, %s)", method, id, secret, text)
		var then script
		if ending := pick(g, script{fail(g), panicNow, cancelNow}); g.IntN(4) == 0 && enabled(ending.text) {
			then, title = script{ending}, title+" and "+ending.text
		}
		return step{text: title, run: func(ctx context.Context, s *Service) (string, error) {
			arg := Doc{id, secret, []string{text}}
			doc, err := call(s, ctx, &arg, then.body(s))
			out := fmt.Sprint(doc)
			arg.overwrite()
			arg.ID = (id + 1) % rowCount
			return out, err
		}}
	}
}

// Steps with a script inside.

type wrapper func(*Service, context.Context, Body) (string, error)

func (sc script) body(s *Service) Body {
	return func(ctx context.Context) (string, error) { return sc.run(ctx, s) }
}

func wrap(text string, call wrapper, inner script) step {
	return step{fmt.Sprintf("%s{%v}", text, inner), inner.rows(), func(ctx context.Context, s *Service) (string, error) {
		return call(s, ctx, inner.body(s))
	}}
}

func within(text string, call wrapper) func(generator) step {
	return func(g generator) step { return wrap(text, call, g.inner()) }
}

func ifSecret(g generator) step { return whenSecret(g.IntN(rowCount), g.inner()) }

func whenSecret(id int, inner script) step {
	st := wrap(fmt.Sprintf("if-secret(%d)", id), func(s *Service, ctx context.Context, body Body) (string, error) {
		doc, err := s.row(ctx, id)
		if doc.Secret {
			return body(ctx)
		}
		if errors.Is(err, weft.NotFound) {
			return "", nil
		}
		return "", err
	}, inner)
	st.rows = append(st.rows, id)
	return st
}

// try swallows an error, a cancellation too. It returns those that may be transient
// faults, since the cache could not tell that a result was built on one.
func try(_ *Service, ctx context.Context, body Body) (string, error) {
	out, err := body(ctx)
	if _, panicked := errors.AsType[*weft.PanicError](err); err == nil || panicked || errors.Is(err, errOutage) {
		return out, err
	}
	return strings.TrimSpace(out + " swallowed(" + describe(err) + ")"), nil
}

// tryRead makes it common that a body swallows the cancellation of an inner load.
func tryRead(g generator) step { return wrap("try", try, script{g.step(readsDoc, readsView)}) }

func asSystem(_ *Service, ctx context.Context, body Body) (string, error) {
	return body(weft.AsSystem(ctx))
}

func inFrench(_ *Service, ctx context.Context, body Body) (string, error) {
	return body(inLanguage(ctx, "fr"))
}

func impersonate(g generator) step {
	other, tenant := pick(g, callers), pick(g, tenants)
	if g.IntN(3) == 0 {
		return wrap(fmt.Sprintf("as(%s@%s)", other.name, tenant), func(_ *Service, ctx context.Context, body Body) (string, error) {
			return body(other.enter(ctx, tenant))
		}, g.inner())
	}
	return wrap(fmt.Sprintf("as(%s)", other.name), func(_ *Service, ctx context.Context, body Body) (string, error) {
		return body(other.enter(ctx, weft.Tenant(ctx)))
	}, g.inner())
}

// inBackground leaves no task behind, because one could overlap the next write.
func inBackground(s *Service, ctx context.Context, body Body) (string, error) {
	if ctx.Value(transactionKey{}) != nil {
		return body(ctx) // a task would start only after the commit
	}
	return s.InBackground(ctx, body).Wait(context.WithoutCancel(ctx))
}

func rollBack(s *Service, ctx context.Context, body Body) (string, error) {
	return try(s, ctx, func(ctx context.Context) (string, error) {
		return s.InSavepoint(ctx, func(ctx context.Context) (string, error) {
			out, err := body(ctx)
			return out, errors.Join(err, errScripted)
		})
	})
}

// asJob wraps only whole requests, since a job cannot overlap itself.
func asJob(s *Service, ctx context.Context, body Body) (out string, err error) {
	s.job = func(job context.Context) (_ string, err error) {
		out, err = body(propagate(ctx, job))
		return out, err
	}
	run, err := s.scheduler.RunNow(context.WithoutCancel(ctx), "job")
	return out, errors.Join(err, run.Err)
}

// propagate gives background work the test's own values.
func propagate(from, to context.Context) context.Context {
	for _, key := range []any{cancelKey{}, watcherKey{}, onLoadKey{}} {
		to = context.WithValue(to, key, from.Value(key))
	}
	return inLanguage(to, languageOf(from))
}

func describe(err error) string {
	if err == nil {
		return "no error"
	}
	return fmt.Sprintf("%s: %q", weft.CodeOf(err), err.Error())
}
