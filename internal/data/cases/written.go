package cases

// Text returns the row as its format gave it: a JSON object, or a table's cells.
func (r *Row) Text() string { return r.text }

// Header names a table's columns. It is nil where the rows are JSON.
func (r *Reader) Header() []string { return r.layout.Header }

// RowOf returns the row that a line of JSON Lines is.
func RowOf(object string) Row { return Row{text: object} }
