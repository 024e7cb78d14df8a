package cases

// Text returns the row as its format gave it: a JSON object, or a table's cells.
func (r *Row) Text() string { return r.text }

// Header names a table's columns. It is nil where the rows are JSON.
func (r *Reader) Header() []string { return r.layout.Header }

// RowOf returns the row that a line of JSON Lines is.
func RowOf(object string) Row { return Row{text: object} }

// Flaws says what only the row's format knew, and its text does not show.
func (r *Row) Flaws() Flaws { return Flaws{Unreadable: r.problem != nil, Crashed: r.failure != nil} }

// Flaws keep a row from being graded.
type Flaws struct {
	// Unreadable is set where the row has no fields, as when its cells do not fit the header.
	Unreadable bool
	// Crashed is set where the run that wrote its reply failed.
	Crashed bool
}
