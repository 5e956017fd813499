package search

import (
	"math/bits"
	"slices"
)

// Set holds some of one variable's values, which are numbered from 0. Sets that
// are combined have the same size. A set is not changed once it is built, so it can be shared.
type Set []uint64

const wordSize = 64

// None returns the empty set of a variable with that many values.
func None(size int) Set { return make(Set, (size+wordSize-1)/wordSize) }

// Where returns the values below size that pass a test.
func Where(size int, test func(value int) bool) Set {
	s := None(size)
	for value := range size {
		if test(value) {
			s.Add(value)
		}
	}
	return s
}

// Add puts a value in the set.
func (s Set) Add(value int) { s[value/wordSize] |= 1 << (value % wordSize) }

func (s Set) include(other Set) {
	for i, word := range other {
		s[i] |= word
	}
}

// Has reports whether a value is in the set.
func (s Set) Has(value int) bool { return s[value/wordSize]&(1<<(value%wordSize)) != 0 }

// first returns the lowest value, or -1.
func (s Set) first() int {
	for i, word := range s {
		if word != 0 {
			return i*wordSize + bits.TrailingZeros64(word)
		}
	}
	return -1
}

func (s Set) meets(other Set) bool {
	for i, word := range s {
		if word&other[i] != 0 {
			return true
		}
	}
	return false
}

func (s Set) within(other Set) bool {
	for i, word := range s {
		if word&^other[i] != 0 {
			return false
		}
	}
	return true
}

func (s Set) and(other Set) Set {
	both := slices.Clone(s)
	for i := range both {
		both[i] &= other[i]
	}
	return both
}

func (s Set) without(other Set) Set {
	rest := slices.Clone(s)
	for i := range rest {
		rest[i] &^= other[i]
	}
	return rest
}

// only returns a set of the same size with one value.
func (s Set) only(value int) Set {
	one := make(Set, len(s))
	one.Add(value)
	return one
}

// below returns the set's values that are lower than end.
func (s Set) below(end int) Set {
	lower := make(Set, len(s))
	copy(lower, s[:end/wordSize+1])
	lower[end/wordSize] &= 1<<(end%wordSize) - 1
	return lower
}
