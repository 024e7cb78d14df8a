// Package target has an agent produce the reply to a case: over HTTP, or from a program that
// reads and writes lines. It also lists a suite's variants, and makes the messages for those that are models.
package target

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/assay/assay/engine"
	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/data/cases"
	"github.com/assay/assay/internal/provider/secret"
	"github.com/assay/assay/scorers"
)

// A Target is safe for concurrent use.
type Target interface {
	// Call asks once. Where asking again might help, its error is an
	// [httpcall.NoAnswer] or an [httpcall.Unavailable].
	Call(ctx context.Context, attempt Attempt) (scorers.Reply, error)
	// Close ends whatever the target started, and hurries once ctx is done.
	Close(ctx context.Context)
}

// An Attempt is one call for a reply.
type Attempt struct {
	// Case has the id and the input, and never the expectations.
	Case *engine.Case
	// In a conversation the input is the messages so far. Opening counts those that the first turn sent, and UUID serves every turn.
	Opening int
	UUID    string
	// Withdraw takes the reply back, if the target finds before it is closed that it may be another case's.
	Withdraw func(why error)
	// Began, if it is set, is told when the target took up the case, where it first had to start.
	Began func(at time.Time)
}

// An Identity lists the settings that shape a target's replies. It may hold keys.
type Identity []any

// Options are what a target needs beyond its settings.
type Options struct {
	Dir     string // where a command runs
	Secrets *secret.Set
	Log     func(line string) // takes a command's standard error
	// Reply says how a reply is read, as [grading.ReplyNeeds] does.
	Reply cases.Needs
}

// New prepares a suite's target.
func New(settings *engine.Target, options Options) (Target, Identity, error) {
	options.Reply.FromTarget = true
	start := newCommand
	if settings.URL != "" {
		start = newURL
	}
	t, identity, err := start(settings, options)
	// A journal keeps each reply as it was read, so one read under other rules is not the same.
	if read := options.Reply; read.OutputAsWritten || read.AnyLastWord {
		identity = append(identity, fmt.Sprint("read ", read.OutputAsWritten, read.AnyLastWord))
	}
	return t, identity, err
}

// request returns what an agent is sent, or why the case cannot be sent.
func request(settings *engine.Target, a Attempt) ([]byte, error) {
	if settings.Body == nil {
		return plainRequest(a)
	}
	return render(settings.Body, a)
}

func plainRequest(a Attempt) ([]byte, error) {
	names := []string{"id", "input", "inputs"}
	if a.Opening > 0 {
		names = append(names, "turn", "uuid")
	}
	var members []string
	for _, name := range names {
		if value := valueOf(a, name); value != "" {
			members = append(members, `"`+name+`":`+value)
		}
	}
	if len(members) < 2 {
		return nil, errors.New("the case has no input; if it is under another name, add fields: {input: NAME} to the suite")
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// valueOf returns one of a case's values as JSON on one line, or "" if it has none.
func valueOf(a Attempt, name string) string {
	c := a.Case
	var value any
	switch key, isNamed := strings.CutPrefix(name, "inputs."); {
	case isNamed:
		value = c.Inputs[key]
	case name == "inputs" && c.Inputs != nil:
		value = c.Inputs
	case name == "id":
		value = c.ID
	case name == "uuid":
		value = cmp.Or(a.UUID, NewUUID())
	case name == "turn" && len(c.Messages) > 0:
		value = c.Messages[len(c.Messages)-1].Content
	case name != "input" && name != "turn":
	case c.InputJSON != nil:
		value = c.InputJSON
	case c.Messages != nil:
		value = c.Messages
	case c.Input != "":
		value = c.Input
	}
	if value == nil {
		return ""
	}
	return jsonscan.Encode(value)
}

// NewUUID returns a random one.
func NewUUID() string {
	var b [16]byte
	rand.Read(b[:])
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// ownError returns the error that an agent's reply reports, if it reports one.
func ownError(object string, secrets *secret.Set) error {
	var reply struct{ Error json.RawMessage }
	_ = json.Unmarshal([]byte(object), &reply) // any other shape has none
	switch raw := string(reply.Error); raw {
	case "", "null", "false", `""`:
		return nil
	default:
		return errors.New("it reported an error: " + cmp.Or(secrets.Brief(jsonscan.Text(raw)), raw))
	}
}
