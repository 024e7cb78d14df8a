package output

import (
	"crypto/rand"
	"os"
)

// remove frees the name at once. Some file systems keep a removed file under
// its name for as long as it is open, as the results are in assay view.
func remove(path string) error {
	aside := path + "." + rand.Text()
	if info, err := os.Lstat(path); err != nil || info.IsDir() || os.Rename(path, aside) != nil {
		return os.Remove(path)
	}
	return os.Remove(aside)
}
