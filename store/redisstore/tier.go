package redisstore

import (
	"strings"
	"sync/atomic"
)

// A tier is the cache's driver.Store on Redis.
type tier struct {
	*server
	escape                                                          *strings.Replacer
	generation, claim, write, evict, void, announceScript, identify *script

	onReplica atomic.Bool // nothing that is read from the server can be trusted
	recorded  string      // what [tier.remember] last wrote; Histories is not called concurrently
}

func newTier(s *server) *tier {
	return &tier{
		server:     s,
		escape:     strings.NewReplacer("%", "%25", ":", "%3A", "{", "%7B", "}", "%7D"),
		generation: loadScript("generation"), claim: loadScript("claim"), write: loadScript("write"),
		evict: loadScript("evict"), void: loadScript("void"), announceScript: loadScript("announce"), identify: loadScript("identify"),
	}
}
