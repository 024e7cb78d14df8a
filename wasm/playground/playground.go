// Package playground serves the page where people write and debug a suite.
//
// The page grades with the WebAssembly module where the binary has one, and otherwise through
// this server, by the same operations. The server also asks judges, since it has the keys.
package playground

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/assay/assay/internal/core/jsonscan"
	"github.com/assay/assay/internal/run/suiteschema"
	"github.com/assay/assay/internal/system/origin"
	"github.com/assay/assay/web"
)

// built holds only a placeholder until `make build` has put the module there.
//
//go:embed all:assets
var built embed.FS

const (
	title = "assay playground"
	// These two lie beside the page, on this server and in an exported site.
	moduleName = "assay.wasm"
	casesName  = "playground-cases.jsonl"
	enginePath = "/engine/"
	keyMissing = "open the whole address that assay playground printed; this browser then remembers its key"
)

// A Playground is an http.Handler.
type Playground struct {
	module []byte   // nil where the page grades through the server
	own    *project // from the command line, if any
	key    func() key
	judges judges
	engine localEngine
}

// New returns a playground that opens on a suite file and its cases, or on an example if the path is empty.
func New(suitePath string) (*Playground, error) {
	p := &Playground{key: sync.OnceValue(userKey)}
	p.module, _ = built.ReadFile("assets/" + moduleName) // `go install` has none
	var err error
	if suitePath != "" {
		p.own, p.judges.trusted, err = loadProject(suitePath)
	}
	return p, err
}

// UseModule replaces the binary's own WebAssembly module with a file. With an empty path, there is none.
func (p *Playground) UseModule(path string) (err error) {
	p.module = nil
	if path == "" {
		return nil
	}
	p.module, err = os.ReadFile(path)
	if err == nil && !bytes.HasPrefix(p.module, []byte("\x00asm")) {
		return fmt.Errorf("%s is not a WebAssembly module", path)
	}
	return err
}

// Path returns the one to open first, which is a secret.
func (p *Playground) Path() string { return "/?" + keyParameter + "=" + string(p.key()) }

// HasModule reports whether the page can grade without this server.
func (p *Playground) HasModule() bool { return p.module != nil }

// start is the data in the page's document. web/src/playground/start.ts describes it.
type start struct {
	Own      *project        `json:"own,omitempty"`
	Examples []*project      `json:"examples"`
	Schema   json.RawMessage `json:"schema"`
	Judges   bool            `json:"judges"`
	Module   string          `json:"module_url,omitempty"`
	Recorded []byte          `json:"recorded,omitempty"`
}

func (p *Playground) newStart() start {
	s := start{Own: p.own, Examples: exampleProjects(), Schema: json.RawMessage(suiteschema.JSON())}
	if p.HasModule() {
		s.Module = moduleName
	}
	return s
}

func (p *Playground) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	local := origin.IsLoopback(r.Host) && origin.IsLoopback(r.RemoteAddr)
	// Only the user who started it gets the judges, the engine, and the suite from the command line.
	isOwner := local && p.key().isInCookie(r)
	pageNeedsOwner := local && p.own != nil || !p.HasModule()
	switch path := r.URL.Path; {
	case origin.IsForeign(r.Method, r.Host, r.Header.Get):
		http.Error(w, "another site's page cannot use the playground", http.StatusForbidden)
	case !local && !p.HasModule():
		http.Error(w, "this playground has no WebAssembly module, so it serves only a browser on its own machine, at localhost", http.StatusForbidden)
	case local && p.key().isInAddress(r):
		p.key().moveToCookie(w, r)
	case pageNeedsOwner && !isOwner:
		http.Error(w, keyMissing, http.StatusForbidden)
	case path == "/" || path == "/index.html":
		p.servePage(w, local)
	case path == "/"+moduleName && p.HasModule():
		http.ServeContent(w, r, moduleName, time.Time{}, bytes.NewReader(p.module))
	case !local:
		http.Error(w, "this is only for a browser on the playground's own machine, at localhost", http.StatusForbidden)
	case !isOwner:
		http.Error(w, keyMissing, http.StatusForbidden)
	case path == "/"+casesName && p.own != nil:
		w.Header().Set("Content-Type", "application/octet-stream")
		_, _ = w.Write(p.own.content) // the page may have gone
	case path == "/judge":
		servePost(w, r, "application/json", &p.judges)
	case strings.HasPrefix(path, enginePath) && !p.HasModule():
		servePost(w, r, "application/octet-stream", &p.engine)
	default:
		http.NotFound(w, r)
	}
}

func (p *Playground) servePage(w http.ResponseWriter, local bool) {
	s := p.newStart()
	s.Judges = local
	if !local {
		s.Own = nil
	}
	web.Playground().Serve(w, title, []byte(jsonscan.Encode(s)))
}

// servePost takes only a type that a form cannot send, whatever headers an old browser leaves out.
func servePost(w http.ResponseWriter, r *http.Request, contentType string, handler http.Handler) {
	if r.Method != http.MethodPost || r.Header.Get("Content-Type") != contentType {
		http.Error(w, "this takes a POST of "+contentType, http.StatusUnsupportedMediaType)
		return
	}
	handler.ServeHTTP(w, r)
}
