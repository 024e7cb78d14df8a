package web

import _ "embed"

var (
	//go:embed bundle/view.js
	viewScript string
	//go:embed bundle/view.css
	viewStyle string
)

// View returns the page of `assay view`.
func View() Page { return Page{script: viewScript, style: viewStyle, connects: true} }
