package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay/assay/internal/core/jsonscan"
)

var (
	errLeftOver = errors.New("it wrote more than one line for a case, so its replies may belong to other cases; " +
		`write one line a case, with the case's "id", and send the rest to standard error`)
	errAnsweredTwice = errors.New("it wrote more than one line for this case; send all but the reply to standard error")
	errStillBusy     = errors.New("it was still at work on a case that it had answered, so its replies may belong to other cases; " +
		`write one line a case, with the case's "id", and send the rest to standard error`)
	errOtherID = errors.New("it answered with another case's id")
)

// A dialogue keeps one worker's answers matched to its questions.
type dialogue struct {
	worker *worker
	config *Config
	// given has the answers that have not been withdrawn.
	given []givenAnswer
	// owed is set while the last question has no answer.
	owed bool
}

type givenAnswer struct {
	id       string
	namedID  bool // the answer itself said which case it was for
	withdraw func(why error)
}

func (d *dialogue) ask(ctx context.Context, request Request) (string, error) {
	d.owed = true
	d.worker.send(request.Line)
	if len(d.given) == 0 && request.Began != nil {
		defer d.worker.watchStart(request.Began)()
	}
	timeout := cmp.Or(request.Timeout, d.config.Timeout)
	deadline := time.After(timeout)
	for {
		l, err := d.worker.receive(ctx, deadline, timeout)
		if err != nil {
			return "", err
		}
		id, namedID := idOf(l.text)
		if namedID && id != request.ID {
			if !d.hasAnswered(id) {
				d.owed = false
				return "", errOtherID
			}
			// The id says whose line this is, so the present case can still have its own.
			d.leftOver(l.text)
			continue
		}
		if err := d.checkAnswer(l.text); err != nil {
			return "", err
		}
		d.owed = false
		d.given = append(d.given, givenAnswer{strings.Clone(request.ID), namedID, request.Withdraw})
		if l.followed {
			return "", errAnsweredTwice
		}
		return l.text, nil
	}
}

func (d *dialogue) checkAnswer(text string) error {
	if !isObject(text) {
		return errors.New("it wrote a line that is not a JSON object; send logs to standard error: " + d.config.Secrets.Brief(text))
	}
	return d.config.IsAnswer(text)
}

func isObject(text string) bool { return jsonscan.First(text) == '{' && jsonscan.Valid(text) }

func idOf(text string) (id string, found bool) {
	if !isObject(text) {
		return "", false
	}
	for key, value := range jsonscan.Items(text) {
		if key == "id" {
			return jsonscan.Text(value), true
		}
	}
	return "", false
}

func (d *dialogue) hasAnswered(id string) bool {
	// The latest answers are the likely ones.
	for _, answer := range slices.Backward(d.given) {
		if answer.id == id {
			return true
		}
	}
	return false
}

// leftOver withdraws every answer that a line too many puts in doubt: those that named
// no case, and that of the case which the line names, or else of the latest.
func (d *dialogue) leftOver(text string) {
	if len(d.given) == 0 {
		return
	}
	id, namedID := idOf(text)
	if !namedID {
		id = d.given[len(d.given)-1].id
	}
	d.withdraw(errLeftOver, func(a givenAnswer) bool { return !a.namedID })
	d.withdraw(errAnsweredTwice, func(a givenAnswer) bool { return a.id == id })
}

func (d *dialogue) withdraw(why error, inDoubt func(givenAnswer) bool) {
	d.given = slices.DeleteFunc(d.given, func(a givenAnswer) bool {
		if !inDoubt(a) {
			return false
		}
		a.withdraw(why)
		return true
	})
}

// end closes the worker's input, and reads all that it still has to say.
func (d *dialogue) end(ctx context.Context, grace time.Duration) {
	defer d.worker.release()
	if len(d.given) == 0 {
		// Nothing that it says can matter now.
		grace = 0
	}
	inTime := d.worker.finish(ctx, grace, func(text string) {
		switch {
		case !d.owed:
			d.leftOver(text)
		case d.checkAnswer(text) == nil:
			d.owed = false
		}
	})
	if !inTime && !d.owed && len(d.given) > 0 && ctx.Err() == nil {
		d.config.Log(fmt.Sprintf("(stopped %v after its input closed; have it exit then, and the run ends sooner)", grace))
	}
	// One that never came to read its last question was a case behind.
	if d.owed && d.worker.failedWithUnreadInput() {
		d.withdraw(errStillBusy, func(a givenAnswer) bool { return !a.namedID })
	}
}
