package redisstore

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/lock"
)

// markLifetime lets Redis forget the marks of jobs that have gone, and of no other.
const markLifetime = 10 * 366 * 24 * time.Hour

// locks is the [lock.Store] on Redis, with ShedLock's keys and values.
type locks struct {
	*operations
	lockPrefix string
}

func holder(o lock.Owner) string {
	var buf [128]byte
	value, millis := o.Since.UTC().AppendFormat(append(buf[:0], "ADDED:"...), time.RFC3339), o.Since.Nanosecond()/1e6 // that layout has a fast path
	value = append(value[:len(value)-1], '.', '0'+byte(millis/100), '0'+byte(millis/10%10), '0'+byte(millis%10), 'Z')
	return string(append(append(append(append(value, '@'), o.Host...), ':'), o.Token...))
}

// ownerOf reads what holder writes. An older ShedLock leaves out the token, and
// text of any other form is all taken for the host.
func ownerOf(value string) lock.Owner {
	added, host, _ := strings.Cut(value, "@")
	since, err := time.Parse("ADDED:"+time.RFC3339, added)
	if err != nil || host == "" {
		return lock.Owner{Host: value}
	}
	if i := strings.LastIndexByte(host, ':'); i > 0 {
		return lock.Owner{Host: host[:i], Token: host[i+1:], Since: since}
	}
	return lock.Owner{Host: host, Since: since}
}

func (l locks) Acquire(_ context.Context, name string, owner lock.Owner, ttl time.Duration) (bool, error) {
	if err := l.Check(); err != nil {
		return false, err
	}
	own := holder(owner)
	found, err := l.swap(l.lockPrefix+name, "", own, roundUp(ttl))
	return err == nil && (found == "" || found == own), err // a client may send it twice
}

func (l locks) Keep(_ context.Context, name string, owner lock.Owner, ttl time.Duration) (bool, error) {
	own, next := holder(owner), ""
	if ttl > 0 {
		next = own
	}
	found, err := l.swap(l.lockPrefix+name, own, next, roundUp(ttl))
	return found == own, err
}

// roundUp keeps a lease from ending before its holder expects.
func roundUp(ttl time.Duration) time.Duration { return ttl + time.Millisecond - 1 }

func (l locks) Holder(_ context.Context, name string) (*lock.Owner, error) {
	found, err := l.swap(l.lockPrefix+name, "", "", 0)
	if err != nil || found == "" {
		return nil, err
	}
	return new(ownerOf(found)), nil
}

// Now names a key, so that in a Cluster one node's clock answers every time.
func (l locks) Now(ctx context.Context) (time.Time, error) {
	results, err := l.run(ctx, call{script: clockScript, keys: []string{l.prefix + markKind + "clock"}})
	if err != nil {
		return time.Time{}, err
	}
	parts, err := results[0].AsIntSlice()
	if err != nil || len(parts) != 2 {
		return time.Time{}, errors.Join(errReply, err)
	}
	return time.Unix(parts[0], parts[1]*int64(time.Microsecond)), nil
}

func (l locks) SwapMark(_ context.Context, name string, old, next int64) (int64, error) {
	text := func(mark int64) string {
		if mark == 0 {
			return ""
		}
		return strconv.FormatInt(mark, 10)
	}
	found, err := l.swap(l.prefix+markKind+name, text(old), text(next), markLifetime)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(cmp.Or(found, "0"), 10, 64)
}
