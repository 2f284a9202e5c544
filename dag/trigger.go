package dag

import (
	"fmt"
	"slices"
	"strings"
)

// A TriggerRule says on which states of its parents a node runs. The rules and
// their names are Airflow's. The zero value, AllSuccess, suits most graphs.
type TriggerRule uint8

// The trigger rules.
const (
	AllSuccess TriggerRule = iota
	AllFailed
	AllDone
	AllDoneMinOneSuccess
	AllDoneSetupSuccess
	AllSkipped
	OneSuccess
	OneFailed
	OneDone
	NoneFailed
	NoneFailedMinOneSuccess
	NoneSkipped
	Always
)

var triggerNames = []string{
	"all_success", "all_failed", "all_done", "all_done_min_one_success",
	"all_done_setup_success", "all_skipped", "one_success", "one_failed", "one_done",
	"none_failed", "none_failed_min_one_success", "none_skipped", "always",
}

// ParseTriggerRule returns the rule with a name such as "all_done".
func ParseTriggerRule(name string) (TriggerRule, error) {
	i := slices.Index(triggerNames, name)
	if i < 0 {
		return 0, fmt.Errorf("unknown trigger rule %q; the rules are %s", name, strings.Join(triggerNames, ", "))
	}
	return TriggerRule(i), nil
}

// String returns the rule's name.
func (t TriggerRule) String() string {
	if int(t) >= len(triggerNames) {
		return fmt.Sprintf("TriggerRule(%d)", t)
	}
	return triggerNames[t]
}
