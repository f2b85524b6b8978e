title: Overview
order: 10
filters: [site, time, device]
rows:
- - {title: Users, dataset: traffic, viz_type: big_number_total, height: 16, metric: users}
  - {title: Sessions, dataset: traffic, viz_type: big_number_total, height: 16, metric: sessions}
  - {title: Events, dataset: traffic, viz_type: big_number_total, height: 16, metric: events}
  - {title: Bounce rate, dataset: traffic, viz_type: big_number_total, height: 16, metric: bounce_rate, y_axis_format: .1%}
- - title: Users and sessions over time
    dataset: traffic
    viz_type: echarts_timeseries_line
    width: 8
    height: 42
    x_axis: period
    metrics: [users, sessions]
  - {title: Sessions by device, dataset: traffic, viz_type: pie, width: 4, height: 42, groupby: [device], metric: sessions}
- - title: Traffic sources
    dataset: traffic
    viz_type: table
    width: 8
    height: 42
    groupby: [source, medium]
    metrics: [sessions, users, bounce_rate]
  - {title: Events by type, dataset: events, viz_type: table, width: 4, height: 42, groupby: [type], metrics: [events]}
- - title: Campaigns
    dataset: traffic
    viz_type: table
    height: 36
    groupby: [campaign]
    metrics: [sessions, bounce_rate]
  - title: Revenue
    dataset: revenue
    viz_type: table
    height: 36
    groupby: [event, currency]
    metrics: [revenue, events]
