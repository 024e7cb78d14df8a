package browser

import (
	"cmp"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

// NewTab opens a URL in another tab of the same browser, which has the same storage.
func (p *Page) NewTab(url string) *Page {
	p.t.Helper()
	// A tab ends with the one that it comes from, so each comes from the first.
	first := cmp.Or(p.first, p)
	tab := openTab(first.Context, p.t, url)
	tab.first = first
	return tab
}

// Close closes a tab from [Page.NewTab].
func (p *Page) Close() {
	p.t.Helper()
	p.check(chromedp.Cancel(p.Context))
}

// LimitStorage lets the pages of an origin store only so many bytes.
func (p *Page) LimitStorage(origin string, bytes float64) {
	p.t.Helper()
	_, err := chromedp.Call(p.Context, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: origin, QuotaSize: &bytes})
	p.check(err)
}
