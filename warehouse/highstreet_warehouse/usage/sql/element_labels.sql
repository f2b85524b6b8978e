-- The element label of each signature on each page type.
CREATE MACRO element_labels(for_site) AS TABLE
SELECT signature_key(page_type, signature) AS signature_key, page_type, label, title AS element, selector
FROM usage_signatures
WHERE site = for_site
