package web

import _ "embed" // for the bundle

var (
	//go:embed bundle/console.js
	consoleScript string
	//go:embed bundle/console.css
	consoleStyle string
)

// Console returns the team server's page.
func Console() Page { return Page{script: consoleScript, style: consoleStyle, connects: true} }
