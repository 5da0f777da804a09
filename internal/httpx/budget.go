package httpx

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/weft/weft"
)

const (
	defaultBudget = 32 << 20
	// freeBytes of each request are not counted. Its connection costs about as much, and
	// small requests must get through a flood of large ones.
	freeBytes = 16 << 10
	// budgetWait is how long a request waits for memory, in all.
	budgetWait = 2 * time.Second
	// slowBody is how long a body may keep others waiting while it arrives.
	slowBody = 5 * time.Second
)

// ErrBusy refuses a request for whose body there is no memory.
var ErrBusy error = &weft.Error{Code: weft.Unavailable, Message: MsgBusy, RetryAfter: time.Second, Cause: errors.New("request bodies fill web.Config.MaxBufferedBytes")}

// A Budget bounds the bytes of request bodies that are in memory at once. A request takes
// them as its body arrives, so one that only declares a length takes none. The zero Budget
// has the default limit.
type Budget struct {
	Limit int64

	mu   sync.Mutex
	used int64
	// overLimit is the one request that may pass the limit. Otherwise all might hold a part
	// of what they need, and wait for each other.
	overLimit *Account
	freed     chan struct{} // closed by the next release; nil if nobody has waited since the last
	refused   time.Time
}

// An Account is what one request holds. Budget.mu guards it.
type Account struct {
	budget *Budget
	w      http.ResponseWriter

	held     int64
	waited   time.Duration
	arriving *time.Timer // while it holds memory for a body that is not complete
	closed   bool
}

type accountKey struct{}

// Open makes a the account of a request. [Account.Close] must follow.
func (b *Budget) Open(a *Account, w http.ResponseWriter) { a.budget, a.w = b, w }

// Bounded gives middleware that reads bodies a Budget of its own, for use outside a stack.
func Bounded(middleware func(http.Handler) http.Handler) func(http.Handler) http.Handler {
	budget := new(Budget)
	return func(next http.Handler) http.Handler {
		next = middleware(next)
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !HasBody(r) || accountOf(r) != nil {
				next.ServeHTTP(w, r)
				return
			}
			a := new(Account)
			budget.Open(a, w)
			defer a.Close()
			inner := r.WithContext(context.WithValue(r.Context(), accountKey{}, a))
			defer HandBack(inner, r, r.MultipartForm)
			next.ServeHTTP(w, inner)
		})
	}
}

func accountOf(r *http.Request) *Account {
	a, _ := r.Context().Value(accountKey{}).(*Account)
	return a
}

// Take counts n more bytes for r until it ends. It waits briefly, and then returns [ErrBusy].
func Take(r *http.Request, n int64) error {
	a := accountOf(r)
	if a == nil {
		return nil
	}
	for {
		freed, left := a.tryTake(n)
		if freed == nil {
			return nil
		}
		began, timeout := time.Now(), time.NewTimer(left)
		var err error
		select {
		case <-freed:
		case <-timeout.C:
			err = ErrBusy
		case <-r.Context().Done():
			err = r.Context().Err()
		}
		timeout.Stop()
		a.budget.mu.Lock()
		if a.waited += time.Since(began); err != nil {
			a.budget.refused = time.Now()
		}
		if a.budget.mu.Unlock(); err != nil {
			return err
		}
	}
}

// tryTake returns nil, or what to wait for and how long.
func (a *Account) tryTake(n int64) (freed <-chan struct{}, left time.Duration) {
	b := a.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	more := max(a.held+n-freeBytes, 0) - max(a.held-freeBytes, 0)
	if a.closed {
		return nil, 0 // a timeout handler has left it running
	}
	if more > 0 && b.used+more > cmp.Or(b.Limit, defaultBudget) {
		if b.overLimit = cmp.Or(b.overLimit, a); b.overLimit != a {
			if b.freed == nil {
				b.freed = make(chan struct{})
			}
			return b.freed, budgetWait - a.waited
		}
	}
	if a.held, b.used = a.held+n, b.used+more; more > 0 && a.arriving == nil {
		a.arriving = time.AfterFunc(slowBody, a.abortIfBlocking)
	}
	return nil, 0
}

// abortIfBlocking fails the reads of a slow body, once others have been refused for memory.
func (a *Account) abortIfBlocking() {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	switch {
	case a.arriving == nil:
	case time.Since(a.budget.refused) < slowBody:
		_ = http.NewResponseController(a.w).SetReadDeadline(time.Now()) // without it, the server's ReadTimeout remains
	default:
		a.arriving.Reset(slowBody)
	}
}

// Arrived says that r no longer waits for its client, and gives n of its bytes back.
func Arrived(r *http.Request, n int64) {
	if a := accountOf(r); a != nil {
		a.budget.mu.Lock()
		defer a.budget.mu.Unlock()
		a.release(min(n, a.held))
	}
}

// Close gives back all that the request holds.
func (a *Account) Close() {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.release(a.held)
	a.closed = true
}

func (a *Account) release(n int64) {
	if a.arriving != nil {
		a.arriving.Stop()
		a.arriving = nil
	}
	b, less := a.budget, max(a.held-freeBytes, 0)-max(a.held-n-freeBytes, 0)
	if a.held, b.used = a.held-n, b.used-less; less == 0 {
		return
	}
	if b.overLimit == a && (a.held <= freeBytes || b.used <= cmp.Or(b.Limit, defaultBudget)) {
		b.overLimit = nil
	}
	if b.freed != nil {
		close(b.freed)
		b.freed = nil
	}
}
