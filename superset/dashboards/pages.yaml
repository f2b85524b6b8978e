title: Pages
order: 20
filters: [site, time, device]
rows:
- - title: Audience by page type and tag
    description: Users had any event there. Active users had their last event of the range there.
    dataset: audience
    viz_type: table
    height: 90
    groupby: [label, kind]
    metrics: [users, active_users, views]
    show_cell_bars: true
