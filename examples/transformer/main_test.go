package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCommandMovesToSSH(t *testing.T) {
	source, err := convert(t.Context(), "../dags/sales_report.py")
	require.NoError(t, err)
	assert.Contains(t, string(source), "announce = SSHOperator(")
	assert.Contains(t, string(source), ` command="echo 'The report for {{ ds }} is ready'"`)
	assert.NotContains(t, string(source), "BashOperator")
}
