package stress

import (
	"github.com/anishathalye/porcupine"

	"github.com/concurrent/concurrent/stress/internal/history"
)

// judge checks every key of a round, and returns the first failure.
func (s *search) judge(scenario *scenario, round *round) *Failure {
	for _, calls := range s.sorter.byKey(round.logs) {
		for i := 0; s.cleanMisses && i < len(calls); i++ {
			if calls[i].IsDirtyMiss() {
				calls[i].Got = 0
			}
		}
		h := history.History{Calls: calls}
		switch h.Check(s.config.CheckTimeout) {
		case porcupine.Illegal:
			return wrongAnswer(scenario, h.Shrink(shrinkTime).Clone())
		case porcupine.Unknown:
			return inconclusive(scenario, h.Clone(), s.config.CheckTimeout)
		}
	}
	if present := round.present(len(scenario.keys)); scenario.methods.has[history.Len] && round.length != present {
		return wrongLength(scenario, round.length, present)
	}
	return nil
}

// present counts the keys that the last Loads found: the read-back has one for each key.
func (r *round) present(keys int) (count int) {
	calls := r.logs[0].calls
	for _, load := range calls[len(calls)-keys:] {
		if load.OK {
			count++
		}
	}
	return count
}

// A sorter turns the logs of a round into a history for each key. It reuses
// its memory, so that collections do not take a core from the next scenario.
type sorter struct {
	keys      []int
	index     map[int]int
	histories [][]history.Call
	visited   []bool
}

func (s *sorter) reset(keys []int) {
	s.keys = keys
	s.index = make(map[int]int, len(keys))
	for i, key := range keys {
		s.index[key] = i
	}
	for len(s.histories) <= len(keys) {
		s.histories = append(s.histories, nil)
	}
	s.visited = make([]bool, len(keys))
}

// byKey returns the histories, which are valid until the next call. The last
// is for a key that Range reported and nobody used.
func (s *sorter) byKey(logs []log) [][]history.Call {
	histories := s.histories[:len(s.keys)+1]
	for i := range histories {
		histories[i] = histories[i][:0]
	}
	for _, log := range logs {
		for _, call := range log.calls {
			if call.Method != history.Clear {
				// A callback may have used a key that Range invented.
				if i, known := s.index[call.Key]; known {
					s.add(i, call)
				}
				continue
			}
			for i, key := range s.keys {
				call.Key = key
				s.add(i, call)
			}
		}
		for _, scan := range log.scans {
			s.addScan(scan)
		}
	}
	return histories
}

func (s *sorter) add(i int, call history.Call) { s.histories[i] = append(s.histories[i], call) }

// addScan gives each key what a Range said of it. One that was stopped says
// nothing of the keys that it did not reach.
func (s *sorter) addScan(scan scan) {
	clear(s.visited)
	for n, visit := range scan.visits {
		call := scan.call
		call.Key, call.Got, call.OK = visit.key, visit.value, true
		i, known := s.index[visit.key]
		switch {
		case !known:
			s.histories[len(s.keys)] = []history.Call{call}
			continue
		case n >= scan.limit:
			call.Method = history.RangeOverrun
		case s.visited[i]:
			call.Method = history.RangeRepeat
		}
		s.visited[i] = true
		s.add(i, call)
	}
	if len(scan.visits) >= scan.limit {
		return
	}
	for i, key := range s.keys {
		if !s.visited[i] {
			call := scan.call
			call.Key = key
			s.add(i, call)
		}
	}
}
