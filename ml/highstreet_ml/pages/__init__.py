"""Page classifiers: is this page a product, a catalog or something else?"""
