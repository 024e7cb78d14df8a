// Package web holds the pages: the report, the viewer, the console, the gateway's live page and the
// playground. Their sources are in src/, and `make web` bundles them into bundle/.
//
// Each page is one HTML document with its script and style inside it, whether it is served or saved.
// Each is embedded by a file of its own, so a program links only the pages that it uses.
package web

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"html"
	"io"
	"net/http"
	"strings"
)

// A Page is one page's code, and what that code may do.
type Page struct {
	script string
	style  string
	// worker is the source of the page's worker, which may run WebAssembly.
	worker string
	// connects lets the page send requests to its own server. No page can reach any other.
	connects bool
	// addsStyles lets the script add style sheets, as a code editor does.
	addsStyles bool
}

// policy returns the Content-Security-Policy. It lets only the page's own script run, keeps that
// script from turning strings into HTML, and lets nothing load.
func (p Page) policy() string {
	scripts := hashSource(p.script)
	if p.worker != "" {
		scripts += " 'wasm-unsafe-eval'"
	}
	styles := hashSource(p.style)
	if p.addsStyles {
		styles = "'unsafe-inline'"
	}
	rules := []string{
		"default-src 'none'",
		"script-src " + scripts,
		"style-src " + styles,
		"img-src data:",
		"base-uri 'none'",
		"form-action 'none'",
		"require-trusted-types-for 'script'",
	}
	if p.worker != "" {
		rules = append(rules, "worker-src blob:")
	}
	if p.connects {
		rules = append(rules, "connect-src 'self'")
	}
	return strings.Join(rules, "; ")
}

func hashSource(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

const icon = `data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E` +
	`%3Crect width='16' height='16' rx='4' fill='%233b50d6'/%3E` +
	`%3Cpath d='m4 8.5 3 3 5-6.5' fill='none' stroke='white' stroke-width='2'/%3E%3C/svg%3E`

// Write writes the page as one HTML document. Data is JSON, in any number of pieces or none, which
// the script reads with pageData.
func (p Page) Write(w io.Writer, title string, data ...[]byte) error {
	out := bufio.NewWriterSize(w, 64<<10)
	// A bufio.Writer keeps its first error for Flush.
	write := func(parts ...string) {
		for _, part := range parts {
			_, _ = out.WriteString(part)
		}
	}
	write("<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n")
	write(`<meta http-equiv="Content-Security-Policy" content="`, p.policy(), "\">\n")
	write(`<meta name="viewport" content="width=device-width, initial-scale=1">`, "\n")
	write(`<meta name="referrer" content="no-referrer">`, "\n")
	write(`<meta http-equiv="x-dns-prefetch-control" content="off">`, "\n")
	write("<title>", html.EscapeString(title), "</title>\n")
	write(`<link rel="icon" href="`, icon, "\">\n")
	write("<style>", p.style, "</style>\n")
	write(`<div id="page"></div>`, "\n<noscript>This page needs JavaScript.</noscript>\n")
	write(dataStart)
	for _, piece := range data {
		writeInScript(out, piece)
	}
	write("</script>\n")
	if p.worker != "" {
		write(`<script type="text/plain" id="worker">`, p.worker, "</script>\n")
	}
	write(`<script type="module">`, p.script, "</script>\n</html>\n")
	return out.Flush()
}

const dataStart = `<script type="application/json" id="data">`

// writeInScript escapes each "<". In JSON one can only be inside a string, where its escape means the same.
func writeInScript(out *bufio.Writer, json []byte) {
	for {
		before, after, found := bytes.Cut(json, []byte("<"))
		_, _ = out.Write(before)
		if !found {
			return
		}
		_, _ = out.WriteString(`\u003c`)
		json = after
	}
}

// DataOf returns the data of a document that [Page.Write] wrote, or "".
func DataOf(document string) string {
	_, rest, _ := strings.Cut(document, dataStart)
	data, _, _ := strings.Cut(rest, "</script>")
	return data
}

// SetHeaders gives set each header that a served page needs.
func SetHeaders(set func(name, value string)) {
	set("Content-Type", "text/html; charset=utf-8")
	// The rest of the policy is in the document, where this rule would be ignored.
	set("Content-Security-Policy", "frame-ancestors 'none'")
	set("X-Content-Type-Options", "nosniff")
	set("Cache-Control", "no-store")
}

// Serve answers a request with the page.
func (p Page) Serve(w http.ResponseWriter, title string, data []byte) {
	SetHeaders(w.Header().Set)
	_ = p.Write(w, title, data) // the browser may have gone
}
