package monitorcore

// fastOr runs slow unless fast has done the job. Both get the caller's id.
//
// Reading the id is a call into assembly, which alone uses up the inliner's
// budget. But the inliner charges little for calling a parameter, and can still
// inline the argument afterwards. So Lock and Unlock inline whole, and make one
// call in place of two. The other functions named ...Or do the same.
func fastOr[L any](lock *L, goID func() int64, fast func(*L, int64) bool, slow func(*L, int64)) {
	if id := goID(); !fast(lock, id) {
		slow(lock, id)
	}
}
