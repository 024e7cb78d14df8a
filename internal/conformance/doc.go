// Package conformance holds the tests that compare assay with an outside
// authority: Python, regexp2, and public data with known right answers.
package conformance
