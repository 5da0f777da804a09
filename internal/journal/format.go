package journal

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
)

// A segment is a header and then frames. Numbers are big-endian.
//
//	header: "weftlog", version (1 byte), delivered (8), CRC-32C of those (4)
//	frame:  FF 00 'w' 'f', CRC-32C of the rest (4), length (4), payload
//
// delivered is the offset below which every frame has been delivered. Later versions
// must keep this header, so that this one can refuse them. No text holds a
// frame's first two bytes, so none can be mistaken for a frame after damage.
const (
	version     = 1
	headerMagic = "weftlog"
	headerSize  = 20
	frameMagic  = "\xff\x00wf"
	frameHead   = 12

	// maxPayload is the size of the largest record.
	maxPayload = 64 << 10
)

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func header(delivered int64) []byte {
	h := binary.BigEndian.AppendUint64(append([]byte(headerMagic), version), uint64(delivered))
	return binary.BigEndian.AppendUint32(h, checksum(h))
}

// parseHeader returns the offset to read from. That is 0 if the header is damaged,
// so that it is reported like any other damage.
func parseHeader(h []byte) (int64, error) {
	switch {
	case len(h) < headerSize || checksum(h[:16]) != binary.BigEndian.Uint32(h[16:]):
		return 0, nil
	case h[len(headerMagic)] != version:
		return 0, fmt.Errorf("it has format %d, and this version reads only %d; deliver its records with the version that wrote it", h[len(headerMagic)], version)
	default:
		return max(headerSize, int64(binary.BigEndian.Uint64(h[8:]))), nil
	}
}

func appendFrame(buf, payload []byte) []byte {
	start := len(buf)
	buf = append(buf, frameMagic+"sum."...)
	buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(payload))), payload...)
	binary.BigEndian.PutUint32(buf[start+4:], checksum(buf[start+8:]))
	return buf
}

// parseFrame returns the size of the sound frame that data starts with, or 0.
// It is short if more data could complete one.
func parseFrame(data []byte) (size int, short bool) {
	if n := min(len(data), len(frameMagic)); string(data[:n]) != frameMagic[:n] {
		return 0, false
	}
	if len(data) < frameHead {
		return 0, true
	}
	length := binary.BigEndian.Uint32(data[8:])
	if length > maxPayload {
		return 0, false
	}
	if size = frameHead + int(length); size > len(data) {
		return 0, true
	}
	if checksum(data[8:size]) != binary.BigEndian.Uint32(data[4:]) {
		return 0, false
	}
	return size, false
}

// split passes each frame's payload to record until that returns false, and what
// lies between frames to damage. Unless data is the last of its segment, it stops
// at a frame that is short. It returns how many bytes it has passed on.
func split(data []byte, last bool, record func(payload []byte) bool, damage func(from, to int)) (used int) {
	at := 0
	for at < len(data) {
		size, short := parseFrame(data[at:])
		if short && !last {
			break
		}
		if size == 0 {
			skip := bytes.IndexByte(data[at+1:], frameMagic[0])
			if at += 1 + skip; skip < 0 {
				at = len(data)
			}
			continue
		}
		if used < at {
			damage(used, at)
		}
		used = at + size
		if !record(data[at+frameHead : used]) {
			return used
		}
		at = used
	}
	if used < at {
		damage(used, at)
	}
	return at
}

// payloads returns those of frames that are known to be sound.
func payloads(into [][]byte, frames []byte) [][]byte {
	split(frames, true, func(p []byte) bool { into = append(into, p); return true }, func(int, int) {})
	return into
}
