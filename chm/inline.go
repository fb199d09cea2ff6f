package chm

// Generic code is compiled in the user's package, and can inline a function from
// a third package only if chm has inlined it somewhere itself. These
// instantiations see to that; the linker drops them.
var (
	_ = (*Map[string, int]).Load
	_ = (*Map[any, [maxInline]byte]).Load
)
