-- The element label of each signature on each page type. Its number is small, and quick to group by.
CREATE MACRO element_labels(for_site) AS TABLE
SELECT
    signature_key(page_type, signature) AS signature_key,
    (dense_rank() OVER (ORDER BY page_type, label))::INTEGER AS number,
    page_type,
    min(title) OVER (PARTITION BY page_type, label) AS element,
    min(selector) OVER (PARTITION BY page_type, label) AS selector
FROM usage_signatures
WHERE site = for_site
