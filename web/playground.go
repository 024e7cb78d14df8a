package web

import _ "embed"

var (
	//go:embed bundle/playground.js
	playgroundScript string
	//go:embed bundle/playground.css
	playgroundStyle string
	//go:embed bundle/playground.worker.js
	playgroundWorker string
)

// Playground returns the page of `assay playground`.
func Playground() Page {
	return Page{script: playgroundScript, style: playgroundStyle, worker: playgroundWorker, connects: true, addsStyles: true}
}
