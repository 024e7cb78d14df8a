package server

import (
	"net/http"

	"github.com/assay/assay/web"
)

// serveConsole needs no key, since the page holds no data.
func serveConsole(w http.ResponseWriter, _ *http.Request) {
	web.Console().Serve(w, "assay console", nil)
}
