package sqlstore

import (
	"slices"

	"github.com/weft/weft/cache/driver"
	"github.com/weft/weft/internal/fields"
)

const (
	// A row of weft_eviction is this byte, and four fields for each eviction: its cache, its origin,
	// "all" or nothing, and its keys, as fields again.
	noticeFormat = 1
	// maxNoticeBytes bounds the keys of one eviction. Beyond it, other nodes clear that cache.
	maxNoticeBytes = 256 << 10
)

func noticeSize(e *driver.Eviction) (size int) {
	for _, key := range e.Keys {
		size += len(key) + 1
	}
	return min(size, maxNoticeBytes)
}

func appendNotice(data []byte, e driver.Eviction) []byte {
	var all string
	var keys []byte
	if e.All || noticeSize(&e) == maxNoticeBytes {
		all, e.Keys = "all", nil
	}
	for _, key := range e.Keys {
		keys = fields.Append(keys, key)
	}
	return fields.Append(fields.Append(fields.Append(fields.Append(data, e.Cache), e.Origin), all), keys)
}

func readNotices(data []byte) (evictions []driver.Eviction, ok bool) {
	if len(data) == 0 || data[0] != noticeFormat {
		return nil, false
	}
	parts, ok := fields.Split(data[1:])
	if !ok || len(parts)%4 != 0 {
		return nil, false
	}
	for notice := range slices.Chunk(parts, 4) {
		keys, whole := fields.Split(notice[3])
		e := driver.Eviction{Cache: string(notice[0]), Origin: string(notice[1]), All: len(notice[2]) > 0 || !whole}
		for _, key := range keys {
			e.Keys = append(e.Keys, string(key))
		}
		evictions = append(evictions, e)
	}
	return evictions, true
}
