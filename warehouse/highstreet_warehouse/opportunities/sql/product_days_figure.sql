-- Each product's days with views, beside the prices that held at the end of each.
CREATE MACRO product_days_figure(for_site, since := NULL, until := NULL, devices := NULL) AS TABLE
SELECT days.goal, own.name AS product, days.day, days.views, days.sessions, days.converted, gaps.price, rival_price, gap
FROM product_days_in_scope(for_site, since, until, devices) AS days
JOIN own_products AS own USING (site, own_product)
ASOF LEFT JOIN (FROM price_gaps WHERE site = for_site) AS gaps ON gaps.own_product = days.own_product AND gaps.day <= days.day
