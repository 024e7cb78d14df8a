package process

import "os"

// holdsInput does not look, since on Windows a look at a pipe can wait behind the worker's own read.
func holdsInput(*os.File) bool { return false }
