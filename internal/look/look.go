// Package look is the one style sheet behind the playground, the report and the console.
package look

import _ "embed" // for the style sheet

// CSS holds the colours, in light and dark, and the shared controls.
//
//go:embed look.css
var CSS string
