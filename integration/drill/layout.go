package main

import "slices"

// A layout is a store that the nodes share, with the faults that it can have.
type layout struct {
	name string
	// start starts the store's servers. It returns what gives each node its flags for them.
	start   func(*fleet) (flags func(*node) ([]string, error), _ error)
	opening hazard     // is in every run
	hazards []hazard   // each is dealt for a short time
	long    [][]hazard // one of each is dealt for longer than any lease
	// inDatabase is true if a node that is without its database is without its store.
	inDatabase bool
}

var (
	anyStore     = []hazard{killed, wiped, restarted, frozen, databaseDown, databaseCut, databaseLinkHung, auditLocked}
	anyStoreLong = [][]hazard{{frozen}, {databaseCut, databaseLinkHung}, {databaseDown}}

	layouts = []layout{
		{
			name: "redis", start: (*fleet).startSentinelAndEndpoint, opening: failedOver,
			hazards: slices.Concat(anyStore, []hazard{redisDown, redisKilled, redisHung, failedOver, redisCut, redisLinkHung}),
			long:    slices.Concat(anyStoreLong, [][]hazard{{redisCut, redisLinkHung}, {redisDown, redisHung}}),
		},
		{
			name: "cluster", start: (*fleet).startCluster, opening: promoted,
			hazards: slices.Concat(anyStore, []hazard{promoted, promoted, promoted}), long: anyStoreLong,
		},
		{
			name: "sql", opening: databaseLinkHung, hazards: anyStore, long: anyStoreLong, inDatabase: true,
			start: func(*fleet) (func(*node) ([]string, error), error) {
				return func(*node) ([]string, error) { return nil, nil }, nil
			},
		},
	}
)

func (l layout) effectsOf(h hazard) effect {
	if l.inDatabase && h.effects&noDatabase != 0 {
		return h.effects | noStore
	}
	return h.effects
}
