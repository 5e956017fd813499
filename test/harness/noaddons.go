package harness

// NoAddons is a field for a cluster at a cloud. Without it, a plane that is not simulated fetches real charts in every plan.
const NoAddons = "addons: {network: {enabled: false}, cloudController: {enabled: false}, storage: {enabled: false}, " +
	"csrApprover: {enabled: false}, metricsServer: {enabled: false}}"
