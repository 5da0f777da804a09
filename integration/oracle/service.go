package oracle

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/weft/weft"
	"github.com/weft/weft/auth"
	"github.com/weft/weft/datasource"
	"github.com/weft/weft/retry"
	"github.com/weft/weft/schedule"
	"github.com/weft/weft/scope"
	"github.com/weft/weft/vary"
)

// A Service has every directive. Its cached methods read docs, which are rows,
// and views, which run a script.
type Service struct {
	weft      serviceWeft
	db        *datasource.DB
	scheduler *schedule.Scheduler
	job       Body     // what the scheduled method runs next
	views     []script // by id

	cached  bool // false in the oracle
	local   bool
	refresh time.Duration
}

// A Doc is a row. Its slice shows whether callers share memory with the cache.
type Doc struct {
	ID     int
	Secret bool
	Lines  []string
}

// A View is what a script printed.
type View struct{ Lines []string }

// A Query is an argument that the body may change.
type Query struct {
	ID       int
	Count    bool // asks the body to count secret rows in Withheld
	Withheld int
}

// A Body is the inside of a method that is there only for its directives.
type Body func(context.Context) (string, error)

// Readers of docs.

// Doc checks the caller for some rows only, so one load says nothing about the next.
//
//weft:cache name=docs key="{id}" ttl=1h missing=1h when="{s.cached}" local="{s.local}"
func (s *Service) doDoc(ctx context.Context, id int) (Doc, error) {
	if err := beginLoad(ctx); err != nil {
		return Doc{}, err
	}
	return s.permittedRow(ctx, id)
}

// Docs checks the caller too, and has the name of readers that do not.
//
//weft:cache.batch name=mixed key="{ids}" ttl=1h missing=1h when="{s.cached}" local="{s.local}"
func (s *Service) doDocs(ctx context.Context, ids []int) (map[int]Doc, error) {
	return loadEach(ctx, ids, s.permittedRow)
}

// SharedDoc and SharedDocs check nobody, so they may serve puts and each other's entries.
//
//weft:cache name=mixed key="{id}" ttl=1h missing=1h shared=true when="{s.cached}" local="{s.local}"
func (s *Service) doSharedDoc(ctx context.Context, id int) (Doc, error) {
	if err := beginLoad(ctx); err != nil {
		return Doc{}, err
	}
	return s.row(ctx, id)
}

//weft:cache.batch name=mixed key="{ids}" ttl=1h missing=1h shared=true when="{s.cached}" local="{s.local}"
func (s *Service) doSharedDocs(ctx context.Context, ids []int) (map[int]Doc, error) {
	return loadEach(ctx, ids, s.row)
}

// Search calls no cached method. A refresh can overlap a write, and could
// otherwise read an entry that the write is about to evict.
//
//weft:cache name=searches ttl=1h refresh="{s.refresh}" when="{s.cached}" local="{s.local}"
func (s *Service) doSearch(ctx context.Context, q *Query) (*Doc, error) {
	noteLoad(ctx)
	doc, err := s.row(ctx, q.ID)
	if err != nil {
		return nil, err
	}
	if doc.Secret && auth.RequirePerm(ctx, "secret") != nil {
		doc.Lines = nil
		if q.Count {
			q.Withheld++
		}
	}
	return &doc, nil
}

// Readers of views.

//weft:cache name=views key="{id}" ttl=1h missing=1h when="{s.cached}" local="{s.local}"
func (s *Service) doView(ctx context.Context, id int) (View, error) {
	return s.loadView(ctx, id, "plain")
}

//weft:cache.batch name=views key="{ids}" ttl=1h missing=1h when="{s.cached}" local="{s.local}"
func (s *Service) doViews(ctx context.Context, ids []int) (map[int]View, error) {
	return loadEach(ctx, ids, func(ctx context.Context, id int) (View, error) {
		return s.loadView(ctx, id, "batch")
	})
}

// TaggedView is evicted only by the rows that it reads.
//
//weft:cache name=tagged key="{id}" ttl=1h stale=1h missing=1h tags="row:{s.views[id].rows()}" when="{s.cached}" local="{s.local}"
func (s *Service) doTaggedView(ctx context.Context, id int) (View, error) {
	return s.loadView(ctx, id, "tagged")
}

// ScopedView has the directives that run outside the cache.
//
//weft:audit
//weft:auth
//weft:limit count=1000000 per=1m by=user
//weft:dedupe key="{unique(ctx)}"
//weft:scope dept=dept user=owner perm=*
//weft:cache name=views key="{id}" ttl=1h when="{s.cached}" local="{s.local}"
func (s *Service) doScopedView(ctx context.Context, id int) (View, error) {
	rows, err := rowsInScope(ctx)
	if err != nil {
		return View{}, err
	}
	return s.loadView(ctx, id, rows)
}

// ArchivedView has the directives that run inside the cache.
//
//weft:cache name=views key="{id}" ttl=1h when="{s.cached}" local="{s.local}"
//weft:lock name="oracle-{unique(ctx)}" atmost=1h
//weft:datasource name=archive
//weft:tx
func (s *Service) doArchivedView(ctx context.Context, id int) (View, error) {
	return s.loadView(markTransaction(ctx), id, "archived")
}

// Writers. Each runs then after its statement, which may fail, panic or cancel.

//weft:cache.put name=docs key="{doc.ID}" when="{s.cached}"
//weft:cache.put name=mixed key="{doc.ID}" when="{s.cached}"
//weft:cache.evict name=views key="{s.viewsOf(doc.ID)}" when="{s.cached}"
//weft:cache.evict name=searches all=true when="{s.cached}"
//weft:cache.evict tag="row:{doc.ID}" when="{s.cached}"
func (s *Service) doPut(ctx context.Context, doc *Doc, then Body) (Doc, error) {
	if err := s.write(ctx, doc); err != nil {
		return Doc{}, err
	}
	_, err := then(ctx)
	return *doc, err
}

//weft:cache.evict name=docs key="{doc.ID}" when="{s.cached}"
//weft:cache.evict name=mixed key="{doc.ID}" when="{s.cached}"
//weft:cache.evict name=views key="{s.viewsOf(doc.ID)}" when="{s.cached}"
//weft:cache.evict name=searches all=true when="{s.cached}"
//weft:cache.evict tag="row:{doc.ID}" when="{s.cached}"
//weft:tx
func (s *Service) doUpdate(ctx context.Context, doc *Doc, then Body) (Doc, error) {
	if err := s.write(ctx, doc); err != nil {
		return Doc{}, err
	}
	_, err := then(ctx)
	return *doc, err
}

//weft:cache.evict name=docs key="{doc.ID}" when="{s.cached}"
//weft:cache.evict name=mixed key="{doc.ID}" when="{s.cached}"
//weft:cache.evict name=views all=true when="{s.cached}"
//weft:cache.evict name=searches all=true when="{s.cached}"
//weft:cache.evict tag="row:{doc.ID}" when="{s.cached}"
func (s *Service) doDelete(ctx context.Context, doc *Doc, then Body) (Doc, error) {
	if _, err := s.db.ExecContext(ctx, "DELETE FROM docs WHERE tenant = ? AND id = ?", weft.Tenant(ctx), doc.ID); err != nil {
		return Doc{}, err
	}
	_, err := then(ctx)
	return Doc{}, err
}

// Methods that run a Body under one directive. Limits are high, and keys and lock
// names are unique, because a hit rightly uses up no limit and takes no lock.

//weft:auth perm=secret
func (s *Service) doGuarded(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:scope dept=dept user=owner perm=*
func (s *Service) doScoped(ctx context.Context, body Body) (string, error) {
	rows, err := rowsInScope(ctx)
	if err != nil {
		return "", err
	}
	out, err := body(ctx)
	return rows + " " + out, err
}

//weft:limit count=1000000 per=1m by=user
func (s *Service) doLimitedByUser(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:limit count=1000000 per=1m by=ip
func (s *Service) doLimitedByIP(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:limit count={1000000 + len(weft.Tenant(ctx))} cost=2 per=1m by=tenant
func (s *Service) doLimitedByTenant(ctx context.Context, body Body) (string, error) { return body(ctx) }

// Resilient fails once in each call, and its fallback tells whose call it was.
//
//weft:fallback to={s.excuse}
//weft:retry attempts=2 backoff=1us
//weft:breaker min=1000000
//weft:bulkhead max=1000
//weft:timeout after=1h
func (s *Service) doResilient(ctx context.Context, down bool, body Body) (string, error) {
	if down || retry.Attempt(ctx) == 1 && !weft.InTransaction(ctx) {
		return "", weft.Unavailable
	}
	return body(ctx)
}

func (*Service) excuse(ctx context.Context, down bool, _ Body, err error) (string, error) {
	if down {
		return "excuse for " + weft.CallerFrom(vary.Ignore(ctx)).User, nil // which is right only if nothing keeps it
	}
	return "", err
}

//weft:dedupe key="{unique(ctx)}" replay=true
func (s *Service) doDeduped(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:lock name="oracle-{unique(ctx)}" atmost=1h
func (s *Service) doLocked(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:audit args=false
func (s *Service) doAudited(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:datasource name=archive
func (s *Service) doOnArchive(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:tx
func (s *Service) doInTransaction(ctx context.Context, body Body) (string, error) {
	return body(markTransaction(ctx))
}

//weft:tx propagation=nested
func (s *Service) doInSavepoint(ctx context.Context, body Body) (string, error) {
	return body(markTransaction(ctx))
}

//weft:async
func (s *Service) doInBackground(ctx context.Context, body Body) (string, error) { return body(ctx) }

//weft:schedule name=job cron=- system=true
func (s *Service) doJob(ctx context.Context) error {
	_, err := s.job(ctx)
	return err
}

var counter atomic.Int64

// unique takes ctx because a lock name that uses no parameter is evaluated only once.
func unique(context.Context) int64 { return counter.Add(1) }

func (s *Service) row(ctx context.Context, id int) (Doc, error) {
	doc := Doc{ID: id, Lines: []string{""}}
	err := s.db.QueryRowContext(ctx, "SELECT secret, text FROM docs WHERE tenant = ? AND id = ?", weft.Tenant(ctx), id).
		Scan(&doc.Secret, &doc.Lines[0])
	if errors.Is(err, sql.ErrNoRows) {
		return Doc{}, weft.Errorf(weft.NotFound, "no doc %d", id)
	}
	if err != nil {
		return Doc{}, err
	}
	return doc, nil
}

func (s *Service) permittedRow(ctx context.Context, id int) (Doc, error) {
	doc, err := s.row(ctx, id)
	if err == nil && doc.Secret {
		err = auth.RequirePerm(ctx, "secret")
	}
	if err != nil {
		return Doc{}, err
	}
	return doc, nil
}

func (s *Service) write(ctx context.Context, doc *Doc) error {
	_, err := s.db.ExecContext(ctx, "REPLACE INTO docs VALUES (?, ?, ?, ?)", weft.Tenant(ctx), doc.ID, doc.Secret, doc.Lines[0])
	return err
}

func (s *Service) loadView(ctx context.Context, id int, title string) (View, error) {
	if err := beginLoad(ctx); err != nil {
		return View{}, err
	}
	out, err := s.views[id].run(ctx, s)
	if err != nil {
		return View{}, err
	}
	return View{[]string{title, out}}, nil
}

// viewsOf returns the views that a write to the row must evict.
func (s *Service) viewsOf(row int) (ids []int) {
	for id, view := range s.views {
		if slices.Contains(view.rows(), row) {
			ids = append(ids, id)
		}
	}
	return ids
}

// loadEach is the body of a batch. It leaves out what the caller cannot have, and
// goes in order so that its first error does not depend on which ids were cached.
func loadEach[V any](ctx context.Context, ids []int, load func(context.Context, int) (V, error)) (map[int]V, error) {
	if err := beginLoad(ctx); err != nil {
		return nil, err
	}
	found := map[int]V{}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		switch v, err := load(ctx, id); weft.CodeOf(err) {
		case "":
			found[id] = v
		case weft.NotFound, weft.Forbidden:
		default:
			return nil, err
		}
	}
	return found, nil
}

func rowsInScope(ctx context.Context) (string, error) {
	rows, err := scope.From(ctx)
	if err != nil {
		return "", err
	}
	v := rows.Values()
	return fmt.Sprintf("scope(%t,%v,%s)", v.All, v.Depts.IDs(), v.User.String), nil
}
