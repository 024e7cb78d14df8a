//go:build !amd64 || purego

package vector

// Enabled reports whether the kernels run.
func Enabled() bool { return false }

// Portably runs f.
func Portably(f func()) { f() }

const noKernels = "vector: a kernel was called where there are none"

// ValidUTF8 needs [Enabled].
func ValidUTF8([]byte) bool { panic(noKernels) }

func lower([]byte, *Leads, uint32, uint32)                     { panic(noKernels) }
func squeeze([]byte, *[16]byte, *[16]byte) (int, int)          { panic(noKernels) }
func indexAny(string, *[16]byte) int                           { panic(noKernels) }
func sift(string, int, *[SieveWidth][2][16]byte) (int, uint32) { panic(noKernels) }
func skipString(string) int                                    { panic(noKernels) }
func decodeString(*byte, string) (int, int)                    { panic(noKernels) }
