package weft

import "fmt"

// A Stage places advice in a chain: lower stages run further out. The named
// stages are at least 20 apart, so StageTx-10 is just outside the transaction.
type Stage int

// The stages, outermost first. So a cache hit has passed its guards, a denial
// is observed, and a lock is released after the commit.
const (
	StageLaunch Stage = 100 * (iota + 1)
	StageObserve
	StageAuth
	StageLimit
	StageDedupe
	StageScope
	StageCache
	StageLock
	StageDatasource
	StageTx
)

// The stages that lie between those.
const (
	StageValidate = StageAuth + 50  // before a limit counts the call
	StageFallback = StageLimit + 50 // so that its result is neither replayed nor cached
	StageRetry    = StageCache + 20 // these four are outside the lock and the transaction
	StageBreaker  = StageCache + 40
	StageBulkhead = StageCache + 60
	StageTimeout  = StageCache + 80
)

// String names the stage, or the nearest multiple of 100 and the distance from it, as in "tx-10".
func (s Stage) String() string {
	if name := map[Stage]string{
		StageValidate: "validate", StageFallback: "fallback", StageRetry: "retry", StageBreaker: "breaker", StageBulkhead: "bulkhead", StageTimeout: "timeout",
	}[s]; name != "" {
		return name
	}
	names := [...]string{"launch", "observe", "auth", "limit", "dedupe", "scope", "cache", "lock", "datasource", "tx"}
	nearest := min(max((s+50)/100*100, StageLaunch), StageTx)
	name := names[nearest/100-1]
	if s == nearest {
		return name
	}
	return fmt.Sprintf("%s%+d", name, int(s-nearest))
}
