// Package journal keeps the outcome of each paid call in an append-only file, so
// that a run which is killed at any point loses only the calls in flight.
package journal

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/provider/secret"
	"github.com/assay/assay/scorers"
)

// A Key stands for all that produced an entry.
type Key [16]byte

// KeyOf returns the key for a description of a call.
func KeyOf(description []byte) Key {
	sum := sha256.Sum256(description)
	return Key(sum[:])
}

// An Entry is the outcome of one call.
type Entry struct {
	Reply *scorers.Reply `json:"reply,omitempty"`
	// Text is an answer that is no model's reply: cosines, or a command's line. Earlier releases kept a judge's so too.
	Text  string `json:"text,omitempty"`
	Error string `json:"error,omitempty"`
	// Unquoted is Error without the provider's own words, where it has any. It is not kept.
	Unquoted string `json:"-"`
	// Unanswered entries serve the run that wrote them, and no later one.
	Unanswered bool `json:"unanswered,omitempty"`
	// Unavailable is set where a target said that it could not answer just then.
	Unavailable  bool `json:"unavailable,omitempty"`
	InputTokens  int  `json:"input_tokens,omitempty"`
	OutputTokens int  `json:"output_tokens,omitempty"`
	// CachedTokens are among the InputTokens.
	CachedTokens int `json:"cached_tokens,omitempty"`
	// Cost is the provider's own figure.
	Cost *float64 `json:"cost,omitempty"`
	// Unsent is set where the case could not be made into a request.
	Unsent bool `json:"unsent,omitempty"`
	// UUID is that of the conversation which the call is a turn of, and ByUser marks the simulated user's.
	UUID   string `json:"uuid,omitempty"`
	ByUser bool   `json:"by_user,omitempty"`
	// LastTryMS is the latency, without what DurationMS has too: a model's waits and failed tries, or a command's start.
	LastTryMS  float64   `json:"last_try_ms,omitempty"`
	Tries      int       `json:"tries,omitempty"`
	Start      time.Time `json:"start"`
	DurationMS float64   `json:"duration_ms"`
	// Reused is set on an entry from an earlier run.
	Reused bool `json:"-"`
}

func (e *Entry) isWorthRetrying() bool { return e.Unanswered || e.Unavailable }

// Reuse says which of an earlier run's entries stand.
type Reuse int

// The choices of what to reuse.
const (
	// Resume reuses every call that brought something back.
	Resume Reuse = iota
	// RetryErrors also leaves out the calls that found a target unavailable.
	RetryErrors
	// Fresh reuses nothing.
	Fresh
	// Everything reuses even the calls that got no answer.
	Everything
)

func (r Reuse) accepts(entry *Entry) bool {
	switch r {
	case Resume:
		return !entry.Unanswered
	case RetryErrors:
		return !entry.isWorthRetrying()
	}
	return r == Everything
}

// Options are a journal's settings.
type Options struct {
	Reuse Reuse
	// Secrets are hidden in the file.
	Secrets *secret.Set
	// Slots has room for each call that may be in flight, and may be shared by several journals.
	Slots chan struct{}
}

// A Journal is safe for concurrent use. Its memory holds only where each entry is.
type Journal struct {
	file    *os.File
	secrets *secret.Set
	slots   chan struct{}

	mu       sync.Mutex
	places   map[Key]place
	inFlight map[Key]chan struct{}
	size     int64
	earlier  int64 // the size when it was opened
	spent    Work
	reused   Work
}

type place struct {
	offset        int64
	size          int32
	used          bool // by this run
	withdrawn     bool
	worthRetrying bool
}

// Open reads a journal's file, which must be open for reading and writing. Of
// several entries with one key, only the last counts.
func Open(file *os.File, options Options) (*Journal, error) {
	j := &Journal{file: file, secrets: options.Secrets, slots: options.Slots, places: map[Key]place{}, inFlight: map[Key]chan struct{}{}}
	reader := bufio.NewReader(file)
	for {
		line, err := reader.ReadString('\n')
		if errors.Is(err, io.EOF) {
			// What follows the last line break is a write that was cut short.
			j.earlier = j.size
			return j, file.Truncate(j.size)
		} else if err != nil {
			return nil, err
		}
		key, entry, ok := j.parse(line)
		if ok && options.Reuse.accepts(&entry) {
			j.places[key] = place{offset: j.size, size: int32(len(line)), worthRetrying: entry.isWorthRetrying()}
		} else {
			delete(j.places, key)
		}
		j.size += int64(len(line))
	}
}

// parse reads {"key":"HEX","call":ENTRY} and a line break. A line that it cannot read costs one call.
func (j *Journal) parse(line string) (key Key, entry Entry, ok bool) {
	hexKey, call, _ := strings.Cut(strings.TrimPrefix(line, `{"key":"`), `","call":`)
	decoded, err := hex.DecodeString(hexKey)
	if err != nil || len(decoded) != len(key) {
		return key, entry, false
	}
	call, restored := j.secrets.Restore(strings.TrimSuffix(call, "}\n"))
	ok = restored && json.Unmarshal([]byte(call), &entry) == nil
	return Key(decoded), entry, ok
}

// Put returns once the operating system has the entry.
func (j *Journal) Put(key Key, entry Entry) error { return j.put(key, entry, false) }

// Withdraw puts an error in the place of an entry, whether that has been put already or is about to be.
func (j *Journal) Withdraw(key Key, why string) error {
	entry, _ := j.Get(key)
	return j.put(key, Entry{Error: why, Unanswered: true, Start: entry.Start, DurationMS: entry.DurationMS}, true)
}

func (j *Journal) put(key Key, entry Entry, withdrawn bool) error {
	line := fmt.Appendf(nil, `{"key":"%x","call":%s}`+"\n", key, j.secrets.Hide(jsonscan.Encode(entry)))
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.places[key].withdrawn {
		return nil
	}
	if _, err := j.file.WriteAt(line, j.size); err != nil {
		return fmt.Errorf("cannot keep the journal: %w", err)
	}
	j.places[key] = place{offset: j.size, size: int32(len(line)), used: true, withdrawn: withdrawn, worthRetrying: entry.isWorthRetrying()}
	j.size += int64(len(line))
	return nil
}

// Get returns the entry, if there is one that can be read.
func (j *Journal) Get(key Key) (Entry, bool) {
	j.mu.Lock()
	p, known := j.places[key]
	j.mu.Unlock()
	if !known {
		return Entry{}, false
	}
	line := make([]byte, p.size)
	_, err := j.file.ReadAt(line, p.offset)
	_, entry, ok := j.parse(string(line))
	entry.Reused = p.offset < j.earlier
	return entry, ok && err == nil
}

// WorthRetrying counts this run's calls that [RetryErrors] would make again.
func (j *Journal) WorthRetrying() (calls int) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, p := range j.places {
		if p.used && p.worthRetrying {
			calls++
		}
	}
	return calls
}
