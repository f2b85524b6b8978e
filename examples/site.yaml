# A small shop. docs/labels-and-goals.md describes every key.
site: shop
hosts: [shop.example]
page_labels:
  HOME: [/]
  PRODUCT: [/products/*]
  BASKET: [/basket]
goals:
  purchase: [PRODUCT, BASKET, {event: purchase}]
