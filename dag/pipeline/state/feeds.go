package state

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/dagmorph/dagmorph/dag"
	"github.com/dagmorph/dagmorph/dag/pipeline"
)

// explainFeedsInUse restates the faults of subscriptions that used to work. The
// cause is then a change to the feed, so each such feed is reported once, with
// all its subscribers.
func explainFeedsInUse(err error, stored, merged pipeline.Definitions) error {
	found, ok := errors.AsType[dag.Diagnostics](err)
	if !ok {
		return err
	}
	before, after := survey(stored), survey(merged)
	var faults dag.Diagnostics
	subscribers := map[string][]string{}
	for _, d := range found {
		feed, existed := before.feedOf[d.Node]
		if existed && feed == after.feedOf[d.Node] && (d.Code == "unknown-feed" || d.Code == "feed-not-shared") {
			subscribers[feed] = append(subscribers[feed], d.Node)
		} else {
			faults = append(faults, d)
		}
	}
	for _, feed := range slices.Sorted(maps.Keys(subscribers)) {
		verb := "hidden"
		pos, remains := after.places[feed]
		for holder := feed; holder != "" && !remains; verb = "removed" {
			holder, _ = split(holder)
			pos, remains = after.places[holder]
		}
		slices.Sort(subscribers[feed])
		fault := dag.Errorf(pos, "feed-in-use", "the feed %s cannot be %s: it is used by %s", feed, verb, strings.Join(subscribers[feed], ", "))
		fault.Node = feed
		faults = append(faults, fault.WithRemedy("Keep the feed as it is, or remove those feed connectors first."))
	}
	return faults
}

type feedSurvey struct {
	feedOf map[string]string  // by feed connector
	places map[string]dag.Pos // of feeds, and of what may hold them
}

func survey(defs pipeline.Definitions) feedSurvey {
	found := feedSurvey{map[string]string{}, map[string]dag.Pos{}}
	for _, s := range defs.DataServices {
		found.places[s.ID] = s.Origin.Pos
		for _, f := range s.Dataflows {
			address := s.ID + "/" + f.ID
			found.places[address] = f.Origin.Pos
			for _, feed := range f.DataFeeds {
				found.places[address+"/"+feed.ID] = feed.Origin.Pos
			}
			for _, c := range f.DataFeedConnectors {
				found.feedOf[address+"/"+c.ID] = c.InputDataServiceID + "/" + c.InputDataflowID + "/" + c.InputDataFeedID
			}
		}
	}
	return found
}
