package carrier

import (
	"strconv"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/internal/core/text"
)

var credentialHeaders = []string{"Authorization", "X-Api-Key", "Api-Key", "X-Goog-Api-Key", "Ocp-Apim-Subscription-Key"}

// tenantOf returns all that could be a request's credential. The gateway cannot tell
// which of them the upstream goes by, so callers are one tenant only where all are the same.
func tenantOf(header *fasthttp.RequestHeader) string {
	tenant := make([]byte, 0, 256)
	for _, name := range credentialHeaders {
		value := header.Peek(name)
		tenant = strconv.AppendInt(tenant, int64(len(value)), 10)
		tenant = append(append(tenant, ':'), value...)
	}
	// Gemini takes its key in the query too.
	_, query, _ := strings.Cut(text.View(header.RequestURI()), "?")
	return text.View(append(tenant, query...))
}
