// Package look is the one style sheet behind the playground, the report and the console.
package look

import "embed"

// CSS holds the colours, in light and dark, and the shared controls.
//
//go:embed look.css
var CSS string

// Files holds the style sheet, and the helpers that build pages.
//
//go:embed look.css dom.js
var Files embed.FS
