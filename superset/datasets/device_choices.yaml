sql: SELECT unnest(['desktop', 'mobile', 'tablet']) AS device
columns: {device: VARCHAR}
