package web

import _ "embed" // for the bundle

var (
	//go:embed bundle/live.js
	liveScript string
	//go:embed bundle/live.css
	liveStyle string
)

// Live returns the gateway's live page.
func Live() Page { return Page{script: liveScript, style: liveStyle, connects: true} }
