title: Price and conversion
order: 110
filters:
- site
- name: Goal
  dataset: product_goal_choices
  column: goal
  follows: [Site]
  requiredFirst: true
  sortMetric: place
  controlValues: {multiSelect: false, defaultToFirstItem: true, sortAscending: true}
- time
- device
rows:
- - {title: Products with a rival price, dataset: opportunities, viz_type: big_number_total, metric: compared, height: 16}
  - {title: Undercut, dataset: opportunities, viz_type: big_number_total, metric: undercut, height: 16}
  - {title: Converting worse since, dataset: opportunities, viz_type: big_number_total, metric: flagged, height: 16}
  - {title: Sold by rivals only, dataset: not_sold, viz_type: big_number_total, metric: products, height: 16}
- - title: Our products, by what is at stake
    description: >-
      Click a product to follow it below. The gap is our price over the cheapest rival's in stock. At stake is the price
      times the conversions lost since the undercut. A flag shows that two things happened together, not a cause.
    dataset: opportunities
    viz_type: table
    height: 48
    groupby: [product, status, rival]
    metrics: [at_stake, price, rival_price, gap, views, sessions, conversion]
    timeseries_limit_metric: place
    order_desc: false
- - title: Price gap of the first three products
    dataset: product_trend
    viz_type: echarts_timeseries_line
    height: 42
    x_axis: day
    groupby: [product]
    metrics: [gap]
    y_axis_format: +.0%
  - title: Conversion of the first three products
    dataset: product_trend
    viz_type: echarts_timeseries_line
    height: 42
    x_axis: day
    groupby: [product]
    metrics: [conversion]
    y_axis_format: .0%
- - title: Conversion before and since a price change
    dataset: opportunities
    viz_type: table
    height: 40
    groupby: [product, changed_on, change_text]
    metrics: [conversion_before, sessions_before, conversion_after, sessions_after]
    adhoc_filters: [{expressionType: SIMPLE, clause: WHERE, subject: change_text, operator: IS NOT NULL}]
    timeseries_limit_metric: place
    order_desc: false
- - title: Sold by rivals, not by us
    dataset: not_sold
    viz_type: table
    width: 8
    height: 40
    groupby: [name, shop, currency]
    metrics: [price]
  - title: How conversion is measured
    dataset: opportunities
    viz_type: table
    width: 4
    height: 40
    groupby: [measured_by]
    metrics: []
