// Package demologin is a DEMO ONLY: replace it with your own login. It makes up
// a password for each seeded user at start, and checks HTTP Basic credentials.
// The part to keep is its last step, which puts the caller in the context.
package demologin

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"net/http"

	"github.com/weft/weft"
	"github.com/weft/weft/scope/ruoyi"
)

// An Account is a seeded user.
type Account struct {
	ID             int64
	Name, Password string
	Sees           string // for the reader of the start-up message
}

// Accounts returns the seeded users, each with a new password.
func Accounts() []Account {
	return []Account{
		{1, "admin", rand.Text(), "everyone"},
		{2, "auditor", rand.Text(), "Finance and Support, read-only"},
		{3, "lead", rand.Text(), "Engineering"},
		{4, "manager", rand.Text(), "Engineering and below"},
		{5, "clerk", rand.Text(), "their own row"},
		{6, "guest", rand.Text(), "nobody: has no role"},
	}
}

// A Login knows accounts by a hash of their credentials, and only in memory.
type Login struct {
	directory *ruoyi.Directory
	userIDs   map[digest]int64
}

type digest [sha256.Size]byte

// A fast hash is enough for random passwords, but not for ones that people choose.
func digestOf(name, password string) digest { return sha256.Sum256([]byte(name + ":" + password)) }

// New returns a Login for the accounts.
func New(directory *ruoyi.Directory, accounts []Account) *Login {
	l := &Login{directory, map[digest]int64{}}
	for _, a := range accounts {
		l.userIDs[digestOf(a.Name, a.Password)] = a.ID
	}
	return l
}

// Context returns the request's context with its caller. A request without
// credentials has none, which the methods with //weft:auth refuse.
func (l *Login) Context(r *http.Request) (context.Context, error) {
	name, password, ok := r.BasicAuth()
	if !ok {
		return r.Context(), nil
	}
	id, ok := l.userIDs[digestOf(name, password)]
	if !ok {
		return nil, weft.Errorf(weft.Unauthenticated, "wrong name or password; use those that the service printed at start")
	}
	caller, err := l.directory.Caller(r.Context(), id)
	if err != nil {
		return nil, err
	}
	return weft.WithCaller(r.Context(), caller), nil
}
