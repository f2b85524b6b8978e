// Shows whether the server can read what it is handed.
LOAD CSV WITH HEADERS FROM $url AS row
RETURN collect(row.key)
