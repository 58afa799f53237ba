// Package seal authenticates what leaves the server and comes back: cursors, ranges, revisions and
// stored digests. The same input gives the same string on every replica.
package seal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"hash"
	"strings"
	"sync"
)

// tagSize leaves a forger one chance in 2^96 for each call.
const tagSize = 12

var encoding = base64.RawURLEncoding.Strict()

// Key seals and opens strings.
type Key struct {
	macs sync.Pool
}

// NewKey returns the key for a secret.
func NewKey(secret []byte) *Key {
	return &Key{macs: sync.Pool{New: func() any { return hmac.New(sha256.New, secret) }}}
}

func (k *Key) tag(payload []byte, scope []string) []byte {
	message := make([]byte, 0, 256)
	for _, part := range scope {
		message = append(binary.AppendUvarint(message, uint64(len(part))+1), part...)
	}
	mac := k.macs.Get().(hash.Hash)
	defer k.macs.Put(mac)
	mac.Reset()
	mac.Write(append(message, 0))
	mac.Write(payload)
	return mac.Sum(message[:0])[:tagSize]
}

// Tag returns a short string that depends on every part and reveals none.
func (k *Key) Tag(parts ...string) string { return encoding.EncodeToString(k.tag(nil, parts)) }

// Sign puts a tag before a payload, which then verifies only under the same scope.
func (k *Key) Sign(scope []string, payload []byte) []byte {
	return append(k.tag(payload, scope), payload...)
}

// Verify returns the payload of what Sign made under the same scope, or nil.
func (k *Key) Verify(scope []string, signed []byte) []byte {
	if len(signed) < tagSize || !hmac.Equal(signed[:tagSize], k.tag(signed[tagSize:], scope)) {
		return nil
	}
	return signed[tagSize:]
}

// Seal packs fields into a string that opens only under the same scope. The fields are not
// encrypted, so they must be ones that the client may see, and they must not hold U+0000.
func (k *Key) Seal(scope []string, fields ...string) string {
	return encoding.EncodeToString(k.Sign(scope, []byte(strings.Join(fields, "\x00"))))
}

// Open returns the fields of a string that Seal made under the same scope, or nil.
func (k *Key) Open(scope []string, sealed string) []string {
	signed, err := encoding.DecodeString(sealed)
	payload := k.Verify(scope, signed)
	if err != nil || payload == nil {
		return nil
	}
	return strings.Split(string(payload), "\x00")
}
