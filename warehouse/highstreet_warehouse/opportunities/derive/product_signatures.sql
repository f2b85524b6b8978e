-- What can be clicked on the products' pages that have this type or tag.
SELECT DISTINCT signature, chain FROM usage_signatures
WHERE site = $site AND page_type IN (
    SELECT page_type FROM usage_pages SEMI JOIN product_pages USING (page)
    WHERE site = $site AND (page_type = $label OR list_contains(tags, $label))
)
