package openstack

import "github.com/gophercloud/gophercloud/v2/pagination"

// zone is Nova's or Cinder's, which answer alike.
type zone struct {
	ZoneName  string
	ZoneState struct{ Available bool }
}

// zonePage stands in for the library's, which cannot be read page by page.
type zonePage struct{ pagination.SinglePageBase }

func (zonePage) IsEmpty() (bool, error) { return false, nil }

func zonesOf(noun string, from service) things[zone] {
	return things[zone]{
		noun, from, func(z zone) (string, string) { return "", z.ZoneName },
		func(c *client) pagination.Pager {
			return pagination.NewPager(c, c.ServiceURL("os-availability-zone"), func(r pagination.PageResult) pagination.Page { return zonePage{pagination.SinglePageBase(r)} })
		},
		func(page pagination.Page) ([]zone, error) {
			var reply struct{ AvailabilityZoneInfo []zone }
			err := page.(zonePage).ExtractInto(&reply)
			return reply.AvailabilityZoneInfo, err
		},
	}
}
