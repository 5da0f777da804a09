// Package async runs methods in the background, on bounded executors.
//
//	//weft:async executor=mail
//	func (u *Users) doWelcome(ctx context.Context, id int64) (Receipt, error)
//
// The generated Welcome returns a [*Future]. [Go] and [After] do the same for
// any function.
//
// A task keeps its caller and route, and nothing else of the context that it was
// submitted with: see [weft.Detach]. One that is submitted in a transaction
// starts after the commit. A failure that nobody waits for goes to the App's
// handler, and [weft.App.Stop] drains the executors.
package async

import (
	"errors"

	"github.com/weft/weft"
)

const busyMessage = "the service is busy"

var (
	// ErrFull is the result of a task that its executor had no room for.
	ErrFull error = &weft.Error{Code: weft.Unavailable, Message: busyMessage}
	// ErrRolledBack is the result of a task whose transaction did not commit.
	ErrRolledBack = errors.New("async: the task did not run, since its transaction was rolled back")
	// ErrWaitInTransaction is returned for a wait that could never end.
	ErrWaitInTransaction = errors.New("async: the task starts after this transaction has committed; wait for it outside")
)
