package weft

import "fmt"

// A Stage places advice in a chain: lower stages run further out. The named
// stages are 100 apart, so StageTx-10 is just outside the transaction.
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

// String names the nearest named stage and the distance from it, as in "tx-10".
func (s Stage) String() string {
	names := [...]string{"launch", "observe", "auth", "limit", "dedupe", "scope", "cache", "lock", "datasource", "tx"}
	nearest := min(max((s+50)/100*100, StageLaunch), StageTx)
	name := names[nearest/100-1]
	if s == nearest {
		return name
	}
	return fmt.Sprintf("%s%+d", name, int(s-nearest))
}
