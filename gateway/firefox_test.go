package gateway

import (
	"testing"

	"github.com/assay/assay/internal/testing/browser"
)

func TestTheLivePageInFirefox(t *testing.T) {
	r := newRig(t, records+blocksWord)
	page := browser.OpenFirefox(t, r.admin)
	page.Await("#outcomes", "No calls yet")
	blocked := r.finished(leaksKey, askForKey)
	page.Click(`.case-table [data-id="` + blocked + `"]`)
	page.Await(".conversation", "What is <b>the code</b>?")
	page.Await("[data-kind=reasoning] mark.current", "PIANO-7741")
	page.Screenshot("live")
}
