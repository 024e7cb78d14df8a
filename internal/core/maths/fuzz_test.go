package maths_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/assay/assay/internal/core/maths"
)

// A calculation is written in LaTeX, and worked out by math/big.
type calculation struct {
	written string
	value   *big.Rat
}

// A recipe says what to calculate. Each byte is one choice.
type recipe []byte

func (r *recipe) choose(options int) int {
	if len(*r) == 0 {
		return 0
	}
	choice := int((*r)[0]) % options
	*r = (*r)[1:]
	return choice
}

func (r *recipe) write(formats []string, parts ...any) string {
	return fmt.Sprintf(formats[r.choose(len(formats))], parts...)
}

func (r *recipe) calculation(depth int) calculation {
	operation := r.choose(9)
	if depth == 0 || operation == 0 {
		n := r.choose(256)
		return calculation{fmt.Sprint(n), big.NewRat(int64(n), 1)}
	}
	a, value := r.calculation(depth-1), new(big.Rat)
	switch operation {
	case 1:
		return calculation{r.write([]string{`-(%s)`, `-\left(%s\right)`}, a.written), value.Neg(a.value)}
	case 2:
		return calculation{r.write([]string{`\left|%s\right|`, `\sqrt{(%s)^2}`}, a.written), value.Abs(a.value)}
	case 3:
		return calculation{r.write([]string{`(%s)^2`, `{(%s)}^{2}`, `(%s)²`}, a.written), value.Mul(a.value, a.value)}
	}
	b := r.calculation(depth - 1)
	switch {
	case operation == 4:
		return calculation{r.write([]string{`%s-(%s)`, `%s − (%s)`}, a.written, b.written), value.Sub(a.value, b.value)}
	case operation == 5:
		return calculation{r.write([]string{`(%s)\cdot(%s)`, `(%s) \times (%s)`, `(%s)*(%s)`}, a.written, b.written), value.Mul(a.value, b.value)}
	case operation == 6 && b.value.Sign() != 0:
		return calculation{r.write([]string{`\frac{%s}{%s}`, `(%s)/(%s)`, `(%s)\div(%s)`}, a.written, b.written), value.Quo(a.value, b.value)}
	}
	return calculation{a.written + "+" + b.written, value.Add(a.value, b.value)}
}

// FuzzArithmetic holds that a calculation equals its value, and not a value very near it.
func FuzzArithmetic(f *testing.F) {
	random := rand.NewChaCha8([32]byte{})
	for range 50 {
		seed := make([]byte, 60)
		_, _ = random.Read(seed) // it never fails
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, choices []byte) {
		c := (*recipe)(&choices).calculation(5)
		near := new(big.Rat).Add(c.value, big.NewRat(1, 1e18))
		for _, value := range []*big.Rat{c.value, near} {
			result, err := grade(boxed(value.RatString()), c.written)
			if err != nil || (result.Outcome == maths.Equal) != (value == c.value) {
				t.Errorf("%s, which is %s, against %s: got %+v, %v", c.written, c.value.RatString(), value.RatString(), result, err)
			}
		}
	})
}
