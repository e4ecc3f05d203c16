package java

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func inRange(literal string) bool { return Language.Check("Object o = "+literal+";", 0) == nil }

func TestIntegerRangesAgreeWithBigArithmetic(t *testing.T) {
	for _, size := range []struct {
		bits   int
		suffix string
	}{{32, ""}, {64, "L"}} {
		for power := range uint(70) {
			for offset := int64(-1); offset <= 1; offset++ {
				n := new(big.Int).Lsh(big.NewInt(1), power)
				n.Add(n, big.NewInt(offset))
				for format, bits := range map[string]int{"%d": size.bits - 1, "0x%x": size.bits, "00%o": size.bits, "0b0%b": size.bits} {
					if literal := fmt.Sprintf(format, n) + size.suffix; inRange(literal) != (n.BitLen() <= bits) {
						t.Errorf("%s is judged wrongly", literal)
					}
				}
			}
		}
	}
}

func TestFloatRangesAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	edges := []struct {
		format, suffix string
		exponent, size int
	}{
		{"%d.%de%d", "f", 38, 32}, {"%d.%de%d", "f", -46, 32}, {"%d.%de%d", "", 308, 64}, {"%d.%de%d", "d", -324, 64},
		{"0x%x.%xp%d", "f", 128, 32}, {"0x%x.%xp%d", "", -1075, 64},
	}
	for range 5000 {
		edge := edges[random.IntN(len(edges))]
		literal := fmt.Sprintf(edge.format, random.Uint64()>>random.IntN(64)%1000, random.Uint64()|1, edge.exponent+random.IntN(9)-4)
		value, err := strconv.ParseFloat(literal, edge.size)
		if inRange(literal+edge.suffix) != (err == nil && value != 0) {
			t.Errorf("%s%s is judged wrongly", literal, edge.suffix)
		}
	}
}
