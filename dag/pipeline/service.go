package pipeline

// Definitions are what a team wants to exist.
type Definitions struct {
	// Site holds the settings that all data services share. Nil says nothing
	// about them.
	Site         *Site
	DataServices []DataService
	// Complete tells that nothing exists beyond these definitions, so that a
	// reference to another data service is an error instead of a warning.
	Complete bool
}

// A Site holds the defaults of every data service.
type Site struct {
	Runtime `yaml:",inline"`
	// Images holds the container images that may be named by label.
	Images map[string]Image `yaml:"images"`
	Origin Origin           `yaml:"-"`
}

// A DataService is a set of dataflows with one owner. It is the unit of access:
// other data services see only the feeds that are shared with them.
type DataService struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Runtime     `yaml:",inline"`
	Dataflows   []Dataflow `yaml:"dataflows" is:"nested"`
	// Partial tells that the data service is defined elsewhere, and stands here
	// only to hold Dataflows. Applying it leaves its settings and its other
	// dataflows alone.
	Partial bool   `yaml:"-"`
	Origin  Origin `yaml:"-"`
}

// A Dataflow is a graph of components. Its components, feeds, feed connectors
// and groups share one set of ids.
type Dataflow struct {
	ID                 string              `yaml:"id" is:"required"`
	Name               string              `yaml:"name"`
	Description        string              `yaml:"description"`
	DataFeedConnectors []DataFeedConnector `yaml:"data_feed_connectors" is:"nested"`
	Components         []Component         `yaml:"components" is:"nested"`
	DataFeeds          []DataFeed          `yaml:"data_feeds" is:"nested"`
	Groups             []Group             `yaml:"groups" is:"nested"`
	// Partial tells that the dataflow is defined elsewhere, and stands here only
	// to hold what it lists. Applying it leaves everything else in it alone.
	Partial bool   `yaml:"-"`
	Origin  Origin `yaml:"-"`
}

// A DataFeed publishes the result of a component to other dataflows.
type DataFeed struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// InputID names the component whose result is published.
	InputID string `yaml:"input_id" is:"required"`
	// SharedWithAll lets every data service subscribe, whatever the other two
	// sharing settings say.
	SharedWithAll bool `yaml:"shared_with_all"`
	// DataServicesSharedWith lists the other data services that may subscribe.
	DataServicesSharedWith []string `yaml:"data_services_shared_with" is:"set"`
	// HiddenFromHostDataService keeps the feed's own data service from subscribing.
	HiddenFromHostDataService bool   `yaml:"hidden_from_host_data_service"`
	Origin                    Origin `yaml:"-"`
}

// A DataFeedConnector subscribes to a feed. Components name it as an input.
type DataFeedConnector struct {
	ID                 string `yaml:"id" is:"required"`
	Name               string `yaml:"name"`
	Description        string `yaml:"description"`
	InputDataServiceID string `yaml:"input_data_service_id" is:"required"`
	InputDataflowID    string `yaml:"input_dataflow_id" is:"required"`
	InputDataFeedID    string `yaml:"input_data_feed_id" is:"required"`
	Origin             Origin `yaml:"-"`
}

// A Group gathers related parts of a dataflow. It has no effect on data.
type Group struct {
	ID          string `yaml:"id" is:"required"`
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	// ComponentIDs lists the members: components, feeds, feed connectors or
	// other groups. Nothing belongs to two groups.
	ComponentIDs []string `yaml:"component_ids" is:"required,set"`
	// ApplicationID is the kind of application that expanded into this group, if any.
	ApplicationID string `yaml:"application_id"`
	Origin        Origin `yaml:"-"`
}
