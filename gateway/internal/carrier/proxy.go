// Package carrier carries calls over HTTP between clients, their transactions and upstreams. It decides nothing about their text.
package carrier

import (
	"crypto/rand"
	"io"
	"net/http"
	"strconv"
	"sync/atomic"

	"github.com/assay/assay/gateway/internal/memory"
	"github.com/assay/assay/gateway/internal/sink"
	"github.com/assay/assay/internal/run/transaction"
)

// The headers that the gateway adds.
const (
	idHeader       = "X-Assay-Id"
	withheldHeader = "X-Assay-Withheld"
	judgeHeader    = "X-Assay-Judge"
)

// A Suite is what a call needs of a loaded suite. It is immutable.
type Suite struct {
	sink.Suite
	Policy    *transaction.Policy
	Upstreams Upstreams
	// Cleared is nil where nothing is remembered.
	Cleared transaction.Cleared
	// SignToken, if there is one, is required of the calls that the gateway signs.
	SignToken string
}

// A Proxy serves one suite at a time. It is safe for concurrent use.
type Proxy struct {
	budget      *memory.Budget
	sink        *sink.Sink
	diagnostics io.Writer
	suite       atomic.Pointer[Suite]

	// judgeToken marks this process's own calls to a judge.
	judgeToken string
	idPrefix   string
	calls      atomic.Uint64
}

// NewProxy returns a proxy that needs a suite before it serves.
func NewProxy(budget *memory.Budget, sink *sink.Sink, diagnostics io.Writer) *Proxy {
	return &Proxy{budget: budget, sink: sink, diagnostics: diagnostics, judgeToken: rand.Text(), idPrefix: rand.Text()[:12] + "-"}
}

// Suite returns the suite that new calls begin under.
func (p *Proxy) Suite() *Suite { return p.suite.Load() }

// SetSuite returns the suite that it replaces, under which calls that have begun go on.
func (p *Proxy) SetSuite(s *Suite) (old *Suite) { return p.suite.Swap(s) }

// JudgeHeader must be on the process's calls to a judge, so that one which comes back here is not judged in turn.
func (p *Proxy) JudgeHeader() http.Header { return http.Header{judgeHeader: {p.judgeToken}} }

func (p *Proxy) newID() string {
	var id [32]byte
	return string(strconv.AppendUint(append(id[:0], p.idPrefix...), p.calls.Add(1), 36))
}
