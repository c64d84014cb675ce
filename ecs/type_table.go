package ecs

import "unsafe"

// typeTable holds at most one pointer of each type. It is open-addressed on the address of the
// type's descriptor, because every Get and Resource looks in one, and a map keyed by reflect.Type
// would be most of their cost.
type typeTable struct {
	entries []any // a power of two long, and at most a quarter full so that probes are short
	used    int
}

func newTypeTable() typeTable { return typeTable{entries: make([]any, 32)} }

// find returns the table's *T, or nil.
func find[T any](t *typeTable) *T {
	for i := t.home((*T)(nil)); t.entries[i] != nil; i = t.next(i) {
		if p, ok := t.entries[i].(*T); ok {
			return p
		}
	}
	return nil
}

// insert adds a pointer whose type the table does not hold yet.
func (t *typeTable) insert(p any) {
	t.used++
	if t.used*4 > len(t.entries) {
		old := t.entries
		t.entries = make([]any, 2*len(old))
		for _, entry := range old {
			if entry != nil {
				t.place(entry)
			}
		}
	}
	t.place(p)
}

func (t *typeTable) place(p any) {
	i := t.home(p)
	for t.entries[i] != nil {
		i = t.next(i)
	}
	t.entries[i] = p
}

// home hashes the first word of an interface value, which identifies its type. The word is never
// followed: a type assertion decides what an entry is.
func (t *typeTable) home(p any) int {
	const fibonacci = 0x9E3779B97F4A7C15
	word := uint64(*(*uintptr)(unsafe.Pointer(&p)))
	return int(word*fibonacci>>40) & (len(t.entries) - 1)
}

func (t *typeTable) next(i int) int { return (i + 1) & (len(t.entries) - 1) }
