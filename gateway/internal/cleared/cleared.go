// Package cleared remembers which messages a suite's searches found clean, as keyed digests in a table of fixed size.
package cleared

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"sync"
	"unsafe"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/assay/assay/internal/run/transaction"
)

const (
	// A table has room for 262,144 messages, in 4 MiB.
	buckets, bucketSize = 1 << 15, 8
	locks               = 256
)

// A bucket has its digests in the order of their last use, the latest first.
type bucket [bucketSize]transaction.Digest

// A Table is a [transaction.Cleared] for one loading of a suite. It has keys of its own, which never leave the process.
type Table struct {
	mac          cipher.AEAD
	seal         cipher.Block
	hits, misses prometheus.Counter

	locks   [locks]sync.Mutex
	buckets []bucket
}

// New returns an empty table, which counts what it is asked. It fails where Go is set to allow only FIPS 140's own uses of GCM.
func New(hits, misses prometheus.Counter) (*Table, error) {
	mac, err := cipher.NewGCM(randomCipher())
	if err != nil {
		return nil, err
	}
	return &Table{mac: mac, seal: randomCipher(), hits: hits, misses: misses, buckets: make([]bucket, buckets)}, nil
}

func randomCipher() cipher.Block {
	key := make([]byte, 16)
	rand.Read(key)
	block, _ := aes.NewCipher(key) // only another size is an error
	return block
}

var nonce [12]byte

// AppendDigest takes the text's GMAC, and encrypts that under a second key. Two texts of n blocks share a GMAC by
// a chance of n in 2^128. Under one nonce a few tags would give its key away, so the second step keeps every bit
// of them from whoever could learn which bucket a message falls in.
func (t *Table) AppendDigest(dst []byte, text string) []byte {
	start := len(dst)
	dst = t.mac.Seal(dst, nonce[:], nil, unsafe.Slice(unsafe.StringData(text), len(text)))
	t.seal.Encrypt(dst[start:], dst[start:])
	return dst
}

// Has reports whether the digest was added, and has not been forgotten since.
func (t *Table) Has(digest transaction.Digest) bool {
	b, lock := t.lock(digest)
	place := slices.Index(b[:], digest)
	if place > 0 {
		b.putFirst(digest, place)
	}
	lock.Unlock()
	if place < 0 {
		t.misses.Inc()
		return false
	}
	t.hits.Inc()
	return true
}

// Add forgets, of the digests in its bucket, the one that has gone unused for longest.
func (t *Table) Add(digest transaction.Digest) {
	b, lock := t.lock(digest)
	defer lock.Unlock()
	if !slices.Contains(b[:], digest) {
		b.putFirst(digest, bucketSize-1)
	}
}

func (t *Table) lock(digest transaction.Digest) (*bucket, *sync.Mutex) {
	index := binary.LittleEndian.Uint32(digest[:]) % buckets
	lock := &t.locks[index%locks]
	lock.Lock()
	return &t.buckets[index], lock
}

// putFirst moves the digests before a place along by one, over the one that was there.
func (b *bucket) putFirst(digest transaction.Digest, place int) {
	copy(b[1:place+1], b[:place])
	b[0] = digest
}
