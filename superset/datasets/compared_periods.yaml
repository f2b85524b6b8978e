sql: |
  SELECT period, timezone(timezone, since) AS since, timezone(timezone, until) AS until
  FROM sites, (
    VALUES
      ('This period', {{ compared_scope('since', 'until') }}),
      ('Other period', {{ compared_scope('versus_since', 'versus_until') }})
  ) AS periods(period, since, until)
  WHERE site = {{ scope('site') }}
columns:
  period: VARCHAR
  since: {type: TIMESTAMP, verbose_name: From}
  until: {type: TIMESTAMP, verbose_name: To}
