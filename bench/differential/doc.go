// Package differential tests chm/xsync against the xsync that it stands in for.
// It lives in this module so that xsync stays out of users' go.mod.
package differential
