"""The cluster store: an index in Elasticsearch or OpenSearch.

The index's name is an alias of one *generation*: a cluster index that holds a model and all that it encoded.
"""
