package chm

// Stats describes a map's table. Beside writers it is an estimate.
type Stats struct {
	Len        int  // entries
	Bins       int  // bins in the table; during a resize, in the one being emptied
	TreeBins   int  // bins whose keys collide enough to be kept in a tree
	LongestBin int  // entries in the fullest bin
	Grows      int  // doublings finished since the map was made
	Shrinks    int  // halvings finished since the map was made
	Resizing   bool // whether a resize awaits help from further writes
}

// Stats walks the whole table, without locking it.
func (m *Map[K, V]) Stats() Stats { return Stats(m.core.Stats()) }
