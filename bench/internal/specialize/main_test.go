package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestGeneratedLoopsAreUpToDate(t *testing.T) {
	templates, err := filepath.Glob("../lockbench/*loops.go")
	require.NoError(t, err)
	require.NotEmpty(t, templates)
	directive := regexp.MustCompile(`//go:generate .*loops\.go (.*)`)
	for _, template := range templates {
		source, err := os.ReadFile(template)
		require.NoError(t, err)
		want, err := specialize(template, strings.Fields(string(directive.FindSubmatch(source)[1])))
		require.NoError(t, err)
		got, err := os.ReadFile(outputPath(template))
		require.NoError(t, err)
		require.Equal(t, string(want), string(got), "run go generate ./...")
	}
}
