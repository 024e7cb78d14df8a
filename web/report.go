package web

import _ "embed" // for the bundle

var (
	//go:embed bundle/report.js
	reportScript string
	//go:embed bundle/report.css
	reportStyle string
)

// Report returns the page of report.html.
func Report() Page { return Page{script: reportScript, style: reportStyle} }
