package carrier

import (
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/assay/assay/internal/run/transaction"
)

// blockedHeader names the check, on a reply that would otherwise pass for the model's own refusal.
const blockedHeader = "X-Assay-Blocked"

func (c *call) standIn() transaction.StandIn {
	return transaction.StandIn{ID: c.entry.ID, Created: c.entry.Start.Unix()}
}

// refuseOrStandIn answers a call whose reply has not begun with the suite's own reply, where one stands in for the refusal.
func (c *call) refuseOrStandIn(ctx *fasthttp.RequestCtx, refusal *transaction.Refusal) {
	_, query, _ := strings.Cut(string(ctx.Request.Header.RequestURI()), "?")
	reply := c.transaction.StandIn(refusal, c.standIn(), strings.Contains(query, "alt=sse"))
	response := &ctx.Response
	if reply == nil {
		c.refuse(response, refusal)
		return
	}
	c.refusal, c.entry.Status, c.entry.Streamed = refusal, http.StatusOK, reply.Streamed
	response.Reset()
	response.Header.SetContentType(reply.ContentType)
	response.Header.Set(blockedHeader, refusal.Check)
	response.SetBody(reply.Body)
}
