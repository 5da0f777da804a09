package dedupe

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/fields"
	"github.com/weft/weft/internal/token"
)

// A record, in format 1, is:
//
//	1 byte    '1'
//	1 byte    'r' while its attempt runs, then 'd'
//	16 bytes  a digest of the secret and the fingerprint; it begins with
//	          partialMark if the fingerprint leaves something out
//	then, if it runs, 16 random bytes that name the attempt, and a 't' if
//	that claims the key in its transaction before it does anything else
//	or else nothing, or the result sealed by AES-256-GCM after a random nonce
//
// Its key and its secret are the halves of one SHA-512: see identify.
const (
	runningPrefix = "1r"
	donePrefix    = "1d"
	partialMark   = "part"
	databaseMark  = "t"
	prefixSize    = 2
	digestSize    = 16
	attemptSize   = 16
)

// An identity is all that is derived from a submission.
type identity struct {
	key    string
	secret [32]byte
	digest string
}

func identify(ctx context.Context, guard string, s submission) (identity, error) {
	var who string
	switch c := weft.CallerFrom(ctx); {
	case s.AnyCaller:
	case c.User != "":
		who = "user " + c.User
	case c.System:
		who = "system"
	case c.Addr.IsValid():
		who = "address " + c.Addr.Unmap().String()
	default:
		return identity{}, errNoCaller
	}
	buf := make([]byte, 0, 256)
	for _, part := range [...]string{guard, weft.Partition(ctx), who, s.Key} {
		buf = fields.Append(buf, part)
	}
	sum := sha512.Sum512(buf)
	id := identity{key: base64.RawURLEncoding.EncodeToString(sum[:18]), secret: [32]byte(sum[32:])}
	if id.digest = id.digestOf(s.Fingerprint); s.partial {
		id.digest = partialMark + id.digest[len(partialMark):]
	}
	return id, nil
}

func (id *identity) digestOf(fingerprint string) string {
	digest := sha256.Sum256(append(append(make([]byte, 0, 256), id.secret[:]...), fingerprint...))
	return string(digest[:digestSize])
}

// compare returns nil if a record with this digest is of the same arguments.
func (id *identity) compare(digest string, s submission) error {
	switch {
	case digest == id.digest:
		return nil
	case s.oldFingerprint == nil, strings.HasPrefix(digest, partialMark):
		return ErrKeyReused
	case digest == id.digestOf(""): // the first release compared nothing if a parameter was not data
		return nil
	}
	old, err := s.oldFingerprint()
	switch {
	case err != nil: // it read what is not safe to read, so the arguments may be the same
		return ErrDuplicate
	case digest != id.digestOf(old[0]):
		return ErrKeyReused
	}
	return nil
}

func (id *identity) runningRecord(transactional bool) string {
	attempt := token.New()
	if transactional {
		return runningPrefix + id.digest + string(attempt[:]) + databaseMark
	}
	return runningPrefix + id.digest + string(attempt[:])
}

func isDecidedByDatabase(record string) bool {
	return len(record) == prefixSize+digestSize+attemptSize+len(databaseMark) && strings.HasPrefix(record, runningPrefix)
}

func (id *identity) doneRecord(result []byte) string {
	if result == nil || len(result) > MaxResultBytes {
		return donePrefix + id.digest
	}
	return donePrefix + id.digest + string(id.cipher().Seal(nil, nil, result, nil))
}

// onlyRefuses reports whether a record is that of a success without a result.
func onlyRefuses(record string) bool { return len(record) == prefixSize+digestSize }

// read returns what a duplicate gets. A record that it cannot read still refuses it.
func (id *identity) read(record string, s submission) ([]byte, error) {
	if len(record) < prefixSize+digestSize || record[0] != donePrefix[0] {
		return nil, ErrDuplicate
	}
	state, digest, rest := record[:prefixSize], record[prefixSize:][:digestSize], record[prefixSize+digestSize:]
	switch err := id.compare(digest, s); {
	case err != nil:
		return nil, err
	case state == runningPrefix:
		return nil, ErrInProgress
	case rest == "":
		return nil, ErrDuplicate
	}
	result, err := id.cipher().Open([]byte{}, nil, []byte(rest), nil)
	if err != nil {
		return nil, ErrDuplicate
	}
	return result, nil
}

func (id *identity) cipher() cipher.AEAD {
	block, _ := aes.NewCipher(id.secret[:]) // fails only for a key of another size
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}
