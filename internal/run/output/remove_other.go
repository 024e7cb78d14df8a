//go:build !windows

package output

import "os"

func remove(path string) error { return os.Remove(path) }
